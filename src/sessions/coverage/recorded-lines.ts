/** Each line's recording, packed small. Read once, it can be drawn for any window at any zoom. */

import { RowLimitError } from "../../model/answers/row-limit.js";
import type { Sized } from "../../model/answers/sized.js";
import { clipped, later, meets, type Span, type Window } from "../../model/interval.js";
import type { Query } from "../../read/query.js";
import { pinWhole } from "../answer.js";
import { horizonOf, type LineEnd, measuredEnd } from "../lines/horizon.js";
import { type LineIdentity, lineIdentities } from "../lines/identity.js";
import type { Line } from "../lines/lines.js";
import { hasBegun, readLines } from "../lines/read-lines.js";
import { stretchesOf } from "../lines/stretches.js";
import type { SessionRules } from "../rules.js";
import { streamLabels } from "../streams/labels.js";
import { packSpans, type Recorded } from "./recorded.js";

export interface TimelineOptions extends SessionRules {
  /** Reading fails as soon as there are more sessions than this. */
  maxSessions?: number | undefined;
}

/** From its first sample to its last, or on to the horizon if it has stopped; within the selectors' window. */
export interface RecordedLine extends Span, Recorded, LineIdentity {
  label: string;
  soFar: LineEnd;
  /** That of its last stream. */
  step: bigint | null;
  /**
   * The line was silent at the start of the window. An empty span is stored there, so that the
   * silence shows as a gap.
   */
  startsSilent?: boolean;
  endsSilent?: boolean;
  /** It has not recorded since its last gap began. */
  isStopped?: boolean;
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

/** Each line is named by its latest stream that began before the window's end. */
export function lineLabels(lines: readonly Line[], window: Window): string[] {
  const latest = ({ extents }: Line) =>
    extents.filter((one) => hasBegun(one, window)).reduce((a, b) => (b.end > a.end ? b : a));
  return streamLabels(lines.map((line) => latest(line).stream));
}

export async function recordedLines(
  query: Query,
  options: TimelineOptions = {},
): Promise<Sized<RecordedLine[]>> {
  const { maxSessions = Infinity, ...rules } = options;
  const pinned = await pinWhole(query);
  const read = await readLines(pinned, query.selectors, { ...rules, clip: "all" });
  const horizon = await horizonOf(pinned, query.selectors, read, { ...rules, alwaysEnds: true });
  const { window } = horizon;
  const recorded = read.lines.map((): Span[] => []);
  let count = 0;
  for (const stretch of stretchesOf(read.runs)) {
    if (!meets(stretch, window)) continue;
    if (++count > maxSessions) throw new RowLimitError(maxSessions);
    recorded[stretch.line]!.push(clipped(stretch, window));
  }
  const begun = read.lines.flatMap((line, id) => {
    const span = { start: later(line.start, window.start), end: measuredEnd(horizon, id)! };
    const isDue = span.start < span.end || span.end === window.end || recorded[id]!.length > 0;
    return hasBegun(line, window) && isDue ? [{ id, line, span }] : [];
  });
  const labels = lineLabels(
    begun.map(({ line }) => line),
    window,
  );
  const identities = lineIdentities(read.lines, rules.by);
  const value = begun.map(({ id, line, span }, i) => ({
    label: labels[i]!,
    ...identities[id]!,
    soFar: horizon.ends[id]!,
    step: line.extents.at(-1)!.stream.step as bigint | null,
    ...toRecorded(line, recorded[id]!, span),
  }));
  return { value, bytes: 16 * count + 1000 * value.length };
}
