/** Many records at once, which a reader can give more cheaply than one object each. */
import { halvesOf } from "../../model/halves.js";
import { PART_ROWS } from "../../model/limits.js";
import type { RecordInput } from "../../model/record.js";
import type { Value } from "../../model/types.js";
import { ValueError } from "../../model/values.js";
import type { AlikeRows } from "../alike.js";
import { bounds } from "../bounds.js";
import { DraftBuilder, densify } from "../draft.js";
import { type BatchStamp, checkEnds, RecordWriter } from "./record-writer.js";
import {
  constantVector,
  presence,
  type RowBatch,
  rowRange,
  soleValue,
  takeRows,
  type Vector,
  valueAt,
} from "./rows.js";

/** Each record is the model of its group, but for the values in `vectors`. */
export interface RecordColumns {
  alike: AlikeRows;
  /** The record of each group's first row. */
  models: readonly RecordInput[];
  /** By key. In one group, every row has a value or none has. */
  vectors: ReadonlyMap<string, Vector>;
  /** The reader numbers every patch of the batch itself, so none can be given twice. */
  areDistinct?: boolean;
}

export class RecordBlock {
  constructor(
    readonly records: () => Iterable<RecordInput>,
    /** The same records, if the reader has them as columns. */
    readonly columns?: RecordColumns,
  ) {}
}

/**
 * The only values that need checking. A number can only be refused for lying out of range, so its
 * extremes are enough.
 */
function valuesToCheck(vector: Vector): readonly Value[] {
  if (vector.layout === "text") return vector.dictionary;
  if (vector.layout !== "int64") return [];
  const isPresent = presence(vector);
  const rows = isPresent && rowRange(0, vector.values.length).filter(isPresent);
  return bounds(rows ? takeRows(vector, rows) : vector)!;
}

/** Long loops have functions of their own, since V8 compiles the whole function around one. */
function checkEach(values: readonly Value[], read: (value: Value) => unknown): void {
  for (let i = 0; i < values.length; i++) read(values[i]!);
}

function anyIntAbove(mins: Int32Array, maxes: Int32Array): boolean {
  for (let low = 0, high = 1; high < mins.length; low += 2, high += 2) {
    if (mins[high]! > maxes[high]!) return true;
    if (mins[high] === maxes[high] && mins[low]! >>> 0 > maxes[low]! >>> 0) return true;
  }
  return false;
}

function anyFloatAbove(mins: Float64Array, maxes: Float64Array): boolean {
  for (let row = 0; row < mins.length; row++) if (mins[row]! > maxes[row]!) return true;
  return false;
}

/** A quick look, which takes whatever lies in the slot of a null for a value. */
function mayDescend(mins: Vector, maxes: Vector): boolean {
  if (mins.layout === "int64" && maxes.layout === "int64") {
    return anyIntAbove(halvesOf(mins.values), halvesOf(maxes.values));
  }
  if (mins.layout !== "float" || maxes.layout !== "float") return true;
  return anyFloatAbove(mins.values, maxes.values);
}

function checkAllEnds({ rows, columns }: RowBatch): void {
  for (const [key, mins] of columns) {
    if (!/^coord:.*:min$/.test(key)) continue;
    const maxes = columns.get(key.replace(/min$/, "max"))!;
    const varies = soleValue(mins) === undefined || soleValue(maxes) === undefined;
    if (!varies || !mayDescend(mins, maxes)) continue;
    for (let row = 0; row < rows; row++) {
      const min = valueAt(mins, row);
      if (min !== null) checkEnds(min, valueAt(maxes, row)!);
    }
  }
}

function writeRows({ alike, models, vectors }: RecordColumns, stamp: BatchStamp) {
  const draft = new DraftBuilder(PART_ROWS);
  const writer = new RecordWriter(draft, stamp);
  for (const model of models) writer.add(model);
  const written = draft.take().columns;
  const batch: RowBatch = { rows: alike.groups.length, columns: new Map() };
  for (const [key, vector] of vectors) {
    const ofModels = written.has(key) ? densify(written.get(key)!, models.length) : undefined;
    const agrees = (row: number, group: number): boolean =>
      Object.is(valueAt(vector, row), valueAt(ofModels, group));
    if (!ofModels || !alike.firsts.every(agrees)) return undefined;
    checkEach(valuesToCheck(vector), writer.readers.get(key)!);
    batch.columns.set(key, vector);
  }
  for (const [key, sparse] of written) {
    if (vectors.has(key)) continue;
    const ofModels = densify(sparse, models.length);
    const sole = soleValue(ofModels);
    batch.columns.set(
      key,
      sole === undefined
        ? takeRows(ofModels, alike.groups)
        : constantVector(ofModels.layout, sole, batch.rows),
    );
  }
  checkAllEnds(batch);
  return batch;
}

/**
 * The rows that `RecordWriter` would make of the records, after its checks. Undefined if it would
 * refuse one, or would store a vector in another way: the records must then be taken one by one.
 */
export function checkedRows(columns: RecordColumns, stamp: BatchStamp): RowBatch | undefined {
  try {
    return writeRows(columns, stamp);
  } catch (error) {
    if (error instanceof ValueError) return undefined;
    throw error;
  }
}
