import type { Span } from "../model/interval.js";
import { currentTime } from "../model/time.js";
import type { Query } from "../read/query.js";
import { byLine, pinWhole } from "./answer.js";
import { findStreams } from "./lines/across-sets.js";
import { findLines } from "./lines/line-order.js";
import { hasBegun, splitWindow } from "./lines/read-lines.js";
import { type Duration, nanoseconds, type SessionRules } from "./rules.js";
import { ABSOLUTE_TIME } from "./streams/axis.js";
import type { Stream } from "./streams/streams.js";

export interface StatusOptions extends Pick<SessionRules, "by"> {
  /** A line whose last sample is older than this is stale. */
  maxAge?: Duration | undefined;
}

/** How lately a line was recording. `start` and `end` span all that it has recorded. */
export interface LineStatus extends Span {
  /** The stream that holds its last sample. */
  stream: Stream;
  last_sample: bigint;
  /** Negative if the sample is dated in the future. */
  age: bigint;
  /** Null with no `maxAge`. */
  stale: boolean | null;
}

/** The rows with their ages as of now. The rest of a row changes only with the index. */
export function aged(rows: readonly LineStatus[], { maxAge }: StatusOptions): LineStatus[] {
  const limit = maxAge === undefined ? undefined : nanoseconds("The maximum age", maxAge);
  const now = currentTime();
  return rows.map((row) => {
    const age = now - row.last_sample;
    return { ...row, age, stale: limit === undefined ? null : age > limit };
  });
}

/** A time window leaves out only the lines that began after it, so a dead one never drops out. */
export async function listStatus(query: Query, options: StatusOptions = {}): Promise<LineStatus[]> {
  nanoseconds("The maximum age", options.maxAge);
  const rules = { by: options.by };
  const pinned = await pinWhole(query);
  const { window, perIndex } = await splitWindow(pinned, query.selectors, rules);
  const found = await findStreams(perIndex, {
    ...rules,
    axis: ABSOLUTE_TIME,
    names: pinned.names,
    triesLog: true,
  });
  const { lines } = await findLines(found, rules);
  const rows = lines
    .filter((line) => hasBegun(line, window))
    .map(({ start, end, extents }) => {
      const { stream, last } = extents.reduce((a, b) => (b.last >= a.last ? b : a));
      return { stream, start, end, last_sample: last, age: 0n, stale: null };
    });
  return aged(byLine(rows), options);
}
