/** Reads the time windows of `select --windows`. */

import { invalidInput } from "../../errors.js";
import { MAX_WINDOWS, type TimeWindow } from "../../model/time-window.js";
import { expected, readTime, ValueError } from "../../model/values.js";
import { counted, quoted } from "../../wording.js";
import { fileBytes, fileName } from "./bytes.js";
import { contentOf } from "./cells.js";
import { type CsvHeader, csvRows, findHeader, HEADER_LINES } from "./csv-rows.js";
import { type DateOrder, isAmbiguousDate, provenOrder, readDate } from "./dates.js";
import { refusal } from "./flat-records.js";
import { agreed } from "./inferred-schema.js";
import { lineOf } from "./input.js";
import { asUtf8, lineBlocks } from "./text.js";

/** `Start Time (UTC)` is `starttimeutc`. */
const squeezed = (name: string): string => name.toLowerCase().replace(/[\s_.()[\]-]/g, "");

const boundName = (words: string, short: string): RegExp =>
  new RegExp(`^((window|time|t)?(${words})(date)?(time)?|t(ime)?${short}|${short}time)(utc)?$`);

const BOUNDS = {
  start: boundName("start|begin|from", "min"),
  end: boundName("end|stop|to", "max"),
};

/** The first that the file has is used. */
const ID_NAMES = ["id", "windowid", "eventid", "window", "name", "eventname", "event"];

function boundColumn({ names }: CsvHeader, bound: "start" | "end", place: string): number {
  const [first, second] = names.filter((name) => BOUNDS[bound].test(squeezed(name)));
  if (first === undefined) throw invalidInput(`${place}: no column is named ${bound}.`);
  if (second === undefined) return names.indexOf(first);
  const both = `the columns ${quoted(first)} and ${quoted(second)}`;
  throw invalidInput(`${place}: ${both} both name the ${bound}. Rename one.`);
}

function readBound(text: string, order: DateOrder | undefined): bigint {
  if (!order && isAmbiguousDate(text)) {
    throw new ValueError(`${quoted(text)} is ambiguous; write the year first, as in 2024-01-31`);
  }
  const time = readDate(text, order);
  if (time !== undefined) return readTime(time);
  throw expected('a time such as "2024-01-31T12:00:00Z"', text || undefined);
}

/** From a CSV file with a start, an end and perhaps an id column. `-` is standard input. */
export async function readWindows(path: string): Promise<TimeWindow[]> {
  const name = fileName(path);
  const blocks = lineBlocks(asUtf8(fileBytes(path), name), name);
  const { header, all } = await findHeader(blocks, (text) => BOUNDS.start.test(squeezed(text)));
  if (!header) {
    throw invalidInput(
      `${name} is not CSV with columns named start and end in its first ${HEADER_LINES} lines.`,
    );
  }
  const startColumn = boundColumn(header, "start", lineOf(name, header.line));
  const endColumn = boundColumn(header, "end", lineOf(name, header.line));
  const known = header.names.map(squeezed);
  const idColumn = ID_NAMES.map((id) => known.indexOf(id)).find((column) => column >= 0);

  const rows: { id: string; start: string; end: string; line: number }[] = [];
  const proofs = new Set<DateOrder | undefined>();
  for await (const { row, line } of csvRows(all, header, name)) {
    const textIn = (column?: number): string =>
      contentOf(row.find(([at]) => at === column)?.[1] ?? "") as string;
    const [start, end] = [textIn(startColumn).trim(), textIn(endColumn).trim()];
    proofs.add(provenOrder(start)).add(provenOrder(end));
    if (rows.push({ id: textIn(idColumn), start, end, line }) > MAX_WINDOWS) {
      throw invalidInput(`${name} has more than the limit of ${counted(MAX_WINDOWS, "window")}.`);
    }
  }

  const order = agreed(proofs, "dmy", "mdy");
  return rows.map(({ id, line, ...texts }) => {
    let column = startColumn;
    try {
      const start = readBound(texts.start, order);
      column = endColumn;
      const end = readBound(texts.end, order);
      if (end < start) throw new ValueError("the window ends before it starts");
      return id === "" ? { start, end } : { id, start, end };
    } catch (error) {
      if (error instanceof ValueError) error.field = header.names[column]!;
      throw refusal(error, lineOf(name, line));
    }
  });
}
