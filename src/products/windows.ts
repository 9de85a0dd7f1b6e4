/** Windows are multiples of `every` since 1970, and leave out their end. */
import { type Span, unionOf } from "../model/interval.js";
import { compareValues } from "../model/text-order.js";
import { formatTime } from "../model/time.js";

export const startOfWindow = (time: bigint, every: bigint): bigint =>
  time - (((time % every) + every) % every);

export const startOfWindowSql = (time: string, every: bigint): string =>
  `(${time} - ((${time}) % ${every} + ${every}) % ${every})`;

/** The windows that meet these spans, in order, with neighbours as one span. */
export const wholeWindows = (spans: readonly Span[], every: bigint): Span[] =>
  unionOf(
    spans.map(({ start, end }) => ({
      start: startOfWindow(start, every),
      end: startOfWindow(end - 1n, every) + every,
    })),
  );

export function* windowStarts(spans: readonly Span[], every: bigint): Iterable<bigint> {
  for (const { start, end } of spans) for (let at = start; at < end; at += every) yield at;
}

export const countWindows = (spans: readonly Span[], every: bigint): number =>
  spans.reduce((sum, { start, end }) => sum + Number((end - start) / every), 0);

/** At most so many spans that cover these. The longest gaps between them stay. */
export function coarsened(spans: readonly Span[], most: number): Span[] {
  const union = unionOf(spans);
  if (union.length <= most) return union;
  const gapBefore = (at: number) => union[at]!.start - union[at - 1]!.end;
  const firsts = [...union.keys()]
    .slice(1)
    .sort((a, b) => compareValues(gapBefore(b), gapBefore(a)))
    .slice(0, most - 1);
  return [0, ...firsts.sort((a, b) => a - b)].map((first, i, all) => ({
    start: union[first]!.start,
    end: union[(all[i + 1] ?? union.length) - 1]!.end,
  }));
}

/** The second in which a time lies, as in `20240131T120000`. Window ids start with it. */
export const stampOf = (time: bigint): string => formatTime(time).slice(0, 19).replace(/[-:]/g, "");

export const timeOfStampSql = (windowId: string): string =>
  `epoch_ns(strptime(${windowId}[:15], '%Y%m%dT%H%M%S'))`;
