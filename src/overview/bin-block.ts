/** Reduces one block of a patch's samples to bins. It is synchronous, and mostly runs in a worker. */
import { closeSync, constants, openSync, readSync } from "node:fs";
import type { ArrayAddress } from "../model/array-address.js";
import { DISK, flatReads } from "../model/samples/address-reads.js";
import {
  bytesOf,
  copyBlock,
  type IndexRange,
  lengthsIn,
  placementIn,
  type Samples,
  type SampleType,
  sampleBytes,
  samplesIn,
  sizeOf,
} from "../model/samples/samples.js";
import { storedSamples, typeOfCode } from "../model/samples/stored-values.js";
import { CLIPPED, DEAD, HAS_NAN, type Statistic } from "./bins.js";
import {
  COUNT,
  isSummed,
  LEAST,
  MEAN,
  MOMENTS,
  MOST,
  MOST_CHANNELS,
  type Moments,
  SQUARED_DEVIATIONS,
  type SummedType,
  sumsOf,
  TILE,
  TILE_BYTES,
} from "./moments.js";

/** How moments of stored numbers become values and flags. */
export interface Scaling {
  statistic: Statistic;
  dtype: SampleType;
  scale: number;
  shift: number;
}

/** Samples that lie flat in a local file, which is read a tile at a time. */
interface FlatBlock {
  path: string;
  address: ArrayAddress;
  ranges: IndexRange[];
}

export interface BlockJob extends Omit<Scaling, "dtype"> {
  block: FlatBlock | Samples;
  /** `time`, and at most one other. */
  dims: string[];
  /** Where each bin starts among the block's rows, and then their number. The first and last bins have some. */
  edges: Int32Array;
}

export interface BinnedBlock {
  dtype: SampleType;
  /** Both have a row for each bin, laid out as in `Bins`. */
  values: Float32Array;
  flags: Uint8Array;
  /** Of the first and last bins, which other blocks may share. */
  ends: [Moments, Moments];
}

/** Samples at or beyond these have hit the end of their type's range. */
function limitsOf(dtype: SampleType): [number, number] {
  const bits = 8 * sampleBytes(dtype);
  if (!dtype.includes("int") || dtype === "uint32" || bits > 32) return [Number.NaN, Number.NaN];
  return dtype.startsWith("u") ? [0, 2 ** bits - 1] : [1 - 2 ** (bits - 1), 2 ** (bits - 1) - 1];
}

/** Writes one bin's values and flags from `to` on. The bin has so many rows of samples. */
export function finishBin(
  moments: Moments,
  rows: number,
  { statistic, dtype, scale, shift }: Scaling,
  { values, flags }: Pick<BinnedBlock, "values" | "flags">,
  to: number,
): void {
  const [low, high] = limitsOf(dtype);
  const [isMean, size] = [statistic === "mean", Math.abs(scale)];
  for (let at = 0; at < moments.length; at += MOMENTS, to++) {
    const count = moments[at + COUNT]!;
    const squares = moments[at + SQUARED_DEVIATIONS]!;
    const value = isMean ? moments[at + MEAN]! * scale + shift : Math.sqrt(squares / count) * size;
    values[to] = count >= (isMean ? 1 : 2) && Number.isFinite(value) ? value : Number.NaN;
    let found = count < rows ? HAS_NAN : 0;
    if (!isMean && count > 1 && squares === 0) found |= DEAD;
    else if (moments[at + LEAST]! <= low || moments[at + MOST]! >= high) found |= CLIPPED;
    flags[to] = found;
  }
}

function summedTypeOf(dtype: SampleType): SummedType {
  if (isSummed(dtype)) return dtype;
  if (dtype === "float16") return "float32";
  return sampleBytes(dtype) <= 2 ? "int32" : "float64";
}

/** Puts the samples of some ranges, counted from the block's start, in the tile. */
type FillTile = (ranges: IndexRange[]) => Samples;

function fromMemory({ dtype, shape, data }: Samples): FillTile {
  const itemBytes = sampleBytes(dtype);
  return (ranges) => {
    const lengths = lengthsIn(ranges);
    const start = ranges.map(({ from }) => from);
    copyBlock(
      { bytes: bytesOf(data), ...placementIn(shape, itemBytes, start) },
      { bytes: TILE, ...placementIn(lengths, itemBytes) },
      lengths,
      itemBytes,
    );
    return samplesIn(TILE.subarray(0, sizeOf(lengths) * itemBytes), dtype, lengths);
  };
}

let spare: Uint8Array | undefined;

function fromFile(file: number, { address, ranges: whole }: FlatBlock, dims: string[]): FillTile {
  const itemBytes = Number(address.dtype.slice(2));
  return (ranges) => {
    const lengths = lengthsIn(ranges);
    const result = TILE.subarray(0, sizeOf(lengths) * itemBytes);
    const inFile = ranges.map(({ from, to }, axis) => ({
      from: whole[axis]!.from + from,
      to: whole[axis]!.from + to,
    }));
    for (const read of flatReads(address, dims, inFile, { result, ...DISK })) {
      spare ??= new Uint8Array(DISK.longestRead);
      const bytes = read.into ?? spare;
      for (let done = 0; done < read.length; ) {
        const more = readSync(file, bytes, done, read.length - done, read.offset + done);
        if (more === 0) throw new Error("it ends before its samples do");
        done += more;
      }
      if (!read.into) read.take(bytes);
    }
    return storedSamples(result, address.dtype, lengths);
  };
}

/** Rewrites the tile's samples in a type that the loop can sum. */
function widen({ dtype, data, shape }: Samples, type: SummedType): void {
  if (dtype === type) return;
  const wide = samplesIn(TILE, type, shape).data as Float64Array;
  wide.set(dtype.endsWith("int64") ? Float64Array.from(data as never, Number) : (data as never));
}

function binSamples(job: BlockJob, dtype: SampleType, shape: number[], fill: FillTile) {
  const { dims, edges } = job;
  const isTimeFirst = dims[0] === "time";
  const [rows, channels = 1] = (isTimeFirst ? shape : shape.toReversed()) as [number, number?];
  const type = summedTypeOf(dtype);
  const itemBytes = sampleBytes(type);
  const tileSamples = TILE_BYTES / itemBytes;
  // A tile follows the order in which the samples are stored, so that reading it takes few calls.
  const fitting = isTimeFirst ? channels : Math.max(4, Math.floor(tileSamples / rows / 4) * 4);
  const tileChannels = Math.min(fitting, channels, MOST_CHANNELS);
  const tileRows = Math.floor(tileSamples / tileChannels);

  const bins = edges.length - 1;
  const result: BinnedBlock = {
    dtype,
    values: new Float32Array(bins * (channels + 1)).fill(Number.NaN),
    flags: new Uint8Array(bins * (channels + 1)),
    ends: [new Float64Array(channels * MOMENTS), new Float64Array(channels * MOMENTS)],
  };
  const scaling = { statistic: job.statistic, scale: job.scale, shift: job.shift, dtype };
  for (let first = 0; first < channels; first += tileChannels) {
    const across = { from: first, to: Math.min(channels, first + tileChannels) };
    const width = across.to - first;
    const sums = sumsOf(type, width, isTimeFirst);
    const moments = new Float64Array(width * MOMENTS);
    let bin = 0;
    for (let from = 0; from < rows; from += tileRows) {
      const to = Math.min(rows, from + tileRows);
      widen(fill(dims.map((dim) => (dim === "time" ? { from, to } : across))), type);
      const rowBytes = isTimeFirst ? width * itemBytes : itemBytes;
      const channelBytes = isTimeFirst ? itemBytes : (to - from) * itemBytes;
      for (; bin < bins && edges[bin]! < to; bin++) {
        const [start, end] = [edges[bin]!, edges[bin + 1]!];
        if (start === end) continue;
        sums.add(Math.max(start, from) - from, Math.min(end, to) - from, rowBytes, channelBytes);
        if (end > to) break;
        sums.takeInto(moments);
        finishBin(moments, end - start, scaling, result, bin * (channels + 1) + first);
        if (bin === 0) result.ends[0].set(moments, first * MOMENTS);
        if (bin === bins - 1) result.ends[1].set(moments, first * MOMENTS);
      }
    }
  }
  return result;
}

export function binBlock(job: BlockJob): BinnedBlock {
  const { block, dims } = job;
  if ("data" in block) return binSamples(job, block.dtype, block.shape, fromMemory(block));
  // Without O_NONBLOCK, a FIFO that has taken the file's place would never open.
  const file = openSync(block.path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const dtype = typeOfCode(block.address.dtype);
    return binSamples(job, dtype, lengthsIn(block.ranges), fromFile(file, block, dims));
  } finally {
    closeSync(file);
  }
}
