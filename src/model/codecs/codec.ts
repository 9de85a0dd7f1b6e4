/** One version of the bytes of a 64-bit type. */
export interface Int64Codec {
  /** The Parquet type that holds the bytes. */
  physical: "INT64" | "FIXED_LEN_BYTE_ARRAY";
  /** Eight bytes a value, a whole column at a time. */
  encode(values: BigInt64Array): Uint8Array;
  decode(bytes: Uint8Array): BigInt64Array;
  /** A bound in the log. */
  formatBound(value: bigint): string;
  parseBound(text: string): bigint;
  /** DuckDB SQL that turns the stored column into BIGINT. */
  decodeSql(column: string): string;
  /** A DuckDB constant that compares with the stored column in value order, so row groups prune. */
  literalSql(value: bigint): string;
}
