/** Rows that are worked out all at once. They are kept, so later pages are only cut from them. */
import { type RowBatch, rowRange, takeBatch } from "../../encode/rows.js";
import { formatTable } from "../../tables/formats.js";
import type { Table, TableColumn } from "../../tables/table.js";
import type { Sized } from "../cache.js";
import { tooManyRows } from "../refusals.js";
import { offsetOf } from "./cursor.js";
import { pageOf, type Rows } from "./listing.js";
import type { Question } from "./question.js";

interface Result {
  columns: readonly TableColumn[];
  batches: RowBatch[];
  rows: number;
}

function sizeOf({ rows, columns }: RowBatch): number {
  let bytes = columns.size * (200 + 9 * rows);
  for (const vector of columns.values()) {
    if (vector.layout !== "text") continue;
    for (const text of new Set(vector.dictionary)) bytes += 16 + 2 * text.length;
  }
  return bytes;
}

async function gather({ columns, batches }: Table, maxRows: number): Promise<Sized<Result>> {
  const result: Result = { columns, batches: [], rows: 0 };
  let bytes = 0;
  for await (const batch of batches) {
    result.batches.push(batch);
    result.rows += batch.rows;
    bytes += sizeOf(batch);
    if (result.rows > maxRows) throw tooManyRows(maxRows);
  }
  return { value: result, bytes };
}

function slice({ columns, batches }: Result, from: number, to: number): Table {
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

export function aggregateRows(compute: (question: Question) => Promise<Table>): Rows {
  const resultOf = (question: Question): Promise<Result> => {
    const { service, key, signal } = question;
    const work = async () => gather(await compute(question), service.limits.maxRows);
    return service.remember(key, signal, work);
  };
  return {
    async page(question, size, after) {
      const from = offsetOf(after);
      const result = await resultOf(question);
      const to = from + size;
      return pageOf(slice(result, from, to), to < result.rows ? to : undefined);
    },
    download: async (question, format, limit) =>
      formatTable(slice(await resultOf(question), 0, limit), format),
  };
}
