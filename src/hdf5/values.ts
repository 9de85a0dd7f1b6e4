import type { Cursor } from "./cursor.js";
import type { Datatype, FloatFields, NumberType } from "./datatype.js";
import type { Hdf5File } from "./file.js";
import { globalHeapObject } from "./heaps.js";

/** Where an object is in the file. */
export class Reference {
  constructor(readonly address: number) {}
}

/** An integer is a bigint, a compound is a map, and any other type is undefined. */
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

/** Most attributes are one of these, and a typed array for each would be slow. */
const WIDE_NUMBERS = {
  int: (bytes: Buffer, at: number) => bytes.readBigInt64LE(at),
  uint: (bytes: Buffer, at: number) => bytes.readBigUInt64LE(at),
  float: (bytes: Buffer, at: number) => bytes.readDoubleLE(at),
};

/** What a decoded value costs in memory, roughly. */
const VALUE_BYTES = 128;

/** Half floats and long doubles, which have no typed array and are decoded to float64. */
const OTHER_FLOATS = ["float16", "float96", "float128"];

/** NumPy's name for a type of number. Undefined for other types. */
export function dtypeOf({ kind, size }: Datatype): string | undefined {
  const name = `${kind}${size * 8}`;
  return name in NUMBER_ARRAYS || OTHER_FLOATS.includes(name) ? name : undefined;
}

/** Undefined unless the type is a number. */
export function decodeNumbers(type: Datatype, bytes: Buffer): NumberArray | undefined {
  const dtype = dtypeOf(type);
  if (!dtype) return undefined;
  const { size, bigEndian, fields } = type as NumberType;
  const copy = new Uint8Array(bytes);
  if (bigEndian) {
    for (let at = 0; at < copy.length; at += size) copy.subarray(at, at + size).reverse();
  }
  if (dtype in NUMBER_ARRAYS) {
    return new NUMBER_ARRAYS[dtype as keyof typeof NUMBER_ARRAYS](copy.buffer);
  }
  return Float64Array.from({ length: copy.length / size }, (_, index) =>
    floatFrom(copy.subarray(index * size, (index + 1) * size), fields!),
  );
}

function floatFrom(littleEndian: Uint8Array, fields: FloatFields): number {
  const word = littleEndian.reduceRight((word, byte) => (word << 8n) | BigInt(byte), 0n);
  const field = (at: number, bits: number) => Number(BigInt.asUintN(bits, word >> BigInt(at)));
  const sign = field(fields.signAt, 1) ? -1 : 1;
  const exponent = field(fields.exponentAt, fields.exponentBits);
  const fractionBits = fields.mantissaBits - (fields.impliesLeadingOne ? 0 : 1);
  const fraction = field(fields.mantissaAt, fractionBits) / 2 ** fractionBits;
  if (exponent === 2 ** fields.exponentBits - 1) return fraction ? Number.NaN : sign * Infinity;
  const mantissa = exponent === 0 ? 2 * fraction : 1 + fraction;
  return sign * mantissa * 2 ** (exponent - fields.exponentBias);
}

export function decodeValues(file: Hdf5File, type: Datatype, count: number, data: Cursor): Value[] {
  const values: Value[] = [];
  while (values.length < count) values.push(decode(file, type, data.part(type.size)));
  return values;
}

function decode(file: Hdf5File, type: Datatype, element: Cursor): Value {
  file.spend(VALUE_BYTES + type.size);
  switch (type.kind) {
    case "int":
    case "uint":
    case "float": {
      if (type.size === 8 && !type.bigEndian)
        return WIDE_NUMBERS[type.kind](element.bytes, element.at);
      const number = decodeNumbers(type, element.take(type.size))?.[0];
      return number === undefined || type.kind === "float" ? number : BigInt(number);
    }
    case "text":
      return type.spacePadded ? element.text(type.size).trimEnd() : element.text(type.size);
    case "bitfield":
      // PyTables stores a boolean as a bitfield of one byte.
      return type.size === 1 ? element.uint(1) !== 0 : undefined;
    case "enum": {
      // h5py stores a boolean as an enum of FALSE and TRUE.
      const name = type.names.get(element.take(type.size).toString("hex"));
      return name === "TRUE" || name === "FALSE" ? name === "TRUE" : name;
    }
    case "compound":
      return new Map(
        type.members.map(({ name, offset, type }) => [
          name,
          decode(file, type, element.copy().skip(offset).part(type.size)),
        ]),
      );
    case "reference": {
      const address = element.optionalAddress();
      return address ? new Reference(address) : undefined;
    }
    case "variable text":
    case "sequence": {
      const length = element.uint(4);
      if (length === 0) return type.kind === "sequence" ? [] : "";
      file.spend(length);
      const stored = globalHeapObject(file, element.address(), element.uint(4));
      return type.kind === "sequence"
        ? decodeValues(file, type.of, length, stored)
        : stored.text(length);
    }
    case "other":
      return undefined;
  }
}

/** Vendors often store one value as an array of one. */
function scalarOf(value: Value): Value {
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
