/** Turns a draft into one part: its sorted Parquet bytes, and its summary for the log. */
import type { Draft, SparseColumn } from "./draft.js";
import { roleOf, SORT_KEYS, storedName, TWINS } from "./keys.js";
import { foldIntoOverflow, overflowType, rarestKeys } from "./overflow.js";
import { type StoredVector, writeParquet } from "./parquet.js";
import { pathRanges } from "./paths.js";
import { lengthOf, rowRange, type TextVector, takeRows, type Vector, valueAt } from "./rows.js";
import type { EncodedPart, PartColumn, PartSummary } from "./summary.js";
import { textComparer } from "./text-order.js";
import { type Encodings, type Value, valueToText, versionToWrite } from "./types.js";

/** Longer texts would bloat the log. */
const MAX_BOUND_LENGTH = 64;

/** The column with its nulls, in the given order of rows. */
function densify({ vector, at }: SparseColumn, order: Int32Array): Vector {
  const length = lengthOf(vector);
  if (length === order.length) return takeRows(vector, order);
  const slots = new Int32Array(order.length).fill(-1);
  for (let slot = 0; slot < length; slot++) slots[at ? at[slot]! : slot] = slot;
  return takeRows(
    vector,
    order.map((row) => slots[row]!),
  );
}

type RowComparer = (a: number, b: number) => number;

function rowComparer(vector: Vector): RowComparer {
  if (vector.layout === "text") {
    const { codes, dictionary } = vector;
    const compare = textComparer(dictionary);
    return (a, b) => {
      const x = codes[a]!;
      const y = codes[b]!;
      return x < 0 || y < 0 ? x - y : compare(dictionary[x]!, dictionary[y]!);
    };
  }
  const { values, valid } = vector;
  return (a, b) =>
    (valid ? valid[b]! - valid[a]! : 0) ||
    (values[a]! < values[b]! ? -1 : values[a]! > values[b]! ? 1 : 0);
}

function sortOrder(draft: Draft): Int32Array {
  const given = rowRange(0, draft.rows);
  const comparers = SORT_KEYS.flatMap((key) => {
    const column = draft.columns.get(key);
    return column ? [rowComparer(densify(column, given))] : [];
  });
  const compare = comparers.reduceRight((next, first) => (a, b) => first(a, b) || next(a, b));
  // An array's sort, unlike a typed array's, takes one pass over rows that are in order already.
  return Int32Array.from(Array.from(given).sort(compare));
}

function bounds(vector: Vector): [Value, Value] | undefined {
  if (vector.layout === "text") {
    const compare = textComparer(vector.dictionary);
    const min = vector.dictionary.reduce((a, b) => (compare(b, a) < 0 ? b : a));
    const max = vector.dictionary.reduce((a, b) => (compare(b, a) > 0 ? b : a));
    return Math.max(min.length, max.length) > MAX_BOUND_LENGTH ? undefined : [min, max];
  }
  const { values } = vector;
  let low = 0;
  while (Number.isNaN(values[low])) low++;
  if (low === values.length) return undefined;
  let high = low;
  for (let i = low; i < values.length; i++) {
    if (values[i]! < values[low]!) low = i;
    else if (values[i]! > values[high]!) high = i;
  }
  return [valueAt(vector, low)!, valueAt(vector, high)!];
}

export function encodePart(draft: Draft, encodings: Encodings | undefined): EncodedPart {
  const order = sortOrder(draft);
  const all = new Map(draft.columns);
  const rare = rarestKeys([...all].map(([key, { vector }]) => [key, lengthOf(vector)]));
  if (rare.length > 0) all.set("overflow", foldIntoOverflow(draft, rare));
  for (const [key, twin] of TWINS) if (all.has(key)) all.set(twin, all.get(key)!);

  const columns: PartColumn[] = [];
  const paths = pathRanges((all.get("source_path")!.vector as TextVector).dictionary);
  const summary: PartSummary = { rows: draft.rows, columns, counts: [], min: [], max: [], paths };
  if (draft.full) summary.full = true;
  const stored: StoredVector[] = [];
  const overflows = new Set(rare);
  for (const [key, sparse] of all) {
    const { vector } = sparse;
    const type = overflows.has(key)
      ? overflowType(key)
      : versionToWrite(roleOf(key).type, encodings);
    const column: PartColumn = { name: storedName(key, type.version), type: type.tag };
    if (vector.layout === "text" && (key === "set" || key.endsWith(":units"))) {
      column.units = [...new Set(vector.dictionary)].sort();
    }
    if (overflows.has(key)) column.overflow = true;
    else stored.push({ name: column.name, type, vector: densify(sparse, order) });
    const range = type.type === "json" || key === "batch" ? undefined : bounds(vector);
    columns.push(column);
    summary.counts.push(lengthOf(vector));
    summary.min.push(range ? valueToText(range[0], type) : null);
    summary.max.push(range ? valueToText(range[1], type) : null);
  }
  return { bytes: writeParquet(stored, draft.rows), summary };
}
