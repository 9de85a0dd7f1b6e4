/** Divides a span of time. Bins are given by their edges: n bins have n + 1. */

import type { Window } from "../../model/interval.js";
import { earlier, later, type Span } from "../../model/interval.js";
import { NS_PER_MS } from "../../model/time.js";

export const PERIODS = ["hour", "day", "month"] as const;

export type Period = (typeof PERIODS)[number];

/** Fewer than asked if the span has fewer nanoseconds. */
export function equalEdges({ start, end }: Span, bins: number): bigint[] {
  const count = later(earlier(BigInt(bins), end - start), 1n);
  return Array.from(
    { length: Number(count) + 1 },
    (_, i) => start + ((end - start) * BigInt(i)) / count,
  );
}

/** The bins before `end`, with the last cut there. The first is always kept. */
export function edgesUpTo(edges: readonly bigint[], end: bigint): readonly bigint[] {
  if (end >= edges.at(-1)!) return edges;
  return [edges[0]!, ...edges.slice(1).filter((edge) => edge < end), later(end, edges[0])];
}

const LENGTHS = { hour: 3_600_000n * NS_PER_MS, day: 86_400_000n * NS_PER_MS };

const floorDivide = (a: bigint, b: bigint): bigint => a / b - (a % b < 0n ? 1n : 0n);

/** Periods are numbered from the start of 1970, in UTC. */
function periodAt(time: bigint, period: Period): number {
  if (period !== "month") return Number(floorDivide(time, LENGTHS[period]));
  const date = new Date(Number(floorDivide(time, NS_PER_MS)));
  return (date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth();
}

const startOf = (number: number, period: Period): bigint =>
  period === "month"
    ? BigInt(Date.UTC(1970, number)) * NS_PER_MS
    : BigInt(number) * LENGTHS[period];

export const periodCount = ({ start, end }: Span, period: Period): number =>
  periodAt(later(start, end - 1n), period) - periodAt(start, period) + 1;

/**
 * The calendar periods that the span touches. The first and last are trimmed to the window, but not
 * to the span.
 */
export function periodEdges(span: Span, period: Period, window: Window): bigint[] {
  const first = periodAt(span.start, period);
  return Array.from({ length: periodCount(span, period) + 1 }, (_, i) =>
    earlier(later(startOf(first + i, period), window.start), window.end),
  );
}
