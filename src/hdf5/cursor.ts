/** How many bytes a file gives to each address and to each length. */
export interface Widths {
  address: number;
  length: number;
}

export function corrupt(reason: string): Error {
  return new Error(`corrupt HDF5 file: ${reason}`);
}

export const paddedTo8 = (length: number) => Math.ceil(length / 8) * 8;

/** The bytes that HDF5 gives to a number that can reach `limit`. */
export const widthFor = (limit: number) => Math.floor(Math.log2(limit) / 8) + 1;

/** Reads the little-endian fields of one structure in turn. */
export class Cursor {
  constructor(
    readonly bytes: Buffer,
    readonly widths: Widths,
    public at = 0,
    readonly end = bytes.length,
  ) {}

  get remaining(): number {
    return this.end - this.at;
  }

  skip(length: number): this {
    if (!(length >= 0 && length <= this.remaining)) throw corrupt("a structure ends too soon");
    this.at += length;
    return this;
  }

  uint(width: number): number {
    const start = this.at;
    let value = 0;
    for (let at = this.skip(width).at - 1; at >= start; at--) value = value * 256 + this.bytes[at]!;
    return value;
  }

  length(): number {
    return this.uint(this.widths.length);
  }

  address(): number {
    return this.uint(this.widths.address);
  }

  /** All ones mean that there is none. */
  optionalAddress(): number | undefined {
    const address = this.address();
    return address >= 256 ** this.widths.address - 1 ? undefined : address;
  }

  take(length: number): Buffer {
    return this.bytes.subarray(this.at, this.skip(length).at);
  }

  /** A cursor over the next bytes, which this one skips. */
  part(length: number): Cursor {
    return new Cursor(this.bytes, this.widths, this.at, this.skip(length).at);
  }

  copy(): Cursor {
    return new Cursor(this.bytes, this.widths, this.at, this.end);
  }

  /** A field of UTF-8, which a NUL ends early. */
  text(length: number): string {
    const start = this.at;
    this.skip(length);
    let end = start;
    while (end < this.at && this.bytes[end] !== 0) end++;
    return this.bytes.toString("utf8", start, end);
  }

  /** Text that ends in NUL, and may then be padded. */
  terminatedText(padded = false): string {
    const length = this.bytes.indexOf(0, this.at) + 1 - this.at;
    if (length <= 0) throw corrupt("a name has no end");
    return this.text(padded ? paddedTo8(length) : length);
  }
}
