import { ByteCursor } from "../model/bytes.js";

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

const tooShort = () => corrupt("a structure ends too soon");

/** Adds HDF5's addresses and lengths, whose widths each file chooses. */
export class Cursor extends ByteCursor {
  constructor(
    bytes: Buffer,
    readonly widths: Widths,
    at = 0,
    end = bytes.length,
  ) {
    super(bytes, tooShort, true, at, end);
  }

  length(): number {
    return this.uint(this.widths.length);
  }

  address(): number {
    return this.uint(this.widths.address);
  }

  /** Undefined if all its bits are set, which is how HDF5 writes "no address". */
  optionalAddress(): number | undefined {
    const address = this.address();
    return address >= 256 ** this.widths.address - 1 ? undefined : address;
  }

  /** A cursor over the next bytes, which this one skips. */
  part(length: number): Cursor {
    return new Cursor(this.bytes, this.widths, this.at, this.skip(length).at);
  }

  copy(): Cursor {
    return new Cursor(this.bytes, this.widths, this.at, this.end);
  }

  /** Moves past as many bytes as the ASCII text has, and says whether they spell it. */
  takes(text: string): boolean {
    const start = this.at;
    this.skip(text.length);
    for (let i = 0; i < text.length; i++) {
      if (this.bytes[start + i] !== text.charCodeAt(i)) return false;
    }
    return true;
  }

  /** Text that ends in NUL. Older structures pad it to a multiple of 8 bytes. */
  terminatedText(padded = false): string {
    const length = this.terminatedLength();
    return this.text(padded ? paddedTo8(length) : length);
  }
}
