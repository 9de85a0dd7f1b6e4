import type { Snapshot } from "../catalog/snapshot.js";
import { checkBytes } from "../compaction/verify/checksums.js";
import { overlapping } from "../encode/paths.js";
import { concatBatches, type RowBatch, takeBatch, valueAt } from "../encode/records/rows.js";
import type { PartEntry } from "../encode/summary.js";
import type { Predicate } from "../engine/predicate.js";
import { relationSql } from "../engine/relation.js";
import { sortedBatches } from "../engine/sorted.js";
import type { Store } from "../store/store.js";

const IDENTITY = ["base_uri", "source_path", "source_patch_id"];

const identityAt = ({ columns }: RowBatch, row: number): string =>
  JSON.stringify(IDENTITY.map((key) => valueAt(columns.get(key), row)));

/** Makes a function that gives, for each row of a staged part, the indexed row that it replaces. */
export async function replacedRowFinder(
  store: Store,
  snapshot: Snapshot,
  staged: PartEntry,
): Promise<(batch: RowBatch) => RowBatch> {
  const paths = relationSql(
    store,
    { parts: [staged], retractions: [] },
    { columns: ["source_path"] },
  );
  const where: Predicate = { op: "sql", sql: (column) => `${column("source_path")} IN (${paths})` };
  const rows = { ...snapshot, parts: overlapping(snapshot.parts, [staged]) };
  await checkBytes(store, [...rows.parts, ...overlapping(rows.retractions, [staged])]);
  const batches: RowBatch[] = [];
  for await (const batch of sortedBatches(store, rows, { where })) batches.push(batch);
  const indexed = concatBatches(batches);
  const places = new Map<string, number>();
  for (let row = 0; row < indexed.rows; row++) places.set(identityAt(indexed, row), row);
  return (batch) =>
    takeBatch(
      indexed,
      new Int32Array(batch.rows).map((_, row) => places.get(identityAt(batch, row)) ?? -1),
    );
}
