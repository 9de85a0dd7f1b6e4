import type { Attr, Coord, PatchRecord } from "./record.js";
import { formatTime } from "./time.js";

/** The JSON form of a value: exact, with text for what JSON's numbers cannot hold. */
export function jsonValue(value: unknown, isTime = false): unknown {
  if (typeof value === "bigint") return isTime ? formatTime(value) : String(value);
  if (typeof value !== "number") return value;
  if (Object.is(value, -0)) return "-0";
  return Number.isFinite(value) ? value : String(value);
}

function jsonAttr(attr: Attr): unknown {
  if (typeof attr !== "object") return attr;
  return { ...attr, value: jsonValue(attr.value, attr.kind === "time") };
}

function jsonCoord(coord: Coord): unknown {
  const json: Record<string, unknown> = { ...coord };
  if (coord.min !== undefined) json.min = jsonValue(coord.min, coord.kind === "time");
  if (coord.max !== undefined) json.max = jsonValue(coord.max, coord.kind === "time");
  if (coord.step !== undefined) json.step = jsonValue(coord.step);
  return json;
}

function mapValues<T>(object: Record<string, T>, convert: (value: T) => unknown): object {
  // Spread first, so that a name of `__proto__` is an own property when it is assigned.
  const json: Record<string, unknown> = { ...object };
  for (const name in object) json[name] = convert(object[name]!);
  return json;
}

/** The record in its JSON form, ready for `JSON.stringify`. */
export function jsonRecord(record: PatchRecord): Record<string, unknown> {
  const json: Record<string, unknown> = { ...record };
  if (record.mtime_ns !== undefined) json.mtime_ns = String(record.mtime_ns);
  json.attrs = mapValues(record.attrs, jsonAttr);
  json.coords = mapValues(record.coords, jsonCoord);
  return json;
}

/** One line of JSON, which `append` reads back exactly. */
export const recordToJson = (record: PatchRecord): string => JSON.stringify(jsonRecord(record));
