import { invalidInput } from "../../errors.js";
import { fileBytes } from "./bytes.js";
import type { Input, TableOptions } from "./input.js";
import { readJson } from "./text/json.js";
import { type SniffedFile, withSniffedFile } from "./text/sniff.js";
import { asUtf8 } from "./text/text.js";

async function readRecords(file: SniffedFile, options: TableOptions): Promise<Input> {
  const { name } = file;
  if (file.format === "JSON") return readJson(asUtf8(file.bytes, name), name);
  if (file.format === "CSV") {
    const { readCsv } = await import("./text/csv.js");
    return readCsv(() => asUtf8(fileBytes(file.path), name), name, options);
  }
  if (file.format === "Workbook") {
    throw invalidInput(`${name} is a workbook or a zip file. Save the table as CSV.`);
  }
  const { readArrow } = await import("./arrow.js");
  const { fileBatches } = await import("./binary.js");
  return readArrow(fileBatches(file.path, file.format, name, options), options, name);
}

/** Gives `work` the records of a file, whose content shows its format. `-` is standard input. */
export function withFile<T>(
  path: string,
  options: TableOptions,
  work: (input: Input) => Promise<T>,
): Promise<T> {
  return withSniffedFile(path, async (file) => work(await readRecords(file, options)));
}
