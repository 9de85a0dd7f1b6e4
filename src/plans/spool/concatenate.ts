/** Puts pieces end to end whatever their coords along the dim, as DASCore's `concatenate` does. */
import { invalidInput } from "../../errors.js";
import { quoted } from "../../wording.js";
import { type Description, describePiece } from "../describe.js";
import type { Piece } from "../piece.js";
import { dimsOf } from "../trims.js";

export interface Concatenation {
  dim: string;
  /** How many pieces make one. With none, all do. */
  size?: number | undefined;
  /** What to do about a piece whose other coords differ from the first one's. It is left out. */
  check: "warn" | "raise" | null;
}

/** Equal for pieces that fit together along the dim. Coords that run along it need only be there, and a geometry's not even that. */
function crossSection(
  { members }: Piece,
  { dims, shape, coords }: Description,
  dim: string,
): string {
  const others = Object.keys(coords)
    .filter((name) => !members[0]!.patch.isPlaceCoord(name))
    .sort()
    .map((name) => {
      const { kind, min, max, units } = coords[name]!;
      const isAlong = dimsOf({ dims, coords }, name).includes(dim);
      return isAlong ? [name, kind, units] : [name, kind, units, min, max];
    });
  return String([dims, shape.filter((_, i) => dims[i] !== dim), others]);
}

export function concatenated(
  pieces: readonly Piece[],
  how: Concatenation,
  warn: (text: string) => void,
): Piece {
  const { dim, check } = how;
  const first = describePiece(pieces[0]!);
  const section = crossSection(pieces[0]!, first, dim);
  const isNew = !first.dims.includes(dim);
  const nameOf = ({ members }: Piece): string => quoted(members[0]!.patch.sourcePath);
  const members: Piece["members"] = [];
  let next = 0;
  for (const piece of pieces) {
    const own = describePiece(piece);
    if (crossSection(piece, own, dim) !== section) {
      const problem = `${nameOf(piece)} does not fit ${nameOf(pieces[0]!)} along ${quoted(dim)}: their other coords differ.`;
      if (check === "raise" || String(own.dims) !== String(first.dims)) throw invalidInput(problem);
      if (check === "warn") warn(`${problem} It is left out.`);
      continue;
    }
    for (const member of piece.members) {
      members.push({ ...member, at: { ...member.at, [dim]: next + (member.at[dim] ?? 0) } });
    }
    next += isNew ? 1 : own.shape[own.dims.indexOf(dim)]!;
  }
  const { snapped, addedDims = [] } = pieces[0]!;
  return {
    members,
    snapped,
    addedDims: isNew ? [...addedDims, dim] : addedDims,
    conflict: "keep_first",
  };
}
