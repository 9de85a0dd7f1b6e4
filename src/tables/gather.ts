/** Keeps a table in memory, so that it can be served in pages. */
import { type KeptRows, keepRows, takeKept } from "../encode/kept-rows.js";
import { type RowBatch, rowRange } from "../encode/records/rows.js";
import { RowLimitError } from "../model/answers/row-limit.js";
import type { Table, TableColumn } from "./table.js";

export interface Gathered {
  columns: readonly TableColumn[];
  batches: KeptRows[];
  rows: number;
  bytes: number;
}

export async function gatherTable({ columns, batches }: Table, maxRows: number): Promise<Gathered> {
  const gathered: Gathered = { columns, batches: [], rows: 0, bytes: 0 };
  for await (const batch of batches) {
    const kept = keepRows(batch);
    gathered.batches.push(kept);
    gathered.rows += kept.rows;
    gathered.bytes += kept.bytes;
    if (gathered.rows > maxRows) throw new RowLimitError(maxRows);
  }
  return gathered;
}

export function sliceTable({ columns, batches }: Gathered, from: number, to: number): Table {
  async function* sliced(): AsyncIterable<RowBatch> {
    let at = 0;
    for (const batch of batches) {
      const [first, last] = [Math.max(from - at, 0), Math.min(to - at, batch.rows)];
      if (first < last) yield takeKept(batch, rowRange(first, last));
      at += batch.rows;
    }
  }
  return { columns, batches: sliced() };
}
