/** Turns a draft into one part: its sorted Parquet bytes, and its summary for the log. */

import {
  keyOf,
  listsValues,
  roleOf,
  SORT_KEYS,
  storedName,
  TIMESTAMP_COPIES,
} from "../model/keys.js";
import { textComparer } from "../model/text-order.js";
import { type Encodings, valueToText, versionToWrite } from "../model/types.js";
import { bounds } from "./bounds.js";
import { type Draft, densify } from "./draft.js";
import { foldIntoOverflow, overflowType, rarestKeys } from "./overflow.js";
import { type StoredVector, writeParquet } from "./parquet.js";
import { pathRanges } from "./paths.js";
import { lengthOf, rowRange, type TextVector, type Vector } from "./records/rows.js";
import { summariseRuns } from "./runs/summarise-runs.js";
import { setRangesOf } from "./set-ranges.js";
import type { EncodedPart, PartColumn, PartSummary } from "./summary.js";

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

/** Undefined if the rows are in order already, as they mostly are. */
function sortOrder({ rows, columns }: Draft): Int32Array | undefined {
  const comparers = SORT_KEYS.flatMap((key) => {
    const column = columns.get(key);
    return column ? [rowComparer(densify(column, rows))] : [];
  });
  const compare = comparers.reduceRight((next, first) => (a, b) => first(a, b) || next(a, b));
  for (let row = 1; row < rows; row++) {
    if (compare(row - 1, row) > 0) return rowRange(0, rows).sort(compare);
  }
  return undefined;
}

export function encodePart(draft: Draft, encodings: Encodings | undefined): EncodedPart {
  const order = sortOrder(draft);
  const all = new Map(draft.columns);
  const rare = rarestKeys([...all].map(([key, { vector }]) => [key, lengthOf(vector)]));
  if (rare.length > 0) all.set("overflow", foldIntoOverflow(draft, rare));
  for (const [key, copy] of TIMESTAMP_COPIES) if (all.has(key)) all.set(copy, all.get(key)!);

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
    if (vector.layout === "text" && listsValues(key)) {
      column.units = [...new Set(vector.dictionary)].sort();
    }
    if (overflows.has(key)) column.overflow = true;
    else stored.push({ name: column.name, type, vector: densify(sparse, draft.rows, order) });
    const range = key === "overflow" ? undefined : bounds(vector);
    columns.push(column);
    summary.counts.push(lengthOf(vector));
    summary.min.push(range ? valueToText(range[0], type) : null);
    summary.max.push(range ? valueToText(range[1], type) : null);
  }
  const dense = new Map(stored.map(({ name, vector }) => [keyOf(name), vector]));
  const runSummary = summariseRuns(
    summary,
    (key) => dense.get(key) ?? densify(all.get(key)!, draft.rows, order),
  );
  if (runSummary) summary.runSummary = runSummary;
  const setRanges = setRangesOf(draft);
  if (setRanges) summary.setRanges = setRanges;
  return { bytes: writeParquet(stored, draft.rows), summary };
}
