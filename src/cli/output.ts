import { extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { TABLE_FORMATS, type TableFormat } from "../api/choices.js";
import type { ResultTable } from "../api/result-table.js";
import { saveFile } from "../api/save-file.js";
import { invalidInput } from "../errors.js";

export interface OutputOptions {
  format?: string;
  output?: string;
}

export function chosenFormat({ format, output }: OutputOptions): string {
  const extension = extname(output ?? "").toLowerCase();
  return format ?? TABLE_FORMATS.find((known) => `.${known}` === extension) ?? "table";
}

export async function print(
  bytes: AsyncIterable<string | Uint8Array> | Iterable<string | Uint8Array>,
  options: OutputOptions,
): Promise<void> {
  if (options.output === undefined || options.output === "-") {
    await pipeline(bytes, process.stdout, { end: false });
  } else await saveFile(options.output, bytes);
}

export async function printTable(table: ResultTable, options: OutputOptions): Promise<void> {
  const format = chosenFormat(options);
  if (["parquet", "arrow", "xlsx"].includes(format) && !options.output && process.stdout.isTTY) {
    throw invalidInput(`The ${format} format is binary. Name a file with -o, or pipe it.`);
  }
  await print(table.bytes(format as TableFormat), options);
}

export const warn = (message: string): void => console.error(`warning: ${message}`);
