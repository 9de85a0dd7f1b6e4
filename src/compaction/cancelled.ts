import { overlapping, sourceIsIn } from "../catalog/retract.js";
import type { PartEntry } from "../encode/summary.js";
import { queryRows } from "../engine/duckdb.js";
import { type LiveRows, relationSql, unionAll } from "../engine/relation.js";
import type { Store } from "../store/store.js";

/** Each part is a branch of the query, and DuckDB is slow to plan thousands. */
const PARTS_A_QUERY = 128;

/** How many rows the retractions cancel, for each part that has any. */
export async function countCancelled(
  store: Store,
  { parts, retractions }: LiveRows,
): Promise<Map<PartEntry, number>> {
  const sourcesSql = (files: readonly PartEntry[]) =>
    relationSql(
      store,
      { parts: files, retractions: [] },
      { columns: ["base_uri", "source_path", "batch"] },
    );
  const cancelled = new Map<PartEntry, number>();
  for (let from = 0; from < parts.length; from += PARTS_A_QUERY) {
    const some = parts.slice(from, from + PARTS_A_QUERY);
    const written = some.map((part, i) => `SELECT *, ${i} AS part FROM (${sourcesSql([part])})`);
    const counts = await queryRows<{ part: number; rows: bigint }>(
      store,
      `SELECT part, count(*) AS rows FROM (${unionAll(written)}) AS live
       WHERE ${sourceIsIn(sourcesSql(overlapping(retractions, some)), "other.batch = live.batch")}
       GROUP BY part`,
    );
    for (const { part, rows } of counts) cancelled.set(some[part]!, Number(rows));
  }
  return cancelled;
}
