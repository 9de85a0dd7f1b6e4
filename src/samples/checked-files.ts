import { statSync } from "node:fs";
import { LRUCache } from "lru-cache";
import { isRemote } from "../store/store.js";

/** Some file systems keep times to two seconds, so a file this young could change unseen. */
const SETTLED_MS = 2000;

/**
 * Spares the fingerprint of a local file that was checked before, if nothing has touched it since.
 * A file's ctime, unlike its mtime, cannot be put back.
 */
export class CheckedFiles {
  readonly #states = new LRUCache<string, string>({ max: 10_000 });

  /** `version` names what the index says of the file. `check` throws if it is no longer that. */
  async check(location: string, version: string, check: () => Promise<void>): Promise<void> {
    const state = isRemote(location) ? undefined : stateOf(location);
    if (state !== undefined && this.#states.get(version) === state) return;
    await check();
    this.#states.set(version, state);
  }
}

function stateOf(path: string): string | undefined {
  try {
    const { ino, size, mtimeNs, ctimeNs, ctimeMs } = statSync(path, { bigint: true });
    return Date.now() - Number(ctimeMs) > SETTLED_MS
      ? `${ino} ${size} ${mtimeNs} ${ctimeNs}`
      : undefined;
  } catch {
    // The check itself then says what is wrong.
    return undefined;
  }
}
