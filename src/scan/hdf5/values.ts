import type { Metadata } from "h5wasm";
import { counted, formatBytes } from "../../wording.js";
import type { H5Module } from "./library.js";

/** Where an object is in the file. */
export class Reference {
  constructor(readonly address: bigint) {}
}

/** An integer is a bigint, a compound is a map, and what we have no use for is undefined. */
export type Value =
  string | boolean | number | bigint | Reference | Map<string, Value> | Value[] | undefined;

const NUMBER_ARRAYS = {
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
};

export type NumberArray = InstanceType<(typeof NUMBER_ARRAYS)[keyof typeof NUMBER_ARRAYS]>;

const INTEGER = 0;
const FLOAT = 1;
const STRING = 3;
const BITFIELD = 4;
const COMPOUND = 6;
const REFERENCE = 7;
const ENUM = 8;
const SEQUENCE = 9;
const ASCII = 0;
const SPACE_PADDED = 2;

export const MAX_VALUES = 2 ** 23;
export const MAX_BYTES = 2 ** 27;

/** NumPy's name for a type of number. Undefined for other types. */
export function dtypeOf({ type, size, signed }: Metadata): keyof typeof NUMBER_ARRAYS | undefined {
  if (type !== INTEGER && type !== FLOAT) return undefined;
  const name = `${type === FLOAT ? "float" : signed ? "int" : "uint"}${size * 8}`;
  return name in NUMBER_ARRAYS ? (name as keyof typeof NUMBER_ARRAYS) : undefined;
}

export function isFixedAscii(type: Metadata): boolean {
  return type.type === STRING && !type.vlen && type.cset === ASCII;
}

/** Has `fill` write `count` elements into the library's memory, and returns a copy of them. */
export function readBytes(
  h5: H5Module,
  what: string,
  type: Metadata,
  count: number,
  fill: (pointer: bigint) => number,
): Buffer<ArrayBuffer> {
  const length = count * type.size;
  if (count > MAX_VALUES || length > MAX_BYTES) {
    const limit = `${counted(MAX_VALUES, "value")} or ${formatBytes(MAX_BYTES)}`;
    throw new Error(`${what} has ${counted(count, "value")}; a scan reads at most ${limit}`);
  }
  if (length === 0) return Buffer.alloc(0);
  const pointer = h5._malloc(length);
  if (pointer === 0) throw new Error(`no memory to read ${what}`);
  // Space that was never written to may be left as it is found.
  h5.HEAPU8.fill(0, pointer, pointer + length);
  if (fill(BigInt(pointer)) < 0) throw new Error(`${what} cannot be read`);
  const bytes = Buffer.from(h5.HEAPU8.subarray(pointer, pointer + length));
  h5._free(pointer);
  return bytes;
}

export function decodeNumbers(dtype: keyof typeof NUMBER_ARRAYS, bytes: Buffer): NumberArray {
  return new NUMBER_ARRAYS[dtype](new Uint8Array(bytes).buffer);
}

/** Also frees the memory that variable-length elements point to, so decode them exactly once. */
export function decodeValues(h5: H5Module, type: Metadata, bytes: Buffer): Value[] {
  const values: Value[] = [];
  for (let at = 0; at < bytes.length; at += type.size) values.push(decode(h5, type, bytes, at));
  return values;
}

function decode(h5: H5Module, type: Metadata, bytes: Buffer, at: number): Value {
  switch (type.type) {
    case INTEGER:
      return decodeInteger(type, bytes, at);
    case FLOAT:
      if (type.size === 4) return bytes.readFloatLE(at);
      return type.size === 8 ? bytes.readDoubleLE(at) : undefined;
    case STRING:
      return type.vlen ? takeText(h5, bytes.readUInt32LE(at)) : decodeText(type, bytes, at);
    case BITFIELD:
      // This is how PyTables stores a boolean.
      return type.size === 1 ? bytes[at] !== 0 : undefined;
    case ENUM: {
      const number = Number(decodeInteger(type, bytes, at));
      const name = Object.entries(type.enum_type!.members).find(([, n]) => n === number)?.[0];
      return name === "TRUE" || name === "FALSE" ? name === "TRUE" : name;
    }
    case COMPOUND:
      return new Map(
        type.compound_type!.members.map((m) => [m.name, decode(h5, m, bytes, at + m.offset)]),
      );
    case REFERENCE:
      return type.ref_type === "object" ? new Reference(bytes.readBigUInt64LE(at)) : undefined;
    case SEQUENCE: {
      const pointer = bytes.readUInt32LE(at + 4);
      const end = pointer + bytes.readUInt32LE(at) * type.vlen_type!.size;
      const elements = Buffer.from(h5.HEAPU8.subarray(pointer, end));
      h5._free(pointer);
      return decodeValues(h5, type.vlen_type!, elements);
    }
    default:
      return undefined;
  }
}

function decodeInteger({ size, signed }: Metadata, bytes: Buffer, at: number): bigint | undefined {
  if (size === 8) return signed ? bytes.readBigInt64LE(at) : bytes.readBigUInt64LE(at);
  if (size > 6) return undefined;
  return BigInt(signed ? bytes.readIntLE(at, size) : bytes.readUIntLE(at, size));
}

function decodeText(type: Metadata, bytes: Buffer, at: number): string {
  let end = at;
  while (end < at + type.size && bytes[end] !== 0) end++;
  const text = bytes.toString("utf8", at, end);
  return type.strpad === SPACE_PADDED ? text.trimEnd() : text;
}

function takeText(h5: H5Module, pointer: number): string {
  const text = h5.UTF8ToString(pointer);
  h5._free(pointer);
  return text;
}

/** Vendors often store one value as an array of one. */
export function scalarOf(value: Value): Value {
  return Array.isArray(value) && value.length === 1 ? value[0] : value;
}

export function textOf(value: Value): string | undefined {
  const scalar = scalarOf(value);
  return typeof scalar === "string" && scalar !== "" ? scalar : undefined;
}

/** A finite number, which may be stored as text. */
export function numberOf(value: Value): number | undefined {
  const scalar = scalarOf(value);
  if (typeof scalar === "object" || (typeof scalar === "string" && !scalar.trim()))
    return undefined;
  const number = Number(scalar);
  return Number.isFinite(number) ? number : undefined;
}

export function integerOf(value: Value): bigint | undefined {
  const number = numberOf(value);
  return number === undefined ? undefined : BigInt(Math.trunc(number));
}
