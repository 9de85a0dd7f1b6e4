/** Drops damaged files, so that `update` scans their sources again. See "Repair" in spec/compaction.md. */

import type { Catalog } from "../catalog/catalog.js";
import { correctionsInForce, countRuleChanges } from "../catalog/features/corrections.js";
import { isManifest } from "../catalog/layout.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { applyAfresh } from "../corrections/apply.js";
import { allRows, countRows, type RowMask, rowsThat } from "../encode/masks.js";
import { blend, columnOrNulls } from "../encode/own-values.js";
import { overlapping, pathsOverlap } from "../encode/paths.js";
import { nullVector, type RowBatch, rowRange, takeBatch, valueAt } from "../encode/records/rows.js";
import { boundsOf, schemaOf } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
import { queryRows } from "../engine/duckdb.js";
import { relationSql } from "../engine/relation.js";
import { RETRACTION_KEYS, sameSourceSql, sourceIsIn } from "../engine/sources.js";
import { SQL } from "../engine/sql.js";
import type { Store } from "../store/store.js";
import { isAppended } from "./batch-numbers.js";
import {
  appendedRecords,
  checkSetsMayGo,
  type DroppedFile,
  describeDropped,
  lostRanges,
} from "./repair-losses.js";
import { type Edited, partRewriter, publishing } from "./rewrites.js";
import { countPatches } from "./staged-parts.js";

export interface RepairOptions {
  dryRun?: boolean | undefined;
  /** Go ahead even if sources lose a set that is invalid, or that a correction selects by. */
  force?: boolean | undefined;
  /** Told what will be dropped, before anything is. */
  beforeDropping?: ((dropped: DroppedFile[]) => void) | undefined;
}

const cellAt = ({ columns }: RowBatch, key: string, row: number) => valueAt(columns.get(key), row);

/** Scanned rows whose sources may have had other patches in a lost part. */
function perhapsPartial(batch: RowBatch, lost: readonly PartEntry[]): RowMask {
  return rowsThat(allRows(batch.rows), (row) => {
    const [path, number, time] = ["source_path", "batch", "indexed_ns"].map((key) =>
      cellAt(batch, key, row),
    );
    if (cellAt(batch, "size_bytes", row) === null || isAppended(number as bigint)) return false;
    if (cellAt(batch, "source_patch_id", row) === null) return false;
    return lost.some((part) => {
      const allows = (key: string, value: bigint) => {
        const [least, most] = boundsOf(part, schemaOf(part).get(key)!) ?? [value, value];
        return (least as bigint) <= value && value <= (most as bigint);
      };
      const isNear = pathsOverlap(part.paths, [[path as string, path as string]]);
      return isNear && allows("batch", number as bigint) && allows("indexed_ns", time as bigint);
    });
  });
}

const writeOf = (cells: unknown[]): string =>
  JSON.stringify(cells.map((cell) => cell && String(cell)));

/**
 * Finds the rows of a part that a lost retraction had cancelled: those whose source was written
 * again later.
 */
async function supersededIn(store: Store, rest: Snapshot, part: PartEntry): Promise<Set<string>> {
  const columns = [...RETRACTION_KEYS, "indexed_ns"];
  const rowsOf = (parts: readonly PartEntry[]) =>
    relationSql(store, { ...rest, parts }, { columns });
  const isLater = (other: string, live: string) =>
    `${sameSourceSql(other, live)} AND (${other}.indexed_ns, ${other}.batch) > (${live}.indexed_ns, ${live}.batch)`;
  const rows = await queryRows(
    store,
    SQL`SELECT DISTINCT ${RETRACTION_KEYS} FROM (${rowsOf([part])}) AS live
     WHERE ${sourceIsIn(rowsOf(overlapping(rest.parts, [part])), isLater)}`,
  );
  return new Set(rows.map((row) => writeOf(RETRACTION_KEYS.map((key) => row[key]))));
}

/** Makes the edit that leaves the other rows consistent without the lost files. */
function mender(store: Store, rest: Snapshot, lost: Record<"parts" | "retractions", PartEntry[]>) {
  const superseded = new WeakMap<PartEntry, Set<string>>();
  return async (rows: RowBatch, part: PartEntry): Promise<Edited> => {
    // Drop the size, so that the next scan sees a changed source and reads it again. The source
    // keeps its set.
    const partial = perhapsPartial(rows, lost.parts);
    const sizes = blend(partial, nullVector("int64", rows.rows), columnOrNulls(rows, "size_bytes"));
    const batch = { ...rows, columns: new Map(rows.columns).set("size_bytes", sizes) };
    // Rows that come back have missed the rules that were made while they were cancelled.
    const corrected = await applyAfresh(correctionsInForce(rest), batch, () => {});
    if (overlapping(lost.retractions, [part]).length === 0) {
      return { batch: corrected, changedRows: countRows(partial) };
    }
    if (!superseded.has(part)) superseded.set(part, await supersededIn(store, rest, part));
    const isLive = (row: number) =>
      !superseded.get(part)!.has(writeOf(RETRACTION_KEYS.map((key) => cellAt(rows, key, row))));
    return {
      batch: takeBatch(corrected, rowRange(0, rows.rows).filter(isLive)),
      changedRows: rows.rows,
    };
  };
}

/** Drops those of these files that the latest snapshot lists, in one commit. */
export async function dropDamaged(
  catalog: Catalog,
  files: ReadonlySet<string>,
  { dryRun, force, beforeDropping }: RepairOptions = {},
): Promise<{ version: number; dropped: DroppedFile[] }> {
  const rewrite = partRewriter(catalog);
  const isLost = ({ file }: PartEntry) => files.has(file);
  let dropped: DroppedFile[] | undefined;
  const { version } = await catalog.commitToOutline(async (outline) => {
    // A lost manifest cannot be opened, so its entry in the log stands for all its parts.
    const sound = outline.parts.filter((entry) => isManifest(entry) && !isLost(entry));
    const snapshot = await catalog.withParts(outline, sound);
    const lost = {
      parts: snapshot.parts.filter(isLost),
      retractions: snapshot.retractions.filter(isLost),
    };
    const all = [...lost.parts, ...lost.retractions];
    const isFirstAttempt = dropped === undefined;
    const { ranges, unknown } = lostRanges(lost.parts);
    dropped = all.map((entry) => describeDropped(entry, snapshot, unknown.has(entry)));
    if (isFirstAttempt) beforeDropping?.(dropped);
    if (dryRun || all.length === 0) return undefined;
    if (!force) checkSetsMayGo(unknown, snapshot);
    const lostAppends = lost.parts.some(appendedRecords) || undefined;
    const isRemembered = lostAppends || ranges.some(({ set }) => set !== undefined);

    const rest = {
      ...snapshot,
      parts: snapshot.parts.filter((part) => !isLost(part)),
      retractions: snapshot.retractions.filter((part) => !isLost(part)),
    };
    const { removeParts, addParts } = publishing(
      await rewrite(rest, {
        parts: overlapping(rest.parts, all),
        conditions: `${countRuleChanges(snapshot)} ${all.length}`,
        edit: mender(catalog.store, rest, lost),
      }),
    );
    return {
      operation: "repair",
      counts: { patches: 0, replaced: 0, removed: countPatches(lost.parts) },
      featureChanges: isRemembered ? { repairs: { ranges, lostAppends } } : undefined,
      addParts,
      removeParts: [...lost.parts.map(({ file }) => file), ...removeParts],
      removeRetractions: lost.retractions.map(({ file }) => file),
    };
  });
  return { version, dropped: dropped! };
}
