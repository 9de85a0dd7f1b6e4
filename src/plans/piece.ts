/**
 * A plan is a list of pieces. A piece is one array that is to be read, and a member is the samples
 * that one patch gives to it.
 */
import type { Position, Span } from "../model/interval.js";
import type { NamedWindow } from "../model/time-window.js";
import type { Stream } from "../sessions/streams/streams.js";
import type { Patch } from "./patch.js";
import type { Ranges } from "./ranges.js";

export interface Member {
  patch: Patch;
  /** Indices among the patch's own samples. If it is a run of an array, a reader adds the offset. */
  ranges: Ranges;
  /** The index in the piece of its first sample, by dim. It is 0 along a dim that is not here. */
  at: Readonly<Record<string, number>>;
}

/** `count` values, spaced evenly from `first` to `last`. `step` is rounded, and only for show. */
export interface EvenAxis {
  first: Position;
  last: Position;
  count: number;
  step: Position | null;
}

/** What becomes of an attr or a coord on which the members differ. */
export type Conflict = "drop" | "raise" | "keep_first";

export interface Piece {
  members: Member[];
  /** The times of a piece that is filled. Rows that no member covers get the fill value. */
  grid?: EvenAxis | undefined;
  /** Along these dims the members become one even coord, if only jitter sets them apart. */
  snapped?: readonly string[] | undefined;
  /** Dims that the members lack, and along which they are stacked. */
  addedDims?: readonly string[] | undefined;
  /** By default `drop`. */
  conflict?: Conflict | undefined;
}

/** A piece of one stream. Its members follow one another along `dim`, in rising order. */
export interface StreamPiece extends Piece, Span<Position> {
  stream: Stream;
  dim: string;
  /** How many samples its members have along `dim`. */
  samples: number;
  /** It lacks samples that its size or its window has room for. */
  partial: boolean;
}

/** The samples that one stream has in one window. It may have no members. */
export interface WindowPiece extends StreamPiece, Pick<NamedWindow, "columns" | "place"> {
  start: bigint;
  end: bigint;
  /** The window's id. */
  window: string;
  /** How much of the window the samples fill: 1 unless the piece is partial. */
  fraction: number;
}

const MEMBERS_A_GROUP = 512;

/** Pieces pass from step to step some hundreds at a time, since waiting for each one is slow. */
export function* inGroups<P extends Piece>(pieces: Iterable<P>): Iterable<P[]> {
  let [group, members] = [[] as P[], 0];
  for (const piece of pieces) {
    group.push(piece);
    members += piece.members.length || 1;
    if (members < MEMBERS_A_GROUP) continue;
    yield group;
    [group, members] = [[], 0];
  }
  if (group.length > 0) yield group;
}
