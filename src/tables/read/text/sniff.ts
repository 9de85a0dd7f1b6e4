/** Tells a table's format from its content. */
import { createWriteStream } from "node:fs";
import { rm, stat } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { invalidInput } from "../../../errors.js";
import { removeAtExit, temporaryFolderFailure, temporaryPath } from "../../../host/temporary.js";
import { fileBytes, fileName } from "../bytes.js";
import { peek } from "../peek.js";

type Format = "JSON" | "CSV" | "Parquet" | "Arrow" | "Workbook";

/** JSON is read once, as it arrives. The others are read twice or from the end, so need a path. */
export type SniffedFile = { name: string } & (
  | { format: "JSON"; bytes: AsyncIterable<Buffer> }
  | { format: Exclude<Format, "JSON">; path: string }
);

const SNIFFED_BYTES = 4096;

const FOREIGN_FORMATS: [magic: string, advice: string][] = [
  ["\xd0\xcf\x11\xe0", "is a workbook. Save the table as CSV"],
  ["\x1f\x8b", "is compressed. Pipe it through `gunzip -c`, and give - as the file"],
  ["\x89HDF", "is an HDF5 file. To index data files, use `spoolhouse update`"],
];

function formatOf(start: string, name: string): Format {
  if (start.startsWith("PAR1")) return "Parquet";
  if (start.startsWith("PK\x03\x04")) return "Workbook";
  if (start.startsWith("ARROW1") || start.startsWith("\xff\xff\xff\xff")) return "Arrow";
  const foreign = FOREIGN_FORMATS.find(([magic]) => start.startsWith(magic));
  if (foreign) throw invalidInput(`${name} ${foreign[1]}.`);
  // Past any byte-order mark, and the zeros of UTF-16.
  const first = /[!-~]/.exec(start)?.[0];
  if (start === "" && /\.([ct]sv|parquet|arrows?|feather)$/i.test(name)) {
    throw invalidInput(`${name} is empty. Did the program that wrote it fail?`);
  }
  if (first === undefined || /\.(jsonl?|ndjson)$/i.test(name)) return "JSON";
  return "[{".includes(first) && !/\.[ct]sv$/i.test(name) ? "JSON" : "CSV";
}

async function withCopy<T>(
  bytes: AsyncIterable<Buffer>,
  name: string,
  work: (path: string) => Promise<T>,
): Promise<T> {
  const path = temporaryPath();
  const forget = removeAtExit(path);
  try {
    await pipeline(bytes, createWriteStream(path, { flags: "wx", mode: 0o600 })).catch((error) => {
      if (!error.syscall) throw error;
      throw temporaryFolderFailure(`cannot take a copy of ${name} (${error.code})`);
    });
    return await work(path);
  } finally {
    await rm(path, { force: true }).catch(() => {});
    forget();
  }
}

/** Gives `work` the file, which lasts until `work` ends. `-` is standard input. */
export async function withSniffedFile<T>(
  path: string,
  work: (file: SniffedFile) => Promise<T>,
): Promise<T> {
  const name = fileName(path);
  const bytes = fileBytes(path)[Symbol.asyncIterator]();
  try {
    const enough = (head: Buffer[]): boolean => Buffer.concat(head).length >= SNIFFED_BYTES;
    const { head, all } = await peek({ [Symbol.asyncIterator]: () => bytes }, enough);
    const format = formatOf(Buffer.concat(head).toString("latin1"), name);
    if (format === "JSON") return await work({ name, format, bytes: all });
    if (path !== "-" && (await stat(path)).isFile()) return await work({ name, format, path });
    return await withCopy(all, name, (copy) => work({ name, format, path: copy }));
  } finally {
    await bytes.return?.();
  }
}
