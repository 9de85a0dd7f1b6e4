/** Intervals of time, or of any other coord. */
import { compareValues } from "./text-order.js";

/** Nanoseconds for times and durations, and a number for a numeric coord. */
export type Position = bigint | number;

/** From `start` up to, but not including, `end`. */
export interface Span<P extends Position = bigint> {
  start: P;
  end: P;
}

/** From `start` to `end`, both included, as in selectors and FDSN requests. */
export type ClosedSpan<P extends Position = bigint> = Span<P>;

/** The range that a query asks for. Either end may be unbounded. */
export interface Window<P extends Position = bigint> {
  start?: P | undefined;
  end?: P | undefined;
}

export const earlier = <P extends Position>(a: P, b: P = a): P => (b < a ? b : a);

export const later = <P extends Position>(a: P, b: P = a): P => (b > a ? b : a);

export const byStart = (a: Span<Position>, b: Span<Position>): number =>
  compareValues(a.start, b.start);

export const clipped = ({ start, end }: Span, window: Window): Span => ({
  start: later(start, window.start),
  end: earlier(end, window.end),
});

/** Merely touching does not count, except for a span or a window that is an instant. */
export function meets(span: Span, window: Window): boolean {
  const { start, end } = clipped(span, window);
  if (start !== end) return start < end;
  return span.start === span.end || (window.start === window.end && start < span.end);
}

/** The shortest span that holds them all. Undefined if there are none. */
export const hullOf = (spans: readonly Span[]): Span | undefined =>
  spans.reduce<Span | undefined>(
    (hull, { start, end }) => ({ start: earlier(start, hull?.start), end: later(end, hull?.end) }),
    undefined,
  );

/** In order, with those that overlap or touch as one. */
export function unionOf<P extends Position = bigint>(spans: readonly Span<P>[]): Span<P>[] {
  const union: Span<P>[] = [];
  for (const { start, end } of spans.toSorted(byStart)) {
    const last = union.at(-1);
    if (!last || start > last.end) union.push({ start, end });
    else if (end > last.end) last.end = end;
  }
  return union;
}

/** What both hold. Each list is in order, and its spans are apart. */
export function intersectionOf<P extends Position>(a: Span<P>[], b: Span<P>[]): Span<P>[] {
  const shared: Span<P>[] = [];
  for (let i = 0, j = 0; i < a.length && j < b.length; a[i]!.end < b[j]!.end ? i++ : j++) {
    const [start, end] = [later(a[i]!.start, b[j]!.start), earlier(a[i]!.end, b[j]!.end)];
    if (start < end) shared.push({ start, end });
  }
  return shared;
}

/** The parts of `whole` that none of the spans holds. They lie in it, in order, and apart. */
export function gapsIn<P extends Position>(whole: Span<P>, spans: readonly Span<P>[]): Span<P>[] {
  return [whole.start, ...spans.map(({ end }) => end)]
    .map((start, i) => ({ start, end: spans[i]?.start ?? whole.end }))
    .filter(({ start, end }) => start < end);
}

/** What the first spans hold and the others do not. Each list is in order, and its spans are apart. */
export function without(spans: readonly Span[], others: readonly Span[]): Span[] {
  const left: Span[] = [];
  let passed = 0;
  for (let { start, end } of spans) {
    while (passed < others.length && others[passed]!.end <= start) passed++;
    for (let at = passed; at < others.length && others[at]!.start < end; at++) {
      if (others[at]!.start > start) left.push({ start, end: others[at]!.start });
      start = others[at]!.end;
    }
    if (start < end) left.push({ start, end });
  }
  return left;
}
