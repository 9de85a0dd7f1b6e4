import type { SourceFile } from "./scanner.js";

/** Exactly these bytes, with Buffer's methods for reading numbers. */
export function bytesAt(file: SourceFile, offset: number, length: number): Buffer {
  const bytes = file.read(offset, length);
  return Buffer.from(bytes.buffer, bytes.byteOffset, length);
}

/** These bytes, or as many of them as the file has. */
export function bytesUpTo(file: SourceFile, offset: number, length: number): Buffer {
  return bytesAt(file, offset, Math.min(length, file.size - offset));
}

/** For formats that come in both byte orders. */
export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Reads a header's fields in turn, and says which header was too short. */
export interface ByteCursor {
  take(length: number): Buffer;
  uint16(): number;
  uint32(): number;
  /** UTF-8 text that ends in NUL. */
  text(): string;
}

export function cursorOver(bytes: Buffer, what: string, littleEndian = true): ByteCursor {
  let position = 0;
  function take(length: number): Buffer {
    if (length > bytes.length - position) throw new Error(`${what} is cut short or corrupt`);
    position += length;
    return bytes.subarray(position - length, position);
  }
  return {
    take,
    uint16: () => viewOf(take(2)).getUint16(0, littleEndian),
    uint32: () => viewOf(take(4)).getUint32(0, littleEndian),
    text() {
      const end = bytes.indexOf(0, position);
      return take(end < 0 ? Infinity : end + 1 - position)
        .subarray(0, -1)
        .toString();
    },
  };
}
