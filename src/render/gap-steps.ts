/** Walks through the gaps of all lines in one order: by start, and then by lane. */
import type { Span } from "../model/interval.js";
import type { Nanoseconds } from "../model/record.js";
import { compareValues } from "../model/text-order.js";
import { formatTime, TIME_MAX, TIME_MIN } from "../model/time.js";
import { countBefore } from "../sessions/coverage/recorded.js";
import type { RecordedLine } from "../sessions/coverage/recorded-lines.js";
import { findLane } from "./lane-names.js";
import type { GapStepView } from "./views.js";

export interface GapStep {
  /** The gap to step from, by its lane's label or id and its start. */
  from?: { lane: string; start: Nanoseconds } | undefined;
  /** 1 for the next gap, and -1 for the one before. By default it is `from` itself. */
  step?: -1 | 0 | 1 | undefined;
  /** The window in view. Unless `from` meets it, the step is to its first gap, or its last. */
  start?: Nanoseconds | undefined;
  end?: Nanoseconds | undefined;
}

interface Stop extends Span {
  lane: number;
  open: boolean;
}

function stopAt(lines: readonly RecordedLine[], lane: number, i: number): Stop | undefined {
  const { starts, ends, isStopped = false } = lines[lane]!;
  if (i < 0 || i >= starts.length - 1) return undefined;
  return { lane, start: ends[i]!, end: starts[i + 1]!, open: isStopped && i === starts.length - 2 };
}

/** How many of a lane's gaps come before this place in the order. */
function gapsBefore(line: RecordedLine, lane: number, place: Pick<Stop, "lane" | "start">): number {
  return countBefore(line.ends.subarray(0, -1), place.start + (lane < place.lane ? 1n : 0n));
}

function findStop(lines: readonly RecordedLine[], from: GapStep["from"]): Stop | undefined {
  const lane = findLane(lines, from?.lane);
  if (!from || lane < 0) return undefined;
  const stop = stopAt(lines, lane, countBefore(lines[lane]!.ends, from.start + 1n) - 1);
  return stop && from.start < stop.end ? stop : undefined;
}

/**
 * Skips a gap that has neither end in view. Otherwise the long gap of a stopped line would be found
 * at every step.
 */
function nearestToWindow(lines: readonly RecordedLine[], lane: number, window: Span, step: number) {
  const { starts, ends } = lines[lane]!;
  const i =
    step > 0
      ? countBefore(starts.subarray(1), window.start + 1n)
      : countBefore(ends.subarray(0, -1), window.end) - 1;
  const stop = stopAt(lines, lane, i);
  const spansWindow = stop && stop.start < window.start && (stop.open || stop.end > window.end);
  return spansWindow && step > 0 ? stopAt(lines, lane, i + 1) : stop;
}

function stepFrom(lines: readonly RecordedLine[], asked: GapStep): Stop | undefined {
  const { step = 0, start = TIME_MIN, end = TIME_MAX } = asked;
  const from = findStop(lines, asked.from);
  if (step === 0) return from;
  const isInView = from && from.start <= end && from.end >= start;
  const nearest = lines.flatMap((line, lane) => {
    if (!isInView) return nearestToWindow(lines, lane, { start, end }, step) ?? [];
    const before = gapsBefore(line, lane, from);
    return stopAt(lines, lane, step < 0 ? before - 1 : before + Number(lane === from.lane)) ?? [];
  });
  return nearest.sort((a, b) => step * (compareValues(a.start, b.start) || a.lane - b.lane))[0];
}

export function gapStepView(lines: readonly RecordedLine[], asked: GapStep): GapStepView {
  const gaps = lines.reduce((sum, { starts }) => sum + starts.length - 1, 0);
  const stop = stepFrom(lines, asked);
  if (!stop) return { gaps, gap: null };
  const number = lines.reduce((sum, line, lane) => sum + gapsBefore(line, lane, stop), 1);
  const times = { start: formatTime(stop.start), end: formatTime(stop.end) };
  const { label, id } = lines[stop.lane]!;
  return { gaps, gap: { lane: label, lane_id: id, ...times, open: stop.open, number } };
}
