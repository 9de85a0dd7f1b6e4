/** A workbook, in which text stays text. Past a sheet's 1,048,576 rows it goes on in the next. */
import { writeXlsxStream } from "hucre/xlsx";
import { invalidInput } from "../../errors.js";
import { formatTime, NS_PER_SECOND } from "../../model/time.js";
import type { Value } from "../../model/types.js";
import { counted, quoted } from "../../wording.js";
import { mapCells, type Table, type TableColumn } from "../table.js";

const MAX_COLUMNS = 16_384;
const MAX_TEXT_LENGTH = 32_767;
/** Spreadsheets keep 15 digits of a number. */
const FIRST_INEXACT_INT = 10n ** 15n;
/** Excel has no dates before 1900, and counts a 29 February in that year. */
const FIRST_DATE = "1900-03-01";

function textCell(text: string, column: string): string {
  if (text.length > MAX_TEXT_LENGTH) {
    const limit = counted(MAX_TEXT_LENGTH, "character");
    throw invalidInput(
      `A value of ${quoted(column)} is longer than the ${limit} that a spreadsheet's cell holds. ` +
        "Leave the column out, or choose another format.",
    );
  }
  // In a workbook, `_x0041_` stands for `A`. XML allows neither U+FFFE nor U+FFFF as it is.
  return text.replace(
    /_(?=x[\da-f]{1,4}[_\uFFFE\uFFFF])|[\uFFFE\uFFFF]/gi,
    (letter) => `_x${letter.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`,
  );
}

/** What a spreadsheet cannot hold as a number or a date is text. */
function cellOf(value: Value, { name, type }: TableColumn): string | number | boolean | Date {
  if (typeof value === "string") return textCell(value, name);
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  if (typeof value !== "bigint") return value;
  if (type === "duration") return Number(value) / Number(NS_PER_SECOND);
  if (type === "time") {
    const text = formatTime(value);
    return text < FIRST_DATE ? text : new Date(text);
  }
  return -FIRST_INEXACT_INT < value && value < FIRST_INEXACT_INT ? Number(value) : String(value);
}

const NUMBER_FORMATS: Partial<Record<TableColumn["type"], string>> = {
  time: "yyyy-mm-dd hh:mm:ss.000",
  duration: 'General" s"',
  int: "0",
};

export async function* xlsxFile({ columns, batches }: Table): AsyncIterable<Uint8Array> {
  if (columns.length > MAX_COLUMNS) {
    throw invalidInput(
      `A spreadsheet holds at most ${counted(MAX_COLUMNS, "column")}. Ask for fewer columns.`,
    );
  }
  async function* rows() {
    for await (const batch of batches) yield* mapCells(columns, batch, cellOf);
  }
  yield* writeXlsxStream(rows(), {
    name: "Rows",
    freezePane: { rows: 1 },
    columns: columns.map(({ name, type }) => ({
      header: textCell(name, name),
      numFmt: NUMBER_FORMATS[type],
      width: Math.max(name.length + 2, type === "time" || type === "str" ? 24 : 17),
    })),
  });
}
