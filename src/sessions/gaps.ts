import { clipped, meets, type Span } from "../model/interval.js";
import { ACQUISITION_ATTR } from "../model/stream-attrs.js";
import { compareValues } from "../model/text-order.js";
import type { Query } from "../read/query.js";
import { byLine, checkRows, pinWhole } from "./answer.js";
import { horizonOf, measuredEnd } from "./lines/horizon.js";
import type { Line } from "./lines/lines.js";
import { hasBegun, readLines } from "./lines/read-lines.js";
import { type Edge, type Stretch, stretchesOf } from "./lines/stretches.js";
import { type Duration, nanoseconds } from "./rules.js";
import type { SessionOptions } from "./sessions.js";
import { changedSettings } from "./streams/settings.js";
import { acquisitionOf, type Stream } from "./streams/streams.js";

export interface Gap extends Span {
  /** The stream before the gap. If the line had not yet begun, its first. */
  stream: Stream;
  /** The stream after the gap. Null if the gap is open. */
  next: Stream | null;
  length: bigint;
  /** The names of what differs across the gap, such as `gauge_length`, `step` or `distance`. */
  changed: string[];
  /** The line has not recorded since. `end` is then only the end of the window, or the present. */
  open: boolean;
  /** Null unless it is the same on both sides. */
  acquisition_id: string | null;
}

export interface GapOptions extends SessionOptions {
  /** Leave out any that is shorter. */
  min?: Duration | undefined;
}

function gapBetween({ start, end }: Span, before: Edge, after: Edge | undefined): Gap {
  const changed = after ? changedSettings(before.stream, after.stream) : [];
  const isRestart = after !== undefined && before.acquisition !== after.acquisition;
  return {
    stream: before.stream,
    next: after?.stream ?? null,
    start,
    end,
    length: end - start,
    changed: isRestart ? [...changed, ACQUISITION_ATTR].sort(compareValues) : changed,
    open: !after,
    acquisition_id: isRestart ? null : before.acquisition,
  };
}

/** Stands in for a stretch that was not read, which happens only if the line has a single stream. */
function unreadEdge({ extents }: Line): Edge {
  const { stream } = extents[0]!;
  return { stream, acquisition: acquisitionOf(stream) };
}

/**
 * The gaps that meet the time window, whole, and the open gap of each line that stops before its
 * end. With `clip`, all that is not recorded in the window.
 */
export async function listGaps(query: Query, options: GapOptions = {}): Promise<Gap[]> {
  const { clip } = options;
  const min = nanoseconds("The shortest gap", options.min);
  const pinned = await pinWhole(query);
  const read = await readLines(pinned, query.selectors, {
    ...options,
    clip: clip ? "all" : undefined,
  });
  const horizon = await horizonOf(pinned, query.selectors, read, options);
  const { window } = horizon;
  const { lines, runs } = read;
  const rows: Gap[] = [];
  const add = (whole: Span, before: Edge, after: Edge | undefined): void => {
    const span = clip ? clipped(whole, window) : whole;
    const length = span.end - span.start;
    if (length <= 0n || length < min || !meets(whole, window)) return;
    rows.push(gapBetween(span, before, after));
    checkRows(rows.length, "Select less, or leave out short gaps with --min.");
  };
  const latest = new Map<number, Stretch>();
  for (const stretch of stretchesOf(runs)) {
    const { line, start, first } = stretch;
    const previous = latest.get(line);
    if (previous) add({ start: previous.end, end: start }, previous.last, first);
    else if (clip && hasBegun(lines[line]!, window)) {
      const before = start > lines[line]!.start ? unreadEdge(lines[line]!) : first;
      add({ start: window.start ?? start, end: start }, before, first);
    }
    latest.set(line, stretch);
  }
  for (const [id, line] of lines.entries()) {
    const end = measuredEnd(horizon, id);
    if (end === undefined || !hasBegun(line, window)) continue;
    const last = latest.get(id);
    const start = last?.end ?? window.start!;
    const after = line.end > start ? unreadEdge(line) : undefined;
    add({ start, end }, last?.last ?? unreadEdge(line), after);
  }
  return byLine(rows);
}
