import { formatDuration, formatTime } from "../../model/time.js";
import type { Value } from "../../model/types.js";
import { printable } from "../../wording.js";
import { mapCells, type Table, type TableColumn } from "../table.js";

export function readableCell(value: Value, { type }: Pick<TableColumn, "type">): string {
  if (type === "time") return formatTime(value as bigint).replace(/\.?(000)+Z$/, "Z");
  if (type === "duration") return formatDuration(value as bigint);
  if (type !== "json") return printable(String(value));
  const parsed: unknown = JSON.parse(value as string);
  const isFlat = Array.isArray(parsed) && parsed.every((item) => typeof item !== "object");
  return printable(isFlat ? parsed.join(",") : (value as string));
}

/** One long cell should not pad every row. */
const MAX_PADDING = 100;

/** Measuring is quadratic in a text's length, and one this long gets no padding anyway. */
const needsMeasuring = (text: string | null): boolean =>
  text !== null && text.length <= 4 * MAX_PADDING && /[^ -~]/.test(text);

/** Aligned columns. It streams, so a column widens if a later batch needs it to. */
export async function* terminalTable({ columns, batches }: Table): AsyncIterable<string> {
  const widths = columns.map(() => 0);
  const render = async (rows: (string | null)[][]): Promise<string> => {
    // It takes as long to load as a small question does to answer.
    const library =
      rows.some((cells) => cells.some(needsMeasuring)) && (await import("string-width"));
    const widthOf = (text: string): number =>
      library && needsMeasuring(text) ? library.default(text) : text.length;
    for (const cells of rows) {
      cells.forEach((cell, i) => {
        widths[i] = Math.min(MAX_PADDING, Math.max(widths[i]!, widthOf(cell ?? "")));
      });
    }
    const pad = (cell: string | null, i: number): string => {
      const gap = " ".repeat(Math.max(0, widths[i]! - widthOf(cell ?? "")));
      const isNumber = ["int", "float", "duration"].includes(columns[i]!.type);
      return isNumber ? gap + (cell ?? "") : (cell ?? "") + gap;
    };
    return rows.map((cells) => `${cells.map(pad).join("  ").trimEnd()}\n`).join("");
  };
  let header = [columns.map(({ name }) => printable(name))];
  for await (const batch of batches) {
    yield render([...header, ...mapCells(columns, batch, readableCell)]);
    header = [];
  }
  yield render(header);
}
