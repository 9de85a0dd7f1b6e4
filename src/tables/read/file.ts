import { createReadStream } from "node:fs";
import { invalidInput } from "../../errors.js";
import type { Input } from "./input.js";
import { readJson } from "./json.js";
import { peek } from "./peek.js";

async function* fileBytes(path: string): AsyncIterable<Uint8Array> {
  try {
    yield* path === "-" ? process.stdin : createReadStream(path, { highWaterMark: 1 << 18 });
  } catch (error) {
    throw invalidInput(`Cannot read ${path}: ${(error as Error).message.split(",")[0]}.`);
  }
}

export async function readFile(path: string): Promise<Input> {
  const { head, all } = await peek(fileBytes(path), (head) => head.length > 0);
  return readJson(all, path === "-" ? "standard input" : path, Buffer.concat(head).toString());
}
