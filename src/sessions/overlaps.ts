import { valueAt } from "../encode/records/rows.js";
import { clipped, earlier, later, meets } from "../model/interval.js";
import type { Query } from "../read/query.js";
import { byLine, checkRows, pinWhole } from "./answer.js";
import type { Gap, GapOptions } from "./gaps.js";
import { findStreams } from "./lines/across-sets.js";
import { inLineOrder } from "./lines/line-order.js";
import { splitWindow } from "./lines/read-lines.js";
import { nanoseconds, STEP_SLACK } from "./rules.js";
import { maxJoinGapOf } from "./runs/session-break.js";
import { ABSOLUTE_TIME, extentSql } from "./streams/axis.js";
import type { FoundStreams } from "./streams/find-streams.js";
import { narrowed } from "./streams/find-streams.js";
import { acquisitionSql } from "./streams/grouping-columns.js";
import { patchBatches } from "./streams/patches.js";
import { stampJitter } from "./streams/stamps.js";
import type { Stream } from "./streams/streams.js";
import { nearWindow } from "./window.js";

/**
 * The span that a patch shares with an earlier patch of its stream. The fields `other_…` name the
 * earlier patch.
 */
export interface Overlap extends Gap {
  /** The two have the same first and last sample. */
  duplicate: boolean;
  source_path: string;
  source_patch_id: string;
  other_path: string;
  other_patch_id: string;
}

interface Patch {
  stream: Stream;
  source_path: string;
  source_patch_id: string;
  first: bigint;
  last: bigint;
  step: bigint;
  acquisition_id: string | null;
}

async function* patchesOf(found: FoundStreams): AsyncIterable<Patch[]> {
  const keys = ["source_path", "source_patch_id"];
  const computed = {
    ...extentSql(found.axis),
    acquisition_id: acquisitionSql(found.acquisitionKeys),
  };
  for await (const { rows, columns } of patchBatches(found, { order: "streams", keys, computed })) {
    yield Array.from({ length: rows }, (_, row) => {
      const patch: Record<string, unknown> = {};
      for (const [name, vector] of columns) patch[name] = valueAt(vector, row);
      patch.stream = found.streams[Number(patch.stream)]!.stream;
      return patch as unknown as Patch;
    });
  }
}

const coincide = (a: bigint, b: bigint, step: bigint): boolean =>
  Math.abs(Number(a - b)) <= Number(step) * STEP_SLACK;

const areDuplicates = (a: Patch, b: Patch): boolean =>
  coincide(a.first, b.first, a.step) && coincide(a.last, b.last, a.step);

function overlapOf(patch: Patch, other: Patch): Overlap | undefined {
  const { stream, first: start, step, source_path, source_patch_id } = patch;
  if (start > other.last && !coincide(start, other.last, step)) return undefined;
  const end = later(start, earlier(patch.last + step, other.last + other.step));
  if (end - start < stampJitter(stream)) return undefined;
  return {
    stream,
    start,
    end,
    length: end - start,
    next: stream,
    changed: [],
    open: false,
    acquisition_id: patch.acquisition_id === other.acquisition_id ? patch.acquisition_id : null,
    duplicate: areDuplicates(patch, other),
    source_path,
    source_patch_id,
    other_path: other.source_path,
    other_patch_id: other.source_patch_id,
  };
}

/** A row for each patch that starts at or before its stream's latest sample so far. */
export async function listOverlaps(query: Query, options: GapOptions = {}): Promise<Overlap[]> {
  const min = nanoseconds("The shortest overlap", options.min);
  const pinned = await pinWhole(query);
  const { window, perIndex } = await splitWindow(pinned, query.selectors, options);
  const axis = ABSOLUTE_TIME;
  const parts = perIndex.flatMap((filtered) => filtered.parts);
  const near = nearWindow(parts, { axis, window, maxJoinGap: maxJoinGapOf(options) });
  const streams = await findStreams(narrowed(perIndex, near), {
    ...options,
    axis,
    names: pinned.names,
  });
  const found = await inLineOrder(streams, options);
  const rows: Overlap[] = [];
  let previous: Patch | undefined;
  let furthest: Patch | undefined;
  for await (const patches of patchesOf(found)) {
    for (const patch of patches) {
      if (previous?.stream !== patch.stream) furthest = undefined;
      const other = furthest && (areDuplicates(patch, previous!) ? previous : furthest);
      const overlap = other && overlapOf(patch, other);
      if (overlap && meets(overlap, window)) {
        const { start, end } = options.clip ? clipped(overlap, window) : overlap;
        if (end - start >= min) rows.push({ ...overlap, start, end, length: end - start });
      }
      if (!furthest || patch.last > furthest.last) furthest = patch;
      previous = patch;
    }
    checkRows(rows.length, "Select less, or leave out short overlaps with --min.");
  }
  return byLine(rows);
}
