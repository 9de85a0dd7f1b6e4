/** Plans the samples of each window of a catalogue, for each line, in one pass over the patches. */

import type { Predicate } from "../engine/predicate.js";
import { invalidInput } from "../errors.js";
import { hullOf, later, type Span, unionOf } from "../model/interval.js";
import { TIME_MAX_KEY, TIME_MIN_KEY } from "../model/keys.js";
import {
  namedWindows,
  type TimeEvent,
  type TimeWindow,
  type WindowMargins,
} from "../model/time-window.js";
import type { Query } from "../read/query.js";
import { narrowToSpans } from "../read/windows.js";
import { pinWhole } from "../sessions/answer.js";
import { findStreams } from "../sessions/lines/across-sets.js";
import { inLineOrder } from "../sessions/lines/line-order.js";
import { type SessionRules, STEP_SLACK } from "../sessions/rules.js";
import { maxJoinGapOf } from "../sessions/runs/session-break.js";
import { ABSOLUTE_TIME } from "../sessions/streams/axis.js";
import { type FoundStreams, narrowed } from "../sessions/streams/find-streams.js";
import { placedPatches } from "../sessions/streams/patches.js";
import type { Stream } from "../sessions/streams/streams.js";
import { quoted } from "../wording.js";
import type { ChunkOptions, ChunkPlan } from "./chunk.js";
import { cutsFor } from "./cuts.js";
import type { Cut } from "./pieces.js";
import { type WindowChunk, WindowCutter } from "./window-pieces.js";

export interface WindowChunkOptions extends SessionRules, WindowMargins {
  /** Each gives a piece for each line, from its start up to, but not including, its end. */
  windows: readonly (TimeWindow | TimeEvent)[];
}

/** The bins of `nearAny` are at least this share of the mean spacing of the windows. */
const BINS_A_WINDOW = 16n;

/**
 * Holds for every patch that meets a window, and for few others. DuckDB tests it with one hash
 * look-up a patch, however many windows there are.
 */
function nearAny(windows: readonly Span[]): Predicate {
  const union = unionOf(windows);
  const hull = hullOf(union);
  if (!hull) return false;
  const filled = union.reduce((sum, { start, end }) => sum + end - start, 0n);
  const width = later(filled, (hull.end - hull.start) / BINS_A_WINDOW) / BigInt(union.length);
  const bins = new Set<bigint>();
  // A patch no longer than a bin can meet a window only if it starts at most one bin before it.
  for (const { start, end } of union) {
    for (let bin = (start - width) / width; bin <= end / width; bin++) bins.add(bin);
  }
  const listed = `SELECT unnest(string_split('${[...bins]}', ','))::BIGINT`;
  const sql = (column: (key: string) => string): string => {
    const [first, last] = [column(TIME_MIN_KEY), column(TIME_MAX_KEY)];
    return `(${last} - ${width} > ${first} OR ${first} // ${width} IN (${listed}))`;
  };
  return { op: "sql", key: TIME_MIN_KEY, sql };
}

async function* cutLines(
  found: FoundStreams,
  cuts: ReadonlyMap<Stream, Cut>,
  newCutter: (stream: Stream) => WindowCutter,
): AsyncIterable<WindowChunk> {
  const lines = new Map<number, WindowCutter>();
  for (const stream of cuts.keys()) {
    if (!lines.has(stream.line)) lines.set(stream.line, newCutter(stream));
  }
  for await (const patches of placedPatches<bigint>(found, "time")) {
    for (const patch of patches) {
      const cut = cuts.get(patch.stream);
      if (!cut) continue;
      for (const [line, cutter] of lines) {
        if (line === patch.stream.line) break;
        lines.delete(line);
        yield* cutter.finish();
      }
      for (const piece of lines.get(patch.stream.line)!.add(patch, cut)) yield piece;
    }
  }
  for (const cutter of lines.values()) yield* cutter.finish();
}

export async function planWindows(
  query: Query,
  options: WindowChunkOptions & ChunkOptions,
): Promise<ChunkPlan<WindowChunk>> {
  const { size, overlap, dim = "time" } = options;
  if (size !== undefined || overlap !== undefined || dim !== "time") {
    throw invalidInput(
      "Windows are the pieces, and lie along time. Leave out --size, --overlap and --dim.",
    );
  }
  const windows = namedWindows(options.windows, options);
  const instant = windows.find(({ start, end }) => start === end);
  if (instant) {
    throw invalidInput(
      `Window ${quoted(instant.id)} has no length. Say how much to take around it, as in --before 5s --after 55s.`,
    );
  }
  const maxJoinGap = maxJoinGapOf(options);
  const { names, filter } = await pinWhole(query);
  const perIndex = await filter(query.selectors, options);
  // Streams are found in the whole selection, so that a line with no data in any window has rows.
  const streams = await findStreams(perIndex, { ...options, axis: ABSOLUTE_TIME, names });
  const found = await inLineOrder(streams, options);
  const cuts = await cutsFor(found, { perIndex, selectors: query.selectors });
  // A sample just before a window's start counts as lying on it.
  const longestStep = found.streams.reduce(
    (most, { stream }) => Math.max(most, Math.abs(Number(stream.step))),
    0,
  );
  const slack = BigInt(Math.ceil(longestStep * STEP_SLACK));
  const spans = windows.map(({ start, end }) => ({ start: start - slack, end }));
  const near = narrowed(narrowToSpans(found.perIndex, spans), nearAny(spans));
  const newCutter = (stream: Stream) => new WindowCutter(windows, stream, maxJoinGap);
  return {
    streams: [...cuts.keys()],
    chunks: cutLines({ ...found, perIndex: near }, cuts, newCutter),
  };
}
