import { halvesOf } from "../model/halves.js";
import { textComparer } from "../model/text-order.js";
import type { Value } from "../model/types.js";
import { soleValue, type Vector } from "./records/rows.js";

/** Longer texts would bloat the log. */
const MAX_BOUND_LENGTH = 64;

function textBounds(texts: readonly string[]): [string, string] | undefined {
  const compare = textComparer(texts);
  const min = texts.reduce((a, b) => (compare(b, a) < 0 ? b : a));
  const max = texts.reduce((a, b) => (compare(b, a) > 0 ? b : a));
  return Math.max(min.length, max.length) > MAX_BOUND_LENGTH ? undefined : [min, max];
}

function floatBounds(values: Float64Array): [number, number] | undefined {
  let min = Infinity;
  let max = -Infinity;
  for (let i = 0; i < values.length; i++) {
    if (values[i]! < min) min = values[i]!;
    if (values[i]! > max) max = values[i]!;
  }
  // Equal bounds tell readers that every row has that one value. That would be false with a NaN, or
  // with both 0 and -0.
  return min < max ? [min, max] : undefined;
}

/**
 * Where the least value starts, or the greatest if `flip` inverts every bit. It compares 32-bit
 * halves, since reading each whole value would allocate a bigint.
 */
function extremeAt(words: Int32Array, flip: 0 | -1): number {
  // With its top bit inverted, the unsigned half compares as a signed one.
  const flipLow = flip ^ (1 << 31);
  let best = 0;
  for (let at = 0; at < words.length; at += 2) {
    const high = words[at + 1]! ^ flip;
    const bestHigh = words[best + 1]! ^ flip;
    const isLower = (words[at]! ^ flipLow) < (words[best]! ^ flipLow);
    if (high < bestHigh || (high === bestHigh && isLower)) best = at;
  }
  return best;
}

function int64Bounds(values: BigInt64Array): [bigint, bigint] {
  const words = halvesOf(values);
  const [least, greatest] = [extremeAt(words, 0), extremeAt(words, -1)];
  return [values[least / 2]!, values[greatest / 2]!];
}

/** The least and greatest value, NaN aside, of a vector with no nulls and no unused text. */
export function bounds(vector: Vector): [Value, Value] | undefined {
  if (vector.layout === "text") return textBounds(vector.dictionary);
  const sole = soleValue(vector);
  if (sole != null && !Number.isNaN(sole)) return [sole, sole];
  if (vector.layout === "float") return floatBounds(vector.values);
  if (vector.layout === "int64") return int64Bounds(vector.values);
  return [!vector.values.includes(0), vector.values.includes(1)];
}
