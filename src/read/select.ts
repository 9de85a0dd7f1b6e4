import { patchRecords } from "../encode/records/records-from-rows.js";
import { queryRows } from "../engine/duckdb.js";
import { relationSql } from "../engine/relation.js";
import { type FilteredParts, mergedBatches } from "../engine/sorted.js";
import { SQL, type Sql } from "../engine/sql.js";
import type { PatchRecord } from "../model/record.js";
import { recordTexts } from "../tables/write/record-json.js";
import type { Resolved } from "./query.js";

/** A SELECT of these keys from the matching rows, in no order. */
export const filteredSql = (filtered: FilteredParts, columns: readonly string[]): Sql =>
  relationSql(filtered.store, filtered, { columns, where: filtered.where });

export async function countPatches({ perIndex, limit = Infinity }: Resolved): Promise<number> {
  let count = 0;
  for (const filtered of perIndex) {
    const sql = SQL`SELECT count(*) AS count FROM (${filteredSql(filtered, [])})`;
    count += Number((await queryRows(filtered.store, sql))[0]!.count);
  }
  return Math.min(count, limit);
}

/** The matching patches in time order, a few thousand at a time. */
export async function* selectRecords({ perIndex, limit }: Resolved): AsyncIterable<PatchRecord[]> {
  for await (const batch of mergedBatches(perIndex, { limit })) yield patchRecords(batch);
}

/** The same, each as its JSON. */
export async function* selectJson({ perIndex, limit }: Resolved): AsyncIterable<string[]> {
  for await (const batch of mergedBatches(perIndex, { limit })) yield recordTexts(batch);
}
