import { type Dataset, type Group, required } from "../hdf5/node.js";
import type { Coord, Nanoseconds } from "../model/record.js";
import type { ScannedPatch } from "../model/scanner.js";
import { INT64_MIN, parseDuration } from "../model/time.js";
import { attrsOf } from "./common/attrs.js";
import {
  regularNumericAxis,
  regularTimeAxis,
  storedNumericAxis,
  storedTimeAxis,
  stringAxis,
  type TemporalCoord,
} from "./common/axis.js";
import { attributesOf, type Hdf5Format, requiredTime } from "./common/hdf5-patch.js";

const BOOKKEEPING = /^(DIMENSION_LIST|DIMENSION_LABELS|coordinates|scale_factor|add_offset)$/;
const NO_VALUES = "This is a netCDF dimension but not a netCDF variable";
const REAL_CALENDAR = /^(standard|gregorian|proleptic_gregorian)$/i;
const SHORT_UNITS: Record<string, string> = { millis: "ms", micros: "us", nanos: "ns" };

/** NetCDF-4 with the CF conventions, from 1.6 on, as xarray and xdas write it. */
export const netcdf: Hdf5Format = (root) => {
  const [, major, minor] = /\bCF[- ](\d+)\.(\d+)/.exec(String(root.attribute("Conventions"))) ?? [];
  if (!major || (major === "1" && Number(minor) < 6)) return undefined;
  const named = root.dataset("data") ?? root.dataset("__values__");
  const patches = (named ? [named] : dataVariables(root)).map((data) => patchIn(root, data));
  return { format: "NETCDF_CF", version: `${major}.${minor}`, patches };
};

/** Those with dimensions that no other variable names as a part of its coordinates. */
function dataVariables(root: Group): Dataset[] {
  const variables = root.datasets();
  const supporting = variables.flatMap((variable) =>
    ["coordinates", "bounds", "coordinate_interpolation"].flatMap((key) => namesIn(variable, key)),
  );
  return variables.filter(
    (variable) => variable.hasAttributes("DIMENSION_LIST") && !supporting.includes(variable.name),
  );
}

function namesIn(variable: Dataset, attribute: string): string[] {
  return variable.text(attribute)?.match(/[^\s/]+/g) ?? [];
}

function patchIn(root: Group, data: Dataset): ScannedPatch {
  const dims = dimsOf(root, data);
  const { shape } = data;
  const coords = new Map(dims.map((dim, axis) => [dim, dimensionCoord(root, dim, shape[axis]!)]));
  for (const name of namesIn(data, "coordinates")) {
    const variable = coords.has(name) ? undefined : root.dataset(name);
    if (variable) coords.set(name, storedCoord(dimsOf(root, variable), variable));
  }
  const attrs = attrsOf([["data_units", data.text("units")], ...attributesOf(data, BOOKKEEPING)]);
  return { source_patch_id: data.name, dims, shape, attrs, coords: Object.fromEntries(coords) };
}

/** Each axis refers to a dimension scale, which has the dimension's name. */
function dimsOf(root: Group, variable: Dataset): string[] {
  const scales = [variable.attribute("DIMENSION_LIST")].flat();
  const datasets = root.datasets();
  return variable.shape.map((_, axis) => {
    const [reference] = [scales[axis]].flat();
    const scale = datasets.find((dataset) => dataset.isTargetOf(reference));
    return required(scale?.name, `dimension ${axis} of ${variable.path}`);
  });
}

function dimensionCoord(root: Group, dim: string, count: number): Coord {
  const variable = root.dataset(dim);
  if (variable && !variable.text("NAME")?.startsWith(NO_VALUES))
    return storedCoord([dim], variable);
  const [indices, values] = [root.dataset(`${dim}_indices`), root.dataset(`${dim}_values`)];
  if (indices && values) return interpolatedCoord(dim, count, indices.floats(), values);
  return regularNumericAxis(dim, { first: 0, step: 1, count, dtype: "int64" });
}

function storedCoord(dims: string[], variable: Dataset): Coord {
  if (!variable.dtype) return stringAxis(dims, variable.values().map(String));
  const times = timesIn(variable);
  if (times) return storedTimeAxis(dims, times.values, times.kind);
  return storedNumericAxis(dims, unpacked(variable), { units: variable.text("units") });
}

/** xdas keeps only tie points. Straight lines join them, so they hold the extremes too. */
function interpolatedCoord(
  dim: string,
  count: number,
  indices: Float64Array,
  ties: Dataset,
): Coord {
  if (indices.length !== ties.count || indices[0] !== 0 || indices.at(-1) !== count - 1) {
    throw new Error(`the tie points of ${dim} do not span it`);
  }
  const times = timesIn(ties);
  if (times) {
    const { values, kind } = times;
    const [first, last] = [values[0]!, values.at(-1)!];
    return hasOneSlope(
      indices,
      values.map((value) => Number(value - first)),
    )
      ? regularTimeAxis(dim, { kind, first, last, count })
      : { ...storedTimeAxis(dim, values, kind), count, step: null };
  }
  const values = ties.floats();
  const [first, last, units] = [values[0]!, values.at(-1)!, ties.text("units")];
  return hasOneSlope(indices, values)
    ? regularNumericAxis(dim, { first, step: (last - first) / (count - 1), count, units })
    : { ...storedNumericAxis(dim, values, { units }), count, step: null };
}

/** To a thousandth, as in the evenness test. */
function hasOneSlope(indices: Float64Array, values: ArrayLike<number>): boolean {
  const slope = (from: number, to: number) =>
    (values[to]! - values[from]!) / (indices[to]! - indices[from]!);
  const overall = slope(0, indices.length - 1);
  const agrees = (_: number, i: number) => Math.abs(slope(i, i + 1) / overall - 1) <= 0.001;
  return indices.length > 1 && indices.slice(1).every(agrees);
}

/** Values as the conventions mean them: scaled, and NaN where they are missing. */
function unpacked(variable: Dataset) {
  const [scale, offset] = [variable.number("scale_factor"), variable.number("add_offset")];
  const missing = variable.number("_FillValue");
  const stored = variable.numbers();
  const plain = !scale && !offset && stored.every((value) => Number(value) !== missing);
  if (plain) return stored;
  return Float64Array.from(stored as ArrayLike<number>, (value) =>
    Number(value) === missing ? Number.NaN : Number(value) * (scale ?? 1) + (offset ?? 0),
  );
}

/** Undefined unless it counts from a date in the real calendar, or xarray marked it a duration. */
function timesIn(
  variable: Dataset,
): { kind: TemporalCoord["kind"]; values: Nanoseconds[] } | undefined {
  const [name = "", date] = variable.text("units")?.split(/\s+since\s+/) ?? [];
  const isTime = date !== undefined && REAL_CALENDAR.test(variable.text("calendar") ?? "standard");
  if (!isTime && !variable.text("dtype")?.startsWith("timedelta64")) return undefined;
  const short = SHORT_UNITS[name.toLowerCase().replace(/ec(ond)?s?$/, "")] ?? name.toLowerCase();
  const unit = parseDuration(`1${short}`);
  if (unit === undefined) return undefined;
  const origin = isTime ? requiredTime(paddedDate(date), `the origin of ${variable.path}`) : 0n;
  const values = Array.from<number | bigint>(unpacked(variable)).map((value) =>
    nanosecondsOf(value, unit, origin),
  );
  return { kind: isTime ? "time" : "duration", values };
}

/** The conventions allow `1970-1-1 0:0:0`. */
function paddedDate(date: string): string {
  return date.replace(/(?<=[:+ -])\d(?=\D|$)/g, "0$&");
}

/** The whole part is multiplied exactly. What is missing becomes NumPy's "not a time". */
function nanosecondsOf(
  value: number | bigint,
  unit: Nanoseconds,
  origin: Nanoseconds,
): Nanoseconds {
  if (value === INT64_MIN || !Number.isFinite(Number(value))) return INT64_MIN;
  if (typeof value === "bigint") return origin + value * unit;
  const whole = Math.floor(value);
  return origin + BigInt(whole) * unit + BigInt(Math.round((value - whole) * Number(unit)));
}
