/** Joins and trims spans of samples, by FDSN's rules. */

import { type ClosedSpan, earlier, later } from "../interval.js";
import type { Nanoseconds } from "../record.js";
import { compareValues } from "../text-order.js";

/** From a first sample to a last. */
export interface SampleSpan {
  earliest: Nanoseconds;
  latest: Nanoseconds;
  /** Nanoseconds between samples; 0 if there is only one. */
  period: number;
  updated: Nanoseconds;
}

export interface JoinRule {
  overlap: boolean;
  /** Nanoseconds. */
  gap: number;
}

/** `open` are those that a later span could still continue. */
export interface JoinedSpans {
  spans: SampleSpan[];
  open: SampleSpan[];
}

/**
 * A step is rounded to the nanosecond, so at rates such as 30 kHz the length gives the period more
 * exactly.
 */
export const periodOf = (length: number, step: number, count: number): number =>
  length > 0 && count > 1 ? length / (count - 1) : Math.abs(step);

/** Clocks jitter, so rates this close are one rate. */
export const isSameRate = (a: number, b: number): boolean => Math.abs(a - b) <= 1e-4 * a;

export const CONTIGUOUS: JoinRule = { overlap: false, gap: 0 };

/**
 * Adds a span, which `joined` then owns; they must come in order of their starts. One continues
 * another if it starts within half a period of the next sample. Overlaps stay apart unless asked.
 */
export function addSpan(joined: JoinedSpans, next: SampleSpan, { overlap, gap }: JoinRule): void {
  const distanceFrom = ({ latest }: SampleSpan): number => Number(next.earliest - latest);
  const reaches = (span: SampleSpan): boolean =>
    distanceFrom(span) <= Math.max(1.5 * span.period, gap);
  if (!joined.open.every(reaches)) joined.open = joined.open.filter(reaches);
  const host = joined.open.find((span) => overlap || distanceFrom(span) >= span.period / 2);
  if (!host) {
    joined.spans.push(next);
    joined.open.push(next);
    return;
  }
  if (next.updated > host.updated) host.updated = next.updated;
  if (next.latest <= host.latest) return;
  host.latest = next.latest;
  host.period = next.period;
}

export function joinSpans(spans: readonly SampleSpan[], rule: JoinRule): SampleSpan[] {
  const joined: JoinedSpans = { spans: [], open: [] };
  for (const span of spans.toSorted((a, b) => compareValues(a.earliest, b.earliest))) {
    addSpan(joined, { ...span }, rule);
  }
  return joined.spans;
}

export function cutTo(windows: readonly ClosedSpan[], span: SampleSpan): SampleSpan[] {
  return windows
    .filter(({ start, end }) => start <= span.latest && end >= span.earliest)
    .map(({ start, end }) => ({
      ...span,
      earliest: later(start, span.earliest),
      latest: earlier(end, span.latest),
    }));
}
