/** Writes renamed sources again under their new paths, without opening their files. */
import { withOwnValues } from "../encode/own-values.js";
import { storedRecords } from "../encode/records-from-rows.js";
import { allOf, type Predicate } from "../engine/predicate.js";
import { sortedBatches } from "../engine/sorted.js";
import type { StoredRecord } from "../model/record.js";
import { type Comparison, rowsOfArchive } from "./comparison.js";
import type { Job } from "./job.js";

export async function* renamedRecords(
  { catalog, baseUri }: Job,
  comparison: Comparison,
): AsyncIterable<StoredRecord[]> {
  const isFollowed: Predicate = {
    op: "sql",
    sql: (column) => `${column("source_path")} IN (${comparison.followedSql()})`,
  };
  const where = allOf([rowsOfArchive(baseUri), isFollowed]);
  for await (const batch of sortedBatches(catalog.store, comparison.snapshot, { where })) {
    const records = storedRecords(withOwnValues(batch));
    const paths = await comparison.newPaths(new Set(records.map((each) => each.source_path)));
    yield records.map((record) => ({ ...record, source_path: paths.get(record.source_path)! }));
  }
}
