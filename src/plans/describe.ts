/** What a piece is like as one array, as far as the index can tell without its samples. */

import { groupBy } from "../model/group-by.js";
import { earlier, later, type Position } from "../model/interval.js";
import type { Attr, Coord } from "../model/record.js";
import { ACQUISITION_ATTR } from "../model/stream-attrs.js";
import { DEFAULT_TOLERANCE } from "../sessions/rules.js";
import { advance, distanceTo } from "../sessions/streams/axis.js";
import { stampJitter } from "../sessions/streams/stamps.js";
import { attrIdentity } from "../sessions/streams/streams.js";
import type { Conflict, EvenAxis, Member, Piece } from "./piece.js";
import { lengthOf } from "./ranges.js";
import type { Samples } from "./samples.js";
import { dimsOf, evenCoord, lengthAlong } from "./trims.js";

export interface Description {
  dims: string[];
  /** Null along a dim whose length the index lacks. */
  shape: (number | null)[];
  attrs: Record<string, Attr>;
  coords: Record<string, Coord>;
  /** The coords whose values are these, and not those of the members end to end. */
  axes: Record<string, EvenAxis>;
  /** The attrs and coords on which the members differ, if the piece says that this is an error. */
  conflicts: string[];
}

/** The index makes these itself, or joins patches across them, so they are never a conflict. */
const MAY_DIFFER = [ACQUISITION_ATTR, "header_conflicts"];

const areEqual = (a: Attr | undefined, b: Attr | undefined): boolean =>
  a === b || (a !== undefined && b !== undefined && `${attrIdentity(a)}` === `${attrIdentity(b)}`);

/** The attrs on which patches agree. */
export class SharedAttrs {
  readonly #first: Record<string, Attr>;
  #latest: Record<string, Attr>;
  readonly differing = new Set<string>();

  constructor(first: Record<string, Attr>) {
    this.#first = first;
    this.#latest = first;
  }

  add(attrs: Record<string, Attr>): void {
    if (attrs === this.#latest) return;
    for (const name in { ...this.#latest, ...attrs }) {
      const isSame = this.differing.has(name) || areEqual(this.#latest[name], attrs[name]);
      if (!isSame) this.differing.add(name);
    }
    this.#latest = attrs;
  }

  kept(conflict?: Conflict): Record<string, Attr> {
    if (conflict === "keep_first" || this.differing.size === 0) return this.#first;
    return Object.fromEntries(
      Object.entries(this.#first).filter(([name]) => !this.differing.has(name)),
    );
  }
}

/** The member's length along a dim. It is 1 along one that it is stacked on. */
export function memberLength({ patch, ranges }: Member, dim: string): number | undefined {
  if (patch.record.dims?.includes(dim) === false) return 1;
  return Object.hasOwn(ranges, dim) ? lengthOf(ranges[dim]!) : lengthAlong(patch.record, dim);
}

/** The members at each place along a dim, in order. */
export const slabsAlong = (members: readonly Member[], dim: string): Member[][] =>
  groupBy(members, ({ at }) => String(at[dim] ?? 0)).sort(
    (a, b) => (a[0]!.at[dim] ?? 0) - (b[0]!.at[dim] ?? 0),
  );

/** These of an even coord's values, or by default all, in the file's order. */
export function evenAxis(
  samples: Samples,
  step: Coord["step"],
  from = 0,
  to = samples.count,
): EvenAxis {
  const at = (index: number) => samples.at(samples.descends ? samples.count - 1 - index : index);
  return { first: at(from), last: at(to - 1), count: to - from, step: step ?? null };
}

/** One axis through all these, unless that would hide a gap or move a value by more than `slack` steps. */
function straightened(axes: readonly EvenAxis[], slack: number): EvenAxis | undefined {
  const [{ first }, { last }] = [axes[0]!, axes.at(-1)!];
  const count = axes.reduce((sum, axis) => sum + axis.count, 0);
  const spacing = distanceTo(first, last) / (count - 1);
  // Rounding alone moves a time by a nanosecond, and a float by its last bits.
  const most =
    Math.abs(spacing) * slack + (typeof first === "bigint" ? 1 : Math.abs(spacing) * 1e-9);
  const isNear = (value: Position, index: number): boolean =>
    Math.abs(distanceTo(advance(first, spacing, index), value)) <= most;
  let index = 0;
  for (const [i, axis] of axes.entries()) {
    const steps = i > 0 ? distanceTo(axes[i - 1]!.last, axis.first) / Number(axis.step) : 1;
    if (!(steps > 0 && (slack === 0 || steps <= DEFAULT_TOLERANCE))) return undefined;
    if (!isNear(axis.first, index) || !isNear(axis.last, index + axis.count - 1)) return undefined;
    index += axis.count;
  }
  const step = typeof first === "bigint" ? BigInt(Math.round(spacing)) : spacing;
  return { first, last, count, step };
}

/**
 * The times of joined files whose stamps jitter. They run on at the first file's rate, as the blocks of
 * one file do, unless by the end that would be further from the stamps than jitter can explain.
 */
export function stampedAxis(
  first: EvenAxis,
  last: Position,
  count: number,
  jitter: bigint,
): EvenAxis {
  const spacing =
    first.count > 1 ? distanceTo(first.first, first.last) / (first.count - 1) : Number(first.step);
  const due = advance(first.first, spacing, count - 1);
  const isOnTime = Math.abs(distanceTo(due, last)) <= jitter;
  const step = isOnTime
    ? first.step
    : BigInt(Math.round(distanceTo(first.first, last) / (count - 1)));
  return { first: first.first, last: isOnTime ? due : last, count, step };
}

/** Undefined unless only the jitter of their stamps sets these apart. */
function joinedStamps(axes: readonly EvenAxis[], jitter: bigint): EvenAxis | undefined {
  const miss = (axis: EvenAxis, i: number) =>
    distanceTo(axes[i]!.last, axis.first) - Number(axis.step);
  if (jitter === 0n || axes.slice(1).some((axis, i) => Math.abs(miss(axis, i)) > jitter))
    return undefined;
  const count = axes.reduce((sum, axis) => sum + axis.count, 0);
  return stampedAxis(axes[0]!, axes.at(-1)!.last, count, jitter);
}

/** For each range that the member has of an even coord, its values. */
function axesOf({ patch, ranges }: Member, name: string, dim: string): EvenAxis[] | undefined {
  const samples = evenCoord(patch.record, name);
  const { step } = patch.record.coords[name]!;
  const kept = samples && (ranges[dim] ?? [{ from: 0, to: samples.count }]);
  return kept?.map(({ from, to }) => evenAxis(samples!, step, from, to));
}

/** Values among which are the least and the greatest that the member has of a coord. */
function extremesOf(member: Member, name: string, dim: string): Position[] {
  const axes = axesOf(member, name, dim);
  if (axes) return axes.flatMap(({ first, last }) => [first, last]);
  const [values, kept] = [member.patch.coordValues?.get(name), member.ranges[dim]];
  if (values && kept) return kept.flatMap(({ from, to }) => [...values.subarray(from, to)]);
  const { min, max = min } = member.patch.record.coords[name]!;
  return [min, max] as Position[];
}

function summarised(coord: Coord, values: Position[], count: number | null, step: Position | null) {
  const { min, max, hash, is_monotonic, count: _, ...rest } = coord;
  const ends = values.length > 0 && {
    min: values.reduce((a, b) => earlier(a, b)),
    max: values.reduce((a, b) => later(a, b)),
  };
  return { ...rest, ...ends, ...(count !== null && { count }), step } as Coord;
}

/** A coord along one dim, of members that lie end to end on that dim. */
function joinedCoord(
  piece: Piece,
  line: readonly Member[],
  name: string,
  dim: string,
  count: number | null,
) {
  const coord = line[0]!.patch.record.coords[name]!;
  const { grid, snapped } = piece;
  if (grid && name === "time") {
    return { axis: grid, coord: summarised(coord, [grid.first, grid.last], count, grid.step) };
  }
  const isWhole = line.length === 1 && count === lengthAlong(line[0]!.patch.record, dim);
  if (isWhole || coord.kind === "str" || coord.min === undefined) {
    return { coord: isWhole || count === null ? coord : { ...coord, count } };
  }
  const each = line.map((member) => axesOf(member, name, dim));
  const axes =
    each.includes(undefined) || (grid && dim === "time")
      ? undefined
      : (each as EvenAxis[][]).flat();
  // The ranges of one patch have no jitter between them, only what was left out.
  const isStamped =
    coord.kind === "time" &&
    name === dim &&
    new Set(line.map(({ patch }) => patch)).size === axes?.length;
  const jitter = isStamped ? stampJitter(line[0]!.patch) : 0n;
  const slack = name === dim && snapped?.includes(dim) ? DEFAULT_TOLERANCE : 0;
  const axis =
    axes && axes.length > 1 && axes.every(({ step }) => step)
      ? (joinedStamps(axes, jitter) ?? straightened(axes, slack))
      : undefined;
  const step = axis?.step ?? (axes && axes.length <= 1 ? (coord.step ?? null) : null);
  const values = axis
    ? [axis.first, axis.last]
    : line.flatMap((member) => extremesOf(member, name, dim));
  return { axis, coord: summarised(coord, values, count, step) };
}

/** Equal for coords that hold the same values, as far as the index can tell. */
export const coordContent = ({ kind, min, max, count, units, hash }: Coord): string =>
  String([kind, min, max, count, units, hash]);

/** The piece must have a member. */
export function describePiece(piece: Piece): Description {
  const { members, grid, addedDims = [], conflict } = piece;
  const { record } = members[0]!.patch;
  const dims = [...(record.dims ?? []), ...addedDims];
  const lines = new Map(
    dims.map((dim) => [dim, slabsAlong(members, dim).map(([first]) => first!)]),
  );
  const shape = dims.map((dim) => {
    if (grid && dim === "time") return grid.count;
    const lengths = lines.get(dim)!.map((member) => memberLength(member, dim));
    return lengths.includes(undefined) ? null : (lengths as number[]).reduce((a, b) => a + b);
  });
  const shared = new SharedAttrs(members[0]!.patch.attrs);
  for (const { patch } of members) shared.add(patch.attrs);
  const conflicts = [...shared.differing].filter((name) => !MAY_DIFFER.includes(name));
  const coords: [string, Coord][] = [];
  const axes: [string, EvenAxis][] = [];
  for (const name of new Set(members.flatMap(({ patch }) => Object.keys(patch.record.coords)))) {
    const own = members.map(({ patch }) => patch.record.coords[name]);
    const along = record.dims ? dimsOf(record, name) : [];
    // The dims of a stream's patches have already been found to agree closely enough.
    const mustBeEqual =
      along[0] !== name && along.every((dim) => (lines.get(dim)?.length ?? 1) === 1);
    if (
      own.includes(undefined) ||
      (mustBeEqual && new Set((own as Coord[]).map(coordContent)).size > 1)
    ) {
      conflicts.push(name);
    } else if (along.length === 1 && lines.has(along[0]!)) {
      const dim = along[0]!;
      const { coord, axis } = joinedCoord(
        piece,
        lines.get(dim)!,
        name,
        dim,
        shape[dims.indexOf(dim)]!,
      );
      coords.push([name, coord]);
      if (axis) axes.push([name, axis]);
    } else coords.push([name, own[0]!]);
  }
  return {
    dims,
    shape,
    attrs: shared.kept(conflict),
    coords: Object.fromEntries(coords),
    axes: Object.fromEntries(axes),
    conflicts: conflict === "raise" ? conflicts : [],
  };
}
