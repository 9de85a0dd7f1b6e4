import type { DuckDBDataChunk, DuckDBResult, DuckDBValue } from "@duckdb/node-api";
import { nullVector, type RowBatch, setValue, type Vector } from "../encode/records/rows.js";
import { invalidInput } from "../errors.js";
import { layoutOf } from "../model/types.js";
import type { Table } from "../tables/table.js";
import { quoted } from "../wording.js";
import { AS_TEXT, type CellReader, cellReader } from "./duckdb-values.js";

function readColumn(name: string, values: DuckDBValue[], { type, read }: CellReader): Vector {
  const vector = nullVector(layoutOf(type), values.length);
  values.forEach((value, row) => {
    if (value === null) return;
    const cell = read(value);
    if (cell === undefined) {
      throw invalidInput(
        `The column ${quoted(name)} holds ${value}, which does not fit the type of its first ` +
          `rows (${type}). Cast the column to VARCHAR.`,
      );
    }
    setValue(vector, row, cell);
  });
  return vector;
}

/**
 * A sum is a 128-bit int in DuckDB, though it seldom needs to be. So a column takes the nearest
 * type of ours if its first rows fit that exactly, and is text if they do not.
 */
export async function resultTable(
  result: DuckDBResult,
  chunks: AsyncIterator<DuckDBDataChunk>,
): Promise<Table> {
  const names = result.deduplicatedColumnNames();
  let next = await chunks.next();
  const readers = result.columnTypes().map((type, i) => {
    const nearest = cellReader(type);
    const values = next.done ? [] : next.value.getColumnValues(i);
    const fits = values.every((value) => value === null || nearest.read(value) !== undefined);
    return fits ? nearest : AS_TEXT;
  });
  async function* batches(): AsyncIterable<RowBatch> {
    for (; !next.done; next = await chunks.next()) {
      const chunk = next.value;
      const vectors = names.map((name, i): [string, Vector] => [
        name,
        readColumn(name, chunk.getColumnValues(i), readers[i]!),
      ]);
      const batch = { rows: chunk.rowCount, columns: new Map(vectors) };
      // Frees its strings now rather than at some later garbage collection.
      chunk.reset();
      yield batch;
    }
  }
  return {
    columns: names.map((name, i) => ({ name, type: readers[i]!.type })),
    batches: batches(),
  };
}
