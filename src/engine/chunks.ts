/** Copies DuckDB's vectors whole, which is many times quicker than reading value by value. */
import { createRequire } from "node:module";
import type * as Bindings from "@duckdb/node-bindings";
import type { RowBatch, TextVector, Vector } from "../encode/records/rows.js";

const duckdb: typeof Bindings = createRequire(import.meta.url)("@duckdb/node-bindings");

function readValidity(vector: Bindings.Vector, rows: number): Uint8Array | undefined {
  const bits: Uint8Array | null = duckdb.vector_get_validity(vector, Math.ceil(rows / 64) * 8);
  if (!bits || bits.every((byte) => byte === 0xff)) return undefined;
  const valid = new Uint8Array(rows);
  for (let row = 0; row < rows; row++) valid[row] = (bits[row >> 3]! >> (row & 7)) & 1;
  return valid;
}

/** A string is four words: its length, then up to 12 bytes in place, or a prefix and a pointer. */
const INLINE_BYTES = 12;
/** Less than a page, so that the bytes between two strings are sure to be mapped. */
const MAX_GAP = 2048;
const CACHE_SLOTS = 64;

/** The rows whose four words differ from those of a recent row, and each row's place among them. */
function distinctRows(words: Uint32Array, valid: Uint8Array | undefined, codes: Int32Array) {
  const firsts: number[] = [];
  const cache = new Int32Array(CACHE_SLOTS).fill(-1);
  for (let row = 0, at = 0; row < codes.length; row++, at += 4) {
    if (valid?.[row] === 0) {
      codes[row] = -1;
      continue;
    }
    const a = words[at]!;
    const b = words[at + 1]!;
    const c = words[at + 2]!;
    const d = words[at + 3]!;
    const slot = Math.imul(a ^ b ^ c ^ d, 0x9e3779b1) >>> 26;
    const seen = cache[slot]! * 4;
    const same =
      seen >= 0 &&
      words[seen] === a &&
      words[seen + 1] === b &&
      words[seen + 2] === c &&
      words[seen + 3] === d;
    codes[row] = same ? codes[cache[slot]!]! : firsts.push(row) - 1;
    cache[slot] = row;
  }
  return firsts;
}

function readText(data: Uint8Array, valid: Uint8Array | undefined, rows: number): TextVector {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  const words = new Uint32Array(data.buffer, data.byteOffset, rows * 4);
  const codes = new Int32Array(rows);
  const firsts = distinctRows(words, valid, codes);
  const lengthAt = (code: number): number => words[firsts[code]! * 4]!;
  const addressAt = (code: number): number =>
    words[firsts[code]! * 4 + 2]! + words[firsts[code]! * 4 + 3]! * 2 ** 32;
  const dictionary: string[] = [];
  while (dictionary.length < firsts.length) {
    const first = dictionary.length;
    const at = firsts[first]! * 16;
    if (lengthAt(first) <= INLINE_BYTES) {
      dictionary.push(bytes.toString("utf8", at + 4, at + 4 + lengthAt(first)));
      continue;
    }
    // Strings that lie close together are fetched in one call.
    const start = addressAt(first);
    let end = start + lengthAt(first);
    let past = first + 1;
    for (; past < firsts.length && lengthAt(past) > INLINE_BYTES; past++) {
      const gap = addressAt(past) - end;
      if (gap < 0 || gap > MAX_GAP) break;
      end += gap + lengthAt(past);
    }
    const pointer = data.byteOffset + at + 8;
    const span = duckdb.get_data_from_pointer(data.buffer as ArrayBuffer, pointer, end - start);
    const heap = Buffer.from(span.buffer, span.byteOffset, span.byteLength);
    for (let code = first; code < past; code++) {
      const from = addressAt(code) - start;
      dictionary.push(heap.toString("utf8", from, from + lengthAt(code)));
    }
  }
  return { layout: "text", codes, dictionary };
}

function readVector(vector: Bindings.Vector, type: Bindings.Type, rows: number): Vector {
  const valid = readValidity(vector, rows);
  const copy = (width: number): ArrayBuffer => {
    const bytes = new Uint8Array(duckdb.vector_get_data(vector, rows * width));
    // DuckDB leaves old memory in the slot of a null. Clear it, or Arrow output would leak it.
    for (let row = valid?.indexOf(0) ?? -1; row >= 0; row = valid!.indexOf(0, row)) {
      const next = valid!.indexOf(1, row);
      const end = next < 0 ? rows : next;
      bytes.fill(0, row * width, end * width);
      row = end;
    }
    return bytes.buffer;
  };
  switch (type) {
    case duckdb.Type.VARCHAR:
      return readText(duckdb.vector_get_data(vector, rows * 16), valid, rows);
    case duckdb.Type.BIGINT:
    case duckdb.Type.TIMESTAMP_NS:
      return { layout: "int64", values: new BigInt64Array(copy(8)), valid };
    case duckdb.Type.DOUBLE:
      return { layout: "float", values: new Float64Array(copy(8)), valid };
    case duckdb.Type.BOOLEAN:
      return { layout: "bool", values: new Uint8Array(copy(1)), valid };
    default:
      throw new TypeError(`A batch cannot hold DuckDB's type ${duckdb.Type[type]}.`);
  }
}

export function readChunk(
  chunk: Bindings.DataChunk,
  names: readonly string[],
  types: readonly number[],
): RowBatch {
  const rows = duckdb.data_chunk_get_size(chunk);
  const columns = new Map(
    names.map((name, i) => [
      name,
      readVector(duckdb.data_chunk_get_vector(chunk, i), types[i]!, rows),
    ]),
  );
  return { rows, columns };
}
