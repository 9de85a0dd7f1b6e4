/** Merges parts and cancels retractions, in steps of one commit each. See spec/compaction.md. */
import { isDeepStrictEqual } from "node:util";
import type { Catalog } from "../../catalog/catalog.js";
import { type Snapshot, vacuumedSince } from "../../catalog/snapshot.js";
import { overlapping } from "../../encode/paths.js";
import type { PartEntry } from "../../encode/summary.js";
import { cancellable } from "../../engine/duckdb.js";
import { invalidInput, SpoolhouseError } from "../../errors.js";
import { PART_ROWS } from "../../model/limits.js";
import { checkEncodings, type Encodings } from "../../model/types.js";
import { checkBytes } from "../verify/checksums.js";
import { CancelledRows } from "./cancelled.js";
import { chooseParts, firstStep } from "./choose-parts.js";
import { encodingsToKeep } from "./encodings.js";
import { mergeRetractions, writeMerges } from "./merge.js";
import { withRemainingRuns } from "./remaining-runs.js";

export interface CompactOptions {
  /** Leave the parts in time order, with no overlap. */
  full?: boolean;
  /** Rewrite the parts that are outdated (types, summary of runs, chunk checksums) and, without `full`, no others. */
  upgrade?: boolean;
  /** Versions to write. By default the newest in the index, or with `upgrade` the newest known. */
  encodings?: Encodings;
  /** The most rows in a new part; 131,072 by default, which is also the limit. */
  partRows?: number;
  dryRun?: boolean;
  /** Stops the work. The steps that are committed stay, and the one under way changes nothing. */
  signal?: AbortSignal;
  onProgress?: (rowsWritten: number, rowsToWrite: number) => void;
}

/** What was done, or in a dry run what would be. */
export interface CompactResult {
  /** The version of the last step; the latest if nothing was committed. */
  version: number;
  partsRemoved: number;
  /** Unknown in a dry run, and so 0. */
  partsAdded: number;
  retractionsRemoved: number;
  rowsWritten: number;
  rowsCancelled: number;
}

interface Job {
  catalog: Catalog;
  options: CompactOptions;
  counter: CancelledRows;
  /** The sum of the steps so far. */
  done: CompactResult;
}

const NOTHING: CompactResult = {
  version: 0,
  partsRemoved: 0,
  partsAdded: 0,
  retractionsRemoved: 0,
  rowsWritten: 0,
  rowsCancelled: 0,
};

const ATTEMPTS = 5;
/** With this many small parts, or files of retractions, `update` pauses to compact them. */
const CROWD = 16;

/**
 * Each step is worked out from the latest snapshot, and again if another compactor or a vacuum
 * commits first.
 */
export async function compact(
  catalog: Catalog,
  options: CompactOptions = {},
): Promise<CompactResult> {
  checkOptions(options);
  const { signal = new AbortController().signal } = options;
  const job: Job = { catalog, options, counter: new CancelledRows(catalog.store), done: NOTHING };
  let start: Snapshot | undefined;
  for (let attempt = 1; ; attempt++) {
    const snapshot = await catalog.snapshot();
    start ??= snapshot;
    catalog.checkSameIndex(start);
    try {
      if (await cancellable(signal, () => takeStep(job, snapshot))) return job.done;
      attempt = 0;
    } catch (error) {
      if (signal.aborted || !(await wasOvertaken(catalog, snapshot, error))) throw error;
      if (attempt < ATTEMPTS) continue;
      const outcome = job.done === NOTHING ? "Nothing was changed" : "Its earlier steps stay";
      throw new SpoolhouseError(
        "conflict",
        `Other jobs overtook this compaction ${ATTEMPTS} times. ${outcome}; try again, ` +
          "and give vacuum a --keep that is longer than a compaction takes.",
        { cause: error },
      );
    }
  }
}

/** For writers. It makes no request unless small parts or retractions have piled up. */
export async function compactIfCrowded(
  catalog: Catalog,
  options: Pick<CompactOptions, "encodings" | "signal"> = {},
): Promise<CompactResult | undefined> {
  const { parts, retractions } = catalog.lastSeen;
  const isCrowded =
    retractions.length >= CROWD ||
    rowsIn(retractions) >= PART_ROWS ||
    chooseParts(parts).groups.flat().length >= CROWD;
  return isCrowded ? compact(catalog, options) : undefined;
}

function checkOptions({ encodings, partRows = PART_ROWS }: CompactOptions): void {
  checkEncodings(encodings);
  if (Number.isInteger(partRows) && partRows > 0 && partRows <= PART_ROWS) return;
  throw invalidInput(`partRows must be a whole number from 1 to ${PART_ROWS}, not ${partRows}.`);
}

async function wasOvertaken(catalog: Catalog, snapshot: Snapshot, error: unknown) {
  if (!(error instanceof SpoolhouseError)) return false;
  if (error.code === "conflict") return true;
  const isUnreadable = error.code === "damaged" || error.code === "unavailable";
  return isUnreadable && vacuumedSince(snapshot, await catalog.snapshot());
}

async function nextStep({ options, counter }: Job, snapshot: Snapshot) {
  const { parts, retractions } = snapshot;
  const { full, upgrade, partRows, dryRun } = options;
  const encodings = upgrade ? { ...options.encodings } : encodingsToKeep(parts, options.encodings);
  const suspects = overlapping(parts, retractions);
  const cancelled = await counter.count({ parts: suspects, retractions });
  const cancelledIn = (some: readonly PartEntry[]) =>
    some.reduce((sum, part) => sum + (cancelled.get(part) ?? 0), 0);
  const liveRowsIn = (some: readonly PartEntry[]) => rowsIn(some) - cancelledIn(some);

  const chosen = chooseParts(parts, {
    cancelled,
    full,
    upgradeTo: upgrade ? encodings : undefined,
    partRows,
  });
  const groups = dryRun ? chosen.groups : firstStep(chosen.groups, partRows);
  const removed = new Set([...groups.flat(), ...chosen.emptied]);
  const dented = [...cancelled.keys()].filter((part) => !removed.has(part));
  const isLast = groups.flat().length === chosen.groups.flat().length;
  // Retractions that cancel rows of the parts that are not rewritten must be kept, in a new file.
  const isTidy = retractions.length === 1 && rowsIn(retractions) <= cancelledIn(dented);
  const isRenewed = isLast && !isTidy && dented.every((part) => chosen.spared.includes(part));
  return {
    encodings,
    suspects,
    removed,
    dented,
    isLast,
    spent: dented.length === 0 || isRenewed ? retractions : [],
    merges: groups.map((group) => ({
      parts: group,
      retractions: cancelledIn(group) > 0 ? overlapping(retractions, group) : [],
      liveRows: liveRowsIn(group),
    })),
    rowsWritten: liveRowsIn(groups.flat()),
    rowsToWrite: liveRowsIn(chosen.groups.flat()),
    rowsCancelled: cancelledIn([...removed]),
  };
}

/** Adds what it does to `job.done`. True if it leaves nothing to do. */
async function takeStep(job: Job, snapshot: Snapshot): Promise<boolean> {
  const { catalog, options, done } = job;
  const { store } = catalog;
  const step = await nextStep(job, snapshot);
  const { removed, dented, spent } = step;
  const sum = (version: number, partsAdded: number, retractionsRemoved: number) => ({
    version,
    partsRemoved: done.partsRemoved + removed.size,
    partsAdded: done.partsAdded + partsAdded,
    retractionsRemoved: done.retractionsRemoved + retractionsRemoved,
    rowsWritten: done.rowsWritten + step.rowsWritten,
    rowsCancelled: done.rowsCancelled + step.rowsCancelled,
  });
  if (options.dryRun || removed.size + spent.length === 0) {
    job.done = sum(snapshot.version, 0, spent.length);
    return true;
  }

  // Damage could hide the rows that a retraction cancels. Check those parts before dropping the
  // retraction.
  const witnesses = spent.length > 0 ? step.suspects : [];
  const read = new Set([...snapshot.retractions, ...witnesses, ...removed]);
  await checkBytes(store, read, options.signal);
  const addParts = await writeMerges(catalog, step.merges, {
    ...options,
    encodings: step.encodings,
    onRows: (rows) =>
      options.onProgress?.(done.rowsWritten + rows, done.rowsWritten + step.rowsToWrite),
  });
  let renewed: PartEntry[] = [];
  if (spent.length > 0 && dented.length > 0) {
    const retractions = await mergeRetractions(catalog, { parts: dented, retractions: spent });
    const kept = snapshot.parts.filter((part) => !removed.has(part));
    const rest = { ...snapshot, parts: kept, retractions: [] };
    const cache = { checked: new Set(filesIn([...read])), byFiles: new Map() };
    renewed = await withRemainingRuns(store, rest, { parts: addParts, retractions }, cache);
  }
  let retired = spent;
  const { version } = await catalog.commit((latest) => {
    // Another writer's summaries of the remaining rows depend on the number of files of
    // retractions, so leave those files alone.
    const isContested =
      renewed.length > 0 && !isDeepStrictEqual(filesIn(latest.retractions), filesIn(spent));
    retired = isContested ? [] : spent;
    if (removed.size + retired.length === 0) return undefined;
    return {
      operation: "compact",
      addParts,
      addRetractions: isContested ? [] : renewed,
      removeParts: filesIn([...removed]),
      removeRetractions: filesIn(retired),
    };
  }, snapshot);
  job.counter.noteClean(addParts);
  job.done = sum(version, addParts.length, retired.length);
  return step.isLast;
}

const filesIn = (parts: readonly PartEntry[]) => parts.map(({ file }) => file);

const rowsIn = (parts: readonly PartEntry[]) => parts.reduce((sum, part) => sum + part.rows, 0);
