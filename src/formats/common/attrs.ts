import type { Attr } from "../../model/record.js";
import { INT64_MAX } from "../../model/time.js";
import { canonicalUnit } from "../../units/spelling.js";

/** These are fields of the patch record, or processing history, and so are not attrs. */
const NOT_ATTRS = new Set([
  "history",
  "dims",
  "coords",
  "dtype",
  "path",
  "file_format",
  "file_version",
]);

/**
 * A patch's attrs from stored values: a bigint is an int, a number is a float, an array of one
 * element is that element, and an `Attr` is kept. `data_units` is always a unit. Left out are
 * private names (`_x`), empty text, null, undefined, NaN, infinities, lists and anything else.
 */
export function attrsOf(
  values: Record<string, unknown> | Iterable<readonly [string, unknown]>,
): Record<string, Attr> {
  const attrs: Record<string, Attr> = {};
  function add(name: string, value: unknown): void {
    // This also keeps `__proto__` from being assigned.
    if (name === "" || name[0] === "_" || NOT_ATTRS.has(name)) return;
    const plain = attrOf(value);
    const attr = name === "data_units" && typeof plain === "string" ? unitAttr(plain) : plain;
    if (attr !== undefined) attrs[name] = attr;
  }
  if (Symbol.iterator in values) for (const [name, value] of values) add(name, value);
  else for (const name in values) add(name, values[name]);
  return attrs;
}

/** Those that `attrsOf` leaves out for their names. Empty text counts, as a type that was blank. */
export function privateAttrsOf(values: Iterable<readonly [string, unknown]>): Record<string, Attr> {
  const attrs = [...values]
    .filter(([name]) => /^_(?!_|source)/.test(name))
    .map(([name, value]) => [name, value === "" ? value : attrOf(value)]);
  return Object.fromEntries(attrs.filter(([, attr]) => attr !== undefined));
}

/** Undefined if the text names no unit. */
export function unitAttr(text: string | undefined): Attr | undefined {
  const value = canonicalUnit(text ?? "");
  return value ? { kind: "unit", value } : undefined;
}

function attrOf(value: unknown): Attr | undefined {
  if (typeof value === "string") return value || undefined;
  if (typeof value === "boolean") return value;
  if (typeof value === "number") {
    return Number.isFinite(value) ? { kind: "float", value } : undefined;
  }
  if (typeof value === "bigint") {
    const fits = value <= INT64_MAX && value >= -INT64_MAX - 1n;
    return fits ? { kind: "int", value } : attrOf(Number(value));
  }
  if (typeof value !== "object" || value === null) return undefined;
  if ("kind" in value) {
    const attr = value as Extract<Attr, object>;
    return typeof attr.value === "number" && !Number.isFinite(attr.value) ? undefined : attr;
  }
  if (!("length" in value) || value.length !== 1) return undefined;
  const only = (value as ArrayLike<unknown>)[0];
  return attrOf(
    /^(Int|Uint)\d+Array$/.test(value.constructor.name) ? BigInt(only as number) : only,
  );
}
