/** The values of a piece's coords, from the index where they are even and otherwise from the files. */
import { invalidInput } from "../errors.js";
import { type Coord, MIRRORED } from "../model/record.js";
import { evenValues } from "../model/samples/even-values.js";
import { sizeOf } from "../model/samples/samples.js";
import { INT64_MIN } from "../model/time.js";
import { type Description, memberLength } from "../plans/describe.js";
import type { EvenAxis, Member, Piece } from "../plans/piece.js";
import { dimsOf, lengthAlong } from "../plans/trims.js";
import type { SampleReader } from "../samples/reader.js";
import { STEP_SLACK } from "../sessions/rules.js";
import { quoted } from "../wording.js";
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

/** Whether the index can tell that the coord of two patches in one array has the same values. */
const isSettled = (ours: Coord, theirs: Coord): boolean =>
  Boolean(ours.step && theirs.step) ||
  ours.min === ours.max ||
  (ours.hash !== undefined && ours.hash !== MIRRORED && ours.hash === theirs.hash);

function areClose(values: Values, found: Values, ours: Coord, theirs: Coord): boolean {
  if (Array.isArray(values)) return values.every((text, at) => text === found[at]);
  // Times are bigints, for which the same arithmetic holds.
  const apart = (a: unknown, b: unknown) => Math.abs(Number((a as number) - (b as number)));
  let step = apart(ours.max ?? ours.min, ours.min) / (ours.count ?? Infinity);
  for (let at = 1; at < values.length; at++) {
    if (apart(values[at], values[at - 1]) < step) step = apart(values[at], values[at - 1]);
  }
  const shift = Math.max(
    apart(ours.min, theirs.min),
    apart(ours.max ?? ours.min, theirs.max ?? theirs.min),
  );
  const slack = shift + STEP_SLACK * step;
  return (values as Float64Array).every(
    (value, at) => Object.is(value, found[at]) || apart(value, found[at]) <= slack,
  );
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
    const placeOf = ({ at }: Member) => String(dims.map((dim) => at[dim] ?? 0));
    const distinct = [...new Map(members.toReversed().map((one) => [placeOf(one), one])).values()];
    const [first] = distinct as [Member];
    const isWhole = (dim: string, axis: number) =>
      lengthAlong(first.patch.record, dim) === shape[axis] &&
      memberLength(first, dim) === shape[axis];
    async function join(some: Member[]): Promise<Values> {
      const joined = missingValues(coord, sizeOf(shape));
      for (const member of some) place(member, await read(member), joined, dims, shape);
      return joined;
    }
    const values = await (distinct.length === 1 && dims.every(isWhole)
      ? read(first)
      : join(distinct));
    if (distinct.length > 1 || first.patch.geometry?.coords?.values?.has(name)) return values;
    // The index has only the ends of an uneven coord, so only the files can show that theirs differ.
    for (const member of members) {
      const [ours, theirs] = [first.patch.record.coords[name]!, member.patch.record.coords[name]!];
      if (member === first || isSettled(ours, theirs)) continue;
      const fits = dims.every((dim, axis) => memberLength(member, dim) === shape[axis]);
      const own = fits && (await (dims.length > 0 ? join([member]) : read(member)));
      if (own && areClose(values, own, ours, theirs)) continue;
      throw invalidInput(
        `Cannot join ${member.patch.path} to ${first.patch.path}: their values of ${quoted(name)} ` +
          "differ between its ends. Select them apart, by time or source_path.",
      );
    }
    return values;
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
