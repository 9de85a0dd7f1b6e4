/** A flat table in JSON, as pandas, Polars and DuckDB write one. */
import { inputColumns, typeOf } from "../flat-records.js";
import { inferSchema, isOpen } from "../inferred-schema.js";
import type { Input, TableOptions } from "../input.js";
import { jsonRows, namesIn } from "./json-rows.js";
import { readTextTable, type TextTable } from "./table.js";
import type { TextFile } from "./text.js";

async function openJson(
  file: TextFile,
  options: TableOptions,
  isLarge: boolean,
): Promise<TextTable> {
  const style = { ...options, decimal: undefined, seenDecimal: "." } as const;
  const regular = isLarge && (await (await import("../regular/flat-json.js")).surveyFlatJson(file));
  const columns = inputColumns(regular ? regular.names : await namesIn(file), file.name);
  // The survey met the keys one at a time, and had to guess what each means.
  const guessedRight =
    regular &&
    columns.every(({ meaning }, i) => {
      const isNested = regular.mayNest[i];
      return isOpen(meaning) === !!regular.findings[i] && (!isNested || typeOf(meaning) === "json");
    });
  if (guessedRight) {
    const schema = inferSchema(columns, regular.findings, style);
    // Numbers that become text must keep their spelling, which DuckDB would not.
    if (schema.doubts.length === 0) return { regular, lines: regular.lines, schema };
  }
  return { columns, style, rows: () => jsonRows(file, columns) };
}

/** If it `isLarge`, DuckDB parses it where it can, with the same result. */
export const readFlatJson = (file: TextFile, options: TableOptions, isLarge: boolean): Input =>
  readTextTable(() => openJson(file, options, isLarge), file.name, options);
