/** How a part's columns are stored in Parquet. */
import type { DataType } from "apache-arrow";
import type * as Parquet from "parquet-wasm";
import { ROW_GROUP_ROWS } from "../model/limits.js";
import type { TypeVersion } from "../model/types.js";
import { arrow } from "./arrow.js";
import { type ParquetColumn, ParquetWriter, parquet, wholeFile } from "./parquet-writer.js";
import type { Vector } from "./records/rows.js";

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

/** Spark cannot read BYTE_STREAM_SPLIT, nor Polars deltas of packed values, so those stay plain. */
function variedEncoding(type: TypeVersion): Parquet.Encoding {
  if (type.layout === "text") return parquet.Encoding.DELTA_LENGTH_BYTE_ARRAY;
  if (isPacked(type)) return parquet.Encoding.PLAIN;
  return type.layout === "int64" ? parquet.Encoding.DELTA_BINARY_PACKED : parquet.Encoding.PLAIN;
}

function parquetColumn({ name, type }: StoredVector): ParquetColumn {
  const metadata = new Map([["ARROW:extension:name", type.tag]]);
  const field = new arrow.Field(name, arrowType(type), true, metadata);
  return { field, type, variedEncoding: variedEncoding(type) };
}

export function writeParquet(columns: readonly StoredVector[], rows: number): Uint8Array {
  const layout = {
    columns: columns.map(parquetColumn),
    rowGroupRows: ROW_GROUP_ROWS,
    footerKeys: new Map([["spoolhouse.part_format", PART_FORMAT]]),
  };
  const slabs = [columns.map(({ vector }) => vector)];
  // With only one row group, there is no constant chunk to reuse.
  if (rows <= ROW_GROUP_ROWS) return wholeFile(layout, slabs);
  const writer = new ParquetWriter(layout);
  return Buffer.concat([writer.start(), ...writer.rowGroups(slabs), writer.end()]);
}
