import { cancellable } from "../../engine/duckdb.js";
import { clipped, meets, type Span, unionOf } from "../../model/interval.js";
import type { Selector } from "../../read/selectors/selector.js";
import { ABSOLUTE_TIME } from "../../sessions/axis.js";
import { pinQuery } from "../../sessions/pin-query.js";
import { packSpans, type Recorded, unpackSpans } from "../../sessions/recorded.js";
import { sortByStream } from "../../sessions/stream-columns.js";
import { groupIntoStreams, type Stream } from "../../sessions/streams.js";
import { streamLabels } from "../../sessions/tables.js";
import { readTimed } from "../../sessions/timed.js";
import type { Sized } from "../cache.js";
import { tooManyRows } from "../refusals.js";
import type { Service } from "../service.js";
import { epochCuts, epochsOf } from "./cache-segments.js";
import { sessionRules } from "./parameters.js";
import { pinQuestion, type Question } from "./question.js";

/** One stream's sessions. */
export interface Lane extends Span, Recorded {
  label: string;
}

/** One stream's sessions, in one epoch or in all. */
interface Track extends Recorded {
  signature: Stream;
}

const sessionsIn = (tracks: readonly Pick<Track, "starts">[]): number =>
  tracks.reduce((sum, { starts }) => sum + starts.length, 0);

const sized = <T extends Pick<Track, "starts">>(value: T[]): Sized<T[]> => ({
  value,
  bytes: 16 * sessionsIn(value) + 1000 * value.length,
});

async function readTracks(
  { service, query, params }: Question,
  selectors: readonly Selector[],
): Promise<Track[]> {
  const { maxRows } = service.limits;
  const options = { ...sessionRules(params), axis: ABSOLUTE_TIME, clip: true };
  const { window, sessions } = await readTimed(await pinQuery(query), selectors, options);
  const found = new Map<Stream, Span[]>();
  let count = 0;
  for await (const group of sessions) {
    for (const session of group.filter((session) => meets(session, window))) {
      const { stream } = session;
      if (!found.has(stream)) found.set(stream, []);
      found.get(stream)!.push(clipped(session, window));
      if (++count > maxRows) throw tooManyRows(maxRows);
    }
  }
  return [...found].map(([stream, spans]) => ({ signature: stream, ...packSpans(spans) }));
}

/** A session that crosses a cut comes as two that touch. */
const joined = (tracks: readonly Track[]): Track => ({
  signature: tracks[0]!.signature,
  ...packSpans(unionOf(tracks.flatMap(unpackSpans))),
});

async function tracksFor(question: Question, signal: AbortSignal, epochRows?: number) {
  const { cache, limits } = question.service;
  const epochs = epochsOf(question, epochRows);
  if (epochs.length === 0) return readTracks(question, question.query.selectors);
  let tracks: Track[] = [];
  for (const { key, selectors } of epochs) {
    const read = (shared: AbortSignal) =>
      cancellable(shared, () => readTracks(question, selectors)).then(sized);
    tracks = tracks.concat(await cache.get(key, signal, read));
    if (sessionsIn(tracks) > limits.maxRows) throw tooManyRows(limits.maxRows);
  }
  return groupIntoStreams(tracks).map(joined);
}

export function lanesFor(question: Question, epochRows?: number): Promise<Lane[]> {
  return question.service.remember(question.key, question.signal, async (signal) => {
    const tracks = sortByStream(await tracksFor(question, signal, epochRows));
    const labels = streamLabels(tracks.map(({ signature }) => signature));
    const lanes = tracks.map(({ starts, ends }, i) => {
      return { label: labels[i]!, start: starts[0]!, end: ends.at(-1)!, starts, ends };
    });
    return sized(lanes);
  });
}

/** Starts on a large index's first timeline before anyone asks for it. */
export async function readLanesAhead(service: Service, signal: AbortSignal): Promise<void> {
  const question = await pinQuestion(service, "lanes", {}, signal);
  if (epochCuts(question.snapshot).length > 0) await lanesFor(question);
}
