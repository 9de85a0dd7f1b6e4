import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { appendToIndex } from "../../src/api/files.js";
import { openIndex } from "../../src/index.js";
import { scratchFolder } from "../support/scratch.js";

export function fileOf(content, name = "table.csv") {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

export async function recordsAt(location) {
  const index = await openIndex(location);
  return index
    .select()
    .toArray()
    .finally(() => index.close());
}

/** The records of a new index, after this file has been appended. */
export async function appended(content, options = {}, name = undefined) {
  const location = scratchFolder();
  await appendToIndex(location, fileOf(content, name), options);
  return recordsAt(location);
}

export const int = (value) => ({ kind: "int", value: BigInt(value) });
export const float = (value) => ({ kind: "float", value });
export const at = (iso, nanoseconds = 0n) => BigInt(Date.parse(iso)) * 1_000_000n + nanoseconds;

/** The message with which this file is refused, without the file's folder. */
export async function refusalOf(content, options = {}, name = undefined) {
  const error = await appended(content, options, name).catch((error) => error);
  expect(error).toMatchObject({ code: "invalid-input" });
  return error.message.replace(/^\S*[/\\]/, "");
}
