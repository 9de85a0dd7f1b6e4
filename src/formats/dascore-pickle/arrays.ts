/** NumPy arrays in a binary pickle. */
import { bytesOfDtype, dtypeCode, isDtypeCode, packedArray } from "../../model/array-address.js";
import { viewOf } from "../../model/bytes.js";
import { readFlat } from "../../model/samples/address-reads.js";
import { type Decoder, sizeOf } from "../../model/samples/samples.js";
import type { SourceFile } from "../../model/scanner.js";
import { INT64_MIN, parseDuration } from "../../model/time.js";
import type { StoredArray } from "../common/array-patches.js";
import { Call, type Pickled } from "../common/pickle.js";
import { pickledBytes, placeOfBytes } from "./binary-pickle.js";

const MAX_COORD_BYTES = 128 * 1024 * 1024;

type ReadNumber = (view: DataView, offset: number, littleEndian: boolean) => number | bigint;

const NUMBERS: Record<string, ReadNumber> = {
  f8: (view, at, little) => view.getFloat64(at, little),
  f4: (view, at, little) => view.getFloat32(at, little),
  i8: (view, at, little) => view.getBigInt64(at, little),
  i4: (view, at, little) => view.getInt32(at, little),
  i2: (view, at, little) => view.getInt16(at, little),
  i1: (view, at) => view.getInt8(at),
  u8: (view, at, little) => view.getBigUint64(at, little),
  u4: (view, at, little) => view.getUint32(at, little),
  u2: (view, at, little) => view.getUint16(at, little),
  u1: (view, at) => view.getUint8(at),
  b1: (view, at) => view.getUint8(at),
};
const FAMILIES: Record<string, string> = { f: "float", i: "int", u: "uint" };

export const listOf = (value: Pickled | undefined): Pickled[] =>
  Array.isArray(value) ? value : [];

/** NumPy's name for a pickled type of numbers, such as `float32`. */
export function numberTypeName(dtype: Pickled | undefined): string | undefined {
  const [family = "", bytes] = codeOf(dtype);
  return FAMILIES[family] && `${FAMILIES[family]}${8 * Number(bytes)}`;
}

function codeOf(dtype: Pickled | undefined): string {
  const code = dtype instanceof Call ? dtype.args[0] : undefined;
  return typeof code === "string" ? code : "";
}

/** The type and bytes of an array or a scalar, in each of the ways that NumPy pickles one. */
function contentsOf(array: Pickled | undefined): (Pickled | undefined)[] {
  if (!(array instanceof Call)) return [];
  if (array.callee.name === "scalar") return array.args;
  if (array.callee.name === "_frombuffer") return [array.args[1], array.args[0]];
  return [listOf(array.state)[2], listOf(array.state)[4]];
}

/** An array's axes, from the one that varies slowest in memory. Undefined if it has another shape. */
function memoryOrder(array: Call, shape: number[]): number[] | undefined {
  const isBuffer = array.callee.name === "_frombuffer";
  const [, , stated, order, axes] = isBuffer
    ? array.args
    : [0, 0, listOf(array.state)[1], listOf(array.state)[3]];
  const usual = shape.map((_, axis) => axis);
  if (order === "K") {
    // The buffer has the stated shape, and is then transposed by these axes.
    const permutation = listOf(axes).map(Number);
    const lengths = permutation.map((axis) => listOf(stated as Pickled)[axis]);
    return String(lengths) === String(shape)
      ? usual.map((axis) => permutation.indexOf(axis))
      : undefined;
  }
  if (String(listOf(stated as Pickled)) !== String(shape)) return undefined;
  return order === "F" || order === true ? usual.reverse() : usual;
}

/** How to read a patch's samples. Nothing, unless they are plain numbers of this shape. */
export function samplesOf(
  file: SourceFile,
  array: Pickled | undefined,
  shape: number[],
): Pick<StoredArray, "arrayAddress" | "decoder"> {
  const [type, data] = contentsOf(array);
  const [kind = "", ...size] = codeOf(type);
  const isBigEndian = type instanceof Call && listOf(type.state)[1] === ">";
  const dtype = dtypeCode(kind, Number(size.join("")), isBigEndian);
  const order = array instanceof Call && isDtypeCode(dtype) && memoryOrder(array, shape);
  const place = placeOfBytes(data);
  const held = place ? undefined : pickledBytes(file, data, 0);
  if (!order || (place ?? held)?.length !== sizeOf(shape) * bytesOfDtype(dtype)) return {};
  const packed = packedArray(
    dtype,
    place?.offset ?? 0,
    order.map((axis) => shape[axis]!),
  );
  const address = {
    ...packed,
    strides: shape.map((_, axis) => packed.strides![order.indexOf(axis)]!),
  };
  if (!held) return { arrayAddress: address };
  const read = (offset: number, length: number) =>
    new Uint8Array(held.subarray(offset, offset + length));
  const decoder: Decoder = (ranges) =>
    readFlat({ name: "", size: held.length, read }, address, [], ranges);
  return { decoder };
}

export type PickledArray =
  | { kind: "numeric"; values: number[]; dtype: string }
  | { kind: "time" | "duration"; values: BigInt64Array }
  | { kind: "str"; values: string[] };

/** An array's or a scalar's values. Undefined for objects and other rare types. */
export function readArray(file: SourceFile, array: Pickled | undefined): PickledArray | undefined {
  const [dtype, data] = contentsOf(array);
  const bytes = pickledBytes(file, data, MAX_COORD_BYTES);
  if (!bytes || !(dtype instanceof Call)) return undefined;
  const [code, state] = [codeOf(dtype), listOf(dtype.state)];
  const littleEndian = state[1] !== ">";
  const elements = <T>(size: number, read: (offset: number) => T) =>
    Array.from({ length: size > 0 ? bytes.length / size : 0 }, (_, at) => read(at * size));
  const view = viewOf(bytes);

  const readNumber = Object.hasOwn(NUMBERS, code) && NUMBERS[code];
  if (readNumber) {
    const values = elements(Number(code[1]), (at) => Number(readNumber(view, at, littleEndian)));
    return { kind: "numeric", values, dtype: numberTypeName(dtype) ?? "bool" };
  }
  if (code === "M8" || code === "m8") {
    const [name, multiplier] = listOf(listOf(state.at(-1))[1]);
    const unit = pickledBytes(file, name, 8)?.toString() ?? "";
    const tick = /^([WDhms]|[mun]s)$/.test(unit) && typeof multiplier === "bigint";
    const length = tick ? parseDuration(multiplier + unit.toLowerCase()) : undefined;
    if (length === undefined) return undefined;
    const times = elements(8, (at) => view.getBigInt64(at, littleEndian));
    const nanoseconds = times.map((time) => (time === INT64_MIN ? time : time * length));
    return { kind: code === "M8" ? "time" : "duration", values: BigInt64Array.from(nanoseconds) };
  }
  if (!/^U\d+$/.test(code)) return undefined;
  const letters = elements(4, (at) => Math.min(view.getUint32(at, littleEndian), 0x10ffff));
  const width = Number(code.slice(1));
  const labels = elements(4 * width, (at) =>
    letters
      .slice(at / 4, at / 4 + width)
      .map((letter) => (letter ? String.fromCodePoint(letter) : ""))
      .join(""),
  );
  return { kind: "str", values: labels };
}
