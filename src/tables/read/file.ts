import { stat } from "node:fs/promises";
import { invalidInput } from "../../errors.js";
import { LATER_FIELDS, OPTIONAL_FIELDS, RECORD_FIELDS } from "../flat-columns.js";
import type { Input, TableOptions } from "./input.js";
import { peek } from "./peek.js";
import { withCopy } from "./text/copy.js";
import { jsonTexts } from "./text/json.js";
import { membersOf, unquoted } from "./text/json-syntax.js";
import { readRecords } from "./text/records.js";
import { type SniffedFile, withSniffedFile } from "./text/sniff.js";
import { asUtf8 } from "./text/text.js";

type Work<T> = (input: Input) => Promise<T>;

/** Below these sizes, reading every row takes less time than starting DuckDB. */
const LARGE_TABLE_BYTES = 1 << 18;
const LARGE_RECORDS_BYTES = 1 << 23;

const isLarge = async (path: string, bytes: number) => (await stat(path)).size >= bytes;

const FIELDS = [...RECORD_FIELDS, ...LATER_FIELDS, ...OPTIONAL_FIELDS, "dims", "shape"];
const SAMPLED_BYTES = 1 << 16;

/** Rows have no `attrs` or `coords`, and some have a value that is no field of a record. */
async function holdsRows(start: Buffer, name: string): Promise<boolean> {
  async function* bytes() {
    yield start;
  }
  let hasOthers = false;
  try {
    for await (const { texts } of jsonTexts(bytes(), name)) {
      for (const [key, value] of texts.flatMap((text) => membersOf(text) ?? [])) {
        if (["attrs", "coords"].includes(unquoted(key))) return false;
        hasOthers ||= !FIELDS.includes(unquoted(key)) && !value.startsWith("{");
      }
    }
  } catch {
    // The start may end anywhere. A real fault is met again.
  }
  return hasOthers;
}

async function withJson<T>(
  { name, bytes, path }: SniffedFile & { format: "JSON" },
  options: TableOptions,
  work: Work<T>,
): Promise<T> {
  const enough = (head: Buffer[]): boolean => Buffer.concat(head).length >= SAMPLED_BYTES;
  const { head, all } = await peek(asUtf8(bytes, name), enough);
  if (!(await holdsRows(Buffer.concat(head).subarray(0, SAMPLED_BYTES), name))) {
    const largeAt = path && (await isLarge(path, LARGE_RECORDS_BYTES)) ? path : undefined;
    return work(readRecords(jsonTexts(all, name), name, largeAt));
  }
  const { readFlatJson } = await import("./text/flat-json.js");
  const read = async (path: string): Promise<T> =>
    work(readFlatJson({ path, name }, options, await isLarge(path, LARGE_TABLE_BYTES)));
  return path ? read(path) : withCopy(all, name, read);
}

/** Gives `work` the records of a file, whose content shows its format. `-` is standard input. */
export function withFile<T>(path: string, options: TableOptions, work: Work<T>): Promise<T> {
  return withSniffedFile(path, async (file) => {
    if (file.format === "JSON") return withJson(file, options, work);
    if (file.format === "CSV") {
      const { readCsv } = await import("./text/csv.js");
      return work(readCsv(file, options, await isLarge(file.path, LARGE_TABLE_BYTES)));
    }
    if (file.format === "Workbook") {
      throw invalidInput(`${file.name} is a workbook or a zip file. Save the table as CSV.`);
    }
    const { readArrow } = await import("./arrow.js");
    const { fileBatches } = await import("./binary.js");
    const { name } = file;
    return work(readArrow(fileBatches(file.path, file.format, name, options), options, name));
  });
}
