/** Each stream's sessions, packed small. Read once, they answer for any window at any zoom. */
import type { Nanoseconds } from "../../encode/record.js";
import { pinQuery } from "../../read/query.js";
import { ABSOLUTE_TIME, earlier, later, type Span } from "../../read/sessions/axis.js";
import type { Stream } from "../../read/sessions/streams.js";
import { streamLabels } from "../../read/sessions/tables.js";
import { readTimed } from "../../read/sessions/timed.js";
import { clipped, meets } from "../../read/sessions/window.js";
import type { Sized } from "../cache.js";
import { tooManyRows } from "../refusals.js";
import { sessionRules } from "./parameters.js";
import type { Question } from "./question.js";

/** Sessions in order, with a gap between each and the next. */
export interface Lane extends Span {
  label: string;
  starts: BigInt64Array;
  ends: BigInt64Array;
}

async function readLanes({ service, query, params }: Question): Promise<Sized<Lane[]>> {
  const { maxRows } = service.limits;
  const options = { ...sessionRules(params), axis: ABSOLUTE_TIME, clip: true };
  const { window, sessions } = await readTimed(await pinQuery(query), query.selectors, options);
  const found = new Map<Stream, { starts: bigint[]; ends: bigint[] }>();
  let count = 0;
  for await (const group of sessions) {
    for (const session of group.filter((session) => meets(session, window))) {
      if (!found.has(session.stream)) found.set(session.stream, { starts: [], ends: [] });
      const { starts, ends } = found.get(session.stream)!;
      const { start, end } = clipped(session, window);
      starts.push(start);
      ends.push(end);
      if (++count > maxRows) throw tooManyRows(maxRows);
    }
  }
  const streams = [...found.keys()].sort((a, b) => a.id - b.id);
  const lanes = streamLabels(streams).map((label, i): Lane => {
    const { starts, ends } = found.get(streams[i]!)!;
    const packed = { starts: BigInt64Array.from(starts), ends: BigInt64Array.from(ends) };
    return { label, start: starts[0]!, end: ends.at(-1)!, ...packed };
  });
  const overhead = lanes.reduce((sum, { label }) => sum + 500 + 2 * label.length, 0);
  return { value: lanes, bytes: 16 * count + overhead };
}

export const lanesFor = (question: Question): Promise<Lane[]> =>
  question.service.remember(question.key, question.signal, () => readLanes(question));

export function extentOf(lanes: readonly Lane[]): Span | undefined {
  return lanes.reduce<Span | undefined>(
    (all, { start, end }) => ({ start: earlier(start, all?.start), end: later(end, all?.end) }),
    undefined,
  );
}

/** How many of these sorted times are before `time`. */
export function countBefore(times: BigInt64Array, time: Nanoseconds): number {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle]! < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function recordedIn({ starts, ends }: Lane, { start, end }: Span): Nanoseconds {
  let recorded = 0n;
  for (let i = countBefore(ends, start); i < starts.length && starts[i]! < end; i++) {
    recorded += earlier(ends[i]!, end) - later(starts[i]!, start);
  }
  return recorded;
}

/** Gap i follows session i. These are the first that meets the span, and the one past the last. */
export function gapsIn({ starts, ends }: Lane, { start, end }: Span): [from: number, to: number] {
  const from = Math.max(0, countBefore(starts, start + 1n) - 1);
  return [from, Math.max(from, Math.min(countBefore(ends, end), ends.length - 1))];
}
