import type { Int64Codec } from "./codec.js";

const SIGN_OFFSET = 2n ** 63n;

function swappedCopy(source: ArrayBufferView): Buffer {
  const copy = Buffer.allocUnsafeSlow(source.byteLength);
  copy.set(new Uint8Array(source.buffer, source.byteOffset, source.byteLength));
  return copy.swap64();
}

function flipSigns(bytes: Buffer, signByte: number): Buffer {
  for (let at = signByte, end = bytes.length; at < end; at += 8) bytes[at]! ^= 0x80;
  return bytes;
}

const hex = (value: bigint): string => (value + SIGN_OFFSET).toString(16).padStart(16, "0");

/** Big-endian with the sign bit flipped, so that byte order is value order. */
export const packed: Int64Codec = {
  physical: "FIXED_LEN_BYTE_ARRAY",
  encode: (values) => flipSigns(swappedCopy(values), 0),
  decode: (bytes) => new BigInt64Array(flipSigns(swappedCopy(bytes), 7).buffer),
  formatBound: hex,
  parseBound: (text) => BigInt(`0x${text}`) - SIGN_OFFSET,
  decodeSql: (column) => `xor(${column}::BIT::BIGINT, -9223372036854775807 - 1)`,
  literalSql: (value) => `'${hex(value).replace(/../g, "\\x$&")}'::BLOB`,
};
