/** Takes less of pieces that are already cut. No boundary between them moves. */
import type { RowBatch } from "../../encode/records/rows.js";
import { matchingRows } from "../../engine/matching-rows.js";
import type { Predicate } from "../../engine/predicate.js";
import { invalidInput } from "../../errors.js";
import { quoted } from "../../wording.js";
import { memberLength, slabsAlong } from "../describe.js";
import type { Patch } from "../patch.js";
import type { Member, Piece } from "../piece.js";
import { bothRanges, isEmpty, type Ranges, sliceOf } from "../ranges.js";
import type { Trimmer } from "../trims.js";

/** Moves the members up, so that they lie end to end again. */
function closedUp(members: readonly Member[]): Member[] {
  const moved = members.map((member) => ({ ...member, at: { ...member.at } }));
  let places = 1;
  for (const dim of new Set(members.flatMap(({ at }) => Object.keys(at)))) {
    const slabs = slabsAlong(moved, dim);
    let next = 0;
    for (const slab of slabs) {
      for (const { at } of slab) (at as Record<string, number>)[dim] = next;
      next += memberLength(slab[0]!, dim)!;
    }
    places *= slabs.length;
  }
  if (places === members.length) return moved;
  const name = quoted(members[0]!.patch.sourcePath);
  throw invalidInput(`That would leave a hole in the chunk of ${name}. Select before you chunk.`);
}

/** Judges each member by itself, so that snapped coords cannot change which samples are kept. */
export async function selectFrom(
  pieces: Piece[],
  where: Predicate,
  trimmer: Trimmer,
  /** The channels that selectors by place leave. Undefined if the patch has none there. */
  placed: (patch: Patch) => Promise<Ranges | undefined> | Ranges = () => ({}),
): Promise<Piece[]> {
  const matches = new Map<RowBatch, Uint8Array>();
  const left: Piece[] = [];
  for (const piece of pieces) {
    const members: Member[] = [];
    for (const member of piece.members) {
      const { patch } = member;
      if (!matches.has(patch.batch))
        matches.set(patch.batch, await matchingRows(where, patch.batch));
      if (!matches.get(patch.batch)![patch.row]) continue;
      const channels = await placed(patch);
      if (!channels) continue;
      const ranges = [channels, await trimmer.ranges(patch.record, patch)].reduce(
        bothRanges,
        member.ranges,
      );
      if (!isEmpty(ranges)) members.push({ ...member, ranges });
    }
    if (members.length > 0) left.push({ ...piece, members: closedUp(members) });
  }
  return left;
}

/** By dim, the start and the stop of a slice as Python has them: from the end if they are negative. */
export type Slices = Record<string, [start: number | null, stop: number | null]>;

function sliceAlong(
  members: readonly Member[],
  dim: string,
  [start, stop]: Slices[string],
): Member[] {
  const lengths = slabsAlong(members, dim).map(([first]) => memberLength(first!, dim));
  if (lengths.includes(undefined)) {
    const name = quoted(members[0]!.patch.sourcePath);
    throw invalidInput(`The index cannot number the samples of ${name} along ${quoted(dim)}.`);
  }
  const total = (lengths as number[]).reduce((a, b) => a + b);
  const [from, to] = [start ?? 0, stop ?? total].map((end) => (end < 0 ? end + total : end));
  const sliced = members.map((member) => {
    const at = member.at[dim] ?? 0;
    const own = member.ranges[dim] ?? [{ from: 0, to: memberLength(member, dim)! }];
    const kept = sliceOf(own, { from: from! - at, to: to! - at });
    return { ...member, ranges: { ...member.ranges, [dim]: kept } };
  });
  const left = sliced.filter(({ ranges }) => ranges[dim]!.length > 0);
  return closedUp(left.length > 0 ? left : slabsAlong(sliced, dim)[0]!);
}

/** Keeps samples by their indices in the piece. It may be left with none. */
export function slicePiece(piece: Piece, slices: Slices): Piece {
  let { members } = piece;
  for (const [dim, slice] of Object.entries(slices)) {
    if (members[0]!.patch.record.dims?.includes(dim)) members = sliceAlong(members, dim, slice);
  }
  return { ...piece, members };
}
