/** Finds the line that a picture is of: its streams, when they recorded, and where their channels are. */
import { invalidInput } from "../../errors.js";
import { clipped, later, meets, type Span, unionOf, type Window } from "../../model/interval.js";
import type { Coord } from "../../model/record.js";
import { evenValues } from "../../model/samples/even-values.js";
import type { IndexRange } from "../../model/samples/samples.js";
import { formatTime } from "../../model/time.js";
import type { Member } from "../../plans/piece.js";
import { planLines, trimmerOf } from "../../plans/plan.js";
import type { CoordValues } from "../../plans/samples.js";
import type { Query } from "../../read/query.js";
import { parseSelector } from "../../read/selectors/parse.js";
import type { SampleReader } from "../../samples/reader.js";
import { pinWhole } from "../../sessions/answer.js";
import { lineLabels } from "../../sessions/coverage/recorded-lines.js";
import type { Line as LineOf } from "../../sessions/lines/lines.js";
import {
  hasBegun,
  type Lines,
  readLines,
  type TimedStream,
} from "../../sessions/lines/read-lines.js";
import { type SessionRules, SLOW_STEP_SLACK, STEP_SLACK } from "../../sessions/rules.js";
import { areClose, coordMeasures, type Stream } from "../../sessions/streams/streams.js";
import { isWindowOn } from "../../sessions/window.js";
import { counted, quoted } from "../../wording.js";
import {
  channelDimOf,
  hasPositions,
  isPicturable,
  positionsOf,
  recordingKey,
  usualInterval,
} from "../recordings.js";

export interface LineOptions extends SessionRules {
  /** The line's label on the timeline, if the selection has several lines. */
  lane?: string | undefined;
}

/** One stream of the line. */
export interface Recording {
  stream: Stream;
  key: string;
  /** The usual nanoseconds between its samples. It is 0 if it has only one. */
  spacing: number;
  /** Each from a first sample to just after a last one. */
  spans: Span[];
}

export interface Line {
  label: string;
  /** What the selectors ask for. */
  window: Window;
  extent: Span;
  /** In order of first sample. */
  recordings: Recording[];
  /** The selectors may leave only some channels. */
  isTrimmed: boolean;
}

const LABELS_SHOWN = 5;

function chosen({ lines, window }: Lines, lane: string | undefined): [LineOf<TimedStream>, string] {
  const begun = lines.filter((line) => hasBegun(line, window));
  const labels = lineLabels(begun, window);
  const all = begun.map((line, at): [LineOf<TimedStream>, string] => [line, labels[at]!]);
  const recording = all.filter(([line]) => meets(line, window));
  const found =
    lane !== undefined
      ? all.filter(([, label]) => label === lane)
      : recording.length > 0
        ? recording
        : all;
  if (found.length === 1) return found[0]!;
  if (all.length === 0)
    throw invalidInput("No line of recording matches, so there is nothing to draw.");
  const shown = (found.length > 0 ? found : all).map(([, label]) => quoted(label));
  const list = `${shown.slice(0, LABELS_SHOWN).join(", ")}${shown.length > LABELS_SHOWN ? ", …" : ""}`;
  throw invalidInput(
    lane === undefined
      ? `A waterfall is of one line, and ${counted(found.length, "line")} match: ${list}. Select one, or name it as the lane.`
      : `No line has the label ${quoted(lane)}. The labels are ${list}.`,
  );
}

export async function findLine(query: Query, { lane, ...rules }: LineOptions): Promise<Line> {
  const pinned = await pinWhole(query);
  const read = await readLines(pinned, query.selectors, { ...rules, clip: "all" });
  const [line, label] = chosen(read, lane);
  const runs = new Map(line.extents.map(({ stream }) => [stream, [] as Span[]]));
  for (const { stream, start, end } of read.runs) runs.get(stream)?.push({ start, end });
  const { start, end } = read.window;
  const selected = { start, end: start !== undefined && start === end ? end + 1n : end };
  const recordings = line.extents.map(({ stream, last, end }): Recording => {
    if (!isPicturable(stream)) {
      throw invalidInput(
        `The line ${quoted(label)} has the dims ${stream.dims?.join(", ") ?? "unknown"}. A waterfall needs rising times, and at most one other dim.`,
      );
    }
    const own = runs.get(stream)!;
    const step = end - last;
    // A plan leaves out a sample that is as near to a span's end as rounding could have moved it.
    const margin = BigInt(Math.ceil(2 * STEP_SLACK * Number(step))) + 1n;
    const spans = own.map(({ start, end }) => ({
      start,
      end: later(end - step, start) + margin,
    }));
    const spacing = Number(step) || usualInterval(own.map(({ start }) => start));
    return { stream, key: recordingKey(stream), spacing, spans: unionOf(spansIn(spans, selected)) };
  });
  const { coords } = trimmerOf(query, read.found.perIndex as never, {});
  const isTrimmed =
    coords.some((name) => name !== "time") ||
    query.selectors.some(({ name }) => name.startsWith("geometry."));
  return { label, window: read.window, extent: line, recordings, isTrimmed };
}

export const spansIn = (spans: readonly Span[], window: Window): Span[] =>
  spans.map((span) => clipped(span, window)).filter(({ start, end }) => start < end);

/** What must be close for samples, or their overview, to be of a recording. */
export interface Sampling {
  key: string;
  step: bigint | null;
  channels: Coord | undefined;
}

export function isOf({ stream, key }: Recording, other: Sampling): boolean {
  const own = stream.coords[channelDimOf(stream) ?? ""];
  const [step, otherStep] = [Number(stream.step), Number(other.step)];
  const slack = 2 * (step >= 1e9 ? SLOW_STEP_SLACK : STEP_SLACK);
  if (key !== other.key || Math.abs(step - otherStep) > slack * step) return false;
  if (!hasPositions(own) || !hasPositions(other.channels))
    return hasPositions(own) === hasPositions(other.channels);
  const ends = coordMeasures(other.channels);
  return (
    (own.count ?? other.channels.count) === (other.channels.count ?? own.count) &&
    Number(own.step) < 0 === Number(other.channels.step) < 0 &&
    coordMeasures(own).every((end, at) => areClose({ ...end, slack: 10 * end.slack }, ends[at]!))
  );
}

export interface Planning extends SessionRules {
  query: Query;
  reader: SampleReader;
  signal: AbortSignal | undefined;
}

/** Each recording's samples in these spans, which are in order and apart. */
export async function membersIn(
  recordings: readonly Recording[],
  spans: readonly Span[],
  { query, reader, signal, ...rules }: Planning,
): Promise<Map<Recording, Member[]>> {
  const members = new Map(recordings.map((recording) => [recording, [] as Member[]]));
  if (spans.length === 0) return members;
  const selectors = [
    ...query.selectors.filter((selector) => !isWindowOn("time")(selector)),
    parseSelector(`time=${formatTime(spans[0]!.start)}..${formatTime(spans.at(-1)!.end)}`),
  ];
  const lines = await planLines(
    { ...query, selectors, units: undefined, masking: undefined, ignoresGeometry: true },
    {
      ...rules,
      readCoord: async (patch, name) =>
        (await reader.readCoord(patch, name, signal)) as CoordValues,
    },
  );
  for await (const pieces of lines.cut(spans.map((span, at) => ({ ...span, id: String(at) })))) {
    for (const { stream, members: own } of pieces) {
      if (own.length === 0) continue;
      // A plan's streams have trimmed coords, and its patches have the whole ones.
      const channels = own[0]!.patch.record.coords[channelDimOf(stream) ?? ""];
      const sampling = { key: recordingKey(stream), step: stream.step as bigint | null, channels };
      const list = members.get(recordings.find((one) => isOf(one, sampling))!);
      for (const member of own) list?.push(member);
    }
  }
  return members;
}

export interface Channels {
  positions: Float64Array;
  /** Those that the selectors leave. */
  kept: readonly IndexRange[];
}

/** It asks the index for one of the recording's patches only if the stream alone does not tell. */
export async function channelsOf(
  recording: Recording,
  { isTrimmed }: Line,
  window: Span,
  planning: Planning,
): Promise<Channels> {
  const { stream, spans, spacing } = recording;
  const dim = channelDimOf(stream);
  const coord = stream.coords[dim ?? ""];
  const whole = (positions: Float64Array) => ({
    positions,
    kept: [{ from: 0, to: positions.length }],
  });
  const even = hasPositions(coord) ? (evenValues(coord) as Float64Array | undefined) : undefined;
  if (dim === undefined) return whole(Float64Array.of(0));
  if (even && !isTrimmed) return whole(even);
  const { start } = spans.find(({ end }) => end > window.start) ?? spans[0] ?? window;
  const probe = { start, end: start + BigInt(Math.ceil(spacing)) + 1n };
  const [member] = (await membersIn([recording], [probe], planning)).get(recording)!;
  if (!member) return { positions: even ?? new Float64Array(), kept: [] };
  const channels = whole(await positionsOf(member.patch, planning.reader, planning.signal));
  return { ...channels, kept: member.ranges[dim] ?? channels.kept };
}
