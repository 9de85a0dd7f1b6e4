import type { Int64Codec } from "./codec.js";

/** Parquet's own signed 64-bit integers. */
export const plain: Int64Codec = {
  physical: "INT64",
  encode: (values) => new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
  decode: (bytes) => new BigInt64Array(new Uint8Array(bytes).buffer),
  formatBound: String,
  parseBound: BigInt,
  decodeSql: (column) => column,
  literalSql: (value) => `'${value}'::BIGINT`,
};
