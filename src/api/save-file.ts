import type { Stats } from "node:fs";
import { type FileHandle, open, readlink, realpath, rename, rm, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { SpoolhouseError } from "../errors.js";
import { removeAtExit } from "../host/temporary.js";

type Content = AsyncIterable<string | Uint8Array> | Iterable<string | Uint8Array>;

/** Where a symbolic link leads, even if nothing is there yet. */
async function followLinks(path: string): Promise<string> {
  const target = await readlink(path).catch(() => undefined);
  return target === undefined ? path : followLinks(resolve(await realpath(dirname(path)), target));
}

async function keepAccess(file: FileHandle, { uid, gid, mode }: Stats): Promise<void> {
  // Only root may give a file away, and some file systems have neither owners nor modes.
  await file.chown(uid, gid).catch(() => file.chown(-1, gid).catch(() => {}));
  await file.chmod(mode).catch(() => {});
}

async function replace(path: string, content: Content, existing?: Stats): Promise<void> {
  const partial = `${path}.${process.pid}.partial`;
  const forget = removeAtExit(resolve(partial));
  try {
    const file = await open(partial, "w", existing?.mode);
    if (existing) await keepAccess(file, existing);
    await pipeline(content, file.createWriteStream());
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    throw error;
  } finally {
    forget();
  }
}

/** Writes a file that appears only once it is whole. A device or a pipe is written directly. */
export async function saveFile(path: string, content: Content): Promise<void> {
  try {
    const existing = await stat(path).catch((error) => {
      if (error.code !== "ENOENT") throw error;
      return undefined;
    });
    if (!existing || existing.isFile()) await replace(await followLinks(path), content, existing);
    else await pipeline(content, (await open(path, "w")).createWriteStream());
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    throw new SpoolhouseError("unavailable", `Cannot write ${path}: ${message.split(",")[0]}.`);
  }
}
