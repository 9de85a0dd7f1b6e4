import { type Dataset, type Group, required } from "../../hdf5/node.js";
import type { Value } from "../../hdf5/values.js";
import type { Attr, Coord, Nanoseconds } from "../../model/record.js";
import type { ScannedPatch, ScannedSource } from "../../model/scanner.js";
import { parseTime } from "../../model/time.js";
import { quoted } from "../../wording.js";
import { secondsToNs, storedTimeAxis, type TemporalCoord } from "./axis.js";

/** Given a file's root group. Undefined for a file of another format. */
export type Hdf5Format = (root: Group) => ScannedSource | undefined;

/** A patch whose shape is the lengths of the coordinates named by `dims`. */
export function patchOf(
  dims: string[],
  coords: Record<string, Coord>,
  attrs: Record<string, Attr>,
): ScannedPatch {
  const shape = dims.map((dim) => required(coords[dim]?.count, `the axis ${quoted(dim)}`));
  return { dims, shape, attrs, coords };
}

/** The shape of a dataset that must have exactly these dimensions. */
export function lengthsOf<Dim extends string>(data: Dataset, ...dims: Dim[]): Record<Dim, number> {
  const { shape } = data;
  if (shape.length !== dims.length) {
    throw new Error(`${data.path} has shape (${shape.join(", ")}), not (${dims.join(", ")})`);
  }
  return Object.fromEntries(dims.map((dim, axis) => [dim, shape[axis]])) as Record<Dim, number>;
}

export function requiredTime(text: string | undefined, what: string): Nanoseconds {
  const time = parseTime(required(text, what).trim());
  if (time === undefined) throw new Error(`${what} is not a time: ${quoted(text!)}`);
  return time;
}

/** The axis `time`, from a dataset of seconds since 1970. */
export function storedSecondsAxis(seconds: Dataset): TemporalCoord {
  return storedTimeAxis("time", Array.from(seconds.floats(), secondsToNs));
}

export function microsecondsToNs(microseconds: number): Nanoseconds {
  if (!Number.isFinite(microseconds)) throw new Error(`${microseconds} is not a possible time`);
  return BigInt(Math.round(microseconds)) * 1000n;
}

export function attributesOf(node: Group | Dataset, except: RegExp): [string, Value][] {
  return node.attributeNames
    .filter((name) => !except.test(name))
    .map((name) => [name, node.attribute(name)]);
}
