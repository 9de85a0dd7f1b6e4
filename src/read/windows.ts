/** Matches many time windows in one pass over the index. */

import { patchRecords } from "../encode/records/records-from-rows.js";
import { type RowBatch, takeBatch, valueAt } from "../encode/records/rows.js";
import { allOf, anyOf, mayMatch, type Predicate, prune, within } from "../engine/predicate.js";
import { type FilteredParts, mergedBatches, ORIGIN } from "../engine/sorted.js";
import { type ClosedSpan, unionOf } from "../model/interval.js";
import { recordToJson } from "../model/json.js";
import { TIME_MAX_KEY, TIME_MIN_KEY } from "../model/keys.js";
import type { PatchRecord } from "../model/record.js";
import { compareValues } from "../model/text-order.js";
import {
  namedWindows,
  type TimeEvent,
  type TimeWindow,
  type WindowMargins,
} from "../model/time-window.js";
import { sourceLocator } from "./paths.js";
import type { Resolved } from "./query.js";

export interface WindowQuery extends WindowMargins {
  /** Takes each patch once for each of these windows that it overlaps. */
  windows: readonly (TimeWindow | TimeEvent)[];
  /** Is told, after the last row, the ids of any windows that met no patch. */
  onUnmatched?: ((ids: string[]) => void) | undefined;
}

/** The column of a batch that holds each row's window. */
export const WINDOW = "window";

/** At most `most` spans that cover these sorted ones, divided at the widest gaps. */
export function cover(spans: readonly ClosedSpan[], most: number): Predicate {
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

/** Leaves out the parts and rows that plainly lie in none of the spans. */
export function narrowToSpans<Parts extends FilteredParts>(
  perIndex: readonly Parts[],
  spans: readonly ClosedSpan[],
): Parts[] {
  // DuckDB prunes row groups by one range and filters quickly by a few; parts are pruned by many.
  const [hull, coarse, fine] = [1, 16, 2000].map((most) => cover(spans, most));
  return perIndex.map((filtered) => ({
    ...filtered,
    parts: prune(filtered.parts, hull!).filter((part) => mayMatch(fine!, part)),
    where: allOf([filtered.where, hull!, coarse!]),
  }));
}

export const narrowToWindows = (resolved: Resolved, asked: WindowQuery): Resolved => ({
  ...resolved,
  perIndex: narrowToSpans(resolved.perIndex, namedWindows(asked.windows, asked)),
});

const BATCH_ROWS = 8192;

/** One row for each patch and each window that it overlaps, in the patches' order. */
export async function* windowBatches(
  resolved: Resolved,
  asked: WindowQuery,
  keys?: readonly string[],
): AsyncIterable<RowBatch> {
  const spans = namedWindows(asked.windows, asked);
  const dictionary = spans.map(({ id }) => id);
  const columns = keys && [...new Set([...keys, TIME_MIN_KEY, TIME_MAX_KEY])];
  // A linked list, headed by slot 0. Patches come in order, so a window once passed is dropped.
  const next = Int32Array.from({ length: spans.length + 1 }, (_, slot) => slot + 1);
  const unmatched = new Set(spans.keys());
  let wanted = resolved.limit ?? Infinity;
  for await (const batch of mergedBatches(narrowToSpans(resolved.perIndex, spans), {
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
      for (const code of codes) unmatched.delete(code);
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
  if (unmatched.size > 0) asked.onUnmatched?.([...unmatched].map((code) => dictionary[code]!));
}

export interface WindowMatch extends PatchRecord {
  /** The id of the window that the patch serves. */
  window: string;
}

export async function* windowRecords(
  resolved: Resolved,
  asked: WindowQuery,
): AsyncIterable<WindowMatch[]> {
  for await (const batch of windowBatches(resolved, asked)) {
    const ids = batch.columns.get(WINDOW);
    yield patchRecords(batch).map((patch, row) => ({
      window: valueAt(ids, row) as string,
      ...patch,
    }));
  }
}

export async function* windowJson(resolved: Resolved, asked: WindowQuery): AsyncIterable<string[]> {
  for await (const matches of windowRecords(resolved, asked)) yield matches.map(recordToJson);
}

export async function countWindowMatches(resolved: Resolved, asked: WindowQuery): Promise<number> {
  let count = 0;
  for await (const { rows } of windowBatches(resolved, asked, [])) count += rows;
  return count;
}

/** The sources that serve any window, each once. */
export async function* windowPaths(
  resolved: Resolved,
  asked: WindowQuery,
): AsyncIterable<string[]> {
  const locators = resolved.perIndex.map(sourceLocator);
  const seen = new Set<string>();
  for await (const batch of windowBatches(resolved, asked, ["base_uri", "source_path"])) {
    const origins = batch.columns.get(ORIGIN);
    yield patchRecords(batch)
      .map(({ base_uri, source_path }, row) =>
        locators[Number(valueAt(origins, row))]!({ base_uri, source_path }),
      )
      .filter((path) => !seen.has(path) && seen.add(path));
  }
}
