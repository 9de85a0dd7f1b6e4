/** The indexed rows that a batch replaces, and those that it must keep. */

import type { Catalog } from "../catalog/catalog.js";
import { hasMendedRows } from "../catalog/features/corrections.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { checkBytes } from "../compaction/verify/checksums.js";
import { encodeRows } from "../encode/parts.js";
import { overlapping } from "../encode/paths.js";
import {
  concatBatches,
  type RowBatch,
  repeated,
  takeBatch,
  valueAt,
} from "../encode/records/rows.js";
import { countOf } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
import { allOf, not, oneOf, type Predicate, present } from "../engine/predicate.js";
import { type LiveRows, relationSql } from "../engine/relation.js";
import { sortedBatches } from "../engine/sorted.js";
import { SQL } from "../engine/sql.js";
import type { Store } from "../store/store.js";

const SOURCE = ["base_uri", "source_path"];
const PATCH = [...SOURCE, "source_patch_id"];
const CONTENT = ["fingerprint", "source_patch_id"];

/** Holds for a row that agrees in these keys with some row of the staged parts. */
function isStaged(store: Store, parts: readonly PartEntry[], columns: string[]): Predicate {
  const staged = relationSql(store, { parts, retractions: [] }, { columns });
  // Lists compare nulls as equal.
  const sql = (column: (key: string) => string) =>
    SQL`to_json([${columns.map(column)}]) IN (SELECT to_json([${columns}]) FROM (${staged}))`;
  return { op: "sql", reads: columns, sql };
}

async function rowsWhere(store: Store, rows: LiveRows, where: Predicate): Promise<RowBatch> {
  const batches: RowBatch[] = [];
  for await (const batch of sortedBatches(store, rows, { where })) batches.push(batch);
  return concatBatches(batches);
}

const keyAt = ({ columns }: RowBatch, keys: string[], row: number): string =>
  JSON.stringify(keys.map((key) => valueAt(columns.get(key), row)));

/**
 * Makes a function that gives, for each row of a staged part, the indexed row that it replaces. A
 * file that was mended is also found under another name, by its fingerprint.
 */
export async function replacedRowFinder(
  store: Store,
  snapshot: Snapshot,
  staged: PartEntry,
): Promise<(batch: RowBatch) => RowBatch> {
  const near = { ...snapshot, parts: overlapping(snapshot.parts, [staged]) };
  await checkBytes(store, [...near.parts, ...overlapping(near.retractions, [staged])]);
  const byName = await rowsWhere(store, near, isStaged(store, [staged], SOURCE));
  const mended = await rowsWhere(
    store,
    { ...snapshot, parts: snapshot.parts.filter(hasMendedRows) },
    allOf([present("moved_through"), present("fingerprint"), isStaged(store, [staged], CONTENT)]),
  );
  const indexed = concatBatches([byName, mended]);
  const places = new Map<string, number>();
  for (let row = 0; row < indexed.rows; row++) {
    places.set(keyAt(indexed, row < byName.rows ? PATCH : CONTENT, row), row);
  }
  const placeOf = (batch: RowBatch, row: number): number =>
    (mended.rows > 0 ? places.get(keyAt(batch, CONTENT, row)) : undefined) ??
    places.get(keyAt(batch, PATCH, row)) ??
    -1;
  return (batch) =>
    takeBatch(
      indexed,
      new Int32Array(batch.rows).map((_, row) => placeOf(batch, row)),
    );
}

/**
 * Stores again, as rows of this batch, the withdrawn patches of its sources that it leaves out. Its
 * writer could not see them, so cannot have meant to drop them.
 */
export async function keepWithdrawn(
  catalog: Catalog,
  snapshot: Snapshot,
  written: readonly PartEntry[],
  { batch, indexedNs }: { batch: bigint; indexedNs: bigint },
): Promise<PartEntry[]> {
  const { store } = catalog;
  const parts = overlapping(snapshot.parts, written).filter(
    (part) => countOf(part, "source_status") > 0 && countOf(part, "own_keys") > 0,
  );
  if (parts.length === 0) return [];
  const where = allOf([
    oneOf("source_status", ["withdrawn"]),
    isStaged(store, written, SOURCE),
    not(isStaged(store, written, PATCH)),
  ]);
  const { rows, columns } = await rowsWhere(store, { ...snapshot, parts }, where);
  if (rows === 0) return [];
  await checkBytes(store, [...parts, ...overlapping(snapshot.retractions, parts)]);
  columns.set("batch", repeated("batch", batch, rows));
  columns.set("indexed_ns", repeated("indexed_ns", indexedNs, rows));
  const kept: PartEntry[] = [];
  for await (const part of encodeRows([{ rows, columns }]))
    kept.push(await catalog.storePart(part));
  return kept;
}
