/** Finds the header and delimiter of a CSV file, and reads its rows. */
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { CsvError, type Parser, parse } from "csv-parse";
import { parse as parseAll } from "csv-parse/sync";
import { invalidInput, type SpoolhouseError } from "../../../errors.js";
import { counted, formatBytes } from "../../../wording.js";
import { needsQuotes, unguard } from "../../csv-text.js";
import type { Cell } from "../cells.js";
import type { Row } from "../flat-records.js";
import { lineOf, MAX_RECORD_BYTES, tooLong } from "../input.js";
import { peek } from "../peek.js";

export interface CsvHeader {
  names: string[];
  /** The column by which it was found. */
  key: number;
  delimiter: string;
  line: number;
  /** The bytes above it. */
  offset: number;
  /** Its line, as the file has it. */
  text: string;
}

const DELIMITERS = [",", ";", "\t", "|"];
export const HEADER_LINES = 50;
const HEADER_BYTES = 1 << 20;
const LINE_BREAK = /\r\n|\n|\r/g;
const SYNTAX = { record_delimiter: ["\r\n", "\n", "\r"], trim: true, relax_column_count: true };

function firstRow(bytes: Buffer, delimiter: string): string[] {
  try {
    return parseAll(bytes, { ...SYNTAX, delimiter, to: 1 })[0] ?? [];
  } catch {
    // A title, or a header with another delimiter, need not be valid CSV.
    return [];
  }
}

/** The header is the first line that names the key column. What lies above it is a title. */
export async function findHeader(
  blocks: AsyncIterable<Buffer>,
  namesKey: (name: string) => boolean,
): Promise<{ header?: CsvHeader; all: AsyncIterable<Buffer> }> {
  const { head, all } = await peek(blocks, (head) => Buffer.concat(head).length >= HEADER_BYTES);
  const start = Buffer.concat(head);
  const lines = start.toString("latin1").split(/(?<=\n|\r(?!\n))/, HEADER_LINES);
  let offset = 0;
  for (const [above, { length }] of lines.entries()) {
    for (const delimiter of DELIMITERS) {
      const names = firstRow(start.subarray(offset), delimiter).map((raw) => unguard(raw) ?? raw);
      const key = names.findIndex(namesKey);
      if (key < 0) continue;
      const text = start.toString("utf8", offset, offset + length);
      return { header: { names, key, delimiter, line: above + 1, offset, text }, all };
    }
    offset += length;
  }
  return { all };
}

/** csv-parse can tell this too, but takes ten times as long when asked. */
function quotedCells(cells: readonly string[], raw: string, delimiter: string): boolean[] {
  let at = 0;
  return cells.map((cell) => {
    while (raw[at] === " ") at++;
    const isQuoted = raw[at] === '"';
    const length = isQuoted ? cell.replaceAll('"', '""').length + 2 : cell.length;
    at = raw.indexOf(delimiter, at + length) + 1;
    return isQuoted;
  });
}

/** A cell is text if it has a guard, or quotes that it does not need. Undefined if it is empty. */
export function csvCell(text: string, isQuoted: boolean, delimiter: string): Cell | undefined {
  const isMarked = isQuoted && !needsQuotes(text, delimiter);
  if (text === "" && !isMarked) return undefined;
  const value = unguard(text) ?? (isMarked ? text : undefined);
  return value === undefined ? text : { kind: "str", value };
}

function rowOf(cells: readonly string[], quoted: readonly boolean[], delimiter: string): Row {
  const row: Row = [];
  for (let column = 0; column < cells.length; column++) {
    const cell = csvCell(cells[column]!, quoted[column] === true, delimiter);
    if (cell !== undefined) row.push([column, cell]);
  }
  return row;
}

async function* from(offset: number, blocks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let skip = offset;
  for await (const block of blocks) {
    if (skip < block.length) yield block.subarray(skip);
    skip = Math.max(0, skip - block.length);
  }
}

function syntaxFailure({ code, raw }: CsvError, place: string): SpoolhouseError {
  if (code === "CSV_QUOTE_NOT_CLOSED") {
    return invalidInput(`${place}: the file ends inside quotes. Is it cut short, or a " missing?`);
  }
  if (code !== "CSV_MAX_RECORD_SIZE") {
    return invalidInput(`${place}: a " is out of place. Quote the cell, and double each " in it.`);
  }
  // Only quotes let a row run over several lines.
  if (!/\S[\r\n]/.test(raw as string)) return tooLong(place);
  const limit = formatBytes(MAX_RECORD_BYTES);
  return invalidInput(
    `${place}: a " opens a cell, and none closes it within the limit of ${limit}.`,
  );
}

type Parsed = { record: string[]; raw: string } | CsvError;

/** Skips blank rows, and the headers of files that were joined. */
export async function* csvRows(
  blocks: AsyncIterable<Buffer>,
  header: CsvHeader,
  name: string,
): AsyncIterable<{ row: Row; line: number }> {
  const { names, key, delimiter } = header;
  const parser: Parser = parse({
    ...SYNTAX,
    delimiter,
    raw: true,
    max_record_size: MAX_RECORD_BYTES,
    // A syntax error then comes in turn with the rows, which tells the line where its row began.
    skip_records_with_error: true,
    on_skip: (error) => void parser.push(error),
  });
  // A failure reaches the loop below, through the parser.
  pipeline(Readable.from(from(header.offset, blocks)), parser).catch(() => {});
  const named = names.findLastIndex(Boolean) + 1;
  let next = header.line;
  let heading: string[] | undefined;
  let quotesAll = false;
  for await (const parsed of parser as AsyncIterable<Parsed>) {
    const line = next++;
    if (parsed instanceof CsvError) throw syntaxFailure(parsed, lineOf(name, line));
    const { record: cells, raw } = parsed;
    const quoted = raw.includes('"') ? quotedCells(cells, raw, delimiter) : [];
    if (quoted.length > 0) next += raw.trimEnd().match(LINE_BREAK)?.length ?? 0;
    // If even a plain path is quoted, the writer quotes everything, so its quotes say nothing about
    // a cell's kind.
    const quotesFreely = quoted[key] === true && !needsQuotes(cells[key]!, delimiter);
    if (!heading) [heading, quotesAll] = [cells, quotesFreely];
    if (cells.every((cell, i) => cell === heading![i]) || !cells.some(Boolean)) continue;
    if (cells.length < named || cells.slice(names.length).some(Boolean)) {
      throw invalidInput(
        `${lineOf(name, line)}: the row has ${counted(cells.length, "cell")}, but the header on ` +
          `line ${header.line} has ${names.length}. Mend the row, or delete it.`,
      );
    }
    cells.length = Math.min(cells.length, names.length);
    yield { row: rowOf(cells, quotesAll || quotesFreely ? [] : quoted, delimiter), line };
  }
}
