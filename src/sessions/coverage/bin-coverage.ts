/** Sums each line's recording into bins. */
import { meets, type Span, type Window } from "../../model/interval.js";
import type { Line } from "../lines/lines.js";
import { type Session, type Stretch, stretchesOf } from "../lines/stretches.js";
import type { Run } from "../runs/run-list.js";
import { changedSettings } from "../streams/settings.js";
import type { Stream } from "../streams/streams.js";
import { countBefore, fractionOf, packSpans, recordedIn } from "./recorded.js";

/** How much of one span of time a line's sessions fill. */
export interface Coverage extends Span {
  /** The line's last stream in the span. If it was silent, the last before, or else its first. */
  stream: Stream;
  recorded: bigint;
  /** From 0 to 1, and 1 only if nothing at all is missing. */
  fraction: number;
  /**
   * The number of sessions in the span. This shows single readings, which add nothing to
   * `recorded`.
   */
  sessions: number;
  /** The settings in which its earlier sessions in the span differ from `stream`. */
  changed: string[];
  /** Null unless its sessions in the span all have the same one. */
  acquisition_id: string | null;
}

/** What one line recorded in a window. */
export interface LineInWindow {
  stretches: Stretch[];
  /** Its stream as the window opens. */
  stream: Stream;
}

export function linesInWindow(
  lines: readonly Line[],
  runs: Iterable<Run>,
  window: Window,
): LineInWindow[] {
  const all = lines.map(
    ({ extents }): LineInWindow => ({ stretches: [], stream: extents[0]!.stream }),
  );
  for (const stretch of stretchesOf(runs)) {
    const own = all[stretch.line]!;
    if (meets(stretch, window)) own.stretches.push(stretch);
    else if (stretch.end <= window.start!) own.stream = stretch.last.stream;
  }
  return all;
}

/** A session that is an instant on an edge counts in the bin that starts there, or in the last. */
function sessionsByBin(sessions: readonly Session[], edges: readonly bigint[]): Session[][] {
  const inner = BigInt64Array.from(edges.slice(1, -1));
  const whole = { start: edges[0]!, end: edges.at(-1)! };
  const bins: Session[][] = [];
  for (const session of sessions.filter((session) => meets(session, whole))) {
    const first = countBefore(inner, session.start + 1n);
    const last = Math.max(first, countBefore(inner, session.end));
    for (let bin = first; bin <= last; bin++) {
      bins[bin] ??= [];
      bins[bin]!.push(session);
    }
  }
  return bins;
}

export function binCoverage(line: LineInWindow, edges: readonly bigint[]): Coverage[] {
  const packed = packSpans(line.stretches);
  const byBin = sessionsByBin(
    line.stretches.flatMap(({ sessions }) => sessions),
    edges,
  );
  let { stream } = line;
  return edges.slice(1).map((end, i) => {
    const bin = { start: edges[i]!, end };
    const sessions = byBin[i] ?? [];
    const recorded = recordedIn(packed, bin);
    stream = sessions.at(-1)?.stream ?? stream;
    const streams = [...new Set(sessions.map((session) => session.stream))];
    const [only = null, ...others] = new Set(sessions.map((session) => session.acquisition_id));
    return {
      stream,
      ...bin,
      recorded,
      fraction: sessions.length > 0 ? fractionOf(recorded, bin) : 0,
      sessions: sessions.length,
      changed: [...new Set(streams.flatMap((other) => changedSettings(other, stream)))].sort(),
      acquisition_id: others.length === 0 ? only : null,
    };
  });
}
