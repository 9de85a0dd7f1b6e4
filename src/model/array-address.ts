/** Where an array's samples lie in its source. spec/addresses.md has the rules. */
import { counted, quoted } from "../wording.js";
import { MAX_PATH_LENGTH } from "./limits.js";
import { arrayOf } from "./runs.js";
import { compareText } from "./text-order.js";
import {
  expected,
  readCount,
  readObject,
  readShape,
  readText,
  ValueError,
  within,
} from "./values.js";

/** It has `offset` and `strides`, or `dataset`, or `miniseed`. A run has the address of its whole array. */
export interface ArrayAddress {
  /** For a folder source, the file in it. */
  file?: string;
  /** Of the stored values, as NumPy spells it: `<i2`, `>f4`. */
  dtype: string;
  /** In bytes, from the start of the file. */
  offset?: number;
  /** In bytes, one for each dim. */
  strides?: number[];
  /** The path of an HDF5 dataset. */
  dataset?: string;
  /** Records of `length` bytes, `stride` apart, whose start times tell their places in the array. */
  miniseed?: { offset: number; length: number; stride: number; count: number };
  /** Time is stored in blocks. Each gives `length` rows, after `skip` that do not count. */
  blocks?: { length: number; skip?: number; stride?: number };
  /** The type that stored values are turned into, for `missing`, `scale` and `shift`. */
  result?: "float32" | "float64";
  /** Stored values that stand for NaN. */
  missing?: number[];
  scale?: number;
  /** Added after the scale. */
  shift?: number;
  /** By name: where the values are of coords that are not even. */
  coords?: Record<string, CoordAddress>;
}

/** That of an array along the coord's dims. */
export interface CoordAddress extends Omit<ArrayAddress, "coords" | "file" | "miniseed"> {
  /** For times and durations: the nanoseconds in each unit of the stored values. */
  tick?: number;
}

/** Whole numbers are multiplied exactly, and floats as 64-bit floats, rounding halves to even. */
export function ticksToNs(value: number | bigint, tick: number, isFloat: boolean): bigint {
  if (!isFloat) return BigInt(value) * BigInt(tick);
  const nanoseconds = Number(value) * tick;
  const rounded = Math.round(nanoseconds);
  return BigInt(rounded - nanoseconds === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded);
}

const DTYPE = /^(\|(b1|[iu]1)|[<>]([iuf][248]|c8|c16))$/;
export const MAX_MISSING = 16;

/** NumPy's spelling. `kind` is its letter: `i`, `u`, `f`, `c` or `b`. */
export const dtypeCode = (kind: string, bytes: number, bigEndian = false): string =>
  `${bytes === 1 ? "|" : bigEndian ? ">" : "<"}${kind}${bytes}`;

export const isDtypeCode = (code: string): boolean => DTYPE.test(code);

export const bytesOfDtype = (dtype: string): number => Number(dtype.slice(2));

/** An array whose values follow one another, the last dim varying fastest. */
export function packedArray(dtype: string, offset: number, shape: number[]): ArrayAddress {
  const strides = shape.map((_, axis) =>
    shape.slice(axis + 1).reduce((bytes, length) => bytes * length, bytesOfDtype(dtype)),
  );
  return { dtype, offset, strides };
}

/** The narrowest float that NumPy would turn these values into. */
export const floatFor = (dtype: string): "float32" | "float64" =>
  bytesOfDtype(dtype) <= (dtype[1] === "f" ? 4 : 2) ? "float32" : "float64";

type Readers = Record<string, (value: unknown) => unknown>;

/** Properties come out in the readers' order, so that equal addresses are equal text. */
function readProperties(
  value: unknown,
  readers: Readers,
  ...needed: string[]
): Record<string, unknown> {
  const given = readObject(value);
  const other = Object.keys(given).find((name) => !Object.hasOwn(readers, name));
  if (other !== undefined) {
    throw new ValueError(`has no ${quoted(other)}, only ${Object.keys(readers).join(", ")}`);
  }
  const properties: Record<string, unknown> = {};
  for (const name in readers) {
    try {
      if (given[name] != null) properties[name] = readers[name]!(given[name]);
      else if (needed.includes(name)) throw new ValueError("is required");
    } catch (error) {
      throw within(error, name);
    }
  }
  return properties;
}

const matching = (pattern: RegExp, what: string) => (value: unknown) => {
  if (pattern.test(readText(value, MAX_PATH_LENGTH))) return value;
  throw expected(what, value);
};

function readFinite(value: unknown): number {
  if (Number.isFinite(value)) return value as number;
  throw expected("a finite number", value);
}

function readMissing(value: unknown): number[] {
  if (Array.isArray(value) && value.length <= MAX_MISSING) return Array.from(value, readFinite);
  throw expected(`a list of at most ${MAX_MISSING} numbers`, value);
}

const BLOCKS: Readers = { length: readCount, skip: readCount, stride: readCount };

const RECORDS: Readers = {
  offset: readCount,
  length: readCount,
  stride: readCount,
  count: readCount,
};

const SHARED: Readers = {
  dtype: matching(DTYPE, 'a type with its byte order, such as "<i2", ">f4" or "|u1"'),
  offset: readCount,
  strides: readShape,
  dataset: matching(/^\/[^\0]+$/, 'a path from the root, such as "/data"'),
  blocks: (value) => readProperties(value, BLOCKS, "length"),
  result: matching(/^float(32|64)$/, '"float32" or "float64"'),
  missing: readMissing,
  scale: readFinite,
  shift: readFinite,
};

const OF_COORD: Readers = { ...SHARED, tick: readCount };

function readCoordAddresses(value: unknown): Record<string, CoordAddress> {
  const entries = Object.entries(readObject(value)).sort(([a], [b]) => compareText(a, b));
  return Object.fromEntries(
    entries.map(([name, address]) => {
      try {
        return [name, readAddress(address, OF_COORD)];
      } catch (error) {
        throw within(error, name);
      }
    }),
  );
}

export const FILE_NAME = /^(?!\.\.?$)[^/\\\0]+$/;

const OF_ARRAY: Readers = {
  file: matching(FILE_NAME, "the name of a file directly in the folder"),
  ...SHARED,
  miniseed: (value) => readProperties(value, RECORDS, ...Object.keys(RECORDS)),
  coords: readCoordAddresses,
};

export const readArrayAddress = (value: unknown): ArrayAddress => readAddress(value, OF_ARRAY);

function readAddress(value: unknown, properties: Readers): ArrayAddress {
  const address = readProperties(value, properties, "dtype") as unknown as ArrayAddress;
  const { dtype, offset, strides, dataset, miniseed, blocks, result, missing, scale, shift } =
    address;
  if (miniseed && (dataset ?? blocks ?? result) !== undefined) {
    throw new ValueError('cannot have "dataset", "blocks" or "result" with "miniseed"');
  }
  const isFlat = dataset === undefined && !miniseed;
  if ((offset !== undefined) !== isFlat || (strides !== undefined) !== isFlat) {
    throw new ValueError('needs either "offset" and "strides", or "dataset"');
  }
  if (blocks && (blocks.length === 0 || (blocks.stride !== undefined) !== isFlat)) {
    throw new ValueError('"blocks" needs a length above 0, and a stride only with "offset"');
  }
  if (!result && (missing ?? scale ?? shift) !== undefined) {
    throw new ValueError('needs "result" with "missing", "scale" or "shift"');
  }
  if (result && /[bc]/.test(dtype)) throw new ValueError(`cannot turn ${dtype} into ${result}`);
  return address;
}

/** Throws unless the address can be that of an array with these dims. */
export function checkFitsDims(
  { strides, blocks, miniseed }: ArrayAddress,
  dims: readonly unknown[] | null | undefined,
  shape: readonly unknown[] | null | undefined,
): void {
  if (!dims || !shape) throw new ValueError("needs the record's dims and shape");
  if (strides && strides.length !== dims.length) {
    throw new ValueError(`has ${counted(strides.length, "stride")}, but dims has ${dims.length}`);
  }
  if (miniseed && (dims.length !== 2 || shape[0] !== 1)) {
    throw new ValueError('has "miniseed", which needs the shape of one channel by its samples');
  }
  if (blocks && !(strides ? dims.includes("time") : dims[0] === "time")) {
    throw new ValueError('has "blocks", which need the dim "time", and first in a dataset');
  }
}

/** How long a file must be to hold the patch's last sample. 0 if the address does not say. */
export function bytesNeeded(
  { dtype, offset, strides, blocks }: ArrayAddress,
  patch: { source_patch_id: string; dims: string[]; shape: number[] },
): number {
  const { source_patch_id, dims, shape } = patch;
  if (!strides || shape.includes(0)) return 0;
  const reaches = strides.map((stride, axis) => {
    if (dims[axis] !== "time") return (shape[axis]! - 1) * stride;
    const row = (arrayOf(source_patch_id).rows?.to ?? shape[axis]!) - 1;
    if (!blocks) return row * stride;
    const { length, skip = 0 } = blocks;
    return Math.floor(row / length) * blocks.stride! + (skip + (row % length)) * stride;
  });
  return reaches.reduce((sum, reach) => sum + reach, offset! + bytesOfDtype(dtype));
}
