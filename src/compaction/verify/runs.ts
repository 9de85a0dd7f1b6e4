/** Checks the log's summaries of runs against the rows that they stand in for. */
import { isDeepStrictEqual } from "node:util";
import { OvertakenByVacuum } from "../../catalog/retention.js";
import { schemaOf } from "../../encode/schema.js";
import type { PartEntry, RunSummary } from "../../encode/summary.js";
import { foldLiveRows } from "../../engine/fold-live-rows.js";
import { liveSummaries, mayCancel } from "../../engine/summaries.js";
import type { Store } from "../../store/store.js";

async function isTrue(
  store: Store,
  part: PartEntry,
  retractions: readonly PartEntry[],
  { keys, groups }: RunSummary = { keys: [] },
): Promise<boolean> {
  if (!groups) return true;
  if (!keys.every((key) => schemaOf(part).has(key))) return false;
  const maxRuns = groups.reduce((sum, { runs }) => sum + runs.length, 0);
  try {
    const folded = await foldLiveRows(store, part, retractions, { keys, maxRuns });
    return isDeepStrictEqual(folded.groups, groups);
  } catch (error) {
    // Vacuum has removed every snapshot that needed this summary, so it no longer matters.
    if (error instanceof OvertakenByVacuum) return true;
    throw error;
  }
}

export async function faultInRuns(store: Store, part: PartEntry): Promise<string | undefined> {
  if (await isTrue(store, part, [], part.runSummary)) return undefined;
  return "holds other runs than the log's summary of them";
}

/** The same for the rows that the retractions leave. All those files must be sound. */
export async function faultInRemainingRuns(
  store: Store,
  part: PartEntry,
  retractions: readonly PartEntry[],
): Promise<string | undefined> {
  const against = retractions.filter((retraction) => mayCancel(retraction, part));
  if (against.length === 0) return undefined;
  if (await isTrue(store, part, against, liveSummaries(retractions)(part))) return undefined;
  return "holds other runs, after retractions, than the log's summary of them";
}
