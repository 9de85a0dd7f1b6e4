/** Cuts one session into pieces, as its patches arrive in order. */

import { invalidInput } from "../errors.js";
import type { Position, Span, Window } from "../model/interval.js";
import { STEP_SLACK } from "../sessions/rules.js";
import { advance, distanceTo } from "../sessions/streams/axis.js";
import type { Placed } from "../sessions/streams/patches.js";
import type { Stream } from "../sessions/streams/streams.js";
import { quoted } from "../wording.js";
import { type Along, addMember, type Member } from "./members.js";
import { samplesOf, unusedSamples } from "./samples.js";

export interface Chunk extends Span<Position> {
  stream: Stream;
  samples: number;
  /** The session ended before the piece did. */
  partial: boolean;
  /** In rising order of the coord. */
  members: Member[];
  /** Null unless all its members have the same one. */
  acquisition_id: string | null;
}

/** How to cut one stream. Lengths are in nanoseconds, or in the coord's units. */
export interface Cut extends Along {
  window: Window<Position>;
  /** With none, a session is one piece. */
  size: number | undefined;
  overlap: number;
  keepPartial: boolean;
}

export interface Cutting {
  cut: Cut;
  /** By number, in order: the pieces that hold the latest sample. */
  open: Map<number, Chunk>;
  /** The first sample, from which pieces are measured. */
  origin?: Position;
  latest?: { at: Position; spacing: number; step: number };
}

function boundsOf({ cut: { size, overlap }, origin }: Cutting, number: number): Span<Position> {
  if (size === undefined) return { start: origin!, end: origin! };
  // Without overlap, one piece's end is to the last bit the next one's start.
  const end = advance(advance(origin!, size - overlap, number + 1), overlap);
  return { start: advance(origin!, size - overlap, number), end };
}

function pieceAt(cutting: Cutting, number: number, stream: Stream): Chunk {
  const { open } = cutting;
  if (!open.has(number)) {
    open.set(number, {
      stream,
      ...boundsOf(cutting, number),
      samples: 0,
      partial: false,
      members: [],
      acquisition_id: null,
    });
  }
  return open.get(number)!;
}

/** Gives the pieces that this patch completes. It skips samples that earlier patches have covered. */
export function* addPatch(cutting: Cutting, patch: Placed): Iterable<Chunk> {
  const { cut, open, latest } = cutting;
  const { window, size, overlap } = cut;
  const samples = samplesOf(patch, cut.dim);
  const { count, spacing, at, before } = samples;
  const { from, to } = unusedSamples(samples, window, latest?.at);
  if (from >= to) return;
  cutting.origin ??= at(from);
  cutting.latest = { at: at(to - 1), spacing, step: Number(patch.step) };
  if (size === undefined) {
    addMember(pieceAt(cutting, 0, patch.stream), patch, cut, { from, to, count });
    return;
  }
  if (size - overlap < spacing / 2) {
    const name = quoted(patch.source_path);
    throw invalidInput(
      `The samples of ${name} lie further apart than the pieces. Give a larger size.`,
    );
  }
  // Pieces that ended before this patch, perhaps long before, across a bridged gap.
  for (const [number, piece] of open) {
    if (before(piece.end) > from) break;
    open.delete(number);
    yield piece;
  }
  const lowest = Math.floor((distanceTo(cutting.origin, at(from)) - size) / (size - overlap));
  for (let number = Math.max(0, lowest); ; number++) {
    const { start, end } = boundsOf(cutting, number);
    const [low, high] = [Math.max(from, before(start)), before(end)];
    if (low >= to) return;
    if (low >= high) continue;
    const piece = pieceAt(cutting, number, patch.stream);
    addMember(piece, patch, cut, { from: low, to: Math.min(high, to), count });
    if (high >= to) continue;
    open.delete(number);
    yield piece;
  }
}

/**
 * Whether a piece whose last sample is so many steps from its end lacks nothing there. Clocks jitter,
 * so one that has its due number of samples may end a little early.
 */
export const reachesEnd = (steps: number, hasDue: boolean): boolean =>
  steps - 1 <= STEP_SLACK || (steps < 1.5 && hasDue);

/** Gives the pieces that are left when the session ends. */
export function finish({ cut, open, latest }: Cutting): Chunk[] {
  if (!latest) return [];
  const { at, spacing, step } = latest;
  const { size, keepPartial } = cut;
  const end = advance(at, step);
  if (size === undefined) return [{ ...open.get(0)!, end }];
  return [...open.values()].flatMap((piece, i) => {
    const hasDue = piece.samples >= Math.round(size / spacing);
    if (reachesEnd(distanceTo(at, piece.end) / spacing, hasDue)) return [piece];
    // With overlap, any later partial piece would hold nothing new.
    return keepPartial && i === 0 ? [{ ...piece, end, partial: true }] : [];
  });
}
