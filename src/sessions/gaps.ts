import { clipped, meets, type Span } from "../model/interval.js";
import type { Query } from "../read/query.js";
import { byStream, checkRows, pinWhole } from "./answer.js";
import { ABSOLUTE_TIME } from "./axis.js";
import { type Duration, nanoseconds } from "./rules.js";
import type { SessionOptions } from "./sessions.js";
import type { Stream } from "./streams.js";
import { readTimed } from "./timed.js";

export interface Gap extends Span {
  stream: Stream;
  length: bigint;
}

export interface GapOptions extends SessionOptions {
  /** Leave out any that is shorter. */
  min?: Duration | undefined;
}

/**
 * The gaps that meet the time window, whole. With `clip`, all that is not recorded in the window,
 * for the streams that have data in it.
 */
export async function listGaps(query: Query, options: GapOptions = {}): Promise<Gap[]> {
  const { clip } = options;
  const min = nanoseconds("The shortest gap", options.min);
  const pinned = await pinWhole(query);
  const { window, sessions } = await readTimed(pinned, query.selectors, {
    ...options,
    axis: ABSOLUTE_TIME,
  });
  const rows: Gap[] = [];
  const add = (stream: Stream, span: Span): void => {
    const { start, end } = clip ? clipped(span, window) : span;
    const length = end - start;
    if (length > 0n && length >= min && meets(span, window))
      rows.push({ stream, start, end, length });
  };
  const seen = new Set<Stream>();
  for await (const group of sessions) {
    for (const { stream, start, end, gap_before, gap_after } of group) {
      if (clip && !meets({ start, end }, window)) continue;
      const from = gap_before === null ? window.start : start - gap_before;
      if (clip && !seen.has(stream)) add(stream, { start: from ?? start, end: start });
      seen.add(stream);
      if (gap_after !== null) add(stream, { start: end, end: end + gap_after });
      else if (clip) add(stream, { start: end, end: window.end ?? end });
    }
    checkRows(rows.length, "Select less, or leave out short gaps with --min.");
  }
  return byStream(rows);
}
