/** See "Fences" in spec/log.md. */
import type { Catalog } from "../../catalog/catalog.js";
import { fenceKey } from "../../catalog/layout.js";
import { indexReplaced, isReplaced, type Log } from "../../catalog/log/log.js";
import { upload } from "../../catalog/log/upload.js";
import { randomId } from "../../catalog/runtime.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import type { Store } from "../../store/store.js";

/**
 * Unlike parts, the objects of the log have names that an index made in this one's place would use
 * too. `work` is given a log whose writes and deletions reach only the index of `snapshot`.
 */
export async function behindFence<T>(
  { store, log, runtime }: Catalog,
  snapshot: Snapshot,
  work: (log: Log) => Promise<T>,
): Promise<T> {
  const fence = fenceKey(randomId(runtime));
  let raised: Promise<void> | undefined;
  async function raise(): Promise<void> {
    await upload(store, runtime, fence, Buffer.from("fence"));
    // Only now is it known in which index the fence stands.
    if (await isReplaced(log, snapshot)) throw indexReplaced(store);
  }
  const fenced: Store = {
    location: store.location,
    get: (...args) => store.get(...args),
    has: (key) => store.has(key),
    list: (...args) => store.list(...args),
    async create(key, bytes) {
      raised ??= raise();
      await raised;
      return store.create(key, bytes, { fence });
    },
    async delete(keys) {
      if (keys.length === 0) return;
      raised ??= raise();
      await raised;
      await store.delete(keys, { fence });
    },
    replace: () => Promise.reject(new TypeError("Vacuum replaces no object.")),
    close() {},
  };
  try {
    return await work({ ...log, store: fenced });
  } finally {
    // If this fails, a later vacuum deletes the fence.
    if (raised) await store.delete([fence]).catch(() => {});
  }
}
