/** Rows that stay in memory for long. They take few bytes, and few objects for the collector to visit. */
import type { Layout, Value } from "../model/types.js";
import {
  constantVector,
  type RowBatch,
  soleValue,
  type TextVector,
  takeRows,
  textVector,
  type Vector,
  valueAt,
} from "./records/rows.js";

interface SoleValue {
  layout: Layout;
  sole: Value | null;
}

/** Text `code` is `joined.slice(offsets[code], offsets[code + 1])`. */
interface JoinedTexts {
  layout: "text";
  codes: Int16Array | Int32Array;
  joined: string;
  offsets: Uint32Array;
}

type KeptColumn = SoleValue | JoinedTexts | Exclude<Vector, TextVector>;

export interface KeptRows {
  rows: number;
  columns: Map<string, KeptColumn>;
  /** About how much memory they hold. */
  bytes: number;
}

const COLUMN_BYTES = 120;
const ARRAY_BYTES = 250;

function keepText(vector: TextVector): SoleValue | JoinedTexts {
  const textAt = (row: number) => valueAt(vector, row) as string | null;
  const distinct = textVector(vector.codes.length, textAt);
  const sole = soleValue(distinct);
  if (sole !== undefined) return { layout: "text", sole };
  const { codes, dictionary } = distinct;
  const offsets = new Uint32Array(dictionary.length + 1);
  for (const [code, text] of dictionary.entries()) offsets[code + 1] = offsets[code]! + text.length;
  const narrow = dictionary.length < 2 ** 15 ? new Int16Array(codes) : codes;
  return { layout: "text", codes: narrow, joined: dictionary.join(""), offsets };
}

function keepColumn(vector: Vector): KeptColumn {
  const sole = soleValue(vector);
  if (sole !== undefined) return { layout: vector.layout, sole };
  return vector.layout === "text" ? keepText(vector) : vector;
}

/** V8 keeps ASCII in one byte a character. */
const textBytes = (text: string): number =>
  (Buffer.byteLength(text) === text.length ? 1 : 2) * text.length;

function bytesOf(column: KeptColumn): number {
  if ("sole" in column) return typeof column.sole === "string" ? textBytes(column.sole) : 0;
  if (column.layout !== "text") {
    return 2 * ARRAY_BYTES + column.values.byteLength + (column.valid?.length ?? 0);
  }
  const { codes, offsets, joined } = column;
  return 2 * ARRAY_BYTES + codes.byteLength + offsets.byteLength + textBytes(joined);
}

export function keepRows({ rows, columns }: RowBatch): KeptRows {
  const kept: KeptRows = { rows, columns: new Map(), bytes: 0 };
  for (const [key, vector] of columns) {
    const column = rows > 0 ? keepColumn(vector) : { layout: vector.layout, sole: null };
    kept.columns.set(key, column);
    kept.bytes += COLUMN_BYTES + bytesOf(column);
  }
  return kept;
}

function keptValue(column: KeptColumn, row: number): Value | null {
  if ("sole" in column) return column.sole;
  if (column.layout !== "text") return valueAt(column, row);
  const code = column.codes[row]!;
  return code < 0 ? null : column.joined.slice(column.offsets[code], column.offsets[code + 1]);
}

function takeColumn(column: KeptColumn, rows: Int32Array): Vector {
  if ("sole" in column) return constantVector(column.layout, column.sole, rows.length);
  if (column.layout !== "text") return takeRows(column, rows);
  return textVector(rows.length, (i) => keptValue(column, rows[i]!) as string | null);
}

/** These rows, as a batch of their own. */
export function takeKept({ columns }: KeptRows, rows: Int32Array): RowBatch {
  const taken = new Map<string, Vector>();
  for (const [key, column] of columns) taken.set(key, takeColumn(column, rows));
  return { rows: rows.length, columns: taken };
}

function wholeColumn(column: KeptColumn, rows: number): Vector {
  if ("sole" in column) return constantVector(column.layout, column.sole, rows);
  if (column.layout !== "text") return column;
  const { codes, joined, offsets } = column;
  const dictionary = Array.from(offsets.subarray(1), (end, code) =>
    joined.slice(offsets[code], end),
  );
  return { layout: "text", codes: Int32Array.from(codes), dictionary };
}

/** Every row of some columns, as a batch. */
export function keptColumns({ rows, columns }: KeptRows, keys: readonly string[]): RowBatch {
  const held = [...new Set(keys)].filter((key) => columns.has(key));
  return { rows, columns: new Map(held.map((key) => [key, wholeColumn(columns.get(key)!, rows)])) };
}
