/** Reads a catalogue of events: a start and an end for each, or only a time. */
import { invalidInput } from "../../errors.js";
import { MAX_WINDOWS, type TimeEvent, type TimeWindow } from "../../model/time-window.js";
import { expected, readTime, ValueError } from "../../model/values.js";
import { counted } from "../../wording.js";
import type { ArrowInput } from "./arrow.js";
import { arrowTable, type CellTable, fileTable } from "./cell-table.js";
import { type Cell, type CellStyle, contentOf, readCell } from "./cells.js";
import { namesTimes, type WindowColumns, windowColumns } from "./column-names.js";
import { looksLikeTime, provenOrder } from "./dates.js";
import { eventColumns } from "./event-columns.js";
import { refusal } from "./flat-records.js";
import { agreed } from "./inferred-schema.js";
import type { TableOptions } from "./input.js";
import { withSniffedFile } from "./text/sniff.js";

export type WindowFileOptions = Pick<TableOptions, "dateOrder" | "timeUnit">;

type Cells = Partial<Record<keyof WindowColumns, Cell | undefined>>;

interface Catalogue {
  names: readonly string[];
  columns: WindowColumns;
  rows: (Cells & { position: number })[];
  /** Every cell of each row, if they are wanted. */
  wholeRows: (Cell | undefined)[][] | undefined;
  seenDecimal: CellTable["seenDecimal"];
  locate(position: number): string;
}

const KEY_COLUMN = { isNamed: namesTimes, wanted: "columns named start and end, or time" };

async function catalogueOf(table: CellTable | undefined, keepsAll: boolean) {
  if (!table) return undefined;
  const { names, locate, seenDecimal, unreadable } = table;
  const columns = windowColumns(names, table.place);
  const wholeRows: Catalogue["wholeRows"] = keepsAll ? [] : undefined;
  const rows: Catalogue["rows"] = [];
  const found = (Object.entries(columns) as [keyof WindowColumns, number][]).filter(
    ([name, column]) =>
      column !== undefined && !(name.endsWith("itude") && unreadable?.has(column)),
  );
  for await (const { position, cellIn } of table.rows) {
    const row: Catalogue["rows"][number] = { position };
    for (const [name, column] of found) row[name] = cellIn(column);
    if (rows.push(row) > MAX_WINDOWS) {
      throw invalidInput(
        `${locate(position)}: past the limit of ${counted(MAX_WINDOWS, "window")}.`,
      );
    }
    wholeRows?.push(
      names.map((_, column) => (unreadable?.has(column) ? undefined : cellIn(column))),
    );
  }
  return { names, columns, rows, wholeRows, seenDecimal, locate };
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

/** Degrees have no thousands, so either mark is the decimal one. Anything else is no epicentre. */
function epicentreOf(row: Cells) {
  const [latitude, longitude] = [row.latitude, row.longitude].map((cell) =>
    Number(textOf(cell).trim().replace(",", ".").replace("−", "-") || Number.NaN),
  );
  return Number.isFinite(latitude! + longitude!) && { latitude, longitude };
}

function windowsOf(catalogue: Catalogue, options: WindowFileOptions): (TimeWindow | TimeEvent)[] {
  const { names, columns, rows, locate } = catalogue;
  const proofs = new Set(
    rows.flatMap(({ start, end, date }) =>
      [start, end, date].map((cell) => provenOrder(textOf(cell).trim())),
    ),
  );
  const style = { ...options, dateOrder: options.dateOrder ?? agreed(proofs, "dmy", "mdy") };
  const attrs =
    catalogue.wholeRows &&
    eventColumns(names, catalogue.wholeRows, { ...style, seenDecimal: catalogue.seenDecimal });
  return rows.map((row, i) => {
    const about = {
      ...(textOf(row.id) !== "" && { id: textOf(row.id) }),
      ...(attrs && { columns: attrs[i]! }),
      ...epicentreOf(row),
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
 * From the path of a CSV, xlsx, Parquet or Arrow file, `-` for standard input, or an Arrow table. With
 * `keepsAll`, each window has all its row's `columns`.
 */
export async function readWindows(
  source: string | ArrowInput,
  options: WindowFileOptions = {},
  keepsAll = false,
): Promise<(TimeWindow | TimeEvent)[]> {
  const catalogue =
    typeof source !== "string"
      ? await catalogueOf(await arrowTable(source, "the table"), keepsAll)
      : await withSniffedFile(source, async (file) =>
          catalogueOf(await fileTable(file, KEY_COLUMN), keepsAll),
        );
  return catalogue ? windowsOf(catalogue, options) : [];
}
