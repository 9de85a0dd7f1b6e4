/** CSV as programs write it: a row a line, every cell there, and no spaces around them. */
import { sqlText } from "../../../engine/sql.js";
import { needsQuotes, unguard } from "../../csv-text.js";
import type { Cell } from "../cells.js";
import type { ColumnFindings } from "../inferred-schema.js";
import { type CsvHeader, csvCell } from "../text/csv-rows.js";
import { lineBlocks, type TextFile, textOf } from "../text/text.js";
import { type SqlType, scan } from "./scan.js";
import { literal, NUMBERS, Spellings, TIME } from "./spellings.js";
import { type Grammar, MAX_COLUMNS, type Survey, SurveyedColumn, survey } from "./survey.js";
import type { RegularTable } from "./table.js";

const QUOTED = String.raw`"[^"\r\n\0]*(?:""[^"\r\n\0]*)*"`;

function spellingsOf(quotesAll: boolean): Spellings {
  const plain = { ...NUMBERS, time: TIME };
  if (!quotesAll) return new Spellings(plain);
  const either = Object.entries(plain).map(([name, one]) => [name, `${one}|"(?:${one})"`]);
  return new Spellings({ ...Object.fromEntries(either), null: '""' });
}

class CsvGrammar implements Grammar {
  readonly columns: SurveyedColumn[];
  /** The header is itself a regular line. */
  readonly isSound: boolean;
  readonly quotesAll: boolean;
  readonly lineEnd: string;
  readonly #header: CsvHeader;
  readonly #delimiter: string;
  readonly #anyLine: RegExp;
  readonly #blankLine: RegExp;
  #linesAbove: number;

  constructor(header: CsvHeader) {
    const { names, key, delimiter, text } = header;
    this.#header = header;
    this.#linesAbove = header.line - 1;
    this.lineEnd = text.endsWith("\r\n") ? String.raw`\r\n` : String.raw`\n`;
    this.#delimiter = literal(delimiter);
    const bare = String.raw`(?!\s)[^"${delimiter}\r\n\0]+(?<!\s)`;
    const anyCell = `${bare}|${QUOTED}`;
    const keyName = literal(names[key]!);
    this.quotesAll = text.includes(`"${names[key]}"`) && !needsQuotes(names[key]!, delimiter);
    // A path in quotes that it does not need would change what the other quotes of its row mean.
    const quotedPath = this.quotesAll ? `(?!"")${QUOTED}` : `(?="[^"]*${this.#delimiter})${QUOTED}`;
    const path = String.raw`(?!"?${keyName}"?(?:[${delimiter}\r\n]|$))(?:${bare}|${quotedPath})`;
    const spellings = spellingsOf(this.quotesAll);
    this.columns = names.map((_, i) =>
      i === key
        ? new SurveyedColumn(new Spellings({}), path)
        : new SurveyedColumn(spellings, anyCell),
    );
    const groups = this.columns.map(({ anyCell }, i) => `(${anyCell})${i === key ? "" : "?"}`);
    this.#anyLine = new RegExp(`^${this.#line(groups)}`);
    this.#blankLine = new RegExp(String.raw`^[ ${delimiter}]*(?:\r?\n)?$`);
    this.isSound = new RegExp(`^${this.#line(names.map(() => `(?:${anyCell})?`))}`).test(text);
  }

  #line(cells: readonly string[]): string {
    return `${cells.join(this.#delimiter)}(?:${this.lineEnd}|$)`;
  }

  cellsOf(line: string): ReturnType<Grammar["cellsOf"]> {
    // A lone carriage return would end a line too.
    if (/\r(?!\n)/.test(line)) return undefined;
    if (this.#linesAbove-- > 0 || line === this.#header.text) return "none";
    if (this.#blankLine.test(line)) return "none";
    const cells = this.#anyLine.exec(line)?.slice(1);
    return cells && new Map(cells.flatMap((cell, i) => (cell ? [[this.columns[i]!, cell]] : [])));
  }

  pattern(captured: SurveyedColumn[]): string {
    return this.#line(this.columns.map((one) => one.pattern(captured) + (one.hasGaps ? "?" : "")));
  }

  cellOf = (raw: string): Cell | undefined => {
    const isQuoted = raw.startsWith('"');
    const text = isQuoted ? raw.slice(1, -1).replaceAll('""', '"') : raw;
    return csvCell(text, isQuoted && !this.quotesAll, this.#header.delimiter);
  };
}

/** Undefined if the file is not regular. It fills in the `findings` of the columns that have them. */
export async function surveyCsv(
  file: TextFile,
  header: CsvHeader,
  findings: readonly (ColumnFindings | undefined)[],
): Promise<(RegularTable & Pick<Survey, "lines">) | undefined> {
  if (header.names.length > MAX_COLUMNS) return undefined;
  const grammar = new CsvGrammar(header);
  const { columns, cellOf, quotesAll, lineEnd } = grammar;
  findings.forEach((found, i) => {
    columns[i]!.onCell = found?.listener(cellOf);
  });
  const found = grammar.isSound && (await survey(lineBlocks(textOf(file), file.name), grammar));
  if (!found) return undefined;

  function query(types: readonly (SqlType | undefined)[], source: string): string {
    const all = types.map((type, i) => `'${i}': '${type ?? "VARCHAR"}'`);
    const wanted = types.flatMap((type, i) => (type ? `"${i}"` : []));
    return `SELECT ${wanted.join(", ") || "true"} FROM read_csv(${source}, columns = {${all.join(", ")}},
      header = true, delim = ${sqlText(header.delimiter)}, quote = '"', escape = '"',
      new_line = '${lineEnd}', allow_quoted_nulls = ${quotesAll})`;
  }
  return {
    lines: found.lines,
    surveyed: columns,
    cellOf,
    contentOf: (text) => unguard(text) ?? text,
    batches: (types) => scan(file, found, (source) => query(types, source), header.line),
  };
}
