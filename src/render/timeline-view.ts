/** Reduces streams to lanes that a window of so many bins can show. */

import { hullOf, later, type Span } from "../model/interval.js";
import type { Nanoseconds } from "../model/record.js";
import { compareValues } from "../model/text-order.js";
import { formatTime, NS_PER_MS } from "../model/time.js";
import { countBefore, fractionOf, gapsIn, recordedIn } from "../sessions/recorded.js";
import type { RecordedStream } from "../sessions/recorded-streams.js";
import type { LaneView, SpanView, TimelineView } from "./views.js";

const MAX_LANES = 100;
const USUAL_BINS = 500;

const spanView = ({ start, end }: Span): SpanView => ({
  start: formatTime(start),
  end: formatTime(end),
});

const gapAfter = ({ starts, ends }: RecordedStream, i: number): Span => ({
  start: ends[i]!,
  end: starts[i + 1]!,
});

function laneView(lane: RecordedStream, window: Span, bin: Nanoseconds): LaneView {
  const [from, to] = gapsIn(lane, window);
  const spans: Span[] = [{ start: lane.starts[from]!, end: lane.ends[from]! }];
  const gaps: (Span & { count: number; missing: Nanoseconds })[] = [];
  for (let i = from; i < to; i++) {
    const { start, end } = gapAfter(lane, i);
    const last = gaps.at(-1);
    const isNarrow = end - start < bin;
    if (isNarrow) spans.at(-1)!.end = lane.ends[i + 1]!;
    else spans.push({ start: end, end: lane.ends[i + 1]! });
    if (isNarrow && last && start - last.start < bin) {
      Object.assign(last, { end, count: last.count + 1, missing: last.missing + end - start });
    } else gaps.push({ start, end, count: 1, missing: end - start });
  }
  return {
    label: lane.label,
    fraction: fractionOf(recordedIn(lane, window), window),
    spans: spans
      .filter(({ start, end }) => start <= window.end && end >= window.start)
      .map(spanView),
    gaps: gaps.map((gap) => ({ ...spanView(gap), count: gap.count, missing: String(gap.missing) })),
  };
}

/** The last gap that ends before the span, and the first that starts after it. */
function gapsAround(lanes: readonly RecordedStream[], { start, end }: Span) {
  const nearest = (
    index: (lane: RecordedStream) => number,
    order: (a: Span, b: Span) => number,
  ) => {
    const [gap] = lanes
      .flatMap((lane) => {
        const i = index(lane);
        return i >= 0 && i < lane.starts.length - 1 ? [gapAfter(lane, i)] : [];
      })
      .sort(order);
    return gap ? spanView(gap) : null;
  };
  return {
    previous_gap: nearest(
      (lane) => countBefore(lane.starts, start) - 2,
      (a, b) => compareValues(b.end, a.end),
    ),
    next_gap: nearest(
      (lane) => countBefore(lane.ends, end),
      (a, b) => compareValues(a.start, b.start),
    ),
  };
}

export function timelineView(
  all: readonly RecordedStream[],
  asked: Partial<Span>,
  bins = USUAL_BINS,
): TimelineView {
  const extent = hullOf(all);
  if (!extent) return { extent: null, streams: 0, lanes: [], previous_gap: null, next_gap: null };
  const start = asked.start ?? extent.start;
  const window = { start, end: later(asked.end ?? extent.end, start + 1n) };
  const bin = (window.end - start) / BigInt(bins);
  const lanes = all.slice(0, MAX_LANES);
  // With a margin, so that a window centred on a gap, to the millisecond, leads on from it.
  const middle = (start + window.end) / 2n;
  const here = { start: middle - NS_PER_MS, end: middle + NS_PER_MS };
  return {
    extent: spanView(extent),
    streams: all.length,
    lanes: lanes.map((lane) => laneView(lane, window, bin)),
    ...gapsAround(lanes, asked.start === undefined ? { start: window.end, end: start } : here),
  };
}
