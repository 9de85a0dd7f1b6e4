/** Prints an answer that is one object, not a list of rows. */
import { type ColumnTypes, tableOf } from "../tables/table.js";
import { jsonRows } from "../tables/write/json.js";
import { formatBytes } from "../wording.js";
import { chosenFormat, type OutputOptions, print, printTable } from "./output.js";

async function factLines<Facts extends object>(types: ColumnTypes<Facts>, facts: Facts) {
  const { readableCell } = await import("../tables/write/terminal.js");
  const width = Math.max(...Object.keys(facts).map((name) => name.length)) + 2;
  const readable = (name: string, value: unknown): string => {
    if (typeof value === "number") {
      return name.startsWith("bytes") ? formatBytes(value) : value.toLocaleString("en-US");
    }
    if (typeof value === "bigint")
      return readableCell(value, { type: types[name as keyof Facts]! });
    return readableCell([value].flat().join(" "), { type: "str" });
  };
  return Object.entries(facts)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => `${name.padEnd(width)}${readable(name, value)}\n`);
}

/** `forReading` replaces facts whose exact form would be hard to read in a terminal. */
export async function printFacts<Facts extends object>(
  types: ColumnTypes<Facts>,
  facts: Facts,
  options: OutputOptions,
  forReading: { [Name in keyof Facts]?: string | null } = {},
): Promise<void> {
  const format = chosenFormat(options);
  if (format === "table")
    return print(await factLines(types, { ...facts, ...forReading }), options);
  const table = tableOf(types, [facts]);
  if (format !== "json") return printTable(table, options);
  for await (const [row] of jsonRows(table)) {
    await print([`${JSON.stringify(row, null, 2)}\n`], options);
  }
}
