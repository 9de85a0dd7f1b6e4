/** Keeps streams whole while the rows that an older scanner gave are replaced. See "Rescans" in spec/log.md. */
import type { Relabelling } from "../catalog/features/rescans.js";
import { archiveKey } from "../catalog/saved-patterns.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { withOwnValues } from "../encode/own-values.js";
import { storedRecords } from "../encode/records/records-from-rows.js";
import { queryRows } from "../engine/duckdb.js";
import { allOf, not } from "../engine/predicate.js";
import { sortedBatches } from "../engine/sorted.js";
import { SQL } from "../engine/sql.js";
import type { StoredRecord } from "../model/record.js";
import { ABSOLUTE_TIME } from "../sessions/streams/axis.js";
import { relabellingOf } from "../sessions/streams/relabelled.js";
import { groupIntoStreams, type Signature } from "../sessions/streams/streams.js";
import { frozenRows, pathsSql, rowsAt, rowsOfArchive } from "./archive-rows.js";
import type { Destination } from "./destination.js";
import { OLDER_ROWS, UNTAKEN } from "./older-rows.js";

/** More than this, and the newer scanner gives some attr that differs from file to file. */
const MAX_RELABELLINGS = 256;

/** All that bears on a patch's stream but its attrs. */
function gridOf({ dims = [], coords = {} }: StoredRecord): { signature: Signature } {
  const { time, ...others } = coords;
  const across = Object.entries(others).filter(([, coord]) => !coord.dims?.includes("time"));
  const sampling = { kind: ABSOLUTE_TIME.kind, units: null, step: time?.step || null };
  return { signature: { attrs: {}, dims, ...sampling, coords: Object.fromEntries(across) } };
}

/** Whether the two differ only in their labels, so that their samples can make one array. */
function haveSameSamples(older: StoredRecord, newer: StoredRecord): boolean {
  const [first, second] = [older, newer].map(({ coords, array_address: address }) => ({
    times: String([coords?.time?.min, coords?.time?.max]),
    scaling: address && String([address.scale, address.shift]),
  }));
  return (
    first!.times === second!.times &&
    (!first!.scaling || !second!.scaling || first!.scaling === second!.scaling) &&
    groupIntoStreams([older, newer].map(gridOf)).length === 1
  );
}

const savedIn = (snapshot: Snapshot, baseUri: string | undefined): readonly Relabelling[] =>
  snapshot.featureState?.rescans?.find(({ archive }) => archive === archiveKey(baseUri))
    ?.relabellings ?? [];

/** Compares what newer scanners give with the rows in `snapshot`, and tells readers of the difference. */
export class RescanChanges {
  /** Their newer rows have other times, coords or values, and so cannot stand beside the older. */
  readonly unmixable = new Set<string>();
  readonly #job: Destination;
  readonly #snapshot: Snapshot;
  readonly #seen = new Set<string>();

  constructor(job: Destination, snapshot: Snapshot) {
    this.#job = job;
    this.#snapshot = snapshot;
  }

  /** Call it before these are committed. Only a source with labels that are new to it is compared. */
  async noteNew(sources: readonly StoredRecord[][]): Promise<void> {
    const isNew = ({ source_format, attrs = {} }: StoredRecord) => {
      const key = JSON.stringify([source_format, relabellingOf({}, attrs)]);
      return !this.#seen.has(key) && this.#seen.add(key);
    };
    await this.note(sources.filter((records) => records.filter(isNew).length > 0));
  }

  async note(sources: readonly StoredRecord[][]): Promise<void> {
    const { catalog, baseUri, operation } = this.#job;
    const patches = sources.flat().filter((record) => !record.source_status);
    if (patches.length === 0) return;
    const idOf = (record: StoredRecord) => `${record.source_path}\0${record.source_patch_id}`;
    const newerById = new Map(patches.map((record) => [idOf(record), record]));
    const where = rowsAt(baseUri, [...new Set(patches.map((record) => record.source_path))]);
    const found: Relabelling[] = [];
    for await (const batch of sortedBatches(catalog.store, this.#snapshot, { where })) {
      for (const older of storedRecords(withOwnValues(batch))) {
        if (older.source_status) continue;
        const newer = newerById.get(idOf(older));
        if (newer && haveSameSamples(older, newer))
          found.push(relabellingOf(older.attrs!, newer.attrs!));
        else this.unmixable.add(older.source_format!);
      }
    }
    await catalog.commit((snapshot) => {
      const saved = savedIn(snapshot, baseUri);
      const keyOf = (one: Relabelling) =>
        JSON.stringify(one.map(({ name, older, newer }) => [name, older, newer]));
      const all = new Map(
        [...saved, ...found].filter(({ length }) => length > 0).map((one) => [keyOf(one), one]),
      );
      const relabellings = [...all.values()].slice(0, MAX_RELABELLINGS);
      if (relabellings.length === saved.length) return undefined;
      return {
        operation,
        featureChanges: { rescans: [{ archive: archiveKey(baseUri), relabellings }] },
      };
    }, this.#snapshot);
  }
}

/** Forgets the archive's relabellings, once none of its streams has older rows left. */
export async function finishRescans({ catalog, baseUri, operation }: Destination): Promise<void> {
  if (savedIn(catalog.lastSeen, baseUri).length === 0) return;
  await catalog.commit(async (snapshot) => {
    if (savedIn(snapshot, baseUri).length === 0) return undefined;
    const where = allOf([
      rowsOfArchive(baseUri),
      OLDER_ROWS,
      not(UNTAKEN),
      not(frozenRows(snapshot)),
    ]);
    const left = await queryRows(
      catalog.store,
      SQL`FROM (${pathsSql(catalog.store, snapshot, where)}) LIMIT 1`,
    );
    if (left.length > 0) return undefined;
    return {
      operation,
      featureChanges: { rescans: [{ archive: archiveKey(baseUri), relabellings: [] }] },
    };
  }, catalog.lastSeen);
}
