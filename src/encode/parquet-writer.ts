/**
 * Writes Parquet with parquet-wasm, which takes as long over a constant as over any other value.
 * So a column with one value is encoded once, and that chunk serves every row group that has it.
 */
import { createRequire } from "node:module";
import type * as Arrow from "apache-arrow";
import type * as Parquet from "parquet-wasm";
import type { TypeVersion, Value } from "../model/types.js";
import { arrow, arrowBatch, arrowData } from "./arrow.js";
import { ChunkJoiner, type ColumnChunk, columnChunks } from "./chunks/parquet-chunks.js";
import { constantVector, lengthOf, soleValue, type Vector, valueAt } from "./records/rows.js";

export const parquet: typeof Parquet = createRequire(import.meta.url)("parquet-wasm");

export interface ParquetColumn {
  field: Arrow.Field;
  type: TypeVersion;
  /** For values too varied for a dictionary. */
  variedEncoding: Parquet.Encoding;
}

/** A vector for each column, all of one length. */
export type Slab = readonly Vector[];

export interface ParquetLayout {
  columns: readonly ParquetColumn[];
  rowGroupRows: number;
  footerKeys?: Map<string, string>;
}

const SAMPLE_ROWS = 512;

/** Whether so many values differ that a dictionary would cost more than it saves. */
function isVaried(vector: Vector): boolean {
  const rows = Math.min(lengthOf(vector), SAMPLE_ROWS);
  const stride = lengthOf(vector) / rows;
  const sample = Array.from({ length: rows }, (_, i) => valueAt(vector, Math.floor(i * stride)));
  const present = sample.filter((value) => value !== null);
  return new Set(present).size > present.length * 0.9;
}

function writerProperties(layout: ParquetLayout, sample: Slab = []): Parquet.WriterProperties {
  let builder = new parquet.WriterPropertiesBuilder()
    .setCompression(parquet.Compression.ZSTD)
    .setStatisticsEnabled(parquet.EnabledStatistics.Chunk)
    .setMaxRowGroupSize(layout.rowGroupRows)
    .setKeyValueMetadata(layout.footerKeys ?? new Map());
  sample.forEach((vector, i) => {
    if (vector.layout === "bool" || !isVaried(vector)) return;
    const { field, variedEncoding } = layout.columns[i]!;
    builder = builder
      .setColumnDictionaryEnabled(field.name, false)
      .setColumnEncoding(field.name, variedEncoding);
  });
  return builder.build();
}

const rowsOf = (slab: Slab): number => lengthOf(slab[0]!);

/** A file that parquet-wasm writes from start to end. */
export function wholeFile(layout: ParquetLayout, slabs: readonly Slab[]): Uint8Array {
  const schema = new arrow.Schema(layout.columns.map(({ field }) => field));
  const batches = slabs.map((slab) => {
    const children = slab.map((vector, i) => {
      const { field, type } = layout.columns[i]!;
      const bytes = vector.layout === "int64" ? type.codec!.encode(vector.values) : undefined;
      return arrowData(vector, field.type, bytes);
    });
    return arrowBatch(schema, rowsOf(slab), children);
  });
  const stream = arrow.tableToIPC(new arrow.Table(schema, batches), "stream");
  return parquet.writeParquet(
    parquet.Table.fromIPCStream(stream),
    writerProperties(layout, slabs[0]),
  );
}

/** Chunks of constants, which the parts of a batch mostly share. It is emptied when it is full. */
const constantChunks = new Map<string, ColumnChunk>();
const MAX_CONSTANT_CHUNKS = 2000;
const MAX_CONSTANT_LENGTH = 1024;

function constantChunk(column: ParquetColumn, value: Value | null, rows: number): ColumnChunk {
  const { field, type } = column;
  const spelt = value === null ? null : Object.is(value, -0) ? "-0" : String(value);
  const key = JSON.stringify([field.name, type.tag, rows, spelt]);
  if (!constantChunks.has(key)) {
    if (constantChunks.size === MAX_CONSTANT_CHUNKS) constantChunks.clear();
    const vector = constantVector(type.layout, value, rows);
    const file = wholeFile({ columns: [column], rowGroupRows: rows }, [[vector]]);
    constantChunks.set(key, columnChunks(file)[0]![0]!);
  }
  return constantChunks.get(key)!;
}

function constantIn(slabs: readonly Slab[], column: number): Value | null | undefined {
  const value = soleValue(slabs[0]![column]!);
  if (value === undefined || String(value).length > MAX_CONSTANT_LENGTH) return undefined;
  const isShared = slabs.slice(1).every((slab) => Object.is(soleValue(slab[column]!), value));
  return isShared ? value : undefined;
}

/** Gives the bytes of a file, in order: `start`, any number of `rowGroups`, then `end`. */
export class ParquetWriter {
  readonly #layout: ParquetLayout;
  readonly #joiner: ChunkJoiner;

  constructor(layout: ParquetLayout) {
    this.#layout = layout;
    this.#joiner = new ChunkJoiner(wholeFile(layout, []));
  }

  start(): Uint8Array {
    return this.#joiner.start();
  }

  *rowGroups(slabs: readonly Slab[]): Iterable<Uint8Array> {
    const { columns, rowGroupRows } = this.#layout;
    const constants = columns.map((_, i) => constantIn(slabs, i));
    const varying = <T>(items: readonly T[]): T[] =>
      items.filter((_, i) => constants[i] === undefined);
    const groups = constants.includes(undefined)
      ? columnChunks(wholeFile({ columns: varying(columns), rowGroupRows }, slabs.map(varying)))
      : [];
    const total = slabs.reduce((sum, slab) => sum + rowsOf(slab), 0);
    for (let done = 0; done < total; done += rowGroupRows) {
      const rows = Math.min(rowGroupRows, total - done);
      const written = groups.shift();
      const chunks = constants.map((value, i) =>
        value === undefined ? written!.shift()! : constantChunk(columns[i]!, value, rows),
      );
      yield this.#joiner.rowGroup(rows, chunks);
    }
  }

  end(): Uint8Array {
    return this.#joiner.end();
  }
}
