import { open, rename, rm, stat } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { SpoolhouseError } from "../errors.js";

/** Writes a file that appears only once it is whole. A device or a pipe is written directly. */
export async function saveFile(
  path: string,
  content: AsyncIterable<string | Uint8Array> | Iterable<string | Uint8Array>,
): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  const partial = existing && !existing.isFile() ? path : `${path}.${process.pid}.partial`;
  try {
    const file = await open(partial, "w");
    await pipeline(content, file.createWriteStream());
    if (partial !== path) await rename(partial, path);
  } catch (error) {
    if (partial !== path) await rm(partial, { force: true }).catch(() => {});
    const { syscall, message } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    throw new SpoolhouseError("unavailable", `Cannot write ${path}: ${message.split(",")[0]}.`);
  }
}
