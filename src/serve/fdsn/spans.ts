/** Joins and cuts spans of samples, by FDSN's rules. */
import type { Nanoseconds } from "../../model/record.js";
import { compareValues } from "../../model/text-order.js";
import { earlier, later } from "../../sessions/axis.js";
import type { Window } from "./request.js";

/** From a first sample to a last. */
export interface Span {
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
export interface Track {
  spans: Span[];
  open: Span[];
}

export const CONTIGUOUS: JoinRule = { overlap: false, gap: 0 };

/**
 * Adds a span, which the track then owns; they must come in order of their starts. One continues
 * another if it starts within half a period of the next sample. Overlaps stay apart unless asked.
 */
export function addSpan(track: Track, next: Span, { overlap, gap }: JoinRule): void {
  const distanceFrom = ({ latest }: Span): number => Number(next.earliest - latest);
  const reaches = (span: Span): boolean => distanceFrom(span) <= Math.max(1.5 * span.period, gap);
  if (!track.open.every(reaches)) track.open = track.open.filter(reaches);
  const host = track.open.find((span) => overlap || distanceFrom(span) >= span.period / 2);
  if (!host) {
    track.spans.push(next);
    track.open.push(next);
    return;
  }
  if (next.updated > host.updated) host.updated = next.updated;
  if (next.latest <= host.latest) return;
  host.latest = next.latest;
  host.period = next.period;
}

export function joinSpans(spans: readonly Span[], rule: JoinRule): Span[] {
  const track: Track = { spans: [], open: [] };
  for (const span of spans.toSorted((a, b) => compareValues(a.earliest, b.earliest))) {
    addSpan(track, { ...span }, rule);
  }
  return track.spans;
}

/** In order, with those that overlap as one. */
export function unionOf(windows: readonly Window[]): Window[] {
  const union: Window[] = [];
  for (const { start, end } of windows.toSorted((a, b) => compareValues(a.start, b.start))) {
    const last = union.at(-1);
    if (!last || start > last.end) union.push({ start, end });
    else if (end > last.end) last.end = end;
  }
  return union;
}

export function cutTo(windows: readonly Window[], span: Span): Span[] {
  return windows
    .filter(({ start, end }) => start <= span.latest && end >= span.earliest)
    .map(({ start, end }) => ({
      ...span,
      earliest: later(start, span.earliest),
      latest: earlier(end, span.latest),
    }));
}
