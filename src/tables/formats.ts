import type { Table } from "./table.js";
import { jsonArray, jsonLines, jsonTexts } from "./write/json.js";

export type Bytes = AsyncIterable<string | Uint8Array>;

/** Each is loaded when it is used. */
const WRITERS = {
  table: async (table) => (await import("./write/terminal.js")).terminalTable(table),
  json: async (table) => jsonArray(jsonTexts(table)),
  jsonl: async (table) => jsonLines(jsonTexts(table)),
  csv: async (table) => (await import("./write/csv.js")).csvLines(table),
  parquet: async (table) => (await import("./write/parquet.js")).parquetFile(table),
  arrow: async (table) => (await import("./write/arrow.js")).arrowIpc(table, "file"),
  arrows: async (table) => (await import("./write/arrow.js")).arrowIpc(table, "stream"),
  xlsx: async (table) => (await import("./write/xlsx.js")).xlsxFile(table),
} satisfies Record<string, (table: Table) => Promise<Bytes>>;

export type TableFormat = keyof typeof WRITERS;

export const TABLE_FORMATS = Object.keys(WRITERS) as TableFormat[];

export async function* formatTable(table: Table, format: TableFormat): Bytes {
  yield* await WRITERS[format](table);
}
