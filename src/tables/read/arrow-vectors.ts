/** Arrow's columns as vectors, with the values that `cellReader` gives. */
import { isAscii } from "node:buffer";
import type * as Arrow from "apache-arrow";
import { AlikeRows } from "../../encode/alike.js";
import { arrow } from "../../encode/arrow.js";
import {
  constantVector,
  isRepetition,
  textVector,
  type Vector,
} from "../../encode/records/rows.js";
import { halvesOf } from "../../model/halves.js";
import { layoutOf } from "../../model/types.js";
import { cellReader, NANOSECONDS } from "./arrow-cells.js";
import { scaled, widened } from "./blocks/converted.js";
import type { TypedCell, TypedVector } from "./cells.js";

const { DataType } = arrow;

function offsetsOf({ valueOffsets, length }: Arrow.Data): Int32Array | Float64Array {
  if (valueOffsets instanceof Int32Array) return valueOffsets;
  const halves = halvesOf(valueOffsets);
  const offsets = new Float64Array(length + 1);
  for (let row = 0; row <= length; row++) {
    offsets[row] = (halves[2 * row]! >>> 0) + halves[2 * row + 1]! * 2 ** 32;
  }
  return offsets;
}

/** Longer than this, the text of a whole column might not fit in a string. */
const MAX_DECODED_BYTES = 2 ** 26;

function isEvenlySpaced(offsets: Int32Array | Float64Array, rows: number): boolean {
  const width = offsets[1]! - offsets[0]!;
  for (let row = 0; row < rows; row++)
    if (offsets[row + 1]! - offsets[row]! !== width) return false;
  return true;
}

/** Reads a column of ASCII in one go: as its one value, if it has only one. */
function quickText(data: Arrow.Data) {
  const { type, values, length } = data;
  if (!DataType.isUtf8(type) && !DataType.isLargeUtf8(type)) return undefined;
  const offsets = offsetsOf(data);
  const start = offsets[0]!;
  const bytes = Buffer.from(values.buffer, values.byteOffset + start, offsets[length]! - start);
  if (bytes.length > MAX_DECODED_BYTES || !isAscii(bytes)) return undefined;
  const width = offsets[1]! - start;
  if (isEvenlySpaced(offsets, length) && isRepetition(bytes, width)) {
    return bytes.toString("latin1", 0, width);
  }
  const all = bytes.toString("latin1");
  return (row: number): string => all.slice(offsets[row]! - start, offsets[row + 1]! - start);
}

/** Decodes each entry of a dictionary once. */
function textReader(data: Arrow.Data, read: (row: number) => TypedCell): (row: number) => string {
  if (!DataType.isDictionary(data.type)) return (row) => read(row).value as string;
  const texts: string[] = [];
  return (row) => (texts[Number(data.values[row])] ??= read(row).value as string);
}

/** The values, if they can be had without reading each as a cell. */
function wholeValues({ type, values, length }: Arrow.Data) {
  const all = values?.subarray(0, length);
  if (DataType.isTimestamp(type) || DataType.isDuration(type)) {
    return scaled(all, NANOSECONDS[type.unit]!);
  }
  if (!DataType.isInt(type) && !DataType.isFloat(type)) return undefined;
  if (all instanceof BigInt64Array || all instanceof Float64Array) return all;
  if (all instanceof Float32Array) return new Float64Array(all);
  return DataType.isInt(type) && type.bitWidth < 64 ? widened(all) : undefined;
}

function flagsOf(bits: Uint8Array, offset: number, rows: number): Uint8Array {
  const flags = new Uint8Array(rows);
  for (let row = 0, at = offset; row < rows; row++, at++)
    flags[row] = (bits[at >> 3]! >> (at & 7)) & 1;
  return flags;
}

/**
 * Undefined for lists, and for numbers beyond 64 bits. Some row must have a value. Empty text is
 * null unless it `keepsEmpty`.
 */
export function arrowVector(column: Arrow.Vector, keepsEmpty: boolean): TypedVector | undefined {
  const data = column.data[0]!;
  const rows = data.length;
  const read = cellReader(column)!;
  const valid = data.nullCount > 0 ? flagsOf(data.nullBitmap, data.offset, rows) : undefined;
  const { kind } = read(valid?.indexOf(1) ?? 0);
  if (kind === "list") return undefined;
  const layout = layoutOf(kind);

  if (layout === "text") {
    const kept = (text: string): string | null => (keepsEmpty || text !== "" ? text : null);
    const quick = quickText(data) ?? textReader(data, read);
    if (typeof quick === "string" && !valid) {
      return { kind, vector: constantVector(layout, kept(quick), rows) };
    }
    const textAt = typeof quick === "string" ? () => quick : quick;
    return {
      kind,
      vector: textVector(rows, (row) => (valid?.[row] === 0 ? null : kept(textAt(row)))),
    };
  }

  const isBool = DataType.isBool(data.type);
  const own = isBool ? flagsOf(data.values, data.offset, rows) : wholeValues(data);
  if (own) return { kind, vector: { layout, values: own, valid } as Vector };
  const values = new { int64: BigInt64Array, float: Float64Array, bool: Uint8Array }[layout](rows);
  for (let row = 0; row < rows; row++) {
    if (valid?.[row] === 0) continue;
    const { value } = read(row);
    values[row] = value as never;
    if (layout === "int64" && values[row] !== value) return undefined;
  }
  return { kind, vector: { layout, values, valid } as Vector };
}

/** For a column with no vector: keys that are equal only for equal cells. */
export function cellKeys(column: Arrow.Vector): (row: number) => unknown {
  const data = column.data[0]!;
  const isList = DataType.isList(data.type) || DataType.isLargeList(data.type);
  const items = isList ? column.getChildAt(0) : undefined;
  const hasItems = items && items.nullCount < items.length && cellReader(items);
  const vector = hasItems && arrowVector(items, true)?.vector;
  if (!vector) return (row) => row;
  const offsets = offsetsOf(data);
  const alike = new AlikeRows(items.length);
  alike.splitByValue(vector);
  return (row) => {
    if (!data.getValid(row)) return null;
    let key = "";
    for (let at = offsets[row]!; at < offsets[row + 1]!; at++) key += `${alike.groups[at]},`;
    return key;
  };
}
