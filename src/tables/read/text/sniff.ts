/** Tells a table's format from its content. */
import { stat } from "node:fs/promises";
import { invalidInput } from "../../../errors.js";
import { fileBytes, fileName, gunzipped } from "../bytes.js";
import { peek } from "../peek.js";
import { withCopy } from "./copy.js";

type Format = "JSON" | "CSV" | "Parquet" | "Arrow" | "Workbook";

/** JSON can be read as it arrives. The others are read twice or from the end, so need a path. */
export type SniffedFile = { name: string } & (
  | { format: "JSON"; bytes: AsyncIterable<Buffer>; path?: string | undefined }
  | { format: Exclude<Format, "JSON">; path: string }
);

const SNIFFED_BYTES = 4096;
const GZIP = "\x1f\x8b";

const FOREIGN_FORMATS: [magic: string, advice: string][] = [
  ["\xd0\xcf\x11\xe0", "is a workbook. Save the table as CSV"],
  [GZIP, "is compressed twice. Unpack it once"],
  ["\x89HDF", "is an HDF5 file. To index data files, use `spoolhouse update`"],
];

function formatOf(start: string, name: string): Format {
  const named = (extension: RegExp): boolean => extension.test(name.replace(/\.gz$/i, ""));
  if (start.startsWith("PAR1")) return "Parquet";
  if (start.startsWith("PK\x03\x04")) return "Workbook";
  if (start.startsWith("ARROW1") || start.startsWith("\xff\xff\xff\xff")) return "Arrow";
  const foreign = FOREIGN_FORMATS.find(([magic]) => start.startsWith(magic));
  if (foreign) throw invalidInput(`${name} ${foreign[1]}.`);
  // Past any byte-order mark, and the zeros of UTF-16.
  const first = /[!-~]/.exec(start)?.[0];
  if (start === "" && named(/\.([ct]sv|parquet|arrows?|feather)$/i)) {
    throw invalidInput(`${name} is empty. Did the program that wrote it fail?`);
  }
  if (first === undefined || named(/\.(jsonl?|ndjson)$/i)) return "JSON";
  return "[{".includes(first) && !named(/\.[ct]sv$/i) ? "JSON" : "CSV";
}

async function withStart(bytes: AsyncIterable<Buffer>) {
  const { head, all } = await peek(bytes, (head) => Buffer.concat(head).length >= SNIFFED_BYTES);
  return { start: Buffer.concat(head).toString("latin1"), all };
}

/** Gives `work` the file, which lasts until `work` ends. `-` is standard input. */
export async function withSniffedFile<T>(
  path: string,
  work: (file: SniffedFile) => Promise<T>,
): Promise<T> {
  const name = fileName(path);
  const bytes = fileBytes(path)[Symbol.asyncIterator]();
  try {
    const stored = await withStart({ [Symbol.asyncIterator]: () => bytes });
    const isPacked = stored.start.startsWith(GZIP);
    const { start, all } = isPacked ? await withStart(gunzipped(stored.all, name)) : stored;
    const format = formatOf(start, name);
    const isAtPath = !isPacked && path !== "-" && (await stat(path)).isFile();
    if (format === "JSON") {
      return await work({ name, format, bytes: all, path: isAtPath ? path : undefined });
    }
    if (isAtPath) return await work({ name, format, path });
    return await withCopy(all, name, (copy) => work({ name, format, path: copy }));
  } finally {
    await bytes.return?.();
  }
}
