/** What the DTS formats share: each file is one reading along the fibre. */
import { isUtf8 } from "node:buffer";
import type { ArrayAddress } from "../../model/array-address.js";
import { bytesAt } from "../../model/bytes.js";
import { statesZone, UNKNOWN_ZONE } from "../../model/local-time.js";
import type { Nanoseconds } from "../../model/record.js";
import { sliced } from "../../model/samples/samples.js";
import type { ScannedPatch, SourceFile } from "../../model/scanner.js";
import { parseTime } from "../../model/time.js";
import { quoted } from "../../wording.js";
import { attrsOf } from "../common/attrs.js";
import {
  type NumericCoord,
  regularNumericAxis,
  regularTimeAxis,
  storedNumericAxis,
} from "../common/axis.js";

export interface Stamp {
  time: Nanoseconds;
  isLocal: boolean;
}

export interface Curve {
  name: string;
  values: Float64Array | Int32Array;
}

export interface Profile {
  start: Stamp;
  /** How long the reading took, if the file says. It becomes the step. */
  duration?: Nanoseconds;
  /** `distance`, or `sample` in a file that has no distances. */
  positions: NumericCoord;
  /** The patch's values, or where they are: temperatures, or else the file's first curve. */
  samples: Float64Array | ArrayAddress;
  /** The file's other curves, each of which becomes a coord. */
  curves: Curve[];
  attrs: Record<string, unknown>;
}

export const MAX_TEXT_BYTES = 64 * 1024 * 1024;
const NUMBER = /^[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?$/i;

export function profilePatch(profile: Profile): ScannedPatch {
  const { start, duration = 0n, positions, samples, curves, attrs } = profile;
  const dim = positions.dims![0]!;
  const shape = [1, positions.count!];
  const step = duration > 0n ? duration : 0n;
  return {
    dims: ["time", dim],
    shape,
    ...(samples instanceof Float64Array
      ? { decoder: (ranges) => sliced({ dtype: "float64", shape, data: samples }, ranges) }
      : { array_address: samples }),
    attrs: attrsOf({ ...attrs, data_category: "DTS", ...(start.isLocal && UNKNOWN_ZONE) }),
    coords: {
      ...Object.fromEntries(
        curves.map(({ name, values }) => [
          coordName(name),
          storedNumericAxis(["time", dim], values),
        ]),
      ),
      time: regularTimeAxis("time", { first: start.time, step, count: 1 }),
      [dim]: positions,
    },
  };
}

/** A name that Python can write after a dot: `REV-ST` is `rev_st`. */
const coordName = (curve: string): string =>
  curve
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "_")
    .slice(0, 64) || "curve";

/** The columns of a table of text that have names. `main` is the samples', if the file says which. */
export function curvesIn(
  rows: string[][],
  names: (string | undefined)[],
  main = names.findIndex((name) => name !== undefined),
): Pick<Profile, "samples" | "curves"> {
  if (main < 0) throw new Error("the DTS file has distances, but no curve along them");
  // Instruments write words, such as NaN or -1.#INF, where a point has no value.
  const valuesOf = (column: number) =>
    Float64Array.from(rows, (cells) => decimalIn(cells[column]) ?? Number.NaN);
  const curves = names.flatMap((name, column) =>
    name === undefined || column === main ? [] : { name, values: valuesOf(column) },
  );
  return { samples: valuesOf(main), curves };
}

/** `unit` is spelt as instruments do, with C and F for degrees. */
export const temperatureAttrs = (unit: string | undefined) => ({
  data_type: "temperature",
  data_units: unit?.replace(/^(?:°|deg)?([CF])$/i, (_, scale) => `deg${scale.toUpperCase()}`),
});

/** Text rounds distances to as few as six digits, so the step comes from the two ends. */
export function distanceAxis(values: ArrayLike<number>, units: string | undefined): NumericCoord {
  const [first, last, count] = [values[0], values[values.length - 1], values.length];
  if (first === undefined || last === undefined) throw new Error("the DTS file has no readings");
  const step = (last - first) / (count - 1);
  const isOnLine = (value: number, at: number) =>
    Math.abs(value - first - at * step) < Math.abs(step) / 4;
  if (!Array.from(values).every(isOnLine)) return storedNumericAxis("distance", values, { units });
  const ends = { min: Math.min(first, last), max: Math.max(first, last) };
  return { ...regularNumericAxis("distance", { first, step, count, units }), ...ends };
}

/** A text file has to be read whole, to count its rows. Instruments write UTF-8 or Windows-1252. */
export function wholeText(file: SourceFile): string {
  if (file.size > MAX_TEXT_BYTES) throw new Error("a DTS text file is over the limit of 64 MiB");
  const bytes = bytesAt(file, 0, file.size);
  return isUtf8(bytes) ? new TextDecoder().decode(bytes) : bytes.toString("latin1");
}

/** Instruments write a decimal comma if their computer is set to. Undefined for other text. */
export function decimalIn(text: string | undefined): number | undefined {
  const trimmed = text?.trim() ?? "";
  return NUMBER.test(trimmed) ? Number(trimmed.replace(",", ".")) : undefined;
}

/** The distance in a cell of the row with this index. */
export function distanceIn(cell: string | undefined, row: number): number {
  const distance = decimalIn(cell);
  if (distance !== undefined) return distance;
  throw new Error(`data row ${row + 1} has ${quoted(cell?.trim() ?? "")} in place of a distance`);
}

/** `field` names the text in the error, if it is not a time with the year first. */
export function stampIn(text: string | undefined, field: string): Stamp {
  if (text === undefined) throw new Error(`the DTS file lacks its ${field}`);
  const time = parseTime(text);
  if (time !== undefined) return { time, isLocal: !statesZone(text) };
  throw new Error(`${field} is ${quoted(text)}, which is not a time with the year first`);
}
