/** Each archive's path pattern: in the log in format 2, and in `patterns/` in format 1. */
import type { Store } from "../store/store.js";
import type { PathPatterns } from "./features/path-patterns.js";
import { allowsFeatures } from "./format.js";
import { damaged, sha256 } from "./log/document.js";
import type { Snapshot } from "./snapshot.js";

const MAX_BYTES = 64 * 1024;
const FIRST_PATTERN_KEY = /^patterns\/(own|[\da-f]{64})\/0\.txt$/;

export const archiveKey = (baseUri: string | undefined) =>
  baseUri === undefined ? "own" : sha256(baseUri);

const patternKey = (archive: string, number: number) => `patterns/${archive}/${number}.txt`;

/** Empty for none. Format 1 can only tell the latest, whatever the snapshot. */
export async function savedPattern(store: Store, snapshot: Snapshot, baseUri?: string) {
  const archive = archiveKey(baseUri);
  if (!allowsFeatures(snapshot.format)) return (await readPatternFiles(store, archive)).pattern;
  return snapshot.featureState?.path_patterns?.get(archive) ?? "";
}

/** Objects never change, so each new pattern takes the next number. */
async function readPatternFiles(store: Store, archive: string) {
  let pattern = "";
  for (let count = 0; ; count++) {
    const key = patternKey(archive, count);
    const bytes = await store.get(key, { maxBytes: MAX_BYTES });
    if (!bytes) return { pattern, count };
    const text = Buffer.from(bytes).toString();
    if (!text.endsWith("\n")) throw damaged(`${store.location}/${key}`, "is cut short");
    pattern = text.slice(0, -1);
  }
}

/** Jobs that start together may all save the same pattern. */
export async function writePatternFile(store: Store, baseUri: string | undefined, pattern: string) {
  const archive = archiveKey(baseUri);
  for (;;) {
    const saved = await readPatternFiles(store, archive);
    if (saved.pattern === pattern) return;
    if (await store.create(patternKey(archive, saved.count), Buffer.from(`${pattern}\n`))) return;
  }
}

export async function patternsInFiles(store: Store): Promise<PathPatterns> {
  const patterns = new Map<string, string>();
  for await (const { key } of store.list("patterns/")) {
    const archive = FIRST_PATTERN_KEY.exec(key)?.[1];
    if (archive) patterns.set(archive, (await readPatternFiles(store, archive)).pattern);
  }
  return patterns;
}
