import { halvesOf } from "../../model/halves.js";
import { roleOf } from "../../model/keys.js";
import { type Layout, layoutOf, type Value } from "../../model/types.js";

/** Row i holds `dictionary[codes[i]]`, or null if its code is -1. Entries may repeat. */
export interface TextVector {
  layout: "text";
  codes: Int32Array;
  dictionary: string[];
}

interface FixedVector<L extends Layout, Values> {
  layout: L;
  values: Values;
  /** One byte a row, 0 for null. Absent if no row is null. */
  valid?: Uint8Array | undefined;
}

export type Vector =
  | TextVector
  | FixedVector<"int64", BigInt64Array>
  | FixedVector<"float", Float64Array>
  | FixedVector<"bool", Uint8Array>;

/** Decoded columns of equal length. A column that is absent is null in every row. */
export interface RowBatch {
  rows: number;
  columns: Map<string, Vector>;
}

export function nullVector(layout: Layout, rows: number): Vector {
  if (layout === "text") return { layout, codes: new Int32Array(rows).fill(-1), dictionary: [] };
  const valid = new Uint8Array(rows);
  if (layout === "int64") return { layout, values: new BigInt64Array(rows), valid };
  if (layout === "float") return { layout, values: new Float64Array(rows), valid };
  return { layout, values: new Uint8Array(rows), valid };
}

export const lengthOf = (vector: Vector): number =>
  (vector.layout === "text" ? vector.codes : vector.values).length;

export function valueAt(vector: Vector | undefined, row: number): Value | null {
  if (!vector) return null;
  if (vector.layout === "text") {
    const code = vector.codes[row]!;
    return code < 0 ? null : vector.dictionary[code]!;
  }
  if (vector.valid?.[row] === 0) return null;
  return vector.layout === "bool" ? vector.values[row] === 1 : vector.values[row]!;
}

/** Reads a column of text, or gives `absent`. In a long loop it is quicker than `valueAt`. */
export function textsOf(vector: Vector | undefined, absent: string): (row: number) => string {
  if (vector?.layout !== "text") return () => absent;
  const { codes, dictionary } = vector;
  return (row) => (codes[row]! < 0 ? absent : dictionary[codes[row]!]!);
}

/** Tells whether a row has a value. Undefined if every row has. */
export function presence(vector: Vector): ((row: number) => boolean) | undefined {
  if (vector.layout === "text") {
    const { codes } = vector;
    return codes.includes(-1) ? (row) => codes[row]! >= 0 : undefined;
  }
  const { valid } = vector;
  return valid?.includes(0) ? (row) => valid[row] !== 0 : undefined;
}

export function setValue(vector: Vector, row: number, value: Value): void {
  if (vector.layout === "text") {
    vector.codes[row] = vector.dictionary.push(value as string) - 1;
    return;
  }
  if (vector.valid) vector.valid[row] = 1;
  if (vector.layout === "int64") vector.values[row] = value as bigint;
  else vector.values[row] = Number(value);
}

export function constantVector(layout: Layout, value: Value | null, rows: number): Vector {
  if (value === null) return nullVector(layout, rows);
  if (layout === "text")
    return { layout, codes: new Int32Array(rows), dictionary: [value as string] };
  const values = new { int64: BigInt64Array, float: Float64Array, bool: Uint8Array }[layout](rows);
  return { layout, values: values.fill(value as never), valid: undefined } as Vector;
}

/** Whether the bytes are one item of this width, over and over. */
export function isRepetition({ buffer, byteOffset, byteLength }: ArrayBufferView, width: number) {
  const bytes = Buffer.from(buffer, byteOffset, byteLength);
  return bytes.compare(bytes, 0, byteLength - width, width) === 0;
}

/** The value of every row, or null if all are null. Undefined if they differ, or may. */
export function soleValue(vector: Vector): Value | null | undefined {
  if (vector.layout === "text") {
    return isRepetition(vector.codes, 4) ? valueAt(vector, 0) : undefined;
  }
  const { valid, values } = vector;
  if (valid && !isRepetition(valid, 1)) return undefined;
  if (valid?.[0] === 0) return null;
  return isRepetition(values, values.BYTES_PER_ELEMENT) ? valueAt(vector, 0) : undefined;
}

/** These rows, in the same memory. */
export function sliceVector(vector: Vector, from: number, to: number): Vector {
  if (vector.layout === "text") return { ...vector, codes: vector.codes.subarray(from, to) };
  const [values, valid] = [vector.values.subarray(from, to), vector.valid?.subarray(from, to)];
  return { layout: vector.layout, values, valid } as Vector;
}

/** Row i of the result is row `rows[i]` of `vector`, or null where that is -1. */
export function takeRows(vector: Vector, rows: Int32Array): Vector {
  const length = rows.length;
  if (vector.layout === "text") {
    const codes = new Int32Array(length);
    for (let i = 0; i < length; i++) codes[i] = rows[i]! < 0 ? -1 : vector.codes[rows[i]!]!;
    return { layout: "text", codes, dictionary: vector.dictionary };
  }
  const taken = nullVector(vector.layout, length) as typeof vector;
  const valid = taken.valid!;
  let present = 0;
  for (let i = 0; i < length; i++) {
    valid[i] = rows[i]! < 0 || vector.valid?.[rows[i]!] === 0 ? 0 : 1;
    present += valid[i]!;
  }
  if (vector.layout === "bool") {
    for (let i = 0; i < length; i++) if (valid[i]) taken.values[i] = vector.values[rows[i]!]!;
  } else {
    // Copy 32-bit halves, since reading each whole value would allocate a bigint.
    const [from, to] = [halvesOf(vector.values), halvesOf(taken.values)];
    for (let i = 0; i < length; i++) {
      if (!valid[i]) continue;
      to[2 * i] = from[2 * rows[i]!]!;
      to[2 * i + 1] = from[2 * rows[i]! + 1]!;
    }
  }
  if (present === length) taken.valid = undefined;
  return taken;
}

export function takeBatch(batch: RowBatch, rows: Int32Array): RowBatch {
  const columns = new Map([...batch.columns].map(([key, vector]) => [key, takeRows(vector, rows)]));
  return { rows: rows.length, columns };
}

export function rowRange(from: number, to: number): Int32Array {
  const rows = new Int32Array(to - from);
  for (let i = 0; i < rows.length; i++) rows[i] = from + i;
  return rows;
}

/** A column with one value in every row. */
export const repeated = (key: string, value: Value, rows: number): Vector =>
  constantVector(layoutOf(roleOf(key).type), value, rows);

function shiftCodes(codes: Int32Array, by: number, into: Int32Array): void {
  for (let row = 0; row < codes.length; row++) into[row] = codes[row]! < 0 ? -1 : codes[row]! + by;
}

/** The rows of all the batches, in turn. */
export function concatBatches(batches: readonly RowBatch[]): RowBatch {
  const rows = batches.reduce((sum, batch) => sum + batch.rows, 0);
  const columns = new Map<string, Vector>();
  let first = 0;
  for (const batch of batches) {
    for (const [key, vector] of batch.columns) {
      if (!columns.has(key)) columns.set(key, nullVector(vector.layout, rows));
      const whole = columns.get(key)!;
      const offset = whole.layout === "text" ? whole.dictionary.length : 0;
      if (vector.layout === "text" && whole.layout === "text") {
        shiftCodes(vector.codes, offset, whole.codes.subarray(first));
        for (const text of vector.dictionary) whole.dictionary.push(text);
      } else if (vector.layout !== "text" && whole.layout !== "text") {
        whole.values.set(vector.values as never, first);
        if (vector.valid) whole.valid!.set(vector.valid, first);
        else whole.valid!.fill(1, first, first + batch.rows);
      }
    }
    first += batch.rows;
  }
  return { rows, columns };
}

/** Past this many distinct texts a column is taken to be unique, and look-ups only cost time. */
export const MAX_SHARED_TEXTS = 2048;

export function textVector(rows: number, textAt: (row: number) => string | null): TextVector {
  const codes = new Int32Array(rows);
  const dictionary: string[] = [];
  const codeOf = new Map<string, number>();
  for (let row = 0; row < rows; row++) {
    const text = textAt(row);
    const isShared = dictionary.length < MAX_SHARED_TEXTS;
    let code = text === null ? -1 : isShared ? codeOf.get(text) : undefined;
    if (code === undefined) {
      code = dictionary.push(text!) - 1;
      if (isShared) codeOf.set(text!, code);
    }
    codes[row] = code;
  }
  return { layout: "text", codes, dictionary };
}
