/** Reduces lines to lanes that a window of so many bins can show. */

import { clipped, hullOf, later, type Span, type Window } from "../model/interval.js";
import type { Nanoseconds } from "../model/record.js";
import { compareValues } from "../model/text-order.js";
import { currentTime, formatTime, NS_PER_MS } from "../model/time.js";
import { countBefore, fractionOf, gapsIn, recordedIn } from "../sessions/coverage/recorded.js";
import type { RecordedLine } from "../sessions/coverage/recorded-lines.js";
import { dueUntil } from "../sessions/lines/horizon.js";
import { findLane } from "./lane-names.js";
import type { LaneView, SpanView, TimelineView } from "./views.js";

const MAX_LANES = 100;
const USUAL_BINS = 500;

const spanView = ({ start, end }: Span): SpanView => ({
  start: formatTime(start),
  end: formatTime(end),
});

const gapAfter = ({ starts, ends }: RecordedLine, i: number): Span => ({
  start: ends[i]!,
  end: starts[i + 1]!,
});

function laneView(lane: RecordedLine, window: Span, bin: Nanoseconds, measured: Span): LaneView {
  const [from, to] = gapsIn(lane, window);
  const isSilent =
    (from === 0 && lane.startsSilent) || (from === lane.starts.length - 1 && lane.endsSilent);
  const spans: Span[] = isSilent ? [] : [{ start: lane.starts[from]!, end: lane.ends[from]! }];
  const gaps: (Span & { count: number; missing: Nanoseconds; open: boolean })[] = [];
  for (let i = from; i < to; i++) {
    const { start, end } = gapAfter(lane, i);
    const last = gaps.at(-1);
    const isNarrow = end - start < bin;
    const isLast = i === lane.starts.length - 2;
    const open = isLast && lane.isStopped === true;
    if (!(isLast && lane.endsSilent)) {
      if (isNarrow && spans.length > 0) spans.at(-1)!.end = lane.ends[i + 1]!;
      else spans.push({ start: end, end: lane.ends[i + 1]! });
    }
    if (isNarrow && last && start - last.start < bin) {
      Object.assign(last, {
        end,
        open,
        count: last.count + 1,
        missing: last.missing + end - start,
      });
    } else gaps.push({ start, end, open, count: 1, missing: end - start });
  }
  return {
    label: lane.label,
    id: lane.id,
    selectors: lane.selectors,
    step: lane.step?.toString() ?? null,
    stopped: lane.isStopped === true,
    fraction: measured.start < measured.end ? fractionOf(recordedIn(lane, measured), measured) : 0,
    spans: spans
      .filter(({ start, end }) => start <= window.end && end >= window.start)
      .map(spanView),
    gaps: gaps.map((gap) => ({
      ...spanView(gap),
      count: gap.count,
      missing: String(gap.missing),
      open: gap.open,
    })),
  };
}

/** The last gap that ends before the span, and the first that starts after it. */
function gapsAround(lanes: readonly RecordedLine[], { start, end }: Span) {
  const nearest = (index: (lane: RecordedLine) => number, order: (a: Span, b: Span) => number) => {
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

/** Time outside the `selected` window was not read, and so does not count as missing. */
export function timelineView(
  all: readonly RecordedLine[],
  asked: Partial<Span> & { lane?: string | undefined },
  bins = USUAL_BINS,
  selected: Window = {},
): TimelineView {
  const extent = hullOf(all);
  if (!extent) return { extent: null, streams: 0, lanes: [], previous_gap: null, next_gap: null };
  const start = asked.start ?? extent.start;
  const window = { start, end: later(asked.end ?? extent.end, start + 1n) };
  const bin = (window.end - start) / BigInt(bins);
  const named = findLane(all, asked.lane);
  const lanes = all.filter((_, i) => i < MAX_LANES || i === named);
  const now = currentTime();
  const measuredOf = (lane: RecordedLine): Span => {
    const end = window.end <= extent.end ? lane.end : dueUntil(lane.soFar, now);
    return clipped(clipped(window, selected), { end });
  };
  // With a margin, so that a window centred on a gap, to the millisecond, leads on from it.
  const middle = (start + window.end) / 2n;
  const here = { start: middle - NS_PER_MS, end: middle + NS_PER_MS };
  return {
    extent: spanView(extent),
    streams: all.length,
    lanes: lanes.map((lane) => laneView(lane, window, bin, measuredOf(lane))),
    ...gapsAround(lanes, asked.start === undefined ? { start: window.end, end: start } : here),
  };
}
