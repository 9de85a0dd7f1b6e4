/** Copies of input that cannot be read twice, or not as it is. */
import { createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { removeAtExit, temporaryFolderFailure, temporaryPath } from "../../../host/temporary.js";

export async function temporaryCopy(
  bytes: AsyncIterable<Buffer>,
  name: string,
): Promise<{ path: string; remove(): Promise<void> }> {
  const path = temporaryPath();
  const forget = removeAtExit(path);
  async function remove(): Promise<void> {
    await rm(path, { force: true }).catch(() => {});
    forget();
  }
  await pipeline(bytes, createWriteStream(path, { flags: "wx", mode: 0o600 })).catch(
    async (error) => {
      await remove();
      throw error.syscall
        ? temporaryFolderFailure(`cannot take a copy of ${name} (${error.code})`)
        : error;
    },
  );
  return { path, remove };
}

export async function withCopy<T>(
  bytes: AsyncIterable<Buffer>,
  name: string,
  work: (path: string) => Promise<T>,
): Promise<T> {
  const { path, remove } = await temporaryCopy(bytes, name);
  return work(path).finally(remove);
}
