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
  const members: string[][] = [];
  for (const key of keys) {
    const { vector, at } = draft.columns.get(key)!;
    const type = overflowType(key);
    for (let i = 0, length = lengthOf(vector); i < length; i++) {
      const row = at ? at[i]! : i;
      members[row] ??= [];
      members[row].push(`"${key}":${JSON.stringify(valueToText(valueAt(vector, i)!, type))}`);
    }
  }
  const dictionary = members.flatMap((row) => `{${row.join(",")}}`);
  return {
    vector: { layout: "text", codes: rowRange(0, dictionary.length), dictionary },
    at: Int32Array.from(Object.keys(members), Number),
  };
}

/** Rows are unfolded a few at a time, because each may bring columns of its own. */
const EXPANDED_ROWS = 128;

/** Gives each overflow value its own column. */
export function* expandOverflow(batch: RowBatch): Iterable<RowBatch> {
  if (!batch.columns.has("overflow")) return yield batch;
  const types = new Map<string, TypeVersion>();
  for (let from = 0; from < batch.rows; from += EXPANDED_ROWS) {
    const piece = takeBatch(batch, rowRange(from, Math.min(batch.rows, from + EXPANDED_ROWS)));
    const overflow = piece.columns.get("overflow");
    piece.columns.delete("overflow");
    for (let row = 0; row < piece.rows; row++) {
      const members: Record<string, string> = JSON.parse(String(valueAt(overflow, row) ?? "{}"));
      for (const [key, text] of Object.entries(members)) {
        const type = types.get(key) ?? overflowType(key);
        const vector = piece.columns.get(key) ?? nullVector(type.layout, piece.rows);
        types.set(key, type);
        piece.columns.set(key, vector);
        setValue(vector, row, valueFromText(text, type));
      }
    }
    yield piece;
  }
}
