import { createRequire } from "node:module";
import type { DataType, Field } from "apache-arrow";
import type * as Parquet from "parquet-wasm";
import { ROW_GROUP_ROWS } from "../model/limits.js";
import type { TypeVersion } from "../model/types.js";
import { arrow, arrowBatch, arrowData } from "./arrow.js";
import { lengthOf, type Vector, valueAt } from "./rows.js";

const parquet: typeof Parquet = createRequire(import.meta.url)("parquet-wasm");

const PART_FORMAT = "1";

export interface StoredVector {
  name: string;
  type: TypeVersion;
  vector: Vector;
}

const isPacked = ({ codec }: TypeVersion): boolean => codec?.physical === "FIXED_LEN_BYTE_ARRAY";

function arrowType(type: TypeVersion): DataType {
  if (type.layout === "text") return new arrow.Utf8();
  if (type.layout === "bool") return new arrow.Bool();
  if (type.layout === "float") return new arrow.Float64();
  if (isPacked(type)) return new arrow.FixedSizeBinary(8);
  return type.type === "timestamp" ? new arrow.TimestampNanosecond() : new arrow.Int64();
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

/** Spark cannot read BYTE_STREAM_SPLIT, nor Polars deltas of packed values, so those stay plain. */
function variedEncoding(type: TypeVersion): Parquet.Encoding {
  if (type.layout === "text") return parquet.Encoding.DELTA_BYTE_ARRAY;
  if (isPacked(type)) return parquet.Encoding.PLAIN;
  return type.layout === "int64" ? parquet.Encoding.DELTA_BINARY_PACKED : parquet.Encoding.PLAIN;
}

function writerProperties(columns: readonly StoredVector[]): Parquet.WriterProperties {
  let builder = new parquet.WriterPropertiesBuilder()
    .setCompression(parquet.Compression.ZSTD)
    .setStatisticsEnabled(parquet.EnabledStatistics.Chunk)
    .setMaxRowGroupSize(ROW_GROUP_ROWS)
    .setKeyValueMetadata(new Map([["spoolhouse.part_format", PART_FORMAT]]));
  for (const { name, type, vector } of columns) {
    if (type.layout === "bool" || !isVaried(vector)) continue;
    builder = builder
      .setColumnDictionaryEnabled(name, false)
      .setColumnEncoding(name, variedEncoding(type));
  }
  return builder.build();
}

export function writeParquet(columns: readonly StoredVector[], rows: number): Uint8Array {
  const fields = columns.map(
    ({ name, type }): Field =>
      new arrow.Field(name, arrowType(type), true, new Map([["ARROW:extension:name", type.tag]])),
  );
  const children = columns.map(({ type, vector }, i) => {
    const bytes = vector.layout === "int64" ? type.codec!.encode(vector.values) : undefined;
    return arrowData(vector, fields[i]!.type, bytes);
  });
  const table = new arrow.Table(arrowBatch(new arrow.Schema(fields), rows, children));
  const stream = parquet.Table.fromIPCStream(arrow.tableToIPC(table, "stream"));
  return parquet.writeParquet(stream, writerProperties(columns));
}
