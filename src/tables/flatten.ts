import { withoutHiddenAttrs } from "../encode/path-attrs.js";
import {
  nullVector,
  type RowBatch,
  setValue,
  type Vector,
  valueAt,
} from "../encode/records/rows.js";
import { layoutOf } from "../model/types.js";
import type { FlatColumn } from "./flat-columns.js";

function flatVector({ type, keys }: FlatColumn, { rows, columns }: RowBatch): Vector | undefined {
  const vectors = keys.flatMap((key) => columns.get(key) ?? []);
  const layout = layoutOf(type);
  if (vectors.length === 0) return undefined;
  if (vectors.length === 1 && vectors[0]!.layout === layout) return vectors[0];
  const merged = nullVector(layout, rows);
  for (let row = 0; row < rows; row++) {
    const value = vectors.map((vector) => valueAt(vector, row)).find((value) => value !== null);
    if (value != null) setValue(merged, row, value);
  }
  return merged;
}

/** A batch of stored columns, as a batch of these flat ones. */
export function flatten(flat: readonly FlatColumn[], batch: RowBatch): RowBatch {
  const columns = new Map<string, Vector>();
  const shown = withoutHiddenAttrs(batch);
  for (const column of flat) {
    const vector = flatVector(column, shown);
    if (vector) columns.set(column.name, vector);
  }
  return { rows: batch.rows, columns };
}
