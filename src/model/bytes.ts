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

/** Reads the fields of one structure in turn, and never past its end. */
export class ByteCursor {
  constructor(
    readonly bytes: Buffer,
    /** Makes the error for a structure that is too short. */
    protected readonly tooShort: () => Error,
    readonly littleEndian = true,
    public at = 0,
    readonly end = bytes.length,
  ) {}

  get remaining(): number {
    return this.end - this.at;
  }

  skip(length: number): this {
    if (!(length >= 0 && length <= this.remaining)) throw this.tooShort();
    this.at += length;
    return this;
  }

  take(length: number): Buffer {
    return this.bytes.subarray(this.at, this.skip(length).at);
  }

  /** An unsigned integer of `width` bytes. It is exact up to 2^53. */
  uint(width: number): number {
    const { bytes, at } = this;
    this.skip(width);
    let value = 0;
    if (this.littleEndian)
      for (let i = width - 1; i >= 0; i--) value = value * 256 + bytes[at + i]!;
    else for (let i = 0; i < width; i++) value = value * 256 + bytes[at + i]!;
    return value;
  }

  uint16(): number {
    return this.uint(2);
  }

  uint32(): number {
    return this.uint(4);
  }

  /** A field of UTF-8, which a NUL ends early. With no length, it runs through the next NUL. */
  text(length = this.terminatedLength()): string {
    const start = this.at;
    this.skip(length);
    let end = start;
    while (end < this.at && this.bytes[end] !== 0) end++;
    return this.bytes.toString("utf8", start, end);
  }

  protected terminatedLength(): number {
    const nul = this.bytes.indexOf(0, this.at);
    return nul < 0 ? Infinity : nul + 1 - this.at;
  }
}

/** `what` names the header in the error, if it is too short. */
export function cursorOver(bytes: Buffer, what: string, littleEndian = true): ByteCursor {
  return new ByteCursor(bytes, () => new Error(`${what} is cut short or corrupt`), littleEndian);
}
