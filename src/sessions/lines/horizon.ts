/** Up to when a line's silence counts as missing. See "Time windows" in spec/sessions.md. */
import { within } from "../../engine/predicate.js";
import { earlier, hullOf, later, meets, type Span, type Window } from "../../model/interval.js";
import { currentTime } from "../../model/time.js";
import type { Pinned } from "../../read/query.js";
import type { Selector } from "../../read/selectors/selector.js";
import { mentionsNow } from "../../read/selectors/times.js";
import { DELIVERY_NS, type SessionRules } from "../rules.js";
import type { Run } from "../runs/run-list.js";
import { ABSOLUTE_TIME, axisKey } from "../streams/axis.js";
import { narrowed } from "../streams/find-streams.js";
import { productKey } from "../streams/settings.js";
import { isWindowOn } from "../window.js";
import { findStreams } from "./across-sets.js";
import { type Lines, timedStreams } from "./read-lines.js";

/** Where a line ends so far, and the time by which its next file should be in the index. */
export interface LineEnd {
  end: bigint;
  nextDue: bigint;
}

export interface Horizon {
  /** The selectors' window, with an end if it has a start. */
  window: Window;
  /** For each line. */
  ends: LineEnd[];
  /** The time that a line must have reached, or else it has stopped. */
  present: bigint;
}

/** A line whose next file is not yet due lacks nothing after its last, and none lacks the future. */
export const dueUntil = ({ end, nextDue }: LineEnd, present: bigint): bigint =>
  present <= nextDue ? end : later(present, end);

/** A file is indexed only once it is whole, so a healthy line lags by up to the length of one. */
function lineEnds({ lines, runs }: Lines): LineEnd[] {
  const latest = new Map<number, Run>();
  for (const run of runs) {
    const { line } = run.stream;
    if (run.end === lines[line]!.end) latest.set(line, run);
  }
  return lines.map(({ end }, id) => {
    const { joinsUntil = end, lastPatchLength: length = 0n } = latest.get(id) ?? {};
    return { end, nextDue: joinsUntil + length + earlier(length, DELIVERY_NS) };
  });
}

/**
 * The latest sample of any line in the index, so that a stopped line shows as stopped when it alone
 * is selected. If it is only the selectors that cut the last line short, that line's end instead.
 */
async function latestSample(
  pinned: Pinned,
  selectors: readonly Selector[],
  { lines }: Lines,
  { by }: SessionRules,
): Promise<bigint | undefined> {
  const end = hullOf(lines)?.end;
  if (end === undefined || selectors.every(isWindowOn("time"))) return end;
  const after = narrowed(await pinned.filter([]), within(axisKey(ABSOLUTE_TIME, "max"), end));
  const found = await findStreams(after, {
    by,
    axis: ABSOLUTE_TIME,
    names: pinned.names,
    triesLog: true,
  });
  const streams = timedStreams(found);
  const continuing = new Set(streams.map(({ stream }) => productKey(stream, by)));
  const isCutShort = lines.some(
    (line) => line.end === end && continuing.has(productKey(line.extents[0]!.stream, by)),
  );
  return isCutShort ? end : later(end, hullOf(streams)?.end);
}

const isLive = ({ window, lines }: Lines, selectors: readonly Selector[]): boolean =>
  selectors.filter(isWindowOn("time")).some(mentionsNow) ||
  !lines.some((line: Span) => meets(line, window));

/**
 * A window with a start and no end runs to the index's latest sample. It runs to the present if it
 * counts from `now`, or if all lines are silent. With `alwaysEnds`, so does a window with neither.
 */
export async function horizonOf(
  pinned: Pinned,
  selectors: readonly Selector[],
  read: Lines,
  options: SessionRules & { alwaysEnds?: boolean },
): Promise<Horizon> {
  const { window } = read;
  const [now, ends] = [currentTime(), lineEnds(read)];
  const needsEnd = window.end === undefined && (window.start !== undefined || options.alwaysEnds);
  if (!needsEnd) return { window, ends, present: now };
  const latest = isLive(read, selectors)
    ? later(now, hullOf(read.lines)?.end)
    : (await latestSample(pinned, selectors, read, options))!;
  const end = later(latest, window.start);
  return { window: { ...window, end }, ends, present: earlier(end, now) };
}

/** Where the measure of a line stops. Undefined if the window has no end. */
export const measuredEnd = (
  { window, ends, present }: Horizon,
  line: number,
): bigint | undefined =>
  window.end === undefined ? undefined : earlier(window.end, dueUntil(ends[line]!, present));
