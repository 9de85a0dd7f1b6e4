import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { invalidInput, messageOf, SpoolhouseError } from "../../errors.js";

/** What messages call the file. */
export const fileName = (path: string): string => (path === "-" ? "standard input" : path);

export async function* fileBytes(path: string): AsyncIterable<Buffer> {
  try {
    yield* path === "-" ? process.stdin : createReadStream(path, { highWaterMark: 1 << 18 });
  } catch (error) {
    throw invalidInput(`Cannot read ${path}: ${messageOf(error).split(",")[0]}.`);
  }
}

export async function* gunzipped(
  bytes: AsyncIterable<Buffer>,
  name: string,
): AsyncIterable<Buffer> {
  const { createGunzip } = await import("node:zlib");
  try {
    // A failure of either stream ends the loop over the last.
    yield* pipeline(bytes, createGunzip({ chunkSize: 1 << 18 }), () => {});
  } catch (error) {
    if (error instanceof SpoolhouseError) throw error;
    throw invalidInput(`${name} cannot be read as gzip (${messageOf(error)}). Is it cut short?`);
  }
}
