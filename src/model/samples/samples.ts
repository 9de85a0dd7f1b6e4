/** Samples in memory, and how a format gives those that no address describes. */

/** Indices `from` up to, but not including, `to`. */
export interface IndexRange {
  from: number;
  to: number;
}

/**
 * By NumPy's names. A complex number takes two elements, the real part first. Node 20 has no array
 * of half floats, so those are widened.
 */
const SAMPLE_ARRAYS = {
  bool: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float16: Float32Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
  "datetime64[ns]": BigInt64Array,
  "timedelta64[ns]": BigInt64Array,
};

export type SampleType = keyof typeof SAMPLE_ARRAYS;

export type SampleArray =
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint16Array
  | Uint32Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** An array whose last dim varies fastest. */
export interface Samples {
  dtype: SampleType;
  shape: number[];
  data: SampleArray;
}

/**
 * Reads a block of a patch's array: one range for each dim, none empty, all within the array. For a
 * run, the ranges count the rows of its whole array. A scan only makes this function, so do no work
 * until it is called, and then read only the bytes that the ranges need.
 */
export type Decoder = (ranges: IndexRange[]) => Samples;

/** A coord's values, flattened. Times and durations are nanoseconds. */
export type CoordValues = ArrayLike<number> | ArrayLike<bigint> | readonly string[];

export const lengthsIn = (ranges: readonly IndexRange[]): number[] =>
  ranges.map(({ from, to }) => to - from);

export const sizeOf = (shape: readonly number[]): number =>
  shape.reduce((count, length) => count * length, 1);

export const sampleBytes = (dtype: SampleType): number =>
  SAMPLE_ARRAYS[dtype].BYTES_PER_ELEMENT * (dtype.startsWith("complex") ? 2 : 1);

/** These bytes, in the machine's order, as samples. They are not copied. */
export function samplesIn(bytes: Uint8Array, dtype: SampleType, shape: number[]): Samples {
  const Typed = SAMPLE_ARRAYS[dtype];
  const length = bytes.length / Typed.BYTES_PER_ELEMENT;
  return { dtype, shape, data: new Typed(bytes.buffer as ArrayBuffer, bytes.byteOffset, length) };
}

/** Zeros. */
export const newSamples = (dtype: SampleType, shape: number[]): Samples =>
  samplesIn(new Uint8Array(sizeOf(shape) * sampleBytes(dtype)), dtype, shape);

export const bytesOf = ({ buffer, byteOffset, byteLength }: SampleArray): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

/** Where a block of values lies among some bytes: its first byte, and the bytes along each axis. */
export interface Placement {
  offset: number;
  strides: number[];
}

/** A block that starts at these indices, in an array whose last dim varies fastest. */
export function placementIn(shape: number[], itemBytes: number, start: number[] = []): Placement {
  const strides = shape.map((_, axis) => sizeOf(shape.slice(axis + 1)) * itemBytes);
  return { offset: start.reduce((sum, index, axis) => sum + index * strides[axis]!, 0), strides };
}

/** A copy of a block of the samples. */
export function sliced({ dtype, shape, data }: Samples, ranges: IndexRange[]): Samples {
  const result = newSamples(dtype, lengthsIn(ranges));
  const itemBytes = sampleBytes(dtype);
  const start = ranges.map(({ from }) => from);
  copyBlock(
    { bytes: bytesOf(data), ...placementIn(shape, itemBytes, start) },
    { bytes: bytesOf(result.data), ...placementIn(result.shape, itemBytes) },
    result.shape,
    itemBytes,
  );
  return result;
}

/** The same samples, whose axis `n` is what was axis `axes[n]`. */
export function transposed(samples: Samples, axes: number[]): Samples {
  if (axes.every((axis, at) => axis === at)) return samples;
  const result = newSamples(
    samples.dtype,
    axes.map((axis) => samples.shape[axis]!),
  );
  const itemBytes = sampleBytes(samples.dtype);
  const { strides } = placementIn(samples.shape, itemBytes);
  copyBlock(
    { bytes: bytesOf(samples.data), offset: 0, strides: axes.map((axis) => strides[axis]!) },
    { bytes: bytesOf(result.data), ...placementIn(result.shape, itemBytes) },
    result.shape,
    itemBytes,
  );
  return result;
}

/** Copies `block` into `target`, which has the same dtype, so that it starts at these indices. */
export function paste(block: Samples, target: Samples, start: number[]): void {
  const itemBytes = sampleBytes(block.dtype);
  copyBlock(
    { bytes: bytesOf(block.data), ...placementIn(block.shape, itemBytes) },
    { bytes: bytesOf(target.data), ...placementIn(target.shape, itemBytes, start) },
    block.shape,
    itemBytes,
  );
}

type Placed = Placement & { bytes: Uint8Array };

/** A row shorter than this is copied faster by a loop than by a call. */
const LONG_ROW = 24;
/** A transposition goes tile by tile, so that both sides stay in the processor's cache. */
const TILE = 64;

/** Copies a block of values from one layout to another. */
export function copyBlock(from: Placed, to: Placed, shape: number[], itemBytes: number): void {
  if (shape.includes(0)) return;
  const spacings = [from, to].flatMap((side) => [side.bytes.byteOffset, side.offset, side.strides]);
  const word = [4, 2, 1].find((size) => [itemBytes, ...spacings.flat()].every((n) => !(n % size)))!;
  const Words = word === 4 ? Int32Array : word === 2 ? Int16Array : Int8Array;
  const [source, target] = [from, to].map(
    ({ bytes }) =>
      new Words(bytes.buffer as ArrayBuffer, bytes.byteOffset, Math.floor(bytes.length / word)),
  ) as [Int32Array, Int32Array];

  const axes: Axis[] = [];
  for (const [at, length] of [...shape, itemBytes / word].entries()) {
    if (length === 1) continue;
    const axis = {
      length,
      from: (from.strides[at] ?? word) / word,
      to: (to.strides[at] ?? word) / word,
    };
    const outer = axes.at(-1);
    const continues = outer?.from === length * axis.from && outer.to === length * axis.to;
    if (continues) axis.length *= axes.pop()!.length;
    axes.push(axis);
  }
  // The few words of a wide value are the outermost loop, so that the inner loops are long.
  if (axes.length > 2 && axes.at(-1)!.length <= 4) axes.unshift(axes.pop()!);
  while (axes.length < 2) axes.unshift({ length: 1, from: 0, to: 0 });

  function copy(depth: number, fromAt: number, toAt: number): void {
    const axis = axes[depth]!;
    if (depth === axes.length - 2) copyPlane(source, target, fromAt, toAt, axis, axes.at(-1)!);
    else {
      for (let i = 0; i < axis.length; i++) {
        copy(depth + 1, fromAt + i * axis.from, toAt + i * axis.to);
      }
    }
  }
  copy(0, from.offset / word, to.offset / word);
}

/** Its length, and its stride in words on each side. */
interface Axis {
  length: number;
  from: number;
  to: number;
}

function copyPlane(
  source: Int32Array,
  target: Int32Array,
  fromAt: number,
  toAt: number,
  rows: Axis,
  { length, from, to }: Axis,
): void {
  if (from === 1 && to === 1 && length >= LONG_ROW) {
    for (let row = 0; row < rows.length; row++) {
      const start = fromAt + row * rows.from;
      target.set(source.subarray(start, start + length), toAt + row * rows.to);
    }
    return;
  }
  for (let first = 0; first < length; first += TILE) {
    const count = Math.min(TILE, length - first);
    for (let row = 0; row < rows.length; row++) {
      let read = fromAt + row * rows.from + first * from;
      let write = toAt + row * rows.to + first * to;
      for (let i = 0; i < count; i++, read += from, write += to) target[write] = source[read]!;
    }
  }
}
