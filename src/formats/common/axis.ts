import type { Coord, Nanoseconds } from "../../model/record.js";
import { INT64_MIN } from "../../model/time.js";
import { canonicalUnit } from "../../units/spelling.js";
import { withValues } from "./coord-values.js";

export type NumericCoord = Extract<Coord, { kind: "numeric" }>;
export type TemporalCoord = Extract<Coord, { kind: "time" | "duration" }>;

/** Stands for a missing time, as in NumPy. */
export const NOT_A_TIME = INT64_MIN;

/** The dimension that a coordinate runs along, or all of them. */
type Dims = string | string[];

interface NumericOptions {
  /** In any spelling. */
  units?: string;
  dtype?: string;
}

/** Samples a second, nanoseconds between samples, or the time of the last sample. */
type Sampling = { rate: number } | { step: Nanoseconds } | { last: Nanoseconds };

export function roundHalfEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

/** Multiplies as a 64-bit float, as NumPy does, so present-day times are multiples of 256 ns. */
export function secondsToNs(seconds: number): Nanoseconds {
  const nanoseconds = seconds * 1e9;
  if (!(Math.abs(nanoseconds) < 2 ** 63)) throw new Error(`${seconds} s is not a possible time`);
  return BigInt(roundHalfEven(nanoseconds));
}

export function regularNumericAxis(
  dims: Dims,
  axis: { first: number; step: number; count: number } & NumericOptions,
): NumericCoord {
  const { first, step, count } = axis;
  const coord = numericCoord(dims, count, axis);
  if (count === 0) return coord;
  const last = first + (count - 1) * step;
  if (!Number.isFinite(last)) {
    throw new Error(`the ${dims} axis cannot start at ${first} with a step of ${step}`);
  }
  return withEnds(coord, first, last, step);
}

/** The far end comes from the rate or the last time, as a rounded step would drift at 30 kHz. */
export function regularTimeAxis(
  dims: Dims,
  axis: { first: Nanoseconds; count: number; kind?: TemporalCoord["kind"] } & Sampling,
): TemporalCoord {
  const { first, count, kind = "time" } = axis;
  const coord = temporalCoord(dims, count, kind);
  if (count === 0) return coord;
  const gaps = BigInt(count - 1);
  if ("last" in axis) {
    const step = gaps && (axis.last - first) / gaps;
    return withEnds(coord, first, gaps ? axis.last : first, step);
  }
  if ("step" in axis) {
    return withEnds(coord, first, first + gaps * axis.step, axis.step);
  }
  if (!(axis.rate > 0 && axis.rate < Infinity)) {
    throw new Error(`${axis.rate} Hz is not a possible sampling rate`);
  }
  const last = first + secondsToNs((count - 1) / axis.rate);
  return withEnds(coord, first, last, secondsToNs(1 / axis.rate));
}

/**
 * Describes stored numbers as a coord. It has a step only if they are evenly spaced. A typed array
 * gives the dtype. A coord of several dims must be flattened, and its count is that of all its
 * values.
 */
export function storedNumericAxis(
  dims: Dims,
  values: ArrayLike<number> | ArrayLike<bigint>,
  options: NumericOptions = {},
): NumericCoord {
  const dtype = options.dtype ?? /^(?:Big)?(\w+\d)Array$/.exec(values.constructor.name)?.[1];
  const coord = numericCoord(dims, values.length, { ...options, dtype: dtype?.toLowerCase() });
  const known = Array.from<number | bigint, number>(values, Number).filter(Number.isFinite);
  const round = coord.dtype === "float32" ? Math.fround : Number;
  const gaps = () => Float64Array.from(known.slice(1), (value, i) => round(value - known[i]!));
  const step = isWholeLine(coord, known) ? evenStep(gaps().sort()) : null;
  return withValues({ ...coord, ...extremes(known), step }, () => values);
}

/**
 * As `storedNumericAxis`, for nanoseconds. `NOT_A_TIME` is skipped. `rounding` is how far, in
 * nanoseconds, the stored type may have moved one time against another. Times that are even but
 * for that take their step from the ends and the count.
 */
export function storedTimeAxis(
  dims: Dims,
  values: ArrayLike<Nanoseconds>,
  kind: TemporalCoord["kind"] = "time",
  rounding = floatRounding(values),
): TemporalCoord {
  const coord = temporalCoord(dims, values.length, kind);
  const known = Array.from(values).filter((value) => value !== NOT_A_TIME);
  const step = isWholeLine(coord, known) ? timeStep(known, rounding) : null;
  return withValues({ ...coord, ...extremes(known), step }, () => values);
}

function timeStep(times: Nanoseconds[], rounding: number): Nanoseconds | null {
  const gaps = BigInt64Array.from(times.slice(1), (time, i) => time - times[i]!);
  if (gaps.every((gap) => gap === gaps[0])) return gaps[0] || null;
  const span = times.at(-1)! - times[0]!;
  const resolvesStep = rounding * gaps.length < Math.abs(Number(span));
  if (resolvesStep && isStraight(times, rounding)) return stepOver(span, gaps.length, rounding);
  return evenStep(gaps.sort());
}

/** Whether every time is within `tolerance` nanoseconds of the line through the two ends. */
export function isStraight(times: ArrayLike<Nanoseconds>, tolerance: number): boolean {
  const since = (index: number) => Number(times[index]! - times[0]!);
  const step = since(times.length - 1) / (times.length - 1);
  for (let index = 1; index < times.length - 1; index++) {
    if (Math.abs(since(index) - index * step) > tolerance) return false;
  }
  return true;
}

/** The roundest step that gives this span to within `rounding`, so that 100 Hz is exactly 10 ms. */
export function stepOver(span: Nanoseconds, steps: number, rounding: number): Nanoseconds | null {
  const mean = Number(span) / steps;
  let unit = 10 ** Math.floor(Math.log10(Math.max(1, Math.abs(mean))));
  while (unit > 1 && Math.abs(Math.round(mean / unit) * unit - mean) * steps > rounding) unit /= 10;
  return BigInt(Math.round(mean / unit)) * BigInt(unit) || null;
}

/** The distance between neighbouring floats of that size. */
export function floatSpacing(value: number, mantissaBits = 52): number {
  return 2 ** (Math.floor(Math.log2(Math.abs(value))) - mantissaBits);
}

/**
 * Times that are all exact as 64-bit floats have probably been through one, first as seconds and
 * then as nanoseconds. At the present day the two roundings come to 512 ns.
 */
export function floatRounding(times: ArrayLike<Nanoseconds>): number {
  let largest = 0;
  for (let index = 0; index < times.length; index++) {
    const time = times[index]!;
    if (BigInt(Number(time)) !== time) return 1;
    if (time !== NOT_A_TIME) largest = Math.max(largest, Math.abs(Number(time)));
  }
  return Math.max(1, 2 * floatSpacing(largest));
}

/** The least and the greatest by code point, which is also the order of their UTF-8 bytes. */
export function stringAxis(dims: Dims, values: readonly string[]): Coord {
  const coord: Coord = {
    kind: "str",
    dtype: "str",
    dims: listOf(dims),
    count: values.length,
    step: null,
  };
  if (values.length === 0) return coord;
  const sorted = values.map((value) => Buffer.from(value)).sort(Buffer.compare);
  const ends = { min: sorted[0]!.toString(), max: sorted.at(-1)!.toString() };
  return withValues({ ...coord, ...ends }, () => values);
}

const listOf = (dims: Dims): string[] => (typeof dims === "string" ? [dims] : [...dims]);

function checkedCount(dims: Dims, count: number): number {
  if (Number.isSafeInteger(count) && count >= 0) return count;
  throw new Error(`the ${dims} axis cannot have ${count} values`);
}

function numericCoord(dims: Dims, count: number, options: NumericOptions): NumericCoord {
  const units = canonicalUnit(options.units ?? "");
  const dtype = options.dtype ?? "float64";
  const coord: NumericCoord = {
    kind: "numeric",
    dtype,
    dims: listOf(dims),
    count: checkedCount(dims, count),
  };
  if (units) coord.units = units;
  return coord;
}

function temporalCoord(dims: Dims, count: number, kind: TemporalCoord["kind"]): TemporalCoord {
  const dtype = kind === "time" ? "datetime64[ns]" : "timedelta64[ns]";
  return { kind, dtype, dims: listOf(dims), count: checkedCount(dims, count), units: "s" };
}

/** Fills the coord in place, since spreading objects took a tenth of a scan's time. */
function withEnds<T extends number | bigint, Even extends { min?: T; max?: T; step?: T | null }>(
  coord: Even,
  first: T,
  last: T,
  step: T,
): Even {
  coord.min = first <= last ? first : last;
  coord.max = first <= last ? last : first;
  coord.step = step || null;
  return coord;
}

function extremes<T extends number | bigint>(values: T[]): { min?: T; max?: T } {
  if (values.length === 0) return {};
  let [min, max]: [T, T] = [values[0]!, values[0]!];
  for (const value of values) {
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return { min, max };
}

/** A coord can have a step only if it has one dim and several values, with none missing. */
function isWholeLine(coord: Coord, known: unknown[]): boolean {
  return coord.dims!.length === 1 && known.length > 1 && known.length === coord.count;
}

/** The middle gap, if all the distinct gaps are within a thousandth of their median. */
function evenStep<T extends number | bigint>(sortedGaps: ArrayLike<T> & Iterable<T>): T | null {
  const distinct = Array.from(new Set(sortedGaps), Number);
  const [least, greatest] = [distinct[0]!, distinct.at(-1)!];
  if (least <= 0 && greatest >= 0) return null;
  const median = (distinct[(distinct.length - 1) >> 1]! + distinct[distinct.length >> 1]!) / 2;
  const tolerance = 1e-8 + 0.001 * Math.abs(median);
  const even = median - least <= tolerance && greatest - median <= tolerance;
  return even ? sortedGaps[sortedGaps.length >> 1]! : null;
}
