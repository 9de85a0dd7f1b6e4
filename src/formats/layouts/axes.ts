/** Gives patches the dims, times and distances that a layout states. */
import { earlier } from "../../model/interval.js";
import { inTimeZone, parseTimeZone, statesZone, UNKNOWN_ZONE } from "../../model/local-time.js";
import type { Nanoseconds } from "../../model/record.js";
import { runId } from "../../model/runs.js";
import type { ScannedPatch } from "../../model/scanner.js";
import { parseDuration, parseTime } from "../../model/time.js";
import { counted, quoted } from "../../wording.js";
import {
  NOT_A_TIME,
  regularNumericAxis,
  regularTimeAxis,
  secondsToNs,
  storedNumericAxis,
  type TemporalCoord,
} from "../common/axis.js";
import { runsOfStoredTimes } from "../common/time-runs.js";
import { inField } from "./check.js";
import type { Contents, Scalar } from "./contents.js";
import { timeReader } from "./patterns.js";
import type { Layout, NumberSource, StartSource } from "./schema.js";

const PER_SECOND = { s: 1, ms: 1e3, us: 1e6, ns: 1e9 };

/** Stored times that are all within this share of a step of one line have that line's step. */
const SLACK = 0.25;

const UNEVEN = "they are not evenly spaced";

export function numberFrom(found: Scalar, scale = 1): number {
  const number = String(found).trim() === "" ? Number.NaN : Number(found) * scale;
  if (Number.isFinite(number)) return number;
  throw new Error(`${quoted(String(found))} is not a number`);
}

function numberAt(field: string, source: NumberSource, contents: Contents, patch: ScannedPatch) {
  if (typeof source === "number") return source;
  return inField(field, () => numberFrom(contents.scalar(source, patch.attrs), source.scale));
}

/** The coords that ran along a renamed dim still run along it, and keep their own names. */
function renamed(patch: ScannedPatch, nameOf: (dim: string, axis: number) => string): ScannedPatch {
  const dims = patch.dims.map(nameOf);
  const coords = Object.entries(patch.coords).map(([name, coord]) => [
    name,
    { ...coord, dims: coord.dims?.map((dim) => dims[patch.dims.indexOf(dim)] ?? dim) },
  ]);
  return { ...patch, dims, coords: Object.fromEntries(coords) };
}

export function withDims(patch: ScannedPatch, dims: string[]): ScannedPatch {
  if (dims.length !== patch.dims.length) {
    throw new Error(`the array has shape (${patch.shape.join(", ")}), not (${dims.join(", ")})`);
  }
  // A bare dim's number is its place as its user sees it, which for MATLAB is not the stored order.
  const result = renamed(patch, (dim, axis) => dims[Number(/^dim_(\d+)$/.exec(dim)?.[1] ?? axis)]!);
  if (patch.dims.includes("time") && result.dims.indexOf("time") !== patch.dims.indexOf("time")) {
    throw new Error(`the file's format has them as (${patch.dims.join(", ")})`);
  }
  return result;
}

function lengthAlong({ dims, shape }: ScannedPatch, dim: string): number {
  if (dims.includes(dim)) return shape[dims.indexOf(dim)]!;
  throw new Error(`${dim}: the array has the dims (${dims.join(", ")}); name them in array.dims`);
}

function checkCount(values: ArrayLike<unknown>, count: number): void {
  if (values.length === count) return;
  throw new Error(`there are ${counted(values.length, "value")}, but the array has ${count}`);
}

function sinceEpoch(count: number | bigint, units: keyof typeof PER_SECOND = "s"): Nanoseconds {
  if (Number.isNaN(count)) return NOT_A_TIME;
  const isWhole = typeof count === "bigint" || Number.isInteger(count);
  const unit = PER_SECOND[units];
  return isWhole ? BigInt(count) * BigInt(1e9 / unit) : secondsToNs(count / unit);
}

function startAt(source: StartSource, contents: Contents, patch: ScannedPatch): Nanoseconds {
  if (typeof source === "string") return parseTime(source)!;
  const { path, format = path, units, zone, offset = "0s" } = source;
  const found = path === undefined ? contents.scalar(source, patch.attrs) : contents.path;
  const text = String(found).trim();
  const isCount = !format && /^\d+(\.\d+)?$/.test(text) && (typeof found !== "string" || !!units);
  if (isCount) {
    const count = text.includes(".") ? Number(text) : BigInt(text);
    return sinceEpoch(count, units) + parseDuration(offset)!;
  }
  const min = format ? timeReader(format)(text) : parseTime(text);
  if (min === undefined) {
    const form = format ? `a time like ${quoted(format)}` : "an ISO time; give its format";
    throw new Error(`${quoted(text)} does not hold ${form}`);
  }
  const hasZone = format ? /%[zs]/.test(format) : statesZone(text);
  const local = { attrs: UNKNOWN_ZONE, coords: { time: { kind: "time" as const, min } } };
  const { coords } = inTimeZone(local, zone && !hasZone ? parseTimeZone(zone) : undefined);
  return coords.time.min + parseDuration(offset)!;
}

type Times = NonNullable<Layout["time"]>;

/** The patches of one file keep the same differences in time between them. */
export function withTimes(patches: ScannedPatch[], times: Times, contents: Contents) {
  const own = (patch: ScannedPatch) => patch.coords.time as TemporalCoord | undefined;
  if (times.if_missing && patches.every((patch) => own(patch)?.kind === "time")) return patches;
  if (times.values) return patches.flatMap((patch) => withStoredTimes(patch, times, contents));
  const earliest = patches.map((patch) => own(patch)?.min ?? 0n).reduce((a, b) => earlier(a, b));
  return patches.map((patch): ScannedPatch => {
    const count = lengthAlong(patch, "time");
    const { kind, min, max, step } = own(patch) ?? {};
    const { start } = times;
    const first =
      start === undefined
        ? min
        : inField("time.start", () => startAt(start, contents, patch)) + ((min ?? 0n) - earliest);
    if (first === undefined) throw new Error("time.start: it is required, as the file gives none");
    const rate = rateOf(times, contents, patch);
    if (rate === undefined && !step)
      throw new Error("time.rate: it is required, as the file gives none");
    const axis = { first, count, kind: start === undefined ? kind : undefined };
    const time = inField("time", () =>
      regularTimeAxis(
        "time",
        rate === undefined ? { ...axis, last: first + max! - min! } : { ...axis, rate },
      ),
    );
    if (rate === undefined) time.step = step;
    const { local_time_zone: _, ...zoneless } = patch.attrs;
    const attrs = start === undefined ? patch.attrs : zoneless;
    return { ...patch, attrs, coords: { ...patch.coords, time } };
  });
}

function rateOf({ rate, step }: Times, contents: Contents, patch: ScannedPatch) {
  if (rate !== undefined) return numberAt("time.rate", rate, contents, patch);
  return step === undefined ? undefined : 1 / numberAt("time.step", step, contents, patch);
}

function withStoredTimes(patch: ScannedPatch, { values: place }: Times, contents: Contents) {
  const count = lengthAlong(patch, "time");
  const { runs } = inField("time.values", () => {
    const stored = contents.numbers(place!);
    checkCount(stored, count);
    const all = BigInt64Array.from(Array.from(stored), (each) => sinceEpoch(each, place!.units));
    const found = runsOfStoredTimes({ count, read: (from, to) => all.subarray(from, to) }, SLACK);
    // Readers have no layout, so they could not find uneven values again.
    if (found.runs.some(({ time }) => !time.step && time.count! > 1)) throw new Error(UNEVEN);
    return found;
  });
  return runs.map(
    (run): ScannedPatch => ({
      ...patch,
      ...(run.to - run.from < count && {
        source_patch_id: runId(patch.source_patch_id ?? "0", run),
      }),
      shape: patch.shape.with(patch.dims.indexOf("time"), run.to - run.from),
      coords: { ...patch.coords, time: run.time },
    }),
  );
}

/** The one dim besides time becomes `distance`, whatever its name was. */
export function withDistances(
  given: ScannedPatch,
  distances: NonNullable<Layout["distance"]>,
  contents: Contents,
): ScannedPatch {
  const { start, step, values, units = "m", if_missing } = distances;
  if (if_missing && given.coords.distance) return given;
  const isPlane = given.dims.length === 2 && given.dims.includes("time");
  const patch = isPlane ? renamed(given, (dim) => (dim === "time" ? dim : "distance")) : given;
  const count = lengthAlong(patch, "distance");
  const stored = () => {
    const numbers = Float64Array.from(Array.from(contents.numbers(values!)), (each) =>
      numberFrom(each, values!.scale),
    );
    checkCount(numbers, count);
    const axis = storedNumericAxis("distance", numbers, { units });
    if (!axis.step && count > 1) throw new Error(UNEVEN);
    return axis;
  };
  const regular = () => {
    const spacing = numberAt("distance.step", step!, contents, patch);
    const { min: channel } = patch.coords.channel ?? {};
    const usual = typeof channel === "number" ? channel * spacing : 0;
    const first = numberAt("distance.start", start ?? usual, contents, patch);
    return regularNumericAxis("distance", { first, step: spacing, count, units });
  };
  const distance = values ? inField("distance.values", stored) : regular();
  return { ...patch, coords: { ...patch.coords, distance } };
}
