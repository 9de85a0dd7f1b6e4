/**
 * Tests a store's conditional writes and reads its clock, by writing an object and deleting it
 * again.
 */

import { SpoolhouseError } from "../../errors.js";
import type { Nanoseconds } from "../../model/record.js";
import type { Store } from "../../store/store.js";
import { probeKey } from "../layout.js";
import { type Runtime, randomId } from "../runtime.js";
import { retryWrite, upload } from "./upload.js";

const CONTENT = Buffer.from("probe");
const CLOCK_TRIES = 5;

async function probe<T>(store: Store, runtime: Runtime, ask: (key: string) => Promise<T>) {
  const key = probeKey(randomId(runtime));
  await upload(store, runtime, key, CONTENT);
  try {
    return await ask(key);
  } finally {
    // If this fails, vacuum deletes the probe.
    await store.delete([key]).catch(() => {});
  }
}

/** Some S3-compatible stores accept `If-None-Match` and ignore it, which would lose commits. */
export async function checkConditionalWrites(store: Store, runtime: Runtime): Promise<void> {
  const overwrite = (key: string) => retryWrite(runtime, () => store.create(key, CONTENT));
  if (!(await probe(store, runtime, overwrite))) return;
  throw new SpoolhouseError(
    "unsupported",
    `The store at ${store.location} ignores If-None-Match, so writers would overwrite each ` +
      "other's commits. Keep the index on a store that honours it, or in a folder, with --index.",
  );
}

/** The store's own clock, for the few decisions that a writer's wrong clock must not sway. */
export async function storeTime(store: Store, runtime: Runtime): Promise<Nanoseconds> {
  async function mtimeOf(key: string): Promise<Nanoseconds | undefined> {
    for await (const object of store.list("tmp/", { after: key.slice(0, -1), limit: 1 })) {
      if (object.key === key) return object.mtimeNs;
    }
    return undefined;
  }
  // If we stall for long enough, a vacuum deletes the probe.
  for (let attempt = 0; attempt < CLOCK_TRIES; attempt++) {
    const timeNs = await probe(store, runtime, mtimeOf);
    if (timeNs !== undefined) return timeNs;
  }
  throw new SpoolhouseError(
    "unavailable",
    `${store.location} does not list objects that were just written to it, which an index needs.`,
  );
}
