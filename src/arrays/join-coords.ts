/** The values of a piece's coords, from the index where they are even and otherwise from the files. */
import type { Coord } from "../model/record.js";
import { evenValues } from "../model/samples/even-values.js";
import { sizeOf } from "../model/samples/samples.js";
import { INT64_MIN } from "../model/time.js";
import { type Description, memberLength } from "../plans/describe.js";
import type { EvenAxis, Member, Piece } from "../plans/piece.js";
import { dimsOf, lengthAlong } from "../plans/trims.js";
import type { SampleReader } from "../samples/reader.js";
import type { ArrayCoord } from "./labelled-array.js";

type Values = ArrayCoord["values"];

function valuesOnAxis({ first, last, count }: EvenAxis): Values {
  const rises = first <= last;
  const [min, max] = rises ? [first, last] : [last, first];
  return evenValues({ min, max, step: rises ? 1 : -1 } as Coord, count)!;
}

/** Where no member lies, a coord is NaN, not a time, or empty. */
function missingValues({ kind }: Coord, count: number): Values {
  if (kind === "str") return Array.from({ length: count }, () => "");
  return kind === "numeric"
    ? new Float64Array(count).fill(Number.NaN)
    : new BigInt64Array(count).fill(INT64_MIN);
}

/** Copies the member's share of its patch's values to their place in the piece's. */
function place(member: Member, own: Values, joined: Values, dims: string[], shape: number[]): void {
  const { record } = member.patch;
  function copy(axis: number, from: number, to: number): void {
    if (axis === dims.length) {
      joined[to] = own[from]!;
      return;
    }
    const dim = dims[axis]!;
    const length = lengthAlong(record, dim)!;
    let next = to * shape[axis]! + (member.at[dim] ?? 0);
    for (const range of member.ranges[dim] ?? [{ from: 0, to: length }]) {
      for (let index = range.from; index < range.to; index++)
        copy(axis + 1, from * length + index, next++);
    }
  }
  copy(0, 0, 0);
}

export async function joinCoords(
  reader: SampleReader,
  { members }: Piece,
  description: Description,
  signal?: AbortSignal,
): Promise<Record<string, ArrayCoord>> {
  async function valuesOf(name: string, coord: Coord, dims: string[]): Promise<Values> {
    if (Object.hasOwn(description.axes, name)) return valuesOnAxis(description.axes[name]!);
    const shape = dims.map((dim) => description.shape[description.dims.indexOf(dim)]!);
    const read = ({ patch }: Member) =>
      patch.geometry?.coords?.values?.get(name)?.slice() ?? reader.readCoord(patch, name, signal);
    // Members that lie at one place along these dims have the same values.
    const placeOf = ({ at }: Member) => String(dims.map((dim) => at[dim] ?? 0));
    const distinct = [...new Map(members.toReversed().map((one) => [placeOf(one), one])).values()];
    const [first] = distinct as [Member];
    const isWhole = (dim: string, axis: number) =>
      lengthAlong(first.patch.record, dim) === shape[axis] &&
      memberLength(first, dim) === shape[axis];
    if (distinct.length === 1 && dims.every(isWhole)) return read(first);
    const joined = missingValues(coord, sizeOf(shape));
    for (const member of distinct) place(member, await read(member), joined, dims, shape);
    return joined;
  }

  const coords: [string, ArrayCoord][] = [];
  for (const [name, coord] of Object.entries(description.coords)) {
    const { record } = members[0]!.patch;
    const dims = [...dimsOf(record, name)];
    const hasValues = record.coords[name]?.min !== undefined;
    if (!hasValues || !dims.every((dim) => description.dims.includes(dim))) continue;
    const { kind, units } = coord;
    coords.push([
      name,
      { kind, dims, values: await valuesOf(name, coord, dims), ...(units && { units }) },
    ]);
  }
  return Object.fromEntries(coords);
}
