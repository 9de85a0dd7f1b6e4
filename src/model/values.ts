/** Reads single values of a record, typed or in their JSON form. */
import { counted, quoted } from "../wording.js";
import { MAX_DIMS, MAX_NAME_LENGTH, MAX_TEXT_LENGTH } from "./limits.js";
import { INT64_MAX, INT64_MIN, parseDuration, parseTime, TIME_MAX, TIME_MIN } from "./time.js";

/** What is wrong with a value. Callers add the field and the line on the way up. */
export class ValueError extends Error {
  field = "";
}

export function describe(value: unknown): string {
  if (typeof value === "string") return quoted(value);
  if (Array.isArray(value)) return "a list";
  if (value instanceof Date) return "a Date";
  if (value === undefined) return "nothing";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

export function expected(what: string, value: unknown): ValueError {
  return new ValueError(`expected ${what}, not ${describe(value)}`);
}

/** Adds the field in which an error arose. */
export function within(error: unknown, field: string): unknown {
  const name = /^\w{1,80}$/.test(field) ? field : quoted(field);
  if (error instanceof ValueError) error.field = error.field ? `${name}.${error.field}` : name;
  return error;
}

export function readObject(value: unknown): Record<string, unknown> {
  // Entries of a Map or Date are not properties, and would be dropped in silence.
  const plain = typeof value === "object" && value !== null && !(Symbol.iterator in value);
  if (!plain || value instanceof Date) throw expected("an object", value);
  return value as Record<string, unknown>;
}

export function readText(value: unknown, limit = MAX_TEXT_LENGTH): string {
  if (typeof value !== "string") throw expected("text", value);
  if (value.length > limit) {
    throw new ValueError(`is longer than the limit of ${counted(limit, "character")}`);
  }
  if (!value.isWellFormed()) throw new ValueError("holds half of a surrogate pair");
  return value;
}

export function readBool(value: unknown): boolean {
  if (typeof value !== "boolean") throw expected("true or false", value);
  return value;
}

const INTEGER = /^[+-]?\d{1,30}$/;

export function readInt(value: unknown, what = "a whole number"): bigint {
  if (typeof value === "number" && Number.isInteger(value)) {
    if (Number.isSafeInteger(value)) return BigInt(value);
    throw new ValueError(`${value} is too large to be exact; write it as text, in quotes`);
  }
  const int = typeof value === "string" && INTEGER.test(value) ? BigInt(value) : value;
  if (typeof int !== "bigint") throw expected(what, value);
  if (int < INT64_MIN || int > INT64_MAX) throw new ValueError(`${int} does not fit in 64 bits`);
  return int;
}

export function readCount(value: unknown): number {
  const count = Number.isSafeInteger(value) ? (value as number) : Number(readInt(value));
  if (count < 0 || count > Number.MAX_SAFE_INTEGER) throw expected("a count, from 0", value);
  return count;
}

const FLOATS_THAT_JSON_LACKS: readonly unknown[] = ["NaN", "Infinity", "-Infinity", "-0"];

export function readFloat(value: unknown): number {
  if (typeof value === "number") return value;
  if (FLOATS_THAT_JSON_LACKS.includes(value)) return Number(value);
  throw expected('a number, "NaN", "Infinity", "-Infinity" or "-0"', value);
}

export function readTime(value: unknown): bigint {
  const time = typeof value === "string" ? parseTime(value) : value;
  if (typeof time !== "bigint") throw expected('a time such as "2024-01-31T12:00:00Z"', value);
  if (time < TIME_MIN || time > TIME_MAX) {
    throw new ValueError(`${describe(value)} is outside the years 1678 to 2261`);
  }
  return time;
}

export function readDuration(value: unknown): bigint {
  const spelt = typeof value === "string" && !INTEGER.test(value) && value.length < 100;
  return readInt(spelt ? (parseDuration(value) ?? value) : value, "whole nanoseconds");
}

function readList<T>(value: unknown, readItem: (item: unknown) => T, most = MAX_DIMS): T[] {
  if (!Array.isArray(value)) throw expected("a list", value);
  if (value.length > most) throw new ValueError(`has more than ${most} items`);
  return Array.from(value, readItem);
}

export const readName = (value: unknown): string => readText(value, MAX_NAME_LENGTH);

export const readDims = (value: unknown): string[] => readList(value, readName);

export const readShape = (value: unknown): number[] => readList(value, readCount);

export const readIds = (value: unknown): number[] => readList(value, readCount, Infinity);
