import { isUtf8 } from "node:buffer";
import { invalidInput, type SpoolhouseError } from "../../../errors.js";
import { fileBytes } from "../bytes.js";
import { lineOf, MAX_RECORD_BYTES, tooLong } from "../input.js";
import { peek } from "../peek.js";

/** A file that can be read more than once. */
export interface TextFile {
  path: string;
  /** What messages call it. */
  name: string;
}

export const textOf = ({ path, name }: TextFile): AsyncIterable<Buffer> =>
  asUtf8(fileBytes(path), name);

const markOf = (start: Buffer): string =>
  /^(fffe|feff|efbbbf)?/.exec(start.toString("hex", 0, 3))![0];

export async function hasByteOrderMark({ path }: TextFile): Promise<boolean> {
  for await (const start of fileBytes(path)) return markOf(start) !== "";
  return false;
}

export const notUtf8 = (place: string): SpoolhouseError =>
  invalidInput(`${place}: this is not UTF-8. Save the file as UTF-8.`);

/** The text as UTF-8, with no byte-order mark. Excel and PowerShell write UTF-16, with one. */
export async function* asUtf8(bytes: AsyncIterable<Buffer>, name: string): AsyncIterable<Buffer> {
  const { head, all } = await peek(bytes, (head) => Buffer.concat(head).length >= 3);
  const mark = markOf(Buffer.concat(head));
  if (mark.length !== 4) {
    let skip = mark.length / 2;
    for await (const chunk of all) {
      yield chunk.subarray(skip);
      skip = Math.max(0, skip - chunk.length);
    }
    return;
  }
  const decoder = new TextDecoder(mark === "fffe" ? "utf-16le" : "utf-16be", { fatal: true });
  const decode = (chunk?: Buffer): Buffer => {
    try {
      return Buffer.from(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch {
      throw invalidInput(`${name} starts as UTF-16, but is not. Save the file as UTF-8.`);
    }
  };
  for await (const chunk of all) yield decode(chunk);
  yield decode();
}

const NEWLINE = 10;

/** Blocks of whole lines, which are sound UTF-8 and within the limit. */
export async function* lineBlocks(
  utf8: AsyncIterable<Buffer>,
  name: string,
): AsyncIterable<Buffer> {
  let line = 1;
  const checked = (block: Buffer): Buffer => {
    if (!isUtf8(block)) {
      const lines = block.toString("latin1").split("\n");
      const bad = lines.findIndex((text) => !isUtf8(Buffer.from(text, "latin1")));
      throw notUtf8(lineOf(name, line + bad));
    }
    for (let at = block.indexOf(NEWLINE); at >= 0; at = block.indexOf(NEWLINE, at + 1)) line++;
    return block;
  };
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of utf8) {
    const bytes = Buffer.concat([rest, chunk]);
    const end = bytes.lastIndexOf("\n") + 1 || bytes.lastIndexOf("\r") + 1;
    rest = bytes.subarray(end);
    if (end > 0) yield checked(bytes.subarray(0, end));
    if (rest.length > MAX_RECORD_BYTES) throw tooLong(lineOf(name, line));
  }
  if (rest.length > 0) yield checked(rest);
}
