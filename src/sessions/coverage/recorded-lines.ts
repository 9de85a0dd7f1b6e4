/** Each line's recording, packed small. Read once, it can be drawn for any window at any zoom. */

import { clipped, hullOf, later, meets, type Span, type Window } from "../../model/interval.js";
import { RowLimitError } from "../../model/row-limit.js";
import type { Sized } from "../../model/sized.js";
import type { Query } from "../../read/query.js";
import { pinWhole } from "../answer.js";
import { groupIntoLines, type Line, sharedProducts } from "../lines/lines.js";
import { hasBegun, readLines, withEnd } from "../lines/read-lines.js";
import { stretchesOf } from "../lines/stretches.js";
import type { Pinned } from "../pin-query.js";
import type { SessionRules } from "../rules.js";
import type { Run } from "../runs/run-list.js";
import { splitParts } from "../runs/summarised.js";
import { ABSOLUTE_TIME } from "../streams/axis.js";
import { groupPatches } from "../streams/find-streams.js";
import { streamLabels } from "../streams/labels.js";
import { isWindowOn, windowOn } from "../window.js";
import { cacheSegments, SEGMENT_ROWS } from "./cache-segments.js";
import { packSpans, type Recorded } from "./recorded.js";
import { joinSegments, readSegment, type SegmentRuns } from "./segment-runs.js";

export interface TimelineOptions extends SessionRules {
  /** It fails as soon as there are more. */
  maxSessions?: number | undefined;
  /**
   * Gives the value that is kept under the key, or else reads and keeps it. With a cache, a large
   * index is read in segments of time, and after a commit only those that changed are read again.
   */
  cache?: (<T>(key: string, read: () => Promise<Sized<T>>) => Promise<T>) | undefined;
}

/** From its first sample to the last of any line, or else to the ends of the selectors' window. */
export interface RecordedLine extends Span, Recorded {
  label: string;
  /** It is silent at that end. A span of no length stands there, so that the silence is a gap. */
  startsSilent?: boolean;
  endsSilent?: boolean;
  /** It has not recorded since its last gap began. */
  isStopped?: boolean;
}

async function readBySegment(
  query: Query,
  { cache, maxSessions: _, ...rules }: TimelineOptions,
  segmentRows = SEGMENT_ROWS,
): Promise<{ window: Window; lines: Line[]; runs: Iterable<Run> }> {
  const snapshot = query.snapshot ?? (await query.catalogs[0]!.snapshot(query.asOf));
  const selectors = query.selectors.filter((selector) => !isWindowOn("time")(selector));
  const window = await windowOn(ABSOLUTE_TIME, query.selectors);
  const segments = cacheSegments({ ...query, selectors }, snapshot, rules, segmentRows);
  const whole = (pinned: Pinned) => readLines(pinned, query.selectors, { ...rules, clip: "all" });
  if (!cache || !window || segments.length === 0) return whole(await pinWhole(query));
  const pinned = await pinWhole({ ...query, asOf: snapshot.version });
  const options = { ...rules, axis: ABSOLUTE_TIME, names: pinned.names };
  const { unsummarised } = splitParts(groupPatches(await pinned.filter(selectors), options), rules);
  const rowsToRead = unsummarised[0]!.parts.reduce((sum, part) => sum + part.rows, 0);
  if (rowsToRead < segmentRows) return whole(pinned);
  const read: SegmentRuns[] = [];
  for (const { key, window } of segments) {
    read.push(await cache(key, () => readSegment(pinned, selectors, window, rules)));
  }
  const { streams, runs } = joinSegments(read);
  return { window, runs, lines: groupIntoLines(streams, sharedProducts(streams, rules.by), runs) };
}

function toRecorded(line: Line, recorded: readonly Span[], span: Span) {
  const instant = (time: bigint): Span[] => [{ start: time, end: time }];
  const startsSilent = recorded[0]?.start !== span.start;
  const endsSilent = recorded.at(-1)?.end !== span.end;
  const spans = [
    ...(startsSilent ? instant(span.start) : []),
    ...recorded,
    ...(endsSilent ? instant(span.end) : []),
  ];
  return { ...span, ...packSpans(spans), startsSilent, endsSilent, isStopped: line.end < span.end };
}

export async function recordedLines(
  query: Query,
  options: TimelineOptions = {},
  segmentRows?: number,
): Promise<Sized<RecordedLine[]>> {
  const { maxSessions = Infinity } = options;
  const read = await readBySegment(query, options, segmentRows);
  const window = withEnd(read, query.selectors);
  const recorded = read.lines.map((): Span[] => []);
  let count = 0;
  for (const stretch of stretchesOf(read.runs)) {
    if (!meets(stretch, window)) continue;
    if (++count > maxSessions) throw new RowLimitError(maxSessions);
    recorded[stretch.line]!.push(clipped(stretch, window));
  }
  const end = window.end ?? hullOf(read.lines)?.end;
  const begun = [...read.lines.entries()].filter(([, line]) => hasBegun(line, window));
  const latest = ({ members }: Line) =>
    members.filter((member) => hasBegun(member, window)).reduce((a, b) => (b.end > a.end ? b : a));
  const labels = streamLabels(begun.map(([, line]) => latest(line).stream));
  const value = begun.map(([id, line], i) => {
    const span = { start: later(line.start, window.start), end: end! };
    return { label: labels[i]!, ...toRecorded(line, recorded[id]!, span) };
  });
  return { value, bytes: 16 * count + 1000 * value.length };
}
