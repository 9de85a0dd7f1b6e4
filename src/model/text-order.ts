import type { Value } from "./types.js";

const SURROGATE = /[\ud800-\udfff]/;

const natively = <T>(a: T, b: T): number => (a < b ? -1 : a > b ? 1 : 0);

/** By code point, as UTF-8 bytes and DuckDB sort. JavaScript's own order differs past U+FFFF. */
export function compareText(a: string, b: string): number {
  if (!SURROGATE.test(a) && !SURROGATE.test(b)) return natively(a, b);
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}

/** The quickest comparison that is right for these texts. */
export function textComparer(texts: readonly string[]): (a: string, b: string) => number {
  return texts.some((text) => SURROGATE.test(text)) ? compareText : natively;
}

/** For two values of one type. NaN compares as equal to everything. */
export function compareValues(a: Value, b: Value): number {
  return typeof a === "string" ? compareText(a, b as string) : natively(a, b);
}
