import { FOLDED_KEYS, type FoldOptions, RunFolder } from "../encode/runs/run-folder.js";
import type { PartEntry, RunSummary } from "../encode/summary.js";
import type { Store } from "../store/store.js";
import { sortedBatches } from "./sorted.js";

/** Reads a stored part, and summarises the runs of the rows that the retractions leave. */
export async function foldLiveRows(
  store: Store,
  part: PartEntry,
  retractions: readonly PartEntry[],
  options: FoldOptions,
): Promise<RunSummary> {
  const folder = new RunFolder(options);
  const columns = [...new Set([...FOLDED_KEYS, ...options.keys])];
  for await (const batch of sortedBatches(store, { parts: [part], retractions }, { columns })) {
    folder.add(batch);
  }
  return folder.summary();
}
