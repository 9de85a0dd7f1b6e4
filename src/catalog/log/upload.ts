import { type Store, WriteRefused } from "../../store/store.js";
import { backOff, type Runtime } from "../runtime.js";

const TRIES = 10;
const LONGEST_PAUSE_MS = 5000;

/**
 * Repeats a write whose outcome is unclear (a timeout, a 409, a broken connection). A
 * `WriteRefused` gets through only from the first try, so it still means that nothing landed.
 */
export async function retryWrite<T>(runtime: Runtime, write: () => Promise<T>): Promise<T> {
  let doubt: unknown;
  for (let attempt = 0; attempt < TRIES; attempt++) {
    if (attempt > 0) await backOff(runtime, attempt, LONGEST_PAUSE_MS);
    try {
      return await write();
    } catch (error) {
      if (error instanceof WriteRefused) throw doubt ?? error;
      doubt = error;
    }
  }
  throw doubt;
}

/**
 * For a key with a random id in it. If the key exists already, an earlier try of this same upload
 * wrote it.
 */
export async function upload(
  store: Store,
  runtime: Runtime,
  key: string,
  bytes: Uint8Array,
): Promise<void> {
  await retryWrite(runtime, () => store.create(key, bytes));
}
