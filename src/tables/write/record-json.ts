/** Patch records as JSON. Of the rows that have the same fields, only one is made a record. */
import { AlikeRows } from "../../encode/alike.js";
import { patchRecords } from "../../encode/records/records-from-rows.js";
import {
  type RowBatch,
  soleValue,
  takeBatch,
  textVector,
  valueAt,
} from "../../encode/records/rows.js";
import { jsonValue, recordToJson } from "../../model/json.js";
import { roleOf } from "../../model/keys.js";
import type { Value } from "../../model/types.js";
import { cellStretch, rowText, rowTexts, type Stretch } from "./row-text.js";

/** Stands for the values of a column. No text in an index holds half of a surrogate pair. */
const markerOf = (key: string): string => `\ud800${key}`;
const MARKER_JSON = /"\\ud800([^"]*)"/;

function speller(key: string): (value: Value) => string {
  const { type, scope } = roleOf(key);
  if (type === "int" && scope !== "attr") return String;
  const isTime = type === "time" && key !== "mtime_ns";
  // Digits and times need no escapes.
  return (value) =>
    typeof value === "bigint" ? `"${jsonValue(value, isTime)}"` : JSON.stringify(jsonValue(value));
}

/** For each row, what `recordToJson` gives. */
export function recordTexts(batch: RowBatch): string[] {
  const alike = new AlikeRows(batch.rows);
  const marked: string[] = [];
  for (const [key, vector] of batch.columns) {
    if (soleValue(vector) !== undefined) continue;
    if (vector.layout === "text" && roleOf(key).type === "json") alike.splitByValue(vector);
    else {
      alike.splitByPresence(vector);
      marked.push(key);
    }
  }
  const models = takeBatch(batch, Int32Array.from(alike.firsts));
  for (const key of marked) {
    const vector = models.columns.get(key);
    const markerAt = (row: number) => (valueAt(vector, row) === null ? null : markerOf(key));
    models.columns.set(key, textVector(models.rows, markerAt));
  }
  const stretches = new Map<string, Stretch>();
  const stretchOf = (key: string): Stretch => {
    if (!stretches.has(key))
      stretches.set(key, cellStretch(batch.columns.get(key), speller(key), ""));
    return stretches.get(key)!;
  };
  const writers = patchRecords(models).map((model) => {
    // The markers leave V8's string with two bytes a character, which is slow to join and to encode.
    const fragments = Buffer.from(recordToJson(model)).toString().split(MARKER_JSON);
    return rowText(fragments.map((fragment, i) => (i % 2 === 0 ? fragment : stretchOf(fragment))));
  });
  return rowTexts(batch.rows, (row) => writers[alike.groups[row]!]!(row));
}
