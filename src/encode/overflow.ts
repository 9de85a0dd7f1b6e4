/** A part's rarest columns share one column of JSON objects, from key to the value as text. */

import { roleOf, TIMESTAMP_COPIES } from "../model/keys.js";
import { MAX_OWN_COLUMNS } from "../model/limits.js";
import { parseTag, type TypeVersion, valueFromText, valueToText } from "../model/types.js";
import type { Draft, SparseColumn } from "./draft.js";
import {
  lengthOf,
  nullVector,
  type RowBatch,
  rowRange,
  setValue,
  takeBatch,
  valueAt,
} from "./records/rows.js";

/** Overflow values are decimal text, whatever the part's other columns use. */
export const overflowType = (key: string): TypeVersion => parseTag(`sh.${roleOf(key).type}.0`);

/** Of these keys and their counts of values, those that do not get a column of their own. */
export function rarestKeys(counts: Iterable<[string, number]>, most = MAX_OWN_COLUMNS): string[] {
  return [...counts]
    .filter(([key]) => key.includes(":") && !TIMESTAMP_COPIES.has(key))
    .sort((a, b) => b[1] - a[1])
    .slice(most)
    .map(([key]) => key);
}

export function foldIntoOverflow(draft: Draft, keys: readonly string[]): SparseColumn {
  const pairs: string[][] = [];
  for (const key of keys) {
    const { vector, at } = draft.columns.get(key)!;
    const type = overflowType(key);
    for (let i = 0, length = lengthOf(vector); i < length; i++) {
      const row = at ? at[i]! : i;
      pairs[row] ??= [];
      pairs[row].push(`"${key}":${JSON.stringify(valueToText(valueAt(vector, i)!, type))}`);
    }
  }
  const dictionary = pairs.flatMap((row) => `{${row.join(",")}}`);
  return {
    vector: { layout: "text", codes: rowRange(0, dictionary.length), dictionary },
    at: Int32Array.from(Object.keys(pairs), Number),
  };
}

/** Rows are unfolded a few at a time, because each may bring columns of its own. */
const EXPANDED_ROWS = 128;

/** Gives each overflow value its own column. */
export function* expandOverflow(batch: RowBatch): Iterable<RowBatch> {
  if (!batch.columns.has("overflow")) return yield batch;
  const types = new Map<string, TypeVersion>();
  for (let from = 0; from < batch.rows; from += EXPANDED_ROWS) {
    const few = takeBatch(batch, rowRange(from, Math.min(batch.rows, from + EXPANDED_ROWS)));
    const overflow = few.columns.get("overflow");
    few.columns.delete("overflow");
    for (let row = 0; row < few.rows; row++) {
      const pairs: Record<string, string> = JSON.parse(String(valueAt(overflow, row) ?? "{}"));
      for (const [key, text] of Object.entries(pairs)) {
        const type = types.get(key) ?? overflowType(key);
        const vector = few.columns.get(key) ?? nullVector(type.layout, few.rows);
        types.set(key, type);
        few.columns.set(key, vector);
        setValue(vector, row, valueFromText(text, type));
      }
    }
    yield few;
  }
}
