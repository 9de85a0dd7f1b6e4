/** Recorded time in typed arrays, from which any window can be drawn at any zoom. */
import { earlier, later, type Span } from "../../model/interval.js";

/** Spans in order, with a gap between each and the next. */
export interface Recorded {
  starts: BigInt64Array;
  ends: BigInt64Array;
}

export const packSpans = (spans: readonly Span[]): Recorded => ({
  starts: BigInt64Array.from(spans, ({ start }) => start),
  ends: BigInt64Array.from(spans, ({ end }) => end),
});

/** How many of these sorted times are before `time`. */
export function countBefore(times: BigInt64Array, time: bigint): number {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle]! < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function recordedIn({ starts, ends }: Recorded, { start, end }: Span): bigint {
  let recorded = 0n;
  for (let i = countBefore(ends, start); i < starts.length && starts[i]! < end; i++) {
    recorded += earlier(ends[i]!, end) - later(starts[i]!, start);
  }
  return recorded;
}

/**
 * Gap i follows session i. Returns the first gap that meets the span, and the one after the last
 * that does.
 */
export function gapsIn(
  { starts, ends }: Recorded,
  { start, end }: Span,
): [from: number, to: number] {
  const from = Math.max(0, countBefore(starts, start + 1n) - 1);
  return [from, Math.max(from, Math.min(countBefore(ends, end), ends.length - 1))];
}

/** From 0 to 1, and 1 only if nothing at all is missing. */
export function fractionOf(recorded: bigint, { start, end }: Span): number {
  if (recorded === end - start) return 1;
  return Math.min(Number(recorded) / Number(end - start), 1 - Number.EPSILON);
}
