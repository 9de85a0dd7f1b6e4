/** Groups signatures that differ by less than the tolerances into streams. */

import { groupBy } from "../../model/group-by.js";
import type { Position } from "../../model/interval.js";
import type { Attr, Coord, PatchRecord } from "../../model/record.js";
import { ACQUISITION_ATTR } from "../../model/stream-attrs.js";
import { compareValues } from "../../model/text-order.js";
import type { Value } from "../../model/types.js";
import { LONE_VALUE_SLACK, SLOW_STEP_NS, SLOW_STEP_SLACK, STEP_SLACK } from "../rules.js";
import { type Axis, type AxisKind, distanceTo } from "./axis.js";

/** Patches that could be joined end to end. */
export interface Stream {
  /** Its place among the streams of one answer, from 0. */
  id: number;
  /** The same for its line. Streams that follow one another, as settings change, share it. */
  line: number;
  /** The attrs on which its patches agree, with `set` and any other field that they agree on. */
  attrs: Record<string, Attr>;
  dims: string[] | null;
  /** What `start` and `end` hold in its rows: times, durations, or numbers in `units`. */
  kind: AxisKind;
  units: string | null;
  /** That of its first patch. Null if sampling is uneven or unknown, negative if it descends. */
  step: Position | null;
  /** The other coords of its first patch. */
  coords: Record<string, Coord>;
}

/** A stream without its numbers. Patches that agree exactly have the same signature. */
export type Signature = Omit<Stream, "id" | "line">;

export function signatureOf(record: PatchRecord, axis: Axis): Signature {
  const {
    attrs,
    coords,
    dims = null,
    shape,
    mtime_ns,
    size_bytes,
    correction_ids,
    array_address,
    ...text
  } = record;
  const { [axis.name]: own, ...others } = coords;
  const fields: Record<string, Attr> = {
    ...text,
    ...(shape && { shape: String(shape) }),
    ...(correction_ids && { correction_ids: String(correction_ids) }),
    ...(mtime_ns !== undefined && { mtime_ns: { kind: "time", value: mtime_ns } }),
    ...(size_bytes !== undefined && { size_bytes: { kind: "int", value: BigInt(size_bytes) } }),
  };
  const sampling = { kind: axis.kind, units: own?.units ?? null, step: own?.step || null };
  return { attrs: { ...attrs, ...fields }, dims, ...sampling, coords: others };
}

export const attrValue = (attr: Attr): Value => (typeof attr === "object" ? attr.value : attr);

/** The acquisition id that all the stream's patches have, if they do. */
export function acquisitionOf({ attrs }: Signature): string | null {
  const id = attrs[ACQUISITION_ATTR];
  return id === undefined ? null : String(attrValue(id));
}

/** Equal for an int and a float of one value, and for text and a unit. */
export function attrIdentity(attr: Attr): string[] {
  const kind = typeof attr === "object" ? attr.kind : typeof attr;
  const family = { int: "float", unit: "string" }[kind as string] ?? kind;
  return [family, String(attrValue(attr)), (attr as { units?: string }).units ?? ""];
}

export const byName = <T>(named: Record<string, T>): [string, T][] =>
  Object.entries(named).sort(([a], [b]) => compareValues(a, b));

/** What must be equal in a coord. Its ends need only be close. */
export const coordIdentity = ({ kind, count, units, step, min, max }: Coord): unknown[] => [
  [kind, count, units, Number(step) < 0],
  kind === "str" ? [min, max] : min === undefined,
];

function exactKey({ attrs, dims, units, step, coords }: Signature): string {
  return JSON.stringify([
    byName(attrs).map(([name, attr]) => [name, attrIdentity(attr)]),
    [dims, units, Math.sign(Number(step))],
    byName(coords).map(([name, coord]) => [name, coordIdentity(coord)]),
  ]);
}

export interface Measure {
  value: Position;
  /** How far above it another value may be, and still be the same. */
  slack: number;
}

export function areClose(a: Measure, b: Measure): boolean {
  const [low, high] = a.value <= b.value ? [a, b] : [b, a];
  return low.value === high.value || distanceTo(low.value, high.value) <= low.slack;
}

export function coordMeasures(coord: Coord): Measure[] {
  if (coord.kind === "str" || coord.min === undefined) return [];
  const { min, max = min, count = 0 } = coord;
  const spacing = count > 1 ? distanceTo(min, max) / (count - 1) : Math.abs(Number(coord.step));
  const slack = spacing * STEP_SLACK || LONE_VALUE_SLACK;
  return [min, max].map((value) => ({ value, slack }));
}

export function stepMeasure({ kind, step }: Signature): Measure {
  const size = Math.abs(Number(step));
  const isSlow = kind !== "numeric" && size >= SLOW_STEP_NS;
  return { value: size, slack: size * (isSlow ? SLOW_STEP_SLACK : STEP_SLACK) };
}

const measuresOf = (signature: Signature): Measure[] => [
  stepMeasure(signature),
  ...byName(signature.coords).flatMap(([, coord]) => coordMeasures(coord)),
];

/** Labels each chain of close values. Sorting first makes the order of the patches irrelevant. */
function chains(measures: readonly Measure[]): number[] {
  const order = measures.map((_, i) => i);
  order.sort((a, b) => {
    const [first, second] = [measures[a]!, measures[b]!];
    return compareValues(first.value, second.value) || first.slack - second.slack;
  });
  const labels: number[] = [];
  let label = 0;
  let before: Measure | undefined;
  for (const i of order) {
    labels[i] = before && areClose(before, measures[i]!) ? label : ++label;
    before = measures[i];
  }
  return labels;
}

/** Keeps the signatures' order within each stream. */
export function groupIntoStreams<T extends { signature: Signature }>(items: readonly T[]): T[][] {
  return groupBy(items, ({ signature }) => exactKey(signature)).flatMap((alike) => {
    const measures = alike.map(({ signature }) => measuresOf(signature));
    const labels = measures[0]!.map((_, field) => chains(measures.map((row) => row[field]!)));
    return groupBy(alike, (_, i) => String(labels.map((label) => label[i])));
  });
}

/** Shots and the like have no place in absolute time, so each patch stands alone. */
export function neverJoins({ kind, coords }: Signature, axis: Axis): boolean {
  if (kind === "time") return false;
  if (kind === "duration" || axis.name === "time") return true;
  const kinds = Object.values(coords).map((coord) => coord.kind);
  return !kinds.includes("time") && (kinds.includes("duration") || Object.hasOwn(coords, "time"));
}
