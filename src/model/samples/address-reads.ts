/** Which stored values make a block of an array. See "Finding a sample" in spec/addresses.md. */
import { type ArrayAddress, bytesOfDtype } from "../array-address.js";
import type { SourceFile } from "../scanner.js";
import {
  bytesOf,
  copyBlock,
  type Decoder,
  type IndexRange,
  lengthsIn,
  newSamples,
  type Placement,
  placementIn,
  type Samples,
  sampleBytes,
  samplesIn,
  sizeOf,
} from "./samples.js";
import { converted, storedSamples, typeOfCode } from "./stored-values.js";

/** What one read may cost. */
export interface ReadLimits {
  longestRead: number;
  /** For bytes that go straight to their place, if that is longer. */
  longestDirectRead?: number;
  /** Up to this many bytes are quicker to read than to skip. */
  widestGap: number;
}

/** What is read must still be in the processor's cache when the wanted samples are picked out. */
export const DISK: ReadLimits = { longestRead: 2 ** 20, widestGap: 32 * 1024 };
export const NETWORK: ReadLimits = { longestRead: 8 * 2 ** 20, widestGap: 256 * 1024 };

export const limitsOf = (file: SourceFile): ReadLimits => (file.localPath ? DISK : NETWORK);

/** One stretch of the file, and what to do with it. */
export interface FlatRead {
  offset: number;
  length: number;
  /** If the bytes are wanted just as they are: their place, into which they may be read directly. */
  into: Uint8Array | undefined;
  /** Moves the wanted values to their places. */
  take(bytes: Uint8Array): void;
}

/** A block of what is stored, with an axis for any blocks of time, and its place in the result. */
interface StoredBlock {
  ranges: IndexRange[];
  place: Placement;
}

/** Splits the ranges where the address's `blocks` do: a first block's end, whole ones, a last one's start. */
function storedBlocks(
  { blocks }: ArrayAddress,
  dims: readonly string[],
  ranges: IndexRange[],
  itemBytes: number,
): StoredBlock[] {
  const { strides } = placementIn(lengthsIn(ranges), itemBytes);
  if (!blocks) return [{ ranges, place: { offset: 0, strides } }];
  const { length, skip = 0 } = blocks;
  const axis = dims.indexOf("time");
  const [{ from, to }, rowBytes] = [ranges[axis]!, strides[axis]!];
  const found: StoredBlock[] = [];
  for (let start = from; start < to; ) {
    const [block, row] = [Math.floor(start / length), start % length];
    const taken = Math.min(length - row, to - start);
    const count = taken === length ? Math.floor((to - start) / length) : 1;
    const rows = { from: skip + row, to: skip + row + taken };
    found.push({
      ranges: ranges.toSpliced(axis, 1, { from: block, to: block + count }, rows),
      place: {
        offset: (start - from) * rowBytes,
        strides: strides.toSpliced(axis, 0, length * rowBytes),
      },
    });
    start += count * taken;
  }
  return found;
}

/** Its length, and its stride in the file and in the result. */
interface Axis {
  length: number;
  stored: number;
  placed: number;
}

/** The reads that fill `result` with the stored values of these ranges, in the file's byte order. */
export function* flatReads(
  address: ArrayAddress,
  dims: readonly string[],
  ranges: IndexRange[],
  { result, longestRead, longestDirectRead = 0, widestGap }: ReadLimits & { result: Uint8Array },
): Generator<FlatRead> {
  const itemBytes = bytesOfDtype(address.dtype);
  const strides = address.blocks
    ? address.strides!.toSpliced(dims.indexOf("time"), 0, address.blocks.stride!)
    : address.strides!;
  const spanOf = (axes: Axis[]) =>
    axes.reduce((bytes, { length, stored }) => bytes + (length - 1) * stored, itemBytes);

  function oneRead(offset: number, placedAt: number, axes: Axis[]): FlatRead {
    const [length, shape] = [spanOf(axes), axes.map((axis) => axis.length)];
    const isAsStored =
      length === sizeOf(shape) * itemBytes && axes.every(({ stored, placed }) => stored === placed);
    const take = (bytes: Uint8Array) =>
      copyBlock(
        { bytes, offset: 0, strides: axes.map((axis) => axis.stored) },
        { bytes: result, offset: placedAt, strides: axes.map((axis) => axis.placed) },
        shape,
        itemBytes,
      );
    const into = isAsStored ? result.subarray(placedAt, placedAt + length) : undefined;
    return { offset, length, into, take };
  }

  /** The axes are in the file's order, the widest stride first. */
  function* readsOf(offset: number, placedAt: number, axes: Axis[]): Generator<FlatRead> {
    const [outer, ...inner] = axes;
    if (!outer) return yield oneRead(offset, placedAt, axes);
    const rowBytes = spanOf(inner);
    const gaps = axes.map(({ stored }, at) => stored - spanOf(axes.slice(at + 1)));
    const isAsStored = axes.every(({ stored, placed }, at) => stored === placed && gaps[at] === 0);
    const longest = isAsStored ? Math.max(longestRead, longestDirectRead) : longestRead;
    const isSplit = rowBytes > longest || Math.max(...gaps) > widestGap;
    const rows = isSplit ? 1 : Math.floor((longest - rowBytes) / (outer.stored || 1)) + 1;
    for (let row = 0; row < outer.length; row += rows) {
      const [start, place] = [offset + row * outer.stored, placedAt + row * outer.placed];
      const length = Math.min(rows, outer.length - row);
      if (isSplit) yield* readsOf(start, place, inner);
      else yield oneRead(start, place, [{ ...outer, length }, ...inner]);
    }
  }

  for (const block of storedBlocks(address, dims, ranges, itemBytes)) {
    const axes = lengthsIn(block.ranges)
      .map((length, at) => ({ length, stored: strides[at]!, placed: block.place.strides[at]! }))
      .filter(({ length }) => length > 1)
      .sort((a, b) => b.stored - a.stored);
    const start = block.ranges.reduce((sum, { from }, at) => sum + from * strides[at]!, 0);
    yield* readsOf(address.offset! + start, block.place.offset, axes);
  }
}

/** The samples of a flat address. A decoder can use it for the stretches of its file that are flat. */
export function readFlat(
  file: SourceFile,
  address: ArrayAddress,
  dims: readonly string[],
  ranges: IndexRange[],
): Samples {
  const shape = lengthsIn(ranges);
  const result = new Uint8Array(sizeOf(shape) * bytesOfDtype(address.dtype));
  for (const read of flatReads(address, dims, ranges, { result, ...limitsOf(file) })) {
    read.take(file.read(read.offset, read.length));
  }
  return converted(storedSamples(result, address.dtype, shape), address);
}

/** The samples of an address whose stored values come from `read`, such as those of a dataset. */
export function readThrough(
  read: Decoder,
  address: ArrayAddress,
  dims: readonly string[],
  ranges: IndexRange[],
): Samples {
  const dtype = typeOfCode(address.dtype);
  const shape = lengthsIn(ranges);
  const stored = address.blocks && newSamples(dtype, shape);
  for (const block of storedBlocks(address, dims, ranges, sampleBytes(dtype))) {
    const found = read(block.ranges);
    // The address knows better than the dataset whether its integers have a sign.
    if (found.dtype.replace(/^u/, "") !== dtype.replace(/^u/, "")) {
      throw new Error(`it holds ${found.dtype}, and the index has ${dtype}`);
    }
    const bytes = bytesOf(found.data);
    if (!stored) return converted(samplesIn(bytes, dtype, shape), address);
    copyBlock(
      { bytes, ...placementIn(found.shape, sampleBytes(dtype)) },
      { bytes: bytesOf(stored.data), ...block.place },
      found.shape,
      sampleBytes(dtype),
    );
  }
  return converted(stored!, address);
}
