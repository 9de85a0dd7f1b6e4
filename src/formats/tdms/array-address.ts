/** The address of a TDMS file's samples, if every segment lays them out alike. */
import { type ArrayAddress, bytesOfDtype } from "../../model/array-address.js";

/** How one segment holds its samples. */
export interface SegmentLayout {
  start: number;
  /** Those that are in the file. */
  bytes: number;
  isInterleaved: boolean;
  /** The file ends before the segment does. */
  isCut: boolean;
  channels: number;
  dtype: string;
  /** For each channel. */
  samplesPerChunk: number;
}

/** Segments that are laid out as the first is, and lie evenly apart. */
export class EvenSegments {
  #first?: SegmentLayout;
  #last?: SegmentLayout;
  #stride?: number;
  #isEven = true;

  /** Undefined stands for a segment whose channels differ from one another. */
  add(next: SegmentLayout | undefined): void {
    const [first, last] = [this.#first, this.#last];
    if (!next) this.#isEven = false;
    else if (first && last) {
      this.#stride ??= next.start - last.start;
      this.#isEven &&=
        next.start - last.start === this.#stride &&
        last.bytes === first.bytes &&
        next.bytes <= first.bytes &&
        next.dtype === first.dtype &&
        next.channels === first.channels &&
        next.isInterleaved === first.isInterleaved &&
        (next.isInterleaved || next.samplesPerChunk === first.samplesPerChunk);
    }
    this.#first ??= next;
    this.#last = next;
  }

  get address(): ArrayAddress | undefined {
    const [first, last, stride] = [this.#first, this.#last, this.#stride];
    if (!this.#isEven || !first || !last) return undefined;
    const { dtype, start: offset, samplesPerChunk } = first;
    const size = bytesOfDtype(dtype);
    const rowBytes = size * first.channels;
    if (first.isInterleaved) {
      const rows = { dtype, offset, strides: [rowBytes, size] };
      if (stride === undefined) return rows;
      const length = first.bytes / rowBytes;
      return Number.isInteger(length) ? { ...rows, blocks: { length, stride } } : undefined;
    }
    const chunkBytes = rowBytes * samplesPerChunk;
    // A short last chunk packs its channels closer together, unless it was cut off.
    if (last.bytes % chunkBytes !== 0 && !last.isCut) return undefined;
    if (stride !== undefined && first.bytes !== chunkBytes) return undefined;
    const blocks = { length: samplesPerChunk, stride: stride ?? chunkBytes };
    return { dtype, offset, strides: [size, size * samplesPerChunk], blocks };
  }
}
