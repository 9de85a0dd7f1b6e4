/** Keeps a table in memory, so that pages can be cut from it. */
import { type RowBatch, rowRange, takeBatch } from "../encode/rows.js";
import { RowLimitError } from "../model/row-limit.js";
import type { Table, TableColumn } from "./table.js";

export interface Gathered {
  columns: readonly TableColumn[];
  batches: RowBatch[];
  rows: number;
  bytes: number;
}

function sizeOf({ rows, columns }: RowBatch): number {
  let bytes = columns.size * (200 + 9 * rows);
  for (const vector of columns.values()) {
    if (vector.layout !== "text") continue;
    for (const text of new Set(vector.dictionary)) bytes += 16 + 2 * text.length;
  }
  return bytes;
}

export async function gatherTable({ columns, batches }: Table, maxRows: number): Promise<Gathered> {
  const gathered: Gathered = { columns, batches: [], rows: 0, bytes: 0 };
  for await (const batch of batches) {
    gathered.batches.push(batch);
    gathered.rows += batch.rows;
    gathered.bytes += sizeOf(batch);
    if (gathered.rows > maxRows) throw new RowLimitError(maxRows);
  }
  return gathered;
}

export function sliceTable({ columns, batches }: Gathered, from: number, to: number): Table {
  async function* cut(): AsyncIterable<RowBatch> {
    let at = 0;
    for (const batch of batches) {
      const [first, last] = [Math.max(from - at, 0), Math.min(to - at, batch.rows)];
      if (first < last) yield takeBatch(batch, rowRange(first, last));
      at += batch.rows;
    }
  }
  return { columns, batches: cut() };
}
