import type { CoordAddress } from "../../model/array-address.js";
import type { Attr, Coord } from "../../model/record.js";
import { type RunRows, runId } from "../../model/runs.js";
import { readThrough } from "../../model/samples/address-reads.js";
import { type Decoder, sizeOf } from "../../model/samples/samples.js";
import type { ScannedAddress, ScannedPatch } from "../../model/scanner.js";
import { quoted } from "../../wording.js";
import { isUneven, notedAddress } from "./coord-values.js";
import { type TimeRuns, timeAddress } from "./time-runs.js";

/** An array of samples in a file, such as an HDF5 dataset. `path` names it in errors. */
export interface StoredArray {
  path: string;
  shape: number[];
  arrayAddress?: ScannedAddress | undefined;
  /** For an array that no address describes. */
  decoder?: Decoder | undefined;
}

/** The same array, for a format that knows more of its address than the container does. */
export const addressed = (
  { path, shape }: StoredArray,
  arrayAddress: ScannedAddress | undefined,
): StoredArray => ({ path, shape, arrayAddress });

/** Describes the coord over the rows of one run, or over all rows if none are given. */
export type CoordByRun = (rows?: RunRows) => Coord;

/** What a format knows of one array. */
export interface ArrayDescription {
  /** By default "0". */
  id?: string;
  dims: string[];
  /** Only if it is not the stored array's own, as when blocks are joined or the end is unwritten. */
  shape?: number[];
  /** The coord `time`, if the file stores its times and so may have gaps. */
  time?: TimeRuns;
  coords: Record<string, Coord | CoordByRun>;
  attrs: Record<string, Attr>;
}

/** One patch for each run of the array. Every format that is built on HDF5 makes its patches here. */
export function patchesOf(data: StoredArray, array: ArrayDescription): ScannedPatch[] {
  const patches = runsOf(data, array);
  for (const [at, patch] of patches.entries()) {
    const coords = patch.array_address && coordAddresses(patch, array, at);
    if (coords) patch.array_address = { ...patch.array_address!, coords };
  }
  return patches;
}

/** Of the uneven coords that lie along the patch's dims, where those are known. */
function coordAddresses(
  { dims, shape, coords }: ScannedPatch,
  array: ArrayDescription,
  run: number,
) {
  let found: Record<string, CoordAddress> | undefined;
  for (const name in coords) {
    const coord = coords[name]!;
    const lengths = isUneven(coord) && coord.dims?.map((dim) => shape[dims.indexOf(dim)]!);
    if (!lengths || sizeOf(lengths) !== coord.count) continue;
    const stated = array.coords[name];
    const address = stated ? notedAddress(stated) : timeAddress(array.time!, run);
    if (address) found = { ...found, [name]: address };
  }
  return found;
}

function runsOf(data: StoredArray, array: ArrayDescription): ScannedPatch[] {
  const { id = "0", dims, shape = data.shape, time } = array;
  if (shape.length !== dims.length) throw wrongShape(data, dims);
  const attrs: Record<string, Attr> = time?.hiddenGaps
    ? { ...array.attrs, hidden_gaps: { kind: "int", value: BigInt(time.hiddenGaps) } }
    : array.attrs;
  const isByRun = Object.values(array.coords).some((coord) => typeof coord === "function");
  const coordsOf = (rows?: RunRows) =>
    isByRun ? coordsOfRun(array.coords, rows) : (array.coords as Record<string, Coord>);
  const whole = time ? undefined : coordsOf();
  for (const [axis, dim] of dims.entries()) {
    const coord = dim === "time" && time ? time : (whole ?? array.coords)[dim];
    if (typeof coord === "object" && coord.count !== shape[axis]) {
      throw new Error(
        `${data.path} has ${shape[axis]} samples along ${quoted(dim)}, ` +
          `but that coordinate has ${coord.count} values`,
      );
    }
  }
  const reading = howToRead(data, dims);
  if (!time) return [{ source_patch_id: id, dims, shape, ...reading, attrs, coords: whole! }];
  return time.runs.map((run) => {
    const isWhole = run.to - run.from === time.count;
    return {
      source_patch_id: isWhole ? id : runId(id, run),
      dims,
      shape: shape.with(dims.indexOf("time"), run.to - run.from),
      ...reading,
      attrs,
      coords: { time: run.time, ...coordsOf(isWhole ? undefined : run) },
    };
  });
}

function howToRead({ arrayAddress: address, decoder }: StoredArray, dims: string[]) {
  const read = address?.read;
  if (read) return { decoder: ((ranges) => readThrough(read, address, dims, ranges)) as Decoder };
  return address || !decoder ? { array_address: address } : { decoder };
}

function coordsOfRun(coords: ArrayDescription["coords"], rows?: RunRows): Record<string, Coord> {
  return Object.fromEntries(
    Object.entries(coords).map(([name, coord]) => [
      name,
      typeof coord === "function" ? coord(rows) : coord,
    ]),
  );
}

/** A coordinate's flattened values, from which a run takes its own rows if it runs along time. */
export function coordByRun<T>(
  { dims, shape }: { dims: string[]; shape: number[] },
  values: ArrayLike<T> & { slice(from: number, to: number): Iterable<T> },
  summarise: (values: ArrayLike<T>) => Coord,
): Coord | CoordByRun {
  const axis = dims.indexOf("time");
  if (axis < 0) return summarise(values);
  const stride = shape.slice(axis + 1).reduce((product, length) => product * length, 1);
  const block = stride * shape[axis]!;
  return (rows) => {
    if (!rows) return summarise(values);
    const kept: T[] = [];
    const [from, to] = [rows.from * stride, Math.min(rows.to * stride, block)];
    for (let start = 0; start < values.length; start += block) {
      for (const value of values.slice(start + from, start + to)) kept.push(value);
    }
    return summarise(kept);
  };
}

/** The shape of an array that must have exactly these dimensions. */
export function lengthsOf<Dim extends string>(
  data: StoredArray,
  ...dims: Dim[]
): Record<Dim, number> {
  const { shape } = data;
  if (shape.length !== dims.length) throw wrongShape(data, dims);
  return Object.fromEntries(dims.map((dim, axis) => [dim, shape[axis]])) as Record<Dim, number>;
}

function wrongShape({ path, shape }: StoredArray, dims: string[]): Error {
  return new Error(`${path} has shape (${shape.join(", ")}), not (${dims.join(", ")})`);
}
