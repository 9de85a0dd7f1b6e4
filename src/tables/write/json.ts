import { jsonValue } from "../../model/json.js";
import type { Value } from "../../model/types.js";
import { type ColumnType, mapCells, type Table, type TableColumn } from "../table.js";
import { cellStretch, rowText, rowTexts } from "./row-text.js";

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

/** The table's rows, each as the JSON of such an object. */
export async function* jsonTexts({ columns, batches }: Table): AsyncIterable<string[]> {
  for await (const batch of batches) {
    const pairs = columns.flatMap((column, i) => [
      `${i > 0 ? "," : ""}${JSON.stringify(column.name)}:`,
      cellStretch(
        batch.columns.get(column.name),
        (value) => JSON.stringify(jsonCell(value, column)),
        "null",
      ),
    ]);
    yield rowTexts(batch.rows, rowText(["{", ...pairs, "}"]));
  }
}

export async function* jsonLines(groups: AsyncIterable<string[]>): AsyncIterable<string> {
  for await (const texts of groups) yield [...texts, ""].join("\n");
}

export async function* jsonArray(groups: AsyncIterable<string[]>): AsyncIterable<string> {
  let before = "[\n";
  for await (const texts of groups) {
    if (texts.length === 0) continue;
    yield before + texts.join(",\n");
    before = ",\n";
  }
  yield before === "[\n" ? "[]\n" : "\n]\n";
}
