/** The index keeps each archive's path pattern, so that later scans give the same attrs. */
import { damaged, sha256 } from "../catalog/document.js";
import type { Store } from "../store/store.js";

export interface SavedPattern {
  /** Empty for none. */
  pattern: string;
  /** How many patterns have been saved for the archive. */
  count: number;
}

const MAX_BYTES = 64 * 1024;

const keyOf = (baseUri: string | undefined, number: number) =>
  `patterns/${baseUri === undefined ? "own" : sha256(baseUri)}/${number}.txt`;

/** Objects never change, so each new pattern takes the next number. */
export async function loadPattern(store: Store, baseUri?: string): Promise<SavedPattern> {
  let pattern = "";
  for (let count = 0; ; count++) {
    const key = keyOf(baseUri, count);
    const bytes = await store.get(key, { maxBytes: MAX_BYTES });
    if (!bytes) return { pattern, count };
    const text = Buffer.from(bytes).toString();
    if (!text.endsWith("\n")) throw damaged(`${store.location}/${key}`, "is cut short");
    pattern = text.slice(0, -1);
  }
}

/** Jobs that start together may all save the same pattern. */
export async function savePattern(store: Store, baseUri: string | undefined, pattern: string) {
  for (;;) {
    const saved = await loadPattern(store, baseUri);
    if (saved.pattern === pattern) return;
    if (await store.create(keyOf(baseUri, saved.count), Buffer.from(`${pattern}\n`))) return;
  }
}
