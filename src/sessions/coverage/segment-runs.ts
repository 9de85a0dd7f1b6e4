/** Reads the runs of one segment of time, and puts those of successive segments together. */
import { later, type Window } from "../../model/interval.js";
import type { Sized } from "../../model/sized.js";
import { ACQUISITION_ATTR } from "../../model/stream-attrs.js";
import type { Selector } from "../../read/selectors/selector.js";
import { findStreams } from "../lines/across-sets.js";
import type { StreamExtent } from "../lines/side-by-side.js";
import type { Pinned } from "../pin-query.js";
import type { SessionRules } from "../rules.js";
import { type Run, RunList } from "../runs/run-list.js";
import { foldRuns } from "../runs/runs.js";
import { maxJoinGapOf } from "../runs/session-break.js";
import { ABSOLUTE_TIME } from "../streams/axis.js";
import { narrowed } from "../streams/find-streams.js";
import { sortByStream } from "../streams/stream-columns.js";
import { groupIntoStreams, type Stream } from "../streams/streams.js";
import { nearWindow } from "../window.js";

/** It holds the patches just outside its window too, so a run that crosses an end is in both segments. */
export interface SegmentRuns {
  window: Window;
  /** Each signature has only the attrs that tell streams apart. */
  streams: { stream: Stream; signature: Stream }[];
  runs: RunList;
}

const RUN_BYTES = 50;

export async function readSegment(
  pinned: Pinned,
  selectors: readonly Selector[],
  window: Window,
  rules: SessionRules,
): Promise<Sized<SegmentRuns>> {
  const { by } = rules;
  const axis = ABSOLUTE_TIME;
  const perIndex = await pinned.filter(selectors, rules);
  const parts = perIndex.flatMap((filtered) => filtered.parts);
  const near = nearWindow(parts, { axis, window, maxJoinGap: maxJoinGapOf(rules) });
  const found = await findStreams(narrowed(perIndex, near), { axis, names: pinned.names, by });
  const runs = await foldRuns(found, rules);
  const streams = found.streams.map(({ stream }) => {
    const { [ACQUISITION_ATTR]: _, ...attrs } = stream.attrs;
    return { stream, signature: by?.includes(ACQUISITION_ATTR) ? stream : { ...stream, attrs } };
  });
  return {
    value: { window, streams, runs },
    bytes: RUN_BYTES * runs.length + 1000 * streams.length,
  };
}

/** The runs have true times, but not true counts of patches or acquisitions. */
export function joinSegments(segments: readonly SegmentRuns[]): {
  streams: StreamExtent[];
  runs: RunList;
} {
  const groups = groupIntoStreams(segments.flatMap(({ streams }) => streams));
  const joined = new Map<Stream, Stream>();
  const streams = sortByStream(groups.map((group) => ({ ...group[0]!, group }))).map(
    ({ signature, group }) => {
      // A copy, since the segments are cached and lines renumber their streams.
      const stream = { ...signature };
      for (const member of group) joined.set(member.stream, stream);
      return stream;
    },
  );
  const runs = new RunList();
  const open = new Map<Stream, { run: Run; place: number; start: bigint }>();
  for (const { window, runs: own } of segments) {
    for (const { start, end, joinsUntil, ...rest } of own) {
      if (start >= window.end!) break;
      const stream = joined.get(rest.stream)!;
      const last = open.get(stream);
      if (last && (start <= last.run.end || start < window.start!)) {
        last.run.end = later(last.run.end, end);
        last.run.joinsUntil = later(last.run.joinsUntil, joinsUntil);
        runs.set(last.place, last.run);
      } else {
        const run = { ...rest, stream, start, end, joinsUntil };
        open.set(stream, { run, place: runs.push(run), start: last?.start ?? start });
      }
    }
  }
  const extentOf = (stream: Stream): StreamExtent => {
    const { start, run } = open.get(stream)!;
    return { stream, start, end: run.end };
  };
  return { streams: streams.map(extentOf), runs };
}
