/** Each archive's path pattern. */
import type { Store } from "../store/store.js";
import { isFormat1 } from "./format.js";
import { patternInFiles } from "./format-1.js";
import { sha256 } from "./log/document.js";
import type { Snapshot } from "./snapshot.js";

export const archiveKey = (baseUri: string | undefined) =>
  baseUri === undefined ? "own" : sha256(baseUri);

/**
 * Empty if there is none. An index in format 1 stores only the latest pattern, whichever snapshot
 * is asked for.
 */
export async function savedPattern(store: Store, snapshot: Snapshot, baseUri?: string) {
  const archive = archiveKey(baseUri);
  if (isFormat1(snapshot.format)) return patternInFiles(store, archive);
  return snapshot.featureState?.path_patterns?.get(archive) ?? "";
}
