import { jsonRecord } from "../encode/json.js";
import type { PatchRecord } from "../encode/record.js";
import { patchRecords } from "../encode/records-from-rows.js";
import { queryRows } from "../engine/duckdb.js";
import { relationSql } from "../engine/relation.js";
import { mergedBatches, type Scan } from "../engine/sorted.js";
import type { Resolved } from "./query.js";

/** A SELECT of these keys from the scan's rows, in no order. */
export const scanSql = (scan: Scan, columns: readonly string[]): string =>
  relationSql(scan.store, scan, { columns, where: scan.where });

export async function countPatches({ scans, limit = Infinity }: Resolved): Promise<number> {
  let count = 0;
  for (const scan of scans) {
    const sql = `SELECT count(*) AS count FROM (${scanSql(scan, [])})`;
    count += Number((await queryRows(scan.store, sql))[0]!.count);
  }
  return Math.min(count, limit);
}

/** The matching patches in time order, a few thousand at a time. */
export async function* selectRecords({ scans, limit }: Resolved): AsyncIterable<PatchRecord[]> {
  for await (const batch of mergedBatches(scans, { limit })) yield patchRecords(batch);
}

/** The same in their JSON form. */
export async function* selectJson(resolved: Resolved): AsyncIterable<object[]> {
  for await (const records of selectRecords(resolved)) yield records.map(jsonRecord);
}
