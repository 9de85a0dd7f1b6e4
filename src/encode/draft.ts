import { roleOf } from "../model/keys.js";
import { MAX_OWN_COLUMNS, PART_CELLS, PART_TEXT_LENGTH } from "../model/limits.js";
import { type Layout, layoutOf, type Value } from "../model/types.js";
import {
  lengthOf,
  MAX_SHARED_TEXTS,
  presence,
  type RowBatch,
  rowRange,
  sliceVector,
  soleValue,
  takeRows,
  type Vector,
} from "./records/rows.js";

/** A column without its nulls, so that thousands of rare attrs take little memory. */
export interface SparseColumn {
  vector: Vector;
  /** The row of each value. Absent if they are rows 0, 1, 2 and so on. */
  at: Int32Array | undefined;
}

/** The column with its nulls, and with its rows in the given order, if any. */
export function densify({ vector, at }: SparseColumn, rows: number, order?: Int32Array): Vector {
  const length = lengthOf(vector);
  if (length === rows)
    return order && soleValue(vector) === undefined ? takeRows(vector, order) : vector;
  const slots = new Int32Array(rows).fill(-1);
  for (let slot = 0; slot < length; slot++) slots[at ? at[slot]! : slot] = slot;
  return takeRows(vector, order ? order.map((row) => slots[row]!) : slots);
}

/** The rows of one part, not yet sorted. */
export interface Draft {
  rows: number;
  columns: Map<string, SparseColumn>;
  full: boolean;
}

const BYTES: Record<Layout, number> = { text: 4, bool: 1, float: 8, int64: 8 };

/** A value that repeats is only counted. Its copies are written in one go when another value comes. */
export class ColumnBuilder {
  readonly layout: Layout;
  length = 0;
  readonly #owner: DraftBuilder;
  #at: number[] | undefined;
  #dictionary: string[] = [];
  #codeOf = new Map<string, number>();
  #last: Value | undefined;
  #lastLength = 0;
  /** The slots from here on repeat the one before, and are not yet filled. */
  #filled = 0;
  #expected = 8;
  #capacity = 0;
  // Views of one buffer; each layout uses its own, which keeps the stores monomorphic.
  #bytes = new Uint8Array(0);
  #codes = new Int32Array(0);
  #floats = new Float64Array(0);
  #ints = new BigInt64Array(0);

  constructor(owner: DraftBuilder, layout: Layout) {
    this.#owner = owner;
    this.layout = layout;
  }

  add(value: Value): void {
    if (!Object.is(value, this.#last)) this.#startRun(value);
    const owner = this.#owner;
    const slot = this.length++;
    owner.textLength += this.#lastLength;
    if (owner.rows !== slot) this.#noteRow(slot, owner.rows);
  }

  /** Adds each row's value, if it has one, starting at the draft's next row. */
  addVector(vector: Vector): void {
    const rows = lengthOf(vector);
    const sole = soleValue(vector);
    if (sole === null) return;
    const first = this.#owner.rows;
    const isPresent = presence(vector);
    const present = isPresent && rowRange(0, rows).filter(isPresent);
    const count = present?.length ?? rows;
    if (sole === undefined) this.#copy(present ? takeRows(vector, present) : vector, count);
    else {
      if (!Object.is(sole, this.#last)) this.#startRun(sole);
      this.#owner.textLength += this.#lastLength * rows;
    }
    for (let i = 0; i < count && (present || first !== this.length); i++) {
      const row = first + (present ? present[i]! : i);
      if (row !== this.length + i) this.#noteRow(this.length + i, row);
    }
    this.length += count;
  }

  #noteRow(slot: number, row: number): void {
    this.#at ??= Array.from(rowRange(0, slot));
    this.#at.push(row);
  }

  #startRun(value: Value): void {
    const slot = this.length;
    this.#endRun(1);
    this.#last = value;
    if (typeof value === "string") {
      this.#codes[slot] = this.#code(value);
      this.#lastLength = value.length;
    } else if (typeof value === "bigint") this.#ints[slot] = value;
    else if (typeof value === "number") this.#floats[slot] = value;
    else this.#bytes[slot] = value ? 1 : 0;
  }

  /** The caller fills the next `slots`. */
  #endRun(slots: number): void {
    const { length } = this;
    const filled = this.#filled;
    if (length + slots > this.#capacity) this.#grow(length + slots);
    if (filled < length) {
      const values = this.#values();
      values.fill(values[filled - 1] as never, filled, length);
    }
    this.#filled = length + slots;
  }

  #copy(dense: Vector, count: number): void {
    this.#endRun(count);
    this.#last = undefined;
    if (dense.layout !== "text") {
      this.#values().set(dense.values as never, this.length);
      return;
    }
    this.#copyText(dense.codes, dense.dictionary, this.#codes.subarray(this.length));
  }

  #copyText(codes: Int32Array, dictionary: readonly string[], into: Int32Array): void {
    const ours = new Int32Array(dictionary.length).fill(-1);
    let textLength = 0;
    for (let i = 0; i < codes.length; i++) {
      const code = codes[i]!;
      if (ours[code] === -1) ours[code] = this.#code(dictionary[code]!);
      into[i] = ours[code]!;
      textLength += dictionary[code]!.length;
    }
    this.#owner.textLength += textLength;
  }

  #code(text: string): number {
    if (this.#dictionary.length >= MAX_SHARED_TEXTS) return this.#dictionary.push(text) - 1;
    let code = this.#codeOf.get(text);
    if (code === undefined) {
      code = this.#dictionary.push(text) - 1;
      this.#codeOf.set(text, code);
    }
    return code;
  }

  #values() {
    if (this.layout === "text") return this.#codes;
    if (this.layout === "bool") return this.#bytes;
    return this.layout === "float" ? this.#floats : this.#ints;
  }

  #grow(needed: number): void {
    this.#capacity = Math.max(needed, this.#expected, this.#capacity * 2);
    const bytes = new Uint8Array(this.#capacity * BYTES[this.layout]);
    bytes.set(this.#bytes);
    this.#use(bytes);
  }

  #use(bytes: Uint8Array<ArrayBuffer>): void {
    this.#bytes = bytes;
    if (this.layout === "text") this.#codes = new Int32Array(bytes.buffer);
    if (this.layout === "float") this.#floats = new Float64Array(bytes.buffer);
    if (this.layout === "int64") this.#ints = new BigInt64Array(bytes.buffer);
  }

  /** Hands over the values, and starts afresh. */
  take(): SparseColumn {
    this.#endRun(0);
    const { layout, length } = this;
    const values = this.#values().subarray(0, length);
    const vector = (
      layout === "text"
        ? { layout, codes: values, dictionary: this.#dictionary }
        : { layout, values }
    ) as Vector;
    const at = this.#at && Int32Array.from(this.#at);
    this.#expected = Math.max(8, length);
    this.length = this.#capacity = this.#filled = 0;
    this.#at = this.#last = undefined;
    this.#dictionary = [];
    this.#codeOf = new Map();
    this.#use(new Uint8Array(0));
    return { vector, at };
  }
}

/** Gathers rows until they fill a part. Values go to row `rows`, which the caller then raises. */
export class DraftBuilder {
  rows = 0;
  textLength = 0;
  readonly columns = new Map<string, ColumnBuilder>();
  readonly #partRows: number;

  constructor(partRows: number) {
    this.#partRows = partRows;
  }

  column(key: string): ColumnBuilder {
    let column = this.columns.get(key);
    if (!column) {
      column = new ColumnBuilder(this, layoutOf(roleOf(key).type));
      this.columns.set(key, column);
    }
    return column;
  }

  get #width(): number {
    return Math.min(this.columns.size, MAX_OWN_COLUMNS);
  }

  get isFull(): boolean {
    const cells = this.rows * this.#width;
    return this.rows >= this.#partRows || cells >= PART_CELLS || this.textLength > PART_TEXT_LENGTH;
  }

  /** Adds the batch's rows from `from` on, as many as fit. Returns the first that did not. */
  addRows(batch: RowBatch, from: number): number {
    let longestRow = 1;
    for (const [key, vector] of batch.columns) {
      this.column(key);
      if (vector.layout !== "text") continue;
      longestRow += vector.dictionary.reduce((most, text) => Math.max(most, text.length), 0);
    }
    const room = Math.min(
      this.#partRows - this.rows,
      PART_CELLS / this.#width - this.rows,
      (PART_TEXT_LENGTH - this.textLength) / longestRow,
    );
    const to = Math.min(batch.rows, from + Math.max(1, Math.ceil(room)));
    for (const [key, vector] of batch.columns) {
      this.column(key).addVector(sliceVector(vector, from, to));
    }
    this.rows += to - from;
    return to;
  }

  take(): Draft {
    const draft: Draft = { rows: this.rows, columns: new Map(), full: this.isFull };
    for (const key of [...this.columns.keys()].sort()) {
      const column = this.columns.get(key)!;
      if (column.length > 0) draft.columns.set(key, column.take());
    }
    this.rows = this.textLength = 0;
    return draft;
  }
}
