import { halvesOf } from "../halves.js";
import type { Int64Codec } from "./codec.js";

const SIGN_OFFSET = 2n ** 63n;

function copyOf(source: ArrayBufferView): Buffer {
  const copy = Buffer.allocUnsafeSlow(source.byteLength);
  copy.set(new Uint8Array(source.buffer, source.byteOffset, source.byteLength));
  return copy;
}

/** For values in the machine's own byte order. */
function flipSigns(values: Buffer): Buffer {
  const halves = halvesOf(values);
  const end = halves.length;
  let high = 1;
  // Four a turn, because the loop's own checks cost as much as the work.
  for (; high + 6 < end; high += 8) {
    halves[high]! ^= 1 << 31;
    halves[high + 2]! ^= 1 << 31;
    halves[high + 4]! ^= 1 << 31;
    halves[high + 6]! ^= 1 << 31;
  }
  for (; high < end; high += 2) halves[high]! ^= 1 << 31;
  return values;
}

const hex = (value: bigint): string => (value + SIGN_OFFSET).toString(16).padStart(16, "0");

/** Big-endian with the sign bit flipped, so that byte order is value order. */
export const packed: Int64Codec = {
  physical: "FIXED_LEN_BYTE_ARRAY",
  encode: (values) => flipSigns(copyOf(values)).swap64(),
  decode: (bytes) => new BigInt64Array(flipSigns(copyOf(bytes).swap64()).buffer),
  formatBound: hex,
  parseBound: (text) => BigInt(`0x${text}`) - SIGN_OFFSET,
  decodeSql: (column) => `xor(${column}::BIT::BIGINT, -9223372036854775807 - 1)`,
  literalSql: (value) => `'${hex(value).replace(/../g, "\\x$&")}'::BLOB`,
};
