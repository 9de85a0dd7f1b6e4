/** Reads a catalogue of events: a start and an end for each, or only a time. */
import { invalidInput } from "../../errors.js";
import { MAX_WINDOWS, type TimeEvent, type TimeWindow } from "../../model/time-window.js";
import { expected, readTime, ValueError } from "../../model/values.js";
import { counted, quoted } from "../../wording.js";
import type { ArrowInput } from "./arrow.js";
import { fileBytes } from "./bytes.js";
import { type Cell, type CellStyle, contentOf, readCell } from "./cells.js";
import { looksLikeTime, provenOrder } from "./dates.js";
import { eventColumns } from "./event-columns.js";
import { refusal } from "./flat-records.js";
import { agreed } from "./inferred-schema.js";
import { lineOf, type TableOptions } from "./input.js";
import { csvRows, findHeader, HEADER_LINES } from "./text/csv-rows.js";
import { withSniffedFile } from "./text/sniff.js";
import { asUtf8, lineBlocks } from "./text/text.js";
import { namesTimes, type WindowColumns, windowColumns } from "./window-columns.js";

export type WindowFileOptions = Pick<TableOptions, "dateOrder" | "timeUnit">;

type Cells = Partial<Record<keyof WindowColumns, Cell | undefined>>;

interface Catalogue {
  names: readonly string[];
  columns: WindowColumns;
  rows: (Cells & { position: number })[];
  /** Every cell of each row, if they are wanted. */
  wholeRows: (Cell | undefined)[][] | undefined;
  locate(position: number): string;
}

function addRow(
  { rows, columns, locate }: Catalogue,
  position: number,
  cellIn: (column: number) => Cell | undefined,
): void {
  const [id, start, end, date] = [columns.id, columns.start, columns.end, columns.date].map(
    (column) => (column === undefined ? undefined : cellIn(column)),
  );
  if (rows.push({ id, start, end, date, position }) <= MAX_WINDOWS) return;
  throw invalidInput(`${locate(position)}: past the limit of ${counted(MAX_WINDOWS, "window")}.`);
}

async function csvCatalogue(
  bytes: AsyncIterable<Buffer>,
  name: string,
  keepsAll: boolean,
): Promise<Catalogue> {
  const { header, all } = await findHeader(lineBlocks(asUtf8(bytes, name), name), namesTimes);
  if (!header) {
    throw invalidInput(
      `${name} is not Parquet or Arrow, nor CSV with columns named start and end, or time, in ` +
        `its first ${HEADER_LINES} lines.`,
    );
  }
  const locate = (line: number): string => lineOf(name, line);
  const { names } = header;
  const columns = windowColumns(names, locate(header.line));
  const catalogue: Catalogue = {
    names,
    columns,
    rows: [],
    wholeRows: keepsAll ? [] : undefined,
    locate,
  };
  for await (const { row, line } of csvRows(all, header, name)) {
    const cells = new Map(row);
    addRow(catalogue, line, (column) => cells.get(column));
    catalogue.wholeRows?.push(names.map((_, column) => cells.get(column)));
  }
  return catalogue;
}

async function arrowCatalogue(
  input: ArrowInput,
  name: string,
  keepsAll: boolean,
): Promise<Catalogue | undefined> {
  const { cellReader } = await import("./arrow-cells.js");
  const locate = (row: number): string => `${name}, row ${row + 1}`;
  let catalogue: Catalogue | undefined;
  for await (const batch of "batches" in input ? input.batches : input) {
    const { fields } = batch.schema;
    const names = fields.map((field) => field.name);
    const wholeRows = keepsAll ? [] : undefined;
    catalogue ??= { names, columns: windowColumns(names, name), rows: [], wholeRows, locate };
    const vectors = fields.map((_, column) => batch.getChildAt(column)!);
    const readers = vectors.map(cellReader);
    for (let row = 0; row < batch.numRows; row++) {
      const cellIn = (column: number): Cell | undefined => {
        if (!vectors[column]!.isValid(row)) return undefined;
        try {
          if (readers[column]) return readers[column](row);
        } catch (error) {
          throw refusal(error, locate(row));
        }
        const { name: field, type } = fields[column]!;
        throw invalidInput(`${name}: the column ${quoted(field)} has the type ${type}. Cast it.`);
      };
      addRow(catalogue, catalogue.rows.length, cellIn);
      catalogue.wholeRows?.push(readers.map((read, column) => read && cellIn(column)));
    }
  }
  return catalogue;
}

const textOf = (cell: Cell | undefined): string =>
  cell === undefined ? "" : String(contentOf(cell));

const TIME_OF_DAY = /^\s*\d\d?:\d\d/;

/** A time of day is completed by the row's date. */
function withDate(cell: Cell | undefined, date: Cell | undefined): Cell | undefined {
  const isClock = TIME_OF_DAY.test(textOf(cell)) && looksLikeTime(textOf(date));
  return isClock ? `${textOf(date)} ${textOf(cell).trim()}` : cell;
}

function timeIn(cell: Cell | undefined, field: string, style: CellStyle): bigint {
  try {
    const time = readCell(cell ?? "", "time", style);
    if (time !== null) return readTime(time);
    throw expected('a time such as "2024-01-31T12:00:00Z"', textOf(cell) || undefined);
  } catch (error) {
    if (error instanceof ValueError) error.field = field;
    throw error;
  }
}

function windowsOf(catalogue: Catalogue, options: WindowFileOptions): (TimeWindow | TimeEvent)[] {
  const { names, columns, rows, locate } = catalogue;
  const proofs = new Set(
    rows.flatMap(({ start, end, date }) =>
      [start, end, date].map((cell) => provenOrder(textOf(cell).trim())),
    ),
  );
  const style = { ...options, dateOrder: options.dateOrder ?? agreed(proofs, "dmy", "mdy") };
  const attrs = catalogue.wholeRows && eventColumns(names, catalogue.wholeRows, style);
  return rows.map((row, i) => {
    const about = {
      ...(textOf(row.id) !== "" && { id: textOf(row.id) }),
      ...(attrs && { columns: attrs[i]! }),
    };
    try {
      const start = timeIn(withDate(row.start, row.date), names[columns.start]!, style);
      if (columns.end === undefined) return { ...about, time: start };
      const field = names[columns.end]!;
      const end = timeIn(withDate(row.end, row.date), field, style);
      if (end >= start) return { ...about, start, end };
      throw Object.assign(new ValueError("the window ends before it starts"), { field });
    } catch (error) {
      throw refusal(error, locate(row.position));
    }
  });
}

/**
 * From the path of a CSV, Parquet or Arrow file, `-` for standard input, or an Arrow table. With
 * `keepsAll`, each window has all its row's `columns`.
 */
export async function readWindows(
  source: string | ArrowInput,
  options: WindowFileOptions = {},
  keepsAll = false,
): Promise<(TimeWindow | TimeEvent)[]> {
  const catalogue =
    typeof source !== "string"
      ? await arrowCatalogue(source, "the table", keepsAll)
      : await withSniffedFile(source, async (file) => {
          // A title in brackets looks like JSON.
          if (file.format === "JSON") return csvCatalogue(file.bytes, file.name, keepsAll);
          if (file.format === "CSV") return csvCatalogue(fileBytes(file.path), file.name, keepsAll);
          const { fileBatches } = await import("./binary.js");
          return arrowCatalogue(
            fileBatches(file.path, file.format, file.name),
            file.name,
            keepsAll,
          );
        });
  return catalogue ? windowsOf(catalogue, options) : [];
}
