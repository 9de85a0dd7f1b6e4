/** Finds a table in an Excel workbook. */
import { readFile, stat } from "node:fs/promises";
import { type CellValue, readXlsx } from "hucre/xlsx";
import { invalidInput, messageOf } from "../../errors.js";
import { NS_PER_MS } from "../../model/time.js";
import { formatBytes, quoted } from "../../wording.js";
import type { Cell } from "./cells.js";
import { HEADER_LINES } from "./text/csv-rows.js";

const MAX_BYTES = 64 * 2 ** 20;

/** Excel keeps a time of day as a time on its first day, which is before this one. */
const FIRST_DATE = Date.UTC(1904, 0, 2);

function cellOf(value: CellValue | undefined): Cell | undefined {
  if (typeof value === "string") return value.trim() || undefined;
  if (typeof value === "boolean") return { kind: "bool", value };
  if (typeof value === "number") {
    return Number.isSafeInteger(value)
      ? { kind: "int", value: BigInt(value) }
      : { kind: "float", value };
  }
  if (!(value instanceof Date) || Number.isNaN(value.getTime())) return undefined;
  const [date, clock] = value.toISOString().slice(0, -1).split("T");
  if (value.getTime() < FIRST_DATE) return clock;
  // As text, a date can be completed by a time of day in another column.
  return clock === "00:00:00.000"
    ? date
    : { kind: "time", value: BigInt(value.getTime()) * NS_PER_MS };
}

async function sheetsOf({ path, name }: { path: string; name: string }) {
  if ((await stat(path)).size > MAX_BYTES) {
    throw invalidInput(`${name} is past the limit of ${formatBytes(MAX_BYTES)}. Save it as CSV.`);
  }
  try {
    const visible = (sheet: { hidden?: boolean; veryHidden?: boolean }) =>
      !sheet.hidden && !sheet.veryHidden;
    return (await readXlsx(await readFile(path), { sheets: visible })).sheets;
  } catch (error) {
    throw invalidInput(
      `${name} cannot be read as an .xlsx workbook (${messageOf(error)}). If it is a zip file, unzip it.`,
    );
  }
}

/** The one visible sheet that has the key column, as a `CellTable`. */
export async function workbookTable(
  file: { path: string; name: string },
  key: { isNamed(name: string): boolean; wanted: string },
) {
  const isHeader = (row: readonly CellValue[]) =>
    row.some((value) => typeof value === "string" && key.isNamed(value.trim()));
  const [found, other] = (await sheetsOf(file)).flatMap((sheet) => {
    const header = sheet.rows.slice(0, HEADER_LINES).findIndex(isHeader);
    return header < 0 ? [] : { sheet, header };
  });
  if (!found) {
    throw invalidInput(
      `${file.name} has no sheet with ${key.wanted}, in its first ${HEADER_LINES} rows.`,
    );
  }
  const { sheet, header } = found;
  if (other) {
    throw invalidInput(
      `${file.name} has such a table on the sheets ${quoted(sheet.name)} and ${quoted(other.sheet.name)}. ` +
        "Save the one that you mean by itself, or hide the others.",
    );
  }
  const textsOf = (row: readonly CellValue[]) =>
    Array.from(row, (value) => String(value ?? "").trim());
  const names = textsOf(sheet.rows[header]!);
  const locate = (row: number) => `${file.name}, sheet ${quoted(sheet.name)}, row ${row + 1}`;
  const rows = sheet.rows.flatMap((row, position) => {
    const texts = textsOf(row);
    const isSkipped =
      position <= header || !texts.some(Boolean) || texts.every((text, i) => text === names[i]);
    return isSkipped ? [] : { position, cellIn: (column: number) => cellOf(row[column]) };
  });
  return { names, place: locate(header), rows, locate };
}
