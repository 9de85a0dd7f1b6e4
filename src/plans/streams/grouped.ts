import type { Position, Span } from "../../model/interval.js";
import type { Axis } from "../../sessions/streams/axis.js";
import type { FoundStream } from "../../sessions/streams/find-streams.js";
import type { PatchOrder } from "../../sessions/streams/patches.js";
import type { Stream } from "../../sessions/streams/streams.js";
import type { Patch } from "../patch.js";

export interface StreamPatch {
  patch: Patch;
  stream: Stream;
}

/** Patches that have been put into streams and lines, in an index or in memory. */
export interface Grouped {
  axis: Axis;
  /** By line. */
  streams: readonly Stream[];
  /** Each stream's last sample, plus one step. */
  ends: ReadonlyMap<Stream, Position>;
  /** Some thousands at a time. With `spans`, those that meet none may be left out. */
  patches(order: PatchOrder, spans?: readonly Span[]): AsyncIterable<StreamPatch[]>;
  /** For each stream, the length along the axis of the whole samples that so many bytes hold. */
  lengthsOfBytes(): Promise<((bytes: number) => number)[]>;
}

export const streamsAndEnds = (
  found: readonly FoundStream[],
): Pick<Grouped, "streams" | "ends"> => ({
  streams: found.map(({ stream }) => stream),
  ends: new Map(found.map(({ stream, end }) => [stream, end])),
});
