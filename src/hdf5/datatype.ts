import { type Cursor, corrupt, widthFor } from "./cursor.js";

export interface NumberType {
  kind: "int" | "uint" | "float";
  size: number;
  bigEndian: boolean;
  /** An integer that uses all its bits, or an IEEE 754 float. */
  isStandard: boolean;
  /** Only floats have these. */
  fields?: FloatFields;
}

/** Where the parts of a float lie, in bits from its least significant one. */
export interface FloatFields {
  signAt: number;
  exponentAt: number;
  exponentBits: number;
  mantissaAt: number;
  mantissaBits: number;
  exponentBias: number;
  /** IEEE 754 leaves out the mantissa's leading 1, and x86's long double stores it. */
  impliesLeadingOne: boolean;
}

export interface Member {
  name: string;
  offset: number;
  type: Datatype;
}

/** `size` is the number of bytes that one element takes in the file. */
export type Datatype =
  | NumberType
  | ({ size: number } & (
      | { kind: "text"; ascii: boolean; spacePadded: boolean }
      | { kind: "compound"; members: Member[] }
      /** Names by their bytes, in hexadecimal. */
      | { kind: "enum"; names: Map<string, string> }
      | { kind: "sequence"; of: Datatype }
      | { kind: "bitfield" | "reference" | "variable text" | "other" }
    ));

/** In the order in which the format numbers them. */
const CLASSES =
  "integer float time string bitfield opaque compound reference enum variable array complex".split(
    " ",
  );
const MAX_NESTING = 16;
const VAX_ORDER = 0x40;
/** By the float's bytes. */
const IEEE_EXPONENT_BITS: Record<number, number> = { 2: 5, 4: 8, 8: 11 };

export function parseDatatype(message: Cursor, depth = 0): Datatype {
  const tag = message.uint(1);
  const version = tag >> 4;
  const bits = message.uint(3);
  const size = message.uint(4);
  if (size === 0 || depth > MAX_NESTING) throw corrupt("a type is not valid");
  const inner = () => parseDatatype(message, depth + 1);
  const bigEndian = (bits & 1) !== 0;
  switch (CLASSES[tag & 15]) {
    case "integer":
      return {
        kind: bits & 8 ? "int" : "uint",
        size,
        bigEndian,
        isStandard: usesAllBits(message, size),
      };
    case "float": {
      const isFull = usesAllBits(message, size);
      const fields = floatFields(message, bits);
      const isStandard = isFull && !(bits & VAX_ORDER) && isIeee(fields, size);
      return { kind: "float", size, bigEndian, isStandard, fields };
    }
    case "string":
      return { kind: "text", size, ascii: (bits & 0xf0) === 0, spacePadded: (bits & 15) === 2 };
    case "bitfield":
      message.skip(4);
      return { kind: "bitfield", size };
    case "compound": {
      const members = Array.from({ length: bits & 0xffff }, () => {
        const name = message.terminatedText(version < 3);
        const offset = message.uint(version < 3 ? 4 : widthFor(size));
        message.skip(version === 1 ? 28 : 0);
        return { name, offset, type: inner() };
      });
      return { kind: "compound", size, members };
    }
    case "reference":
      return { kind: (bits & 15) === 0 ? "reference" : "other", size };
    case "enum": {
      inner();
      const names = Array.from({ length: bits & 0xffff }, () =>
        message.terminatedText(version < 3),
      );
      const entries = names.map((name) => [message.take(size).toString("hex"), name] as const);
      return { kind: "enum", size, names: new Map(entries) };
    }
    case "variable": {
      const of = inner();
      return (bits & 15) === 1 ? { kind: "variable text", size } : { kind: "sequence", size, of };
    }
    // A scan decodes none of the rest, but must skip them to reach a compound's next member.
    case "time":
      message.skip(2);
      break;
    case "opaque":
      message.skip(bits & 0xff);
      break;
    case "array": {
      const rank = message.uint(1);
      message.skip(version < 3 ? 3 + 8 * rank : 4 * rank);
      inner();
      break;
    }
    case "complex":
      inner();
  }
  return { kind: "other", size };
}

function usesAllBits(message: Cursor, size: number): boolean {
  const [firstBit, bits] = [message.uint(2), message.uint(2)];
  return firstBit === 0 && bits === 8 * size;
}

function isIeee(fields: FloatFields, size: number): boolean {
  const { signAt, exponentAt, exponentBits, mantissaAt, mantissaBits, exponentBias } = fields;
  return (
    fields.impliesLeadingOne &&
    exponentBits === IEEE_EXPONENT_BITS[size] &&
    exponentBias === 2 ** (exponentBits - 1) - 1 &&
    signAt === 8 * size - 1 &&
    exponentAt === signAt - exponentBits &&
    mantissaAt === 0 &&
    mantissaBits === exponentAt
  );
}

function floatFields(message: Cursor, bits: number): FloatFields {
  return {
    signAt: (bits >> 8) & 0xff,
    exponentAt: message.uint(1),
    exponentBits: message.uint(1),
    mantissaAt: message.uint(1),
    mantissaBits: message.uint(1),
    exponentBias: message.uint(4),
    impliesLeadingOne: ((bits >> 4) & 3) === 2,
  };
}

const NULL_SPACE = 2;

/** A scalar has the shape [], and a null dataspace, which holds no value, has [0]. */
export function parseShape(dataspace: Cursor): number[] {
  const [version, rank] = [dataspace.uint(1), dataspace.uint(1)];
  if (dataspace.skip(1).uint(1) === NULL_SPACE && version > 1) return [0];
  dataspace.skip(version === 1 ? 4 : 0);
  const shape: number[] = [];
  while (shape.length < rank) shape.push(dataspace.length());
  if (!shape.every(Number.isSafeInteger)) throw corrupt("a shape is not valid");
  return shape;
}

export function countOf(shape: number[]): number {
  return shape.reduce((count, length) => count * length, 1);
}
