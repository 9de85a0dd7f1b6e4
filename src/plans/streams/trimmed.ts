/** Applies the selectors' ranges to streams and to their patches. Any reading of files ends here. */
import type { Span } from "../../model/interval.js";
import type { PatchOrder } from "../../sessions/streams/patches.js";
import type { Stream } from "../../sessions/streams/streams.js";
import type { Trimmed } from "../cutter/stretches.js";
import type { Patch } from "../patch.js";
import { bothRanges, intersection, isEmpty, lengthOf, type Ranges } from "../ranges.js";
import { cannotCut, evenSamples, unevenSamples } from "../samples.js";
import {
  dimsOf,
  evenCoord,
  inFileOrder,
  type Trimmer,
  trimmedCoord,
  type Wanted,
  wantedRanges,
} from "../trims.js";
import { extentReader, sessionStep } from "./extents.js";
import type { Grouped } from "./grouped.js";

interface Trim {
  /** Along the other dims. It is the same for all the stream's patches, so that they fit together. */
  others: Ranges;
  /** An uneven coord may turn out to leave nothing. */
  isEmpty?: boolean;
  along: Wanted;
  /** The coords in the selectors that only a patch's record or its file can place. */
  unplaced: string[];
}

export interface TrimmedStreams extends Omit<Grouped, "patches"> {
  /** The share of each stream's values that the ranges on its other dims leave. */
  sharesKept: ReadonlyMap<Stream, number>;
  /** The index has geometries, and its patches come with theirs. */
  isPlaced?: boolean;
  patches(order: PatchOrder, spans?: readonly Span[]): AsyncIterable<Trimmed[]>;
}

/** Leaves out the streams of which nothing is left, and trims the others' coords. `convert` is given each patch that is kept. */
export async function trimStreams(
  grouped: Grouped,
  trimmer: Trimmer,
  convert = (patch: Patch) => patch,
): Promise<TrimmedStreams> {
  const { axis } = grouped;
  const trims = new Map<Stream, Trim>();
  const sharesKept = new Map<Stream, number>();
  for (const stream of grouped.streams) {
    const layout = { coords: stream.coords, ...(stream.dims && { dims: stream.dims }) };
    const others = await trimmer.ranges(layout);
    const along = trimmer.wanted(axis.name, axis.kind, stream.units);
    if (isEmpty(others) || along.some(({ length }) => length === 0)) continue;
    const unplaced = trimmer.coords.filter((name) => name !== axis.name && !others[name]);
    trims.set(stream, { others, along, unplaced: trimmer.opensFiles ? unplaced : [] });
    let share = 1;
    for (const [dim, ranges] of Object.entries(others)) {
      const samples = evenCoord(layout, dim)!;
      stream.coords = {
        ...stream.coords,
        [dim]: trimmedCoord(layout.coords[dim]!, samples, ranges),
      };
      share *= lengthOf(ranges) / samples.count;
    }
    sharesKept.set(stream, share);
  }

  /** The stream's first patch settles the coords that do not run along the axis. */
  async function rangesAlongAxis(patch: Patch, trim: Trim) {
    const { [axis.name]: along, ...others } = await trimmer.ranges(
      patch.record,
      patch,
      trim.unplaced,
    );
    trim.others = bothRanges(trim.others, others);
    trim.isEmpty = isEmpty(trim.others);
    trim.unplaced = trim.unplaced.filter((name) => dimsOf(patch.record, name).includes(axis.name));
    return along;
  }

  const refusing = (patch: Patch) => (reason: string) =>
    cannotCut(patch.sourcePath, axis.name, reason);
  const extentOf = extentReader(axis);
  async function* patches(order: PatchOrder, spans?: readonly Span[]): AsyncIterable<Trimmed[]> {
    for await (const group of grouped.patches(order, spans)) {
      const trimmed: Trimmed[] = [];
      for (const { patch, stream } of group) {
        const trim = trims.get(stream);
        if (!trim) continue;
        if (stream.dims?.includes(axis.name) === false) {
          refusing(patch)(
            "that is a coord of the patch but not a dim. Leave it out with a selector on dims",
          );
        }
        const extent = extentOf(patch);
        if (spans && !meetsAny(extent as { first: bigint; last: bigint }, spans)) continue;
        const samples =
          evenSamples(extent) ??
          unevenSamples(extent, await trimmer.values(patch, axis.name), refusing(patch));
        let kept = wantedRanges(samples, trim.along);
        const more = trim.unplaced.length > 0 && (await rangesAlongAxis(patch, trim));
        if (more) kept = intersection(kept, inFileOrder(samples, more));
        if (kept.length === 0 || trim.isEmpty) continue;
        trimmed.push({
          patch: convert(patch),
          stream,
          samples,
          step: sessionStep(extent),
          kept,
          others: trim.others,
        });
      }
      yield trimmed;
    }
  }
  return { ...grouped, streams: [...trims.keys()], sharesKept, patches };
}

/** The spans are in order, and apart. */
function meetsAny(
  { first, last }: { first: bigint; last: bigint },
  spans: readonly Span[],
): boolean {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (spans[middle]!.end < first) low = middle + 1;
    else high = middle;
  }
  return low < spans.length && spans[low]!.start <= last;
}
