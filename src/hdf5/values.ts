import type { Cursor } from "./cursor.js";
import type { Datatype, NumberType } from "./datatype.js";
import type { Hdf5File } from "./file.js";
import { globalHeapObject } from "./heaps.js";

/** Where an object is in the file. */
export class Reference {
  constructor(readonly address: number) {}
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

/** What a decoded value costs in memory, roughly. */
const VALUE_BYTES = 128;

/** NumPy's name for a type of number. Undefined for other types. */
export function dtypeOf({ kind, size }: Datatype): keyof typeof NUMBER_ARRAYS | undefined {
  const name = `${kind}${size * 8}`;
  return name in NUMBER_ARRAYS ? (name as keyof typeof NUMBER_ARRAYS) : undefined;
}

/** Undefined for other types. */
export function decodeNumbers(type: Datatype, bytes: Buffer): NumberArray | undefined {
  const dtype = dtypeOf(type);
  if (!dtype) return undefined;
  const copy = new Uint8Array(bytes);
  if ((type as NumberType).bigEndian) {
    for (let at = 0; at < copy.length; at += type.size) copy.subarray(at, at + type.size).reverse();
  }
  return new NUMBER_ARRAYS[dtype](copy.buffer);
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
      const number = decodeNumbers(type, element.take(type.size))?.[0];
      return number === undefined || type.kind === "float" ? number : BigInt(number);
    }
    case "text":
      return type.spacePadded ? element.text(type.size).trimEnd() : element.text(type.size);
    case "bitfield":
      // This is how PyTables stores a boolean.
      return type.size === 1 ? element.uint(1) !== 0 : undefined;
    case "enum": {
      // And this is how h5py does.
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
