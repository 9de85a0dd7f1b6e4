import type { ColumnTypes } from "../tables/table.js";
import { readableCell } from "../tables/write/terminal.js";
import { formatBytes } from "../wording.js";

/** One object for a terminal: a line for each property that is not null. */
export function labelledLines<Row extends object>(
  types: ColumnTypes<Row>,
  row: Record<keyof Row, unknown>,
): string[] {
  const width = Math.max(...Object.keys(row).map((name) => name.length)) + 2;
  const readable = (name: string, value: unknown): string => {
    if (typeof value === "number") {
      return name.startsWith("bytes") ? formatBytes(value) : value.toLocaleString("en-US");
    }
    if (typeof value === "bigint") return readableCell(value, { type: types[name as keyof Row]! });
    return readableCell([value].flat().join(" "), { type: "str" });
  };
  return Object.entries(row)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => `${name.padEnd(width)}${readable(name, value)}\n`);
}
