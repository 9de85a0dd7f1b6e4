/** Records, with a commit's retractions, the runs that remain in the parts that lose rows. */
import { isDeepStrictEqual } from "node:util";
import pMap from "p-map";
import { isDamage } from "../../catalog/log/document.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import { boundedFold, fitsLog } from "../../encode/runs/summarise-runs.js";
import type { PartEntry, Remaining } from "../../encode/summary.js";
import { foldLiveRows } from "../../engine/fold-live-rows.js";
import type { LiveRows } from "../../engine/relation.js";
import { liveSummaries, mayCancel } from "../../engine/summaries.js";
import type { Store } from "../../store/store.js";
import { checkBytes } from "../verify/checksums.js";

/**
 * Readers can go through the rows of this many parts quickly. So a small replacement skips the work
 * of summarising them.
 */
const PARTS_LEFT_TO_READERS = 2;
const PARTS_AT_ONCE = 2;

/** What a batch has worked out so far, for its next attempt. */
export interface RemainingCache {
  checked: Set<string>;
  byFiles: Map<string, Remaining[]>;
}

async function remainingOf(
  store: Store,
  part: PartEntry,
  retractions: readonly PartEntry[],
  checked: Set<string>,
): Promise<Remaining[]> {
  const { runSummary: whole } = part;
  const stated = { file: part.file, retractions: retractions.length };
  try {
    const unchecked = [part, ...retractions].filter(({ file }) => !checked.has(file));
    await checkBytes(store, unchecked);
    for (const { file } of unchecked) checked.add(file);
    const left = await foldLiveRows(store, part, retractions, boundedFold(part, whole!.keys));
    if (isDeepStrictEqual(left, whole)) return [stated];
    return [{ ...stated, runSummary: fitsLog(left, part) ? left : { keys: [] } }];
  } catch (error) {
    // Readers will then meet the damage themselves, and it need not stop this batch.
    if (isDamage(error)) return [];
    throw error;
  }
}

/** The commit's files of retractions. The entry of the last one says which runs remain. */
export async function withRemainingRuns(
  store: Store,
  snapshot: Snapshot,
  added: LiveRows,
  { checked, byFiles }: RemainingCache,
): Promise<PartEntry[]> {
  const all = [...snapshot.retractions, ...added.retractions];
  const summaryOf = liveSummaries(all);
  const isOutdated = (part: PartEntry): boolean =>
    part.runSummary?.groups !== undefined && !summaryOf(part);
  const against = (part: PartEntry) => all.filter((retraction) => mayCancel(retraction, part));
  const outdated = snapshot.parts.filter(isOutdated);
  const summarise = async (part: PartEntry): Promise<Remaining[]> => {
    const retractions = against(part);
    const files = String([part, ...retractions].map(({ file }) => file));
    if (!byFiles.has(files))
      byFiles.set(files, await remainingOf(store, part, retractions, checked));
    return byFiles.get(files)!;
  };
  const worthIt = outdated.length > PARTS_LEFT_TO_READERS ? outdated : [];
  const remaining = [
    // The rows that this same commit adds cannot have been cancelled yet.
    ...added.parts
      .filter(isOutdated)
      .map((part) => ({ file: part.file, retractions: against(part).length })),
    ...(await pMap(worthIt, summarise, { concurrency: PARTS_AT_ONCE })).flat(),
  ];
  const last = added.retractions.at(-1)!;
  return [...added.retractions.slice(0, -1), remaining.length > 0 ? { ...last, remaining } : last];
}
