import { createRequire } from "node:module";
import type * as Arrow from "apache-arrow";
import { lengthOf, type TextVector, type Vector } from "./records/rows.js";

/** The CommonJS build loads in a third of the time. */
export const arrow: typeof Arrow = createRequire(import.meta.url)("apache-arrow");

function bitmap(flags: ArrayLike<number>, off: number): { bits: Uint8Array; unset: number } {
  const bits = new Uint8Array(Math.ceil(flags.length / 64) * 8);
  let unset = 0;
  for (let i = 0; i < flags.length; i++) {
    if (flags[i] === off) unset++;
    else bits[i >> 3]! |= 1 << (i & 7);
  }
  return { bits, unset };
}

/** Where each text starts in their joined bytes, and where the last ends. */
function startsOf(texts: readonly string[], isAscii: boolean): Int32Array {
  const starts = new Int32Array(texts.length + 1);
  for (let code = 0; code < texts.length; code++) {
    starts[code + 1] =
      starts[code]! + (isAscii ? texts[code]!.length : Buffer.byteLength(texts[code]!));
  }
  return starts;
}

function offsetsOf(codes: Int32Array, starts: Int32Array): Int32Array {
  const offsets = new Int32Array(codes.length + 1);
  for (let row = 0; row < codes.length; row++) {
    const code = codes[row]!;
    offsets[row + 1] = offsets[row]! + (code < 0 ? 0 : starts[code + 1]! - starts[code]!);
  }
  return offsets;
}

function copyTexts(codes: Int32Array, starts: Int32Array, source: Uint8Array, data: Uint8Array) {
  for (let row = 0, to = 0; row < codes.length; row++) {
    const code = codes[row]!;
    if (code < 0) continue;
    for (let at = starts[code]!, end = starts[code + 1]!; at < end; ) data[to++] = source[at++]!;
  }
}

function countsUp(codes: Int32Array): boolean {
  for (let row = 0; row < codes.length; row++) if (codes[row] !== row) return false;
  return true;
}

function utf8({ codes, dictionary }: TextVector): { data: Uint8Array; valueOffsets: Int32Array } {
  const joined = dictionary.join("");
  const source = Buffer.from(joined);
  const starts = startsOf(dictionary, source.length === joined.length);
  const valueOffsets = offsetsOf(codes, starts);
  const size = valueOffsets[codes.length]!;
  if (countsUp(codes)) return { data: source.subarray(0, size), valueOffsets };
  if (dictionary.length === 1) return { data: Buffer.alloc(size, source), valueOffsets };
  const data = new Uint8Array(size);
  copyTexts(codes, starts, source, data);
  return { data, valueOffsets };
}

/**
 * The vector as Arrow data of a type with the same layout; `bytes` stands in for its values.
 * It is made from typed arrays, since apache-arrow's builders round timestamps to milliseconds.
 */
export function arrowData(vector: Vector, type: Arrow.DataType, bytes?: Uint8Array): Arrow.Data {
  const isText = vector.layout === "text";
  let valid: ReturnType<typeof bitmap> | undefined;
  if (isText) valid = vector.codes.includes(-1) ? bitmap(vector.codes, -1) : undefined;
  else valid = vector.valid && bitmap(vector.valid, 0);
  const content = isText
    ? utf8(vector)
    : { data: bytes ?? (vector.layout === "bool" ? bitmap(vector.values, 0).bits : vector.values) };
  const nulls = { nullCount: valid?.unset ?? 0, nullBitmap: valid?.bits };
  return arrow.makeData({ type, length: lengthOf(vector), ...nulls, ...content } as never);
}

export function arrowBatch(
  schema: Arrow.Schema,
  rows: number,
  children: Arrow.Data[],
): Arrow.RecordBatch {
  const type = new arrow.Struct(schema.fields);
  return new arrow.RecordBatch(schema, arrow.makeData({ type, length: rows, children }));
}
