import { randomBytes } from "node:crypto";
import { link, mkdir, open, readdir, rename, rm, rmdir, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf, SpoolhouseError } from "../errors.js";
import { absolutePath, withSlashes } from "../host/paths.js";
import {
  checkSize,
  type Fenced,
  fenceGone,
  type Store,
  type StoredObject,
  StoreFull,
  WriteRefused,
} from "./store.js";

/** What a crash in the middle of a write leaves behind. */
export const TEMPORARY_KEY = /^tmp\/([\da-f]{32}\/)?[\da-f]{32}\.tmp$/;

const temporaryName = () => `${randomBytes(16).toString("hex")}.tmp`;

const ABSENT = ["ENOENT", "ENOTDIR"];
const NO_HARD_LINKS = ["EPERM", "ENOTSUP", "EOPNOTSUPP", "ENOSYS", "EMLINK", "EXDEV"];
const DENIED = ["EACCES", "EPERM", "EROFS"];
const FULL = ["ENOSPC", "EDQUOT", "EFBIG"];
/** Windows and some network file systems cannot sync a folder. */
const NO_FOLDER_SYNC = ["EINVAL", "ENOTSUP", "EISDIR", "EPERM", "EACCES"];

const hasCode = (error: unknown, codes: string[]) =>
  codes.includes((error as NodeJS.ErrnoException).code ?? "");

export class FolderStore implements Store {
  readonly location: string;
  readonly #durableFolders = new Set<string>();

  constructor(folder: string) {
    this.location = absolutePath(folder);
  }

  get(key: string, options: { maxBytes?: number } = {}): Promise<Uint8Array | undefined> {
    const path = join(this.location, key);
    return unlessAbsent(path, async () => {
      const file = await open(path);
      try {
        checkSize(path, (await file.stat()).size, options.maxBytes);
        return await file.readFile();
      } finally {
        await file.close();
      }
    });
  }

  async has(key: string): Promise<boolean> {
    const path = join(this.location, key);
    return (await unlessAbsent(path, () => stat(path)))?.isFile() ?? false;
  }

  /** `rename` would overwrite, and `O_EXCL` would show a half-written file; `link` does neither. */
  create(key: string, bytes: Uint8Array, { fence }: Fenced = {}): Promise<boolean> {
    return this.#write(key, bytes, (temporary, path) =>
      fence === undefined
        ? this.#link(temporary, path)
        : this.#through(fence, temporary, (inside) => this.#link(inside, path)),
    );
  }

  replace(key: string, bytes: Uint8Array): Promise<void> {
    return this.#write(key, bytes, rename);
  }

  async *list(
    prefix: string,
    { after = "", limit = Number.POSITIVE_INFINITY }: { after?: string; limit?: number } = {},
  ): AsyncIterable<StoredObject> {
    let remaining = limit;
    for await (const object of this.#walk(prefix, after)) {
      yield object;
      if (--remaining <= 0) return;
    }
  }

  async delete(keys: readonly string[], { fence }: Fenced = {}): Promise<void> {
    for (const key of keys) {
      const path = join(this.location, key);
      const deleting =
        fence === undefined
          ? rm(path, { force: true })
          : this.#through(fence, path, async () => {});
      await deleting.catch((error) => {
        if (hasCode(error, ABSENT)) return;
        throw unavailable("delete", path, error);
      });
    }
    // Remove the folders that trimming has emptied, or every listing of the log would have to read
    // them.
    for (const folder of new Set(keys.map((key) => /^(.+\/.+)\//.exec(key)?.[1]))) {
      if (folder) await rmdir(join(this.location, folder)).catch(() => {});
    }
  }

  close(): void {}

  /**
   * Moves a file into the fence's folder, uses it there, and deletes it. The move and the use each
   * fail, in one step, if that folder has gone.
   */
  async #through<T>(fence: string, path: string, use: (inside: string) => Promise<T>): Promise<T> {
    const inside = join(this.location, dirname(fence), temporaryName());
    try {
      await rename(path, inside);
      return await use(inside);
    } catch (error) {
      throw (await this.has(fence)) ? error : fenceGone(this.location);
    } finally {
      await rm(inside, { force: true }).catch(() => {});
    }
  }

  async #write<T>(
    key: string,
    bytes: Uint8Array,
    moveIntoPlace: (temporary: string, path: string) => Promise<T>,
  ): Promise<T> {
    const path = join(this.location, key);
    const temporary = join(this.location, "tmp", temporaryName());
    try {
      try {
        await mkdir(dirname(temporary), { recursive: true });
        await this.#makeFolder(dirname(path));
        await writeFile(temporary, bytes, { flag: "wx", flush: true });
      } catch (error) {
        throw this.#refusal(error);
      }
      const outcome = await moveIntoPlace(temporary, path);
      // Sync even if the name existed already. The file may be from our own earlier try, which
      // failed at this step.
      await syncFolder(dirname(path));
      return outcome;
    } catch (error) {
      throw unavailable("write", path, error);
    } finally {
      // If this fails, vacuum deletes the file.
      await rm(temporary, { force: true }).catch(() => {});
    }
  }

  async *#walk(prefix: string, after: string): AsyncIterable<StoredObject> {
    const folder = join(this.location, prefix);
    const entries = await unlessAbsent(folder, () => readdir(folder, { withFileTypes: true }));
    const keys = (entries ?? [])
      .map((entry) => `${prefix}${entry.name}${entry.isDirectory() ? "/" : ""}`)
      .filter((key) => key > after || (key.endsWith("/") && after.startsWith(key)))
      .sort();
    for (const key of keys) {
      if (key.endsWith("/")) {
        yield* this.#walk(key, after);
        continue;
      }
      const path = join(this.location, key);
      const stats = await unlessAbsent(path, () => stat(path, { bigint: true }));
      if (stats?.isFile()) yield { key, size: Number(stats.size), mtimeNs: stats.mtimeNs };
    }
  }

  /** Whoever made the folder may not have synced its name yet, so each writer does, once. */
  async #makeFolder(folder: string): Promise<void> {
    await mkdir(folder, { recursive: true });
    let child = withSlashes(folder);
    while (child.startsWith(this.location) && !this.#durableFolders.has(child)) {
      await syncFolder(dirname(child));
      this.#durableFolders.add(child);
      child = dirname(child);
    }
  }

  async #link(temporary: string, path: string): Promise<boolean> {
    try {
      await link(temporary, path);
      return true;
    } catch (error) {
      if (hasCode(error, ["EEXIST"])) return false;
      if (hasCode(error, NO_HARD_LINKS)) {
        throw new WriteRefused(
          "unsupported",
          `The file system of ${this.location} has no hard links, which safe commits need. ` +
            "Keep the index on another disk, or on S3, with --index.",
          { cause: error },
        );
      }
      throw hasCode(error, [...DENIED, ...FULL]) ? this.#refusal(error) : error;
    }
  }

  #refusal(error: unknown): WriteRefused {
    let advice = "Check that it is a folder, and try again.";
    if (hasCode(error, FULL)) advice = "Free some space, and try again.";
    if (hasCode(error, DENIED)) {
      advice = "Get write access, or keep the index somewhere else with --index.";
    }
    const message = `Cannot write to ${this.location} (${messageOf(error)}). ${advice}`;
    return new (hasCode(error, FULL) ? StoreFull : WriteRefused)("unavailable", message, {
      cause: error,
    });
  }
}

async function syncFolder(folder: string): Promise<void> {
  try {
    const handle = await open(folder);
    await handle.sync().finally(() => handle.close());
  } catch (error) {
    if (!hasCode(error, NO_FOLDER_SYNC)) throw error;
  }
}

async function unlessAbsent<T>(path: string, read: () => Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (hasCode(error, ABSENT)) return undefined;
    throw unavailable("read", path, error);
  }
}

function unavailable(verb: string, path: string, cause: unknown): SpoolhouseError {
  if (cause instanceof SpoolhouseError) return cause;
  const message = `Cannot ${verb} ${path} (${messageOf(cause)}).`;
  return new SpoolhouseError("unavailable", message, { cause });
}
