/** Merges parts and cancels retractions, in one commit. See spec/compaction.md. */
import type { Catalog } from "../catalog/catalog.js";
import { allowsFeatures } from "../catalog/format.js";
import { type Snapshot, vacuumedSince } from "../catalog/snapshot.js";
import { encodeRows } from "../encode/parts.js";
import { overlapping } from "../encode/paths.js";
import type { PartEntry } from "../encode/summary.js";
import { cancellable } from "../engine/duckdb.js";
import { sortedBatches } from "../engine/sorted.js";
import { invalidInput, SpoolhouseError } from "../errors.js";
import { PART_ROWS } from "../model/limits.js";
import { checkEncodings, type Encodings } from "../model/types.js";
import { counted } from "../wording.js";
import { countCancelled } from "./cancelled.js";
import { checkBytes } from "./checksums.js";
import { encodingsToKeep } from "./encodings.js";
import { planCompaction } from "./plan.js";

export interface CompactOptions {
  /** Leave the parts in time order, with no overlap. */
  full?: boolean;
  /** Rewrite the parts that hold an outdated type or no summary of runs and, without `full`, no others. */
  upgrade?: boolean;
  /** Versions to write. By default the newest in the index, or with `upgrade` the newest known. */
  encodings?: Encodings;
  /** The most rows in a new part; 131,072 by default, which is also the limit. */
  partRows?: number;
  dryRun?: boolean;
  /** Stops the work, which then changes nothing, unless the commit is already under way. */
  signal?: AbortSignal;
  onProgress?: (rowsWritten: number, rowsToWrite: number) => void;
}

/** What was done, or in a dry run what would be. */
export interface CompactResult {
  /** The new version; the latest if nothing was committed. */
  version: number;
  partsRemoved: number;
  /** Unknown in a dry run, and so 0. */
  partsAdded: number;
  retractionsRemoved: number;
  rowsWritten: number;
  rowsCancelled: number;
}

interface Merge {
  parts: PartEntry[];
  retractions: PartEntry[];
  liveRows: number;
}

const ATTEMPTS = 5;
/** This many small parts, or files of retractions, are worth a pause in `update`. */
const CROWD = 16;

/** Plans afresh if another compactor or a vacuum gets in first. */
export async function compact(
  catalog: Catalog,
  options: CompactOptions = {},
): Promise<CompactResult> {
  checkOptions(options);
  const { signal = new AbortController().signal } = options;
  for (let attempt = 1; ; attempt++) {
    const snapshot = await catalog.snapshot();
    try {
      return await cancellable(signal, () => compactSnapshot(catalog, snapshot, options));
    } catch (error) {
      if (signal.aborted || !(await wasOvertaken(catalog, snapshot, error))) throw error;
      if (attempt < ATTEMPTS) continue;
      throw new SpoolhouseError(
        "conflict",
        `Other jobs overtook this compaction ${ATTEMPTS} times. Nothing was changed; try again, ` +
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
    planCompaction(parts).groups.flat().length >= CROWD;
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

async function compactSnapshot(
  catalog: Catalog,
  snapshot: Snapshot,
  options: CompactOptions,
): Promise<CompactResult> {
  const { store } = catalog;
  const { parts, retractions } = snapshot;
  const { full, upgrade, partRows, dryRun, signal } = options;
  const encodings = upgrade ? { ...options.encodings } : encodingsToKeep(parts, options.encodings);

  const suspects = overlapping(parts, retractions);
  const cancelled = await countCancelled(store, { parts: suspects, retractions });
  const upgradeTo = upgrade ? encodings : undefined;
  const summarises = allowsFeatures(snapshot.format);
  const { groups, emptied } = planCompaction(parts, {
    cancelled,
    full,
    upgradeTo,
    summarises,
    partRows,
  });
  const cancelledIn = (some: PartEntry[]) =>
    some.reduce((sum, part) => sum + (cancelled.get(part) ?? 0), 0);
  const merges = groups.map((group) => ({
    parts: group,
    retractions: cancelledIn(group) > 0 ? overlapping(retractions, group) : [],
    liveRows: rowsIn(group) - cancelledIn(group),
  }));
  const removed = new Set([...groups.flat(), ...emptied]);
  const spent = [...cancelled.keys()].every((part) => removed.has(part)) ? retractions : [];
  const result = {
    version: snapshot.version,
    partsRemoved: removed.size,
    partsAdded: 0,
    retractionsRemoved: spent.length,
    rowsWritten: merges.reduce((sum, merge) => sum + merge.liveRows, 0),
    rowsCancelled: cancelledIn([...removed]),
  };
  if (dryRun || removed.size + spent.length === 0) return result;

  // The suspects too: a retraction must not be dropped because damage hid the rows that it cancels.
  await checkBytes(store, new Set([...retractions, ...suspects, ...removed]), signal);
  const addParts = await writeMerges(catalog, merges, result, { ...options, encodings });
  const { version } = await catalog.commit(
    () => ({
      operation: "compact",
      addParts,
      removeParts: [...removed].map(({ file }) => file),
      removeRetractions: spent.map(({ file }) => file),
    }),
    snapshot,
  );
  return { ...result, version, partsAdded: addParts.length };
}

async function writeMerges(
  catalog: Catalog,
  merges: readonly Merge[],
  planned: Pick<CompactResult, "rowsWritten">,
  { encodings, partRows, signal, onProgress }: CompactOptions,
): Promise<PartEntry[]> {
  const { store } = catalog;
  const written: PartEntry[] = [];
  let rows = 0;
  try {
    for (const merge of merges) {
      const before = rows;
      for await (const part of encodeRows(sortedBatches(store, merge), { encodings, partRows })) {
        signal?.throwIfAborted();
        // A part cut at the caller's own, smaller limit may still be merged by a later compaction.
        if (part.summary.rows === partRows && partRows < PART_ROWS) delete part.summary.full;
        written.push(await catalog.storePart(part));
        rows += part.summary.rows;
        onProgress?.(rows, planned.rowsWritten);
      }
      if (rows - before !== merge.liveRows) throw miscounted(merge, rows - before);
    }
    signal?.throwIfAborted();
  } catch (error) {
    // No commit has been tried, so nothing can refer to these. If this fails, vacuum deletes them.
    await store.delete(written.map(({ file }) => file)).catch(() => {});
    throw error;
  }
  return written;
}

function miscounted({ parts, liveRows }: Merge, rows: number): SpoolhouseError {
  return new SpoolhouseError(
    "damaged",
    `Merging ${counted(parts.length, "part")} gave ${counted(rows, "row")} where the log promises ` +
      `${liveRows}. Nothing was changed; \`spoolhouse verify\` lists all damage.`,
  );
}

const rowsIn = (parts: readonly PartEntry[]) => parts.reduce((sum, part) => sum + part.rows, 0);
