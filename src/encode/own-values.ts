/** A corrected row keeps its file's own values beside the corrected ones. See spec/corrections.md. */

import { halvesOf } from "../model/halves.js";
import { isOwnKey, ownKey, roleOf } from "../model/keys.js";
import { compareValues } from "../model/text-order.js";
import { layoutOf } from "../model/types.js";
import { allRows, hasRows, isEveryRow, noRows, type RowMask, rowsThat, without } from "./masks.js";
import {
  nullVector,
  type RowBatch,
  soleValue,
  type TextVector,
  type Vector,
  valueAt,
} from "./records/rows.js";

export const columnOrNulls = ({ rows, columns }: RowBatch, key: string): Vector =>
  columns.get(key) ?? nullVector(layoutOf(roleOf(key).type), rows);

/**
 * The same texts, each listed once, and no others. Without this a dictionary would keep what every
 * earlier rule had put in it, and double with each blend of a column with its own copy.
 */
function compacted(codes: Int32Array, dictionary: readonly string[]): TextVector {
  const codeOf = new Map<string, number>();
  const moved = new Int32Array(dictionary.length).fill(-1);
  const recode = (code: number): number => {
    if (code < 0) return code;
    if (moved[code]! < 0) {
      const text = dictionary[code]!;
      if (!codeOf.has(text)) codeOf.set(text, codeOf.size);
      moved[code] = codeOf.get(text)!;
    }
    return moved[code]!;
  };
  return { layout: "text", codes: codes.map(recode), dictionary: [...codeOf.keys()] };
}

/**
 * Takes `chosen` in the mask's rows, and `other` elsewhere. It changes neither, since batches share
 * vectors.
 */
export function blend(mask: RowMask, chosen: Vector, other: Vector): Vector {
  if (isEveryRow(mask)) return chosen;
  if (!hasRows(mask)) return other;
  if (chosen.layout === "text") {
    const { codes, dictionary } = other as TextVector;
    const moved = (code: number) => (code < 0 ? code : code + dictionary.length);
    return compacted(
      codes.map((code, row) => (mask[row] ? moved(chosen.codes[row]!) : code)),
      dictionary.concat(chosen.dictionary),
    );
  }
  const rest = other as typeof chosen;
  const values = rest.values.slice();
  const valid = mask.map((isChosen, row) => (isChosen ? chosen : rest).valid?.[row] ?? 1);
  const isWide = chosen.layout !== "bool";
  const from = isWide ? halvesOf(chosen.values) : chosen.values;
  const to = isWide ? halvesOf(values as Float64Array) : (values as Uint8Array);
  for (let at = 0; at < to.length; at++) if (mask[isWide ? at >> 1 : at]) to[at] = from[at]!;
  return { layout: chosen.layout, values, valid } as Vector;
}

/** Those of the rows `among` in which the two differ. */
export function differing(among: RowMask, a: Vector | undefined, b: Vector | undefined): RowMask {
  const [x, y] = [a, b].map((vector) => (vector ? soleValue(vector) : null));
  if (a === b || (x !== undefined && Object.is(x, y))) return noRows(among.length);
  if (x !== undefined && y !== undefined) return among;
  if (a?.layout !== "int64" || b?.layout !== "int64" || a.valid || b.valid) {
    return rowsThat(among, (row) => !Object.is(valueAt(a, row), valueAt(b, row)));
  }
  // Compare 32-bit halves, since reading each whole value would allocate a bigint.
  const [first, second] = [halvesOf(a.values), halvesOf(b.values)];
  return rowsThat(
    among,
    (row) => first[2 * row] !== second[2 * row] || first[2 * row + 1] !== second[2 * row + 1],
  );
}

/** Those of the rows `among` whose JSON in this column passes the test. */
export function rowsWhoseJson<Json>(
  batch: RowBatch,
  key: "own_keys" | "correction_ids" | "moved_through" | "kept_corrections",
  test: (json: Json) => boolean,
  among: RowMask = allRows(batch.rows),
): RowMask {
  const vector = batch.columns.get(key) as TextVector | undefined;
  const sole = vector ? (soleValue(vector) as string | null | undefined) : null;
  if (sole !== undefined) return sole && test(JSON.parse(sole)) ? among : noRows(batch.rows);
  const { codes, dictionary } = vector!;
  const verdicts = new Map([[-1, false]]);
  return rowsThat(among, (row) => {
    const code = codes[row]!;
    if (!verdicts.has(code)) verdicts.set(code, test(JSON.parse(dictionary[code]!)));
    return verdicts.get(code)!;
  });
}

/** A column of sorted JSON lists, with an item added in the mask's rows. */
export function withItem(vector: Vector, mask: RowMask, item: string | number): Vector {
  const { codes, dictionary } = vector as TextVector;
  const lists = [...dictionary];
  const longer = new Map<number, number>();
  const lengthen = (code: number): number => {
    if (!longer.has(code)) {
      const items = new Set([...JSON.parse(dictionary[code] ?? "[]"), item]);
      longer.set(code, lists.push(JSON.stringify([...items].sort(compareValues))) - 1);
    }
    return longer.get(code)!;
  };
  const next =
    isEveryRow(mask) && soleValue(vector) !== undefined
      ? new Int32Array(codes.length).fill(lengthen(codes[0]!))
      : codes.map((code, row) => (mask[row] ? lengthen(code) : code));
  return compacted(next, lists);
}

/**
 * Changes a column in the mask's rows. Each row keeps, as its own value, the one that it had before
 * any correction.
 */
export function keepingOwn(batch: RowBatch, key: string, next: Vector, mask: RowMask): RowBatch {
  const isKept = rowsWhoseJson<string[]>(batch, "own_keys", (keys) => keys.includes(key), mask);
  const isFirst = without(mask, isKept);
  const [before, own] = [columnOrNulls(batch, key), columnOrNulls(batch, ownKey(key))];
  const columns = new Map(batch.columns)
    .set(key, blend(mask, next, before))
    .set(ownKey(key), blend(isFirst, before, own))
    .set("own_keys", withItem(columnOrNulls(batch, "own_keys"), isFirst, key));
  return { rows: batch.rows, columns };
}

/** The keys that any of these values of `own_keys` names. */
export const keysListedIn = (lists: readonly string[]): Set<string> =>
  new Set(lists.flatMap((json): string[] => JSON.parse(json)));

/** The rows as they were before any correction. The same batch if none has touched them. */
export function withOwnValues(batch: RowBatch): RowBatch {
  const listed = batch.columns.get("own_keys") as TextVector | undefined;
  if (!listed?.codes.some((code) => code >= 0)) return batch;
  const columns = new Map([...batch.columns].filter(([key]) => !isOwnKey(key)));
  columns.delete("own_keys");
  for (const key of keysListedIn(listed.dictionary)) {
    const mask = rowsWhoseJson<string[]>(batch, "own_keys", (keys) => keys.includes(key));
    columns.set(key, blend(mask, columnOrNulls(batch, ownKey(key)), columnOrNulls(batch, key)));
  }
  return { rows: batch.rows, columns };
}
