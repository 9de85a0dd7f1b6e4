/** The samples that one patch gives to a piece, as indices into the array in its file. */

import { invalidInput } from "../errors.js";
import type { ArrayAddress } from "../model/array-address.js";
import { arrayOf } from "../model/runs.js";
import type { Placed } from "../sessions/streams/patches.js";
import { counted } from "../wording.js";
import { type IndexRange, inFileOrder } from "./trims.js";

/** `from` and `to` count along the dim that is cut, in the file's own array. */
export interface Member extends IndexRange {
  base_uri?: string;
  source_path: string;
  source_patch_id: string;
  /** The array that holds the samples, if the patch is only one run of it. */
  array_id?: string;
  /** The indices along each other dim of which the piece has only a part. */
  ranges?: Record<string, IndexRange>;
  /** Where the array lies in the source, if the index knows. */
  array_address?: ArrayAddress;
}

/** The dim that is cut, and the ranges that selectors leave of the others. */
export interface Along {
  dim: string;
  ranges: Readonly<Record<string, IndexRange>>;
}

const MAX_MEMBERS = 1_000_000;

/** Turns a patch's own indices into its array's. They differ for a run, which starts at a later row. */
export function inArray(
  sourcePatchId: string,
  ranges: Readonly<Record<string, IndexRange>>,
): { array_id?: string; ranges: Record<string, IndexRange> } {
  const { arrayId, rows } = arrayOf(sourcePatchId);
  if (!rows) return { ranges };
  const { from, to } = ranges.time ?? { from: 0, to: rows.to - rows.from };
  return {
    array_id: arrayId,
    ranges: { ...ranges, time: { from: rows.from + from, to: rows.from + to } },
  };
}

/** Adds samples, numbered upwards among the patch's `count`, to the piece. */
export function addMember(
  piece: { samples: number; members: Member[]; acquisition_id: string | null },
  patch: Placed,
  { dim, ranges: others }: Along,
  samples: IndexRange & { count: number },
): void {
  const { stream, base_uri, source_path, source_patch_id } = patch;
  const own = inFileOrder(samples, samples.count, stream.step);
  const { array_id, ranges: all } = inArray(source_patch_id, { ...others, [dim]: own });
  const { [dim]: range, ...ranges } = all;
  const member: Member = {
    ...(base_uri !== null && { base_uri }),
    source_path,
    source_patch_id,
    ...range!,
  };
  if (array_id !== undefined) member.array_id = array_id;
  if (Object.keys(ranges).length > 0) member.ranges = ranges;
  const isShared = piece.members.length === 0 || piece.acquisition_id === patch.acquisition_id;
  piece.acquisition_id = isShared ? patch.acquisition_id : null;
  if (patch.array_address !== null) member.array_address = JSON.parse(patch.array_address);
  piece.samples += samples.to - samples.from;
  if (piece.members.push(member) <= MAX_MEMBERS) return;
  const most = counted(MAX_MEMBERS, "patch");
  throw invalidInput(`A piece would take in more than ${most}. Give a smaller --size.`);
}
