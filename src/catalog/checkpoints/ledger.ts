/** What writers and provenance need, but queries do not: append keys, and the record of each set. */
import type { Nanoseconds } from "../../model/record.js";
import { NS_PER_SECOND } from "../../model/time.js";
import { type CommitRecord, changesLedger, keysOf } from "../commit.js";
import type { Format } from "../format.js";
import { summaryKey } from "../layout.js";
import { encodeDocument } from "../log/document.js";
import {
  converted,
  fields,
  int64,
  listOf,
  nullable,
  optional,
  text,
  whole,
} from "../log/json-schema.js";
import { type Log, readRecords, versionRange } from "../log/log.js";
import { type SetDefinition, setSchema } from "../sets/definition.js";
import { LEDGER_VERSIONS_KEPT, type Snapshot } from "../snapshot.js";
import { newestSummary, readSummary, writeSummary } from "./log-summary.js";

/** The commit in which something happened. */
export interface Moment {
  version: number;
  timeNs: Nanoseconds;
}

export interface SetRecord extends SetDefinition {
  created: Moment;
  /** `cause` is the set that the user invalidated: this one, or one that it derives from. */
  invalidated?: Moment & { cause: string; reason?: string };
}

export interface Ledger {
  /** The last commit that changed it. */
  version: number;
  /** How many commits have changed it. */
  changes: number;
  keys: ReadonlyMap<string, Moment>;
  /** The keys of this version and earlier ones are in a key table, and not here. */
  keysAfter?: number | undefined;
  /** In order of creation, so a set comes after its inputs. */
  sets: ReadonlyMap<string, SetRecord>;
}

export const EMPTY_LEDGER: Ledger = { version: -1, changes: 0, keys: new Map(), sets: new Map() };

export const LEDGER_INTERVAL = 10;

export const ledgerInterval = (log: Log) => log.intervals?.ledger ?? LEDGER_INTERVAL;

/** The docs promise that a key lasts 30 days. The other five allow for clocks that disagree. */
export const KEY_LIFE_NS = 35n * 86_400n * NS_PER_SECOND;

/** The ledger as of `snapshot`, reading only what `known` lacks. */
export async function loadLedger(log: Log, snapshot: Snapshot, known: Ledger): Promise<Ledger> {
  const atMost = snapshot.ledgerVersions.at(-1) ?? -1;
  let base = known.version <= atMost ? known : EMPTY_LEDGER;
  if (versionsAfter(base, snapshot).length > ledgerInterval(log)) {
    const read = (version: number) => readLedger(log, version);
    const candidates = versionsAfter(base, snapshot).reverse();
    const range = { after: base.version, atMost, candidates };
    base = (await newestSummary(log.store, "ledgers", range, read)) ?? base;
  }
  const versions = versionsAfter(base, snapshot);
  if (versions.length === 0) return base;

  const keys = new Map(base.keys);
  const sets = new Map(base.sets);
  let changes = base.changes;
  for await (const commit of readRecords(log, versions)) {
    if (!changesLedger(commit)) continue;
    record(commit, keys, sets);
    changes++;
  }
  return { version: atMost, changes, keys, keysAfter: base.keysAfter, sets };
}

/** The commits that may have changed the ledger since `base`. */
function versionsAfter(base: Ledger, { ledgerVersions }: Snapshot): number[] {
  const complete = ledgerVersions.length < LEDGER_VERSIONS_KEPT;
  const unlisted = complete ? [] : versionRange(base.version + 1, ledgerVersions[0]! - 1);
  return [...unlisted, ...ledgerVersions.filter((version) => version > base.version)];
}

function record(
  commit: CommitRecord,
  keys: Map<string, Moment>,
  sets: Map<string, SetRecord>,
): void {
  const moment = { version: commit.version, timeNs: commit.timeNs };
  for (const key of keysOf(commit)) keys.set(key, moment);
  for (const set of commit.createSets) sets.set(set.name, { ...set, created: moment });
  for (const name of commit.invalidateSets) {
    const invalidated = { ...moment, cause: commit.invalidateSets[0]!, reason: commit.reason };
    sets.set(name, { ...sets.get(name)!, invalidated });
  }
}

const momentFields = { version: whole, timeNs: int64 };

export const setRecordSchema = converted(
  fields({
    set: setSchema,
    created: fields(momentFields),
    invalidated: nullable(fields({ ...momentFields, cause: text, reason: nullable(text) })),
  }),
  ({ set, ...moments }): SetRecord => ({ ...set, ...moments }),
  ({ created, invalidated, ...set }) => ({ set, created, invalidated }),
);

const ledgerSchema = fields({
  changes: whole,
  keysAfter: optional(whole),
  keys: converted(
    listOf(fields({ key: text, ...momentFields })),
    (keys): Ledger["keys"] => new Map(keys.map(({ key, ...when }) => [key, when])),
    (keys) => [...keys].map(([key, when]) => ({ key, ...when })),
  ),
  sets: converted(
    listOf(setRecordSchema),
    (sets): Ledger["sets"] => new Map(sets.map((set) => [set.name, set])),
    (sets) => [...sets.values()],
  ),
});

/** Leaves out the keys that have expired by `nowNs`. */
export function writeLedger(
  log: Log,
  ledger: Ledger,
  format: Format,
  nowNs: Nanoseconds,
): Promise<void> {
  const keys = new Map([...ledger.keys].filter(([, { timeNs }]) => nowNs - timeNs < KEY_LIFE_NS));
  const json = encodeDocument(ledgerSchema, { ...ledger, keys, format });
  return writeSummary(log.store, summaryKey("ledgers", ledger.version), json);
}

/** Undefined if there is none at that version. Throws if it is damaged. */
export const readLedger = (log: Log, version: number): Promise<Ledger | undefined> =>
  readSummary(log.store, summaryKey("ledgers", version), version, ledgerSchema);
