import { createWriteStream } from "node:fs";
import { mkdtemp, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { invalidInput } from "../../errors.js";
import { fileBytes, fileName } from "./bytes.js";
import type { Input, TableOptions } from "./input.js";
import { readJson } from "./json.js";
import { peek } from "./peek.js";
import { asUtf8 } from "./text.js";

type Format = "JSON" | "CSV" | "Parquet" | "Arrow";

const SNIFFED_BYTES = 4096;

const FOREIGN_FORMATS: [magic: string, advice: string][] = [
  ["PK\x03\x04", "is a workbook or a zip file. Save the table as CSV"],
  ["\xd0\xcf\x11\xe0", "is a workbook. Save the table as CSV"],
  ["\x1f\x8b", "is compressed. Pipe it through `gunzip -c`, and give - as the file"],
  ["\x89HDF", "is an HDF5 file. To index data files, use `spoolhouse update`"],
];

function formatOf(start: string, name: string): Format {
  if (start.startsWith("PAR1")) return "Parquet";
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

async function readTable(path: string, format: Format, name: string, options: TableOptions) {
  if (format === "Parquet" || format === "Arrow") {
    const [{ readArrow }, { fileBatches }] = [
      await import("./arrow.js"),
      await import("./binary.js"),
    ];
    return readArrow(fileBatches(path, format, name), options, name);
  }
  const { readCsv } = await import("./csv.js");
  return readCsv(() => asUtf8(fileBytes(path), name), name, options);
}

/** Gives `work` the records of a file, whose content shows its format. `-` is standard input. */
export async function withFile<T>(
  path: string,
  options: TableOptions,
  work: (input: Input) => Promise<T>,
): Promise<T> {
  const name = fileName(path);
  const bytes = fileBytes(path)[Symbol.asyncIterator]();
  let folder: string | undefined;
  try {
    const enough = (head: Buffer[]): boolean => Buffer.concat(head).length >= SNIFFED_BYTES;
    const { head, all } = await peek({ [Symbol.asyncIterator]: () => bytes }, enough);
    const format = formatOf(Buffer.concat(head).toString("latin1"), name);
    if (format === "JSON") return await work(readJson(asUtf8(all, name), name));
    if (path !== "-" && (await stat(path)).isFile()) {
      return await work(await readTable(path, format, name, options));
    }
    // A table is read twice, or from its end, which a pipe does not allow.
    folder = await mkdtemp(join(tmpdir(), "spoolhouse-"));
    await pipeline(all, createWriteStream(join(folder, "table")));
    return await work(await readTable(join(folder, "table"), format, name, options));
  } finally {
    await bytes.return?.();
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}
