/** Each stream's sessions, packed small. Read once, they can be drawn for any window at any zoom. */
import { clipped, meets, type Span, unionOf } from "../model/interval.js";
import { RowLimitError } from "../model/row-limit.js";
import type { Sized } from "../model/sized.js";
import type { Query } from "../read/query.js";
import type { Selector } from "../read/selectors/selector.js";
import { pinWhole } from "./answer.js";
import { ABSOLUTE_TIME } from "./axis.js";
import { cacheSegments } from "./cache-segments.js";
import { packSpans, type Recorded, unpackSpans } from "./recorded.js";
import type { SessionRules } from "./rules.js";
import { sortByStream } from "./stream-columns.js";
import { groupIntoStreams, type Stream } from "./streams.js";
import { streamLabels } from "./tables.js";
import { readTimed } from "./timed.js";

export interface TimelineOptions extends SessionRules {
  /** It fails as soon as there are more. */
  maxSessions?: number | undefined;
  /**
   * Gives the value that is kept under the key, or else reads and keeps it. With a cache, a large
   * index is read in stretches of time, and after a commit only those that changed are read again.
   */
  cache?: (<T>(key: string, read: () => Promise<Sized<T>>) => Promise<T>) | undefined;
}

export interface RecordedStream extends Span, Recorded {
  label: string;
}

/** One stream's sessions, in one cache segment or in all. */
interface StreamSessions extends Recorded {
  signature: Stream;
}

const sessionsIn = (streams: readonly Recorded[]): number =>
  streams.reduce((sum, { starts }) => sum + starts.length, 0);

const sized = <T extends Recorded>(value: T[]): Sized<T[]> => ({
  value,
  bytes: 16 * sessionsIn(value) + 1000 * value.length,
});

async function readSessions(
  query: Query,
  selectors: readonly Selector[],
  { maxSessions = Infinity, cache: _, ...rules }: TimelineOptions,
): Promise<StreamSessions[]> {
  const options = { ...rules, axis: ABSOLUTE_TIME, clip: true };
  const { window, sessions } = await readTimed(await pinWhole(query), selectors, options);
  const found = new Map<Stream, Span[]>();
  let count = 0;
  for await (const group of sessions) {
    for (const session of group.filter((session) => meets(session, window))) {
      const { stream } = session;
      if (!found.has(stream)) found.set(stream, []);
      found.get(stream)!.push(clipped(session, window));
      if (++count > maxSessions) throw new RowLimitError(maxSessions);
    }
  }
  return [...found].map(([stream, spans]) => ({ signature: stream, ...packSpans(spans) }));
}

/** A session that crosses from one segment into the next comes as two that touch. */
const joined = (pieces: readonly StreamSessions[]): StreamSessions => ({
  signature: pieces[0]!.signature,
  ...packSpans(unionOf(pieces.flatMap(unpackSpans))),
});

async function readBySegment(query: Query, options: TimelineOptions, segmentRows?: number) {
  const { maxSessions = Infinity, cache, ...rules } = options;
  if (!cache) return readSessions(query, query.selectors, options);
  const snapshot = await query.catalogs[0]!.snapshot(query.asOf);
  const segments = cacheSegments(query, snapshot, rules, segmentRows);
  if (segments.length === 0) return readSessions(query, query.selectors, options);
  const pinned = { ...query, asOf: snapshot.version };
  let pieces: StreamSessions[] = [];
  for (const { key, selectors } of segments) {
    const read = () => readSessions(pinned, selectors, options).then(sized);
    pieces = pieces.concat(await cache(key, read));
    if (sessionsIn(pieces) > maxSessions) throw new RowLimitError(maxSessions);
  }
  return groupIntoStreams(pieces).map(joined);
}

export async function recordedStreams(
  query: Query,
  options: TimelineOptions = {},
  segmentRows?: number,
): Promise<Sized<RecordedStream[]>> {
  const streams = sortByStream(await readBySegment(query, options, segmentRows));
  const labels = streamLabels(streams.map(({ signature }) => signature));
  return sized(
    streams.map(({ starts, ends }, i) => {
      return { label: labels[i]!, start: starts[0]!, end: ends.at(-1)!, starts, ends };
    }),
  );
}
