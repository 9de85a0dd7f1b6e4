import { createWriteStream } from "node:fs";
import { rename, rm, stat } from "node:fs/promises";
import { extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Command, Option } from "commander";
import { invalidInput, SpoolhouseError } from "../errors.js";
import { type Bytes, formatTable, TABLE_FORMATS, type TableFormat } from "../tables/formats.js";
import type { Table } from "../tables/table.js";

export interface OutputOptions {
  format?: string;
  output?: string;
}

export function withOutputOptions(command: Command, moreFormats: readonly string[] = []): Command {
  const format = new Option("--format <format>", "by default from -o's extension, else table");
  return command
    .addOption(format.choices([...TABLE_FORMATS, ...moreFormats]))
    .option("-o, --output <file>", "write to this file");
}

export function chosenFormat({ format, output }: OutputOptions): string {
  const extension = extname(output ?? "").toLowerCase();
  return format ?? TABLE_FORMATS.find((known) => `.${known}` === extension) ?? "table";
}

/** A file appears only once it is whole. */
async function writeFile(path: string, bytes: Bytes | Iterable<string>): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  const partial = existing && !existing.isFile() ? path : `${path}.${process.pid}.partial`;
  try {
    await pipeline(bytes, createWriteStream(partial));
    if (partial !== path) await rename(partial, path);
  } catch (error) {
    if (partial !== path) await rm(partial, { force: true }).catch(() => {});
    const { syscall, message } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    throw new SpoolhouseError("unavailable", `Cannot write ${path}: ${message.split(",")[0]}.`);
  }
}

export async function print(
  bytes: Bytes | Iterable<string>,
  options: OutputOptions,
): Promise<void> {
  if (options.output === undefined || options.output === "-") {
    await pipeline(bytes, process.stdout, { end: false });
  } else await writeFile(options.output, bytes);
}

export async function printTable(table: Table, options: OutputOptions): Promise<void> {
  const format = chosenFormat(options);
  if (["parquet", "arrow"].includes(format) && !options.output && process.stdout.isTTY) {
    throw invalidInput(`The ${format} format is binary. Name a file with -o, or pipe it.`);
  }
  await print(formatTable(table, format as TableFormat), options);
}
