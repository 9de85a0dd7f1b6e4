import { jsonValue } from "../../model/json.js";
import type { Value } from "../../model/types.js";
import { type ColumnType, mapCells, type Table, type TableColumn } from "../table.js";

/** As in patch records, but an int is a number while that is exact. */
function jsonCell(value: Value, { type }: TableColumn): unknown {
  if (type === "json") return JSON.parse(value as string);
  if (type === "int" && Number.isSafeInteger(Number(value))) return Number(value);
  return jsonValue(value, type === "time");
}

/** The table's rows as objects, ready for `JSON.stringify`. */
export async function* jsonRows({ columns, batches }: Table): AsyncIterable<object[]> {
  for await (const batch of batches) {
    yield mapCells(columns, batch, jsonCell).map((cells) =>
      Object.fromEntries(cells.map((cell, i) => [columns[i]!.name, cell])),
    );
  }
}

/** A table in JSON's own types. Times are ISO 8601 text, and durations are nanoseconds as text. */
export interface JsonTable {
  columns: { name: string; type: ColumnType }[];
  rows: Record<string, unknown>[];
}

export async function toJsonTable(table: Table): Promise<JsonTable> {
  const rows: object[] = [];
  for await (const some of jsonRows(table)) rows.push(...some);
  const columns = table.columns.map(({ name, type }) => ({ name, type }));
  return { columns, rows: rows as JsonTable["rows"] };
}

export async function* jsonLines(groups: AsyncIterable<object[]>): AsyncIterable<string> {
  for await (const rows of groups) yield rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

export async function* jsonArray(groups: AsyncIterable<object[]>): AsyncIterable<string> {
  let before = "[\n";
  for await (const rows of groups) {
    if (rows.length === 0) continue;
    yield before + rows.map((row) => JSON.stringify(row)).join(",\n");
    before = ",\n";
  }
  yield before === "[\n" ? "[]\n" : "\n]\n";
}
