import { createReadStream } from "node:fs";
import { invalidInput, messageOf } from "../../errors.js";

/** What messages call the file. */
export const fileName = (path: string): string => (path === "-" ? "standard input" : path);

export async function* fileBytes(path: string): AsyncIterable<Buffer> {
  try {
    yield* path === "-" ? process.stdin : createReadStream(path, { highWaterMark: 1 << 18 });
  } catch (error) {
    throw invalidInput(`Cannot read ${path}: ${messageOf(error).split(",")[0]}.`);
  }
}
