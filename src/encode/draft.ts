import { roleOf } from "../model/keys.js";
import { MAX_OWN_COLUMNS, PART_CELLS, PART_TEXT_LENGTH } from "../model/limits.js";
import { type Layout, layoutOf, type Value } from "../model/types.js";
import { type RowBatch, rowRange, type Vector, valueAt } from "./rows.js";

/** A column without its nulls, so that thousands of rare attrs take little memory. */
export interface SparseColumn {
  vector: Vector;
  /** The row of each value. Absent if they are rows 0, 1, 2 and so on. */
  at: Int32Array | undefined;
}

/** The rows of one part, not yet sorted. */
export interface Draft {
  rows: number;
  columns: Map<string, SparseColumn>;
  full: boolean;
}

/** Past this many distinct texts a column is taken to be unique, and look-ups only cost time. */
const MAX_SHARED_TEXTS = 2048;

const BYTES: Record<Layout, number> = { text: 4, bool: 1, float: 8, int64: 8 };

export class ColumnBuilder {
  readonly layout: Layout;
  length = 0;
  #owner: DraftBuilder;
  #at: number[] | undefined;
  #dictionary: string[] = [];
  #codeOf = new Map<string, number>();
  #lastText: string | undefined;
  #lastCode = -1;
  // Views of one buffer; each setter uses its own, which keeps it monomorphic.
  #capacity = 0;
  #expected = 8;
  #bytes = new Uint8Array(0);
  #codes = new Int32Array(0);
  #floats = new Float64Array(0);
  #ints = new BigInt64Array(0);

  constructor(owner: DraftBuilder, layout: Layout) {
    this.#owner = owner;
    this.layout = layout;
  }

  /** Whether this text was the last one added, and so needs no second check. */
  repeats(text: unknown): boolean {
    return text === this.#lastText && text !== undefined;
  }

  addText(text: string): void {
    if (text !== this.#lastText) {
      const shared = this.#dictionary.length < MAX_SHARED_TEXTS;
      let code = shared ? this.#codeOf.get(text) : undefined;
      if (code === undefined) {
        code = this.#dictionary.push(text) - 1;
        if (shared) this.#codeOf.set(text, code);
      }
      this.#lastText = text;
      this.#lastCode = code;
    }
    this.#owner.textLength += text.length;
    const slot = this.#nextSlot();
    this.#codes[slot] = this.#lastCode;
  }

  addInt64(value: bigint): void {
    const slot = this.#nextSlot();
    this.#ints[slot] = value;
  }

  addFloat(value: number): void {
    const slot = this.#nextSlot();
    this.#floats[slot] = value;
  }

  addBool(value: boolean): void {
    const slot = this.#nextSlot();
    this.#bytes[slot] = value ? 1 : 0;
  }

  add(value: Value): void {
    if (typeof value === "string") this.addText(value);
    else if (typeof value === "bigint") this.addInt64(value);
    else if (typeof value === "number") this.addFloat(value);
    else this.addBool(value);
  }

  #nextSlot(): number {
    const slot = this.length++;
    if (slot === this.#capacity) this.#grow();
    const row = this.#owner.rows;
    if (row !== slot) {
      this.#at ??= Array.from(rowRange(0, slot));
      this.#at.push(row);
    }
    return slot;
  }

  #grow(): void {
    this.#capacity = Math.max(this.#expected, this.#capacity * 2);
    const bytes = new Uint8Array(this.#capacity * BYTES[this.layout]);
    bytes.set(this.#bytes);
    this.#bytes = bytes;
    if (this.layout === "text") this.#codes = new Int32Array(bytes.buffer);
    if (this.layout === "float") this.#floats = new Float64Array(bytes.buffer);
    if (this.layout === "int64") this.#ints = new BigInt64Array(bytes.buffer);
  }

  /** Hands over the values, and starts afresh. */
  take(): SparseColumn {
    const { layout, length } = this;
    const values = { bool: this.#bytes, float: this.#floats, int64: this.#ints };
    const vector = (
      layout === "text"
        ? { layout, codes: this.#codes.subarray(0, length), dictionary: this.#dictionary }
        : { layout, values: values[layout].subarray(0, length) }
    ) as Vector;
    const at = this.#at && Int32Array.from(this.#at);
    this.#expected = Math.max(8, length);
    this.length = this.#capacity = 0;
    this.#at = this.#lastText = undefined;
    this.#bytes = new Uint8Array(0);
    this.#dictionary = [];
    this.#codeOf = new Map();
    this.#codes = new Int32Array(0);
    this.#floats = new Float64Array(0);
    this.#ints = new BigInt64Array(0);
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

  get isFull(): boolean {
    const cells = this.rows * Math.min(this.columns.size, MAX_OWN_COLUMNS);
    return this.rows >= this.#partRows || cells >= PART_CELLS || this.textLength > PART_TEXT_LENGTH;
  }

  /** Adds the batch's rows from `from` on, as many as fit. Returns the first that did not. */
  addRows(batch: RowBatch, from: number): number {
    const first = this.rows;
    const to = Math.min(batch.rows, from + this.#partRows - first);
    for (const [key, vector] of batch.columns) {
      const column = this.column(key);
      for (let row = from; row < to; row++) {
        const value = valueAt(vector, row);
        this.rows = first + row - from;
        if (value !== null) column.add(value);
      }
    }
    this.rows = first + to - from;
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
