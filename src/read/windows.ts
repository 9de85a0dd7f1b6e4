/** Matches many time windows in one pass over the index. */

import { patchRecords } from "../encode/records-from-rows.js";
import { type RowBatch, takeBatch, valueAt } from "../encode/rows.js";
import { allOf, anyOf, mayMatch, type Predicate, prune, within } from "../engine/predicate.js";
import { mergedBatches, ORIGIN } from "../engine/sorted.js";
import { invalidInput } from "../errors.js";
import { byStart, type ClosedSpan, unionOf } from "../model/interval.js";
import { jsonRecord } from "../model/json.js";
import { TIME_MAX_KEY, TIME_MIN_KEY } from "../model/keys.js";
import type { PatchRecord } from "../model/record.js";
import { compareValues } from "../model/text-order.js";
import { MAX_WINDOWS, type TimeWindow } from "../model/time-window.js";
import { readTime, ValueError } from "../model/values.js";
import { counted, quoted } from "../wording.js";
import { archiveRootOf, usablePath } from "./paths.js";
import type { Resolved } from "./query.js";

/** The column of a batch that holds each row's window. */
export const WINDOW = "window";

function checked(windows: readonly TimeWindow[]): (ClosedSpan & { id: string })[] {
  if (windows.length > MAX_WINDOWS) {
    throw invalidInput(`A query may have at most ${counted(MAX_WINDOWS, "window")}.`);
  }
  const spans = windows.map(({ id, start, end }, i) => {
    try {
      const span = { id: id ?? String(i + 1), start: readTime(start), end: readTime(end) };
      if (span.start > span.end) throw new ValueError("it ends before it starts");
      return span;
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      throw invalidInput(`Window ${id === undefined ? i + 1 : quoted(id)}: ${error.message}.`);
    }
  });
  return spans.sort(byStart);
}

/** At most `most` spans that cover these sorted ones, parted at the widest gaps. */
function cover(spans: readonly ClosedSpan[], most: number): Predicate {
  const joined = unionOf(spans);
  const gapBefore = (i: number): bigint => joined[i]!.start - joined[i - 1]!.end;
  const widest = [...joined.keys()]
    .slice(1)
    .sort((a, b) => compareValues(gapBefore(b), gapBefore(a)))
    .slice(0, most - 1);
  const firsts = joined.length === 0 ? [] : [0, ...widest.sort((a, b) => a - b)];
  return anyOf(
    firsts.map((first, i) => {
      const { end } = joined[(firsts[i + 1] ?? joined.length) - 1]!;
      return allOf([
        within(TIME_MAX_KEY, joined[first]!.start),
        within(TIME_MIN_KEY, undefined, end),
      ]);
    }),
  );
}

/** The query without the parts and rows that plainly lie in no window. */
export function narrowToWindows(resolved: Resolved, windows: readonly TimeWindow[]): Resolved {
  const spans = checked(windows);
  // DuckDB prunes row groups by one range and filters quickly by a few; parts are pruned by many.
  const [outline, coarse, fine] = [1, 16, 2000].map((most) => cover(spans, most));
  const perIndex = resolved.perIndex.map((filtered) => ({
    ...filtered,
    parts: prune(filtered.parts, outline!).filter((part) => mayMatch(fine!, part)),
    where: allOf([filtered.where, outline!, coarse!]),
  }));
  return { ...resolved, perIndex };
}

const BATCH_ROWS = 8192;

/** One row for each patch and each window that it overlaps, in the patches' order. */
export async function* windowBatches(
  resolved: Resolved,
  windows: readonly TimeWindow[],
  keys?: readonly string[],
): AsyncIterable<RowBatch> {
  const spans = checked(windows);
  const dictionary = spans.map(({ id }) => id);
  const columns = keys && [...new Set([...keys, TIME_MIN_KEY, TIME_MAX_KEY])];
  // A linked list, headed by slot 0. Patches come in order, so a window once passed is dropped.
  const next = Int32Array.from({ length: spans.length + 1 }, (_, slot) => slot + 1);
  let wanted = resolved.limit ?? Infinity;
  for await (const batch of mergedBatches(narrowToWindows(resolved, windows).perIndex, {
    columns,
  })) {
    const [mins, maxes] = [batch.columns.get(TIME_MIN_KEY), batch.columns.get(TIME_MAX_KEY)];
    for (let row = 0; row < batch.rows && wanted > 0; ) {
      const rows: number[] = [];
      const codes: number[] = [];
      for (; row < batch.rows && rows.length < BATCH_ROWS; row++) {
        const [min, max] = [valueAt(mins, row) as bigint, valueAt(maxes, row) as bigint];
        for (let before = 0, slot = next[0]!; slot <= spans.length; slot = next[slot]!) {
          const { start, end } = spans[slot - 1]!;
          if (start > max) break;
          if (end < min) next[before] = next[slot]!;
          else {
            before = slot;
            if (wanted-- > 0) codes[rows.push(row) - 1] = slot - 1;
          }
        }
      }
      if (rows.length === 0) continue;
      const pairs = takeBatch(batch, Int32Array.from(rows));
      const ids = codes.map((code) => dictionary[code]!);
      pairs.columns.set(WINDOW, {
        layout: "text",
        codes: Int32Array.from(ids.keys()),
        dictionary: ids,
      });
      yield pairs;
    }
    if (wanted <= 0) return;
  }
}

export interface WindowMatch extends PatchRecord {
  /** The id of the window that the patch serves. */
  window: string;
}

export async function* windowRecords(
  resolved: Resolved,
  windows: readonly TimeWindow[],
): AsyncIterable<WindowMatch[]> {
  for await (const batch of windowBatches(resolved, windows)) {
    const ids = batch.columns.get(WINDOW);
    yield patchRecords(batch).map((patch, row) => ({
      window: valueAt(ids, row) as string,
      ...patch,
    }));
  }
}

export async function* windowJson(
  resolved: Resolved,
  windows: readonly TimeWindow[],
): AsyncIterable<object[]> {
  for await (const matches of windowRecords(resolved, windows)) yield matches.map(jsonRecord);
}

export async function countWindowMatches(
  resolved: Resolved,
  windows: readonly TimeWindow[],
): Promise<number> {
  let count = 0;
  for await (const { rows } of windowBatches(resolved, windows, [])) count += rows;
  return count;
}

/** The sources that serve any window, each once. */
export async function* windowPaths(
  resolved: Resolved,
  windows: readonly TimeWindow[],
): AsyncIterable<string[]> {
  const roots = resolved.perIndex.map(archiveRootOf);
  const seen = new Set<string>();
  for await (const batch of windowBatches(resolved, windows, ["base_uri", "source_path"])) {
    const origins = batch.columns.get(ORIGIN);
    yield patchRecords(batch)
      .map(({ base_uri, source_path }, row) =>
        usablePath(base_uri ?? roots[Number(valueAt(origins, row))], source_path),
      )
      .filter((path) => !seen.has(path) && seen.add(path));
  }
}
