import { decodeCommit, encodeCommit } from "../../src/catalog/commit.js";
import { FORMAT_1 } from "../../src/catalog/format.js";
import { commitVersion } from "../../src/catalog/layout.js";
import type { Store } from "../../src/store/store.js";
import { keysOf, tamper } from "./watched-store.js";

/** Rewrites the log of a young index, which has no checkpoint yet, as format 1 would have it. */
export async function toFormat1(store: Store): Promise<void> {
  for (const key of await keysOf(store, "log/")) {
    await tamper(store, key, (bytes) => {
      const commit = decodeCommit(bytes, key, commitVersion(key)!, new Map());
      const addParts = commit.addParts.map(({ runSummary: _, ...part }) => part);
      return encodeCommit({ ...commit, addParts, format: FORMAT_1 });
    });
  }
}
