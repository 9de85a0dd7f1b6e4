import { type Commit, tagsSchema } from "../commit.js";
import { featureStateSchema } from "../features/index.js";
import { summaryKey } from "../layout.js";
import { encodeDocument, type Header } from "../log/document.js";
import {
  converted,
  fields,
  int64,
  listOf,
  nullable,
  text,
  type ValueOf,
  whole,
} from "../log/json-schema.js";
import type { Log } from "../log/log-store.js";
import {
  columnListsSchema,
  partPacker,
  partsSchema,
  partUnpacker,
  type WithEntries,
} from "../part-entries.js";
import { readSummary, writeSummary } from "./log-summary.js";

export const CHECKPOINT_INTERVAL = 10;

/** A commit that names this many sets or sources is slower to read than a checkpoint. */
const BULKY_NAMES = 1000;

export function deservesCheckpoint(commit: Commit): boolean {
  const names = commit.createSets.reduce((sum, set) => sum + 1 + set.sources.length, 0);
  return (
    (commit.version > 0 && commit.version % CHECKPOINT_INTERVAL === 0) ||
    commit.removeParts.length + commit.removeRetractions.length > 0 ||
    commit.oldestVersion !== undefined ||
    commit.featureChanges?.trimmed_log !== undefined ||
    names >= BULKY_NAMES
  );
}

const checkpointSchema = fields({
  /** The id, time and writer are those of the commit at this version. */
  id: text,
  timeNs: int64,
  writer: text,
  archiveRoot: nullable(text),
  schemas: columnListsSchema,
  parts: partsSchema,
  retractions: partsSchema,
  invalidSets: converted(
    listOf(text),
    (names): ReadonlySet<string> => new Set(names),
    (names) => [...names],
  ),
  /** The version that each tag pins. */
  tags: converted(
    tagsSchema,
    (tags): ReadonlyMap<string, number> =>
      new Map(tags.map(({ name, version }) => [name, version])),
    (tags) => [...tags].map(([name, version]) => ({ name, version })),
  ),
  /** Vacuum has removed the snapshots before this version, except the tagged ones. */
  oldestVersion: whole,
  /** Vacuum may have deleted any unpublished part that was created at or before this time. */
  cutoffNs: int64,
  /** The last few commits that changed the ledger, ascending, so that the rest need not be read. */
  ledgerVersions: listOf(whole),
  /** What each feature keeps. */
  featureState: featureStateSchema,
});

export type Checkpoint = Header &
  WithEntries<ValueOf<typeof checkpointSchema>, "parts" | "retractions">;

export function encodeCheckpoint(snapshot: Checkpoint): string {
  const { schemas, pack } = partPacker(snapshot.format);
  const [parts, retractions] = [pack(snapshot.parts), pack(snapshot.retractions)];
  return encodeDocument(checkpointSchema, { ...snapshot, schemas, parts, retractions });
}

export const writeCheckpoint = (log: Log, snapshot: Checkpoint): Promise<void> =>
  writeSummary(log.store, summaryKey("checkpoints", snapshot.version), encodeCheckpoint(snapshot));

/** Undefined if there is none at that version. Throws if it is damaged. */
export async function readCheckpoint(log: Log, version: number): Promise<Checkpoint | undefined> {
  const key = summaryKey("checkpoints", version);
  const document = await readSummary(log.store, key, version, checkpointSchema);
  if (!document) return undefined;
  const { schemas, parts, retractions, ...rest } = document;
  const unpack = partUnpacker(schemas, log.schemas, `${log.store.location}/${key}`);
  return { ...rest, parts: unpack(parts), retractions: unpack(retractions) };
}
