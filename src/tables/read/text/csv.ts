import { invalidInput } from "../../../errors.js";
import { inputColumns } from "../flat-records.js";
import { inferSchema, newFindings } from "../inferred-schema.js";
import { type Input, lineOf, type TableOptions } from "../input.js";
import { namesPath } from "../meanings.js";
import { csvRows, findHeader, HEADER_LINES } from "./csv-rows.js";
import { readTextTable, type TextTable } from "./table.js";
import { lineBlocks, type TextFile, textOf } from "./text.js";

async function openCsv(
  file: TextFile,
  options: TableOptions,
  isLarge: boolean,
): Promise<TextTable> {
  const { name } = file;
  const blocks = () => lineBlocks(textOf(file), name);
  const { header, all } = await findHeader(blocks(), namesPath);
  // Leaving the loop closes the file.
  for await (const _ of all) break;
  if (!header) {
    throw invalidInput(
      `${name} is not JSON, Parquet or Arrow, nor CSV with a column named source_path or path ` +
        `in its first ${HEADER_LINES} lines. To index data files, use \`spoolhouse update\`.`,
    );
  }
  const columns = inputColumns(header.names, lineOf(name, header.line));
  const style = { ...options, seenDecimal: header.delimiter === "," ? ("." as const) : undefined };
  if (isLarge) {
    const findings = newFindings(columns);
    const regular = await (await import("../regular/csv.js")).surveyCsv(file, header, findings);
    if (regular)
      return { regular, lines: regular.lines, schema: inferSchema(columns, findings, style) };
  }
  return { columns, style, rows: () => csvRows(blocks(), header, name) };
}

/** If it `isLarge`, DuckDB parses it where it can, with the same result. */
export const readCsv = (file: TextFile, options: TableOptions, isLarge: boolean): Input =>
  readTextTable(() => openCsv(file, options, isLarge), file.name, options);
