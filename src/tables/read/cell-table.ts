/** A small table that a user brings, such as a catalogue or a survey, as named columns of cells. */
import { invalidInput } from "../../errors.js";
import { quoted } from "../../wording.js";
import type { ArrowInput } from "./arrow.js";
import { fileBytes } from "./bytes.js";
import type { Cell } from "./cells.js";
import { refusal } from "./flat-records.js";
import { lineOf } from "./input.js";
import type { DecimalMark } from "./numbers.js";
import { csvRows, findHeader, HEADER_LINES } from "./text/csv-rows.js";
import type { SniffedFile } from "./text/sniff.js";
import { asUtf8, lineBlocks } from "./text/text.js";

export interface CellRow {
  /** As `locate` takes it. */
  position: number;
  cellIn(column: number): Cell | undefined;
}

export interface CellTable {
  names: string[];
  /** What messages call the header. */
  place: string;
  /** The decimal mark, if the file's delimiter rules the other out. */
  seenDecimal?: DecimalMark | undefined;
  /** The columns whose type no cell can have. Reading one of their cells throws. */
  unreadable?: ReadonlySet<number>;
  /** Without the blank ones. They can be read once. */
  rows: AsyncIterable<CellRow> | Iterable<CellRow>;
  locate(position: number): string;
}

/** The header is the first row that has a key column. What lies above it is a title. */
export interface KeyColumn {
  isNamed(name: string): boolean;
  /** As in "columns named start and end". */
  wanted: string;
}

async function csvTable(bytes: AsyncIterable<Buffer>, name: string, key: KeyColumn) {
  const { header, all } = await findHeader(lineBlocks(asUtf8(bytes, name), name), key.isNamed);
  if (!header) {
    throw invalidInput(
      `${name} is not Parquet or Arrow, nor CSV with ${key.wanted}, in its first ${HEADER_LINES} lines.`,
    );
  }
  async function* rows(): AsyncIterable<CellRow> {
    for await (const { row, line } of csvRows(all, header!, name)) {
      const cells = new Map(row);
      yield { position: line, cellIn: (column) => cells.get(column) };
    }
  }
  return {
    names: header.names,
    place: lineOf(name, header.line),
    seenDecimal: header.delimiter === "," ? "." : undefined,
    rows: rows(),
    locate: (line) => lineOf(name, line),
  } satisfies CellTable;
}

/** Undefined if it has no batch, and so no columns. */
export async function arrowTable(input: ArrowInput, name: string): Promise<CellTable | undefined> {
  const { cellReader } = await import("./arrow-cells.js");
  const batches = (async function* () {
    yield* "batches" in input ? input.batches : input;
  })();
  const { value: first } = await batches.next();
  if (!first) return undefined;
  const { fields } = first.schema;
  const locate = (row: number): string => `${name}, row ${row + 1}`;
  async function* rows(): AsyncIterable<CellRow> {
    let passed = 0;
    for (let batch = first; batch; batch = (await batches.next()).value) {
      const vectors = fields.map((_, column) => batch!.getChildAt(column)!);
      const readers = vectors.map(cellReader);
      for (let row = 0; row < batch.numRows; row++) {
        const position = passed++;
        const cellIn = (column: number): Cell | undefined => {
          if (!vectors[column]!.isValid(row)) return undefined;
          try {
            if (readers[column]) return readers[column](row);
          } catch (error) {
            throw refusal(error, locate(position));
          }
          const { name: field, type } = fields[column]!;
          throw invalidInput(`${name}: the column ${quoted(field)} has the type ${type}. Cast it.`);
        };
        yield { position, cellIn };
      }
    }
  }
  const unreadable = [...fields.keys()].filter((column) => !cellReader(first.getChildAt(column)!));
  const names = fields.map((field) => field.name);
  return { names, place: name, unreadable: new Set(unreadable), rows: rows(), locate };
}

/** Its rows must be read while the file lasts. */
export async function fileTable(file: SniffedFile, key: KeyColumn): Promise<CellTable | undefined> {
  // A title in brackets looks like JSON.
  if (file.format === "JSON") return csvTable(file.bytes, file.name, key);
  if (file.format === "CSV") return csvTable(fileBytes(file.path), file.name, key);
  if (file.format === "Workbook") {
    return (await import("./workbook.js")).workbookTable(file, key);
  }
  const { fileBatches } = await import("./binary.js");
  return arrowTable(fileBatches(file.path, file.format, file.name), file.name);
}
