/** Each stream's sessions, packed small. Read once, they answer for any window at any zoom. */
import type { Nanoseconds } from "../../model/record.js";
import { earlier, later, type Span } from "../../sessions/axis.js";

/** Sessions in order, with a gap between each and the next. */
export interface Lane extends Span {
  label: string;
  starts: BigInt64Array;
  ends: BigInt64Array;
}

export function extentOf(lanes: readonly Lane[]): Span | undefined {
  return lanes.reduce<Span | undefined>(
    (all, { start, end }) => ({ start: earlier(start, all?.start), end: later(end, all?.end) }),
    undefined,
  );
}

/** How many of these sorted times are before `time`. */
export function countBefore(times: BigInt64Array, time: Nanoseconds): number {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle]! < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function recordedIn({ starts, ends }: Lane, { start, end }: Span): Nanoseconds {
  let recorded = 0n;
  for (let i = countBefore(ends, start); i < starts.length && starts[i]! < end; i++) {
    recorded += earlier(ends[i]!, end) - later(starts[i]!, start);
  }
  return recorded;
}

/** Gap i follows session i. These are the first that meets the span, and the one past the last. */
export function gapsIn({ starts, ends }: Lane, { start, end }: Span): [from: number, to: number] {
  const from = Math.max(0, countBefore(starts, start + 1n) - 1);
  return [from, Math.max(from, Math.min(countBefore(ends, end), ends.length - 1))];
}
