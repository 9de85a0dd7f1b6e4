import { nullVector, type RowBatch, setValue, type Vector, valueAt } from "../encode/rows.js";
import { layoutOf } from "../model/types.js";
import type { FlatColumn } from "./flat-columns.js";

/** The attr from the path, which hides the file's own attr of the same name whatever its kind. */
export function pathKeyOver(key: string): string | undefined {
  const name = /^attr:([^:]*):/.exec(key)?.[1];
  return name === undefined ? undefined : `path:${name}:str`;
}

function flatVector({ type, keys }: FlatColumn, { rows, columns }: RowBatch): Vector | undefined {
  const vectors = keys.flatMap((key) => columns.get(key) ?? []);
  const winner = columns.get(pathKeyOver(keys[0]!) ?? "");
  const layout = layoutOf(type);
  if (vectors.length === 0) return undefined;
  if (vectors.length === 1 && vectors[0]!.layout === layout && !winner) return vectors[0];
  const merged = nullVector(layout, rows);
  for (let row = 0; row < rows; row++) {
    if (valueAt(winner, row) !== null) continue;
    const value = vectors.map((vector) => valueAt(vector, row)).find((value) => value !== null);
    if (value != null) setValue(merged, row, value);
  }
  return merged;
}

/** A batch of stored columns, as a batch of these flat ones. */
export function flatten(flat: readonly FlatColumn[], batch: RowBatch): RowBatch {
  const columns = new Map<string, Vector>();
  for (const column of flat) {
    const vector = flatVector(column, batch);
    if (vector) columns.set(column.name, vector);
  }
  return { rows: batch.rows, columns };
}
