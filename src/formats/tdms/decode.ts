/** Reads a TDMS file that no one address describes, as many blocks that each have one. */
import { type ArrayAddress, dtypeCode } from "../../model/array-address.js";
import { readFlat } from "../../model/samples/address-reads.js";
import {
  type IndexRange,
  lengthsIn,
  newSamples,
  paste,
  type Samples,
} from "../../model/samples/samples.js";
import { typeOfCode } from "../../model/samples/stored-values.js";
import type { ScannedAddress, SourceFile } from "../../model/scanner.js";
import { scaleOf } from "./scales.js";

/** How one channel's samples lie in a chunk. */
export interface ChannelLayout {
  /** Its place among all the file's channels. */
  position: number;
  /** NumPy's letter. Undefined unless the samples are plain numbers. */
  kind: string | undefined;
  sampleBytes: number;
  samplesPerChunk: number;
}

/** A segment's samples: chunks, repeated, of which the last may be short. */
export interface SegmentData {
  start: number;
  /** Those that are in the file. */
  bytes: number;
  isInterleaved: boolean;
  /** The file ends before the segment does. */
  isCut: boolean;
  littleEndian: boolean;
  /** In the order in which they are stored. */
  channels: readonly ChannelLayout[];
}

/** How many whole chunks there are, and each channel's samples after them. */
export function chunksOf({ bytes, channels, isInterleaved, isCut }: SegmentData) {
  let chunkBytes = 0;
  for (const channel of channels) chunkBytes += channel.samplesPerChunk * channel.sampleBytes;
  const rest = bytes % chunkBytes;
  let before = 0;
  const partial = channels.map(({ samplesPerChunk, sampleBytes }) => {
    // If the channels are stored one after another, a truncated file loses the last channels'
    // samples first.
    const samples =
      isInterleaved || !isCut
        ? (rest * samplesPerChunk) / chunkBytes
        : Math.min(Math.max(rest - before, 0) / sampleBytes, samplesPerChunk);
    before += samplesPerChunk * sampleBytes;
    return Math.floor(samples) || 0;
  });
  return { chunkBytes, chunks: chunkBytes && Math.floor(bytes / chunkBytes), partial };
}

/** Rows and neighbouring channels of the array. */
interface Block {
  rows: IndexRange;
  channels: IndexRange;
  address: ArrayAddress;
}

/** Adds one channel's rows, to the block before if they merely widen it. */
function addBlock(blocks: Block[], next: Block): void {
  if (next.rows.from === next.rows.to) return;
  const last = blocks.at(-1);
  const widens =
    last?.channels.to === next.channels.from &&
    last.rows.from === next.rows.from &&
    last.rows.to === next.rows.to &&
    last.address.dtype === next.address.dtype &&
    last.address.strides![1] === next.address.strides![1];
  if (widens) last.channels.to++;
  else blocks.push(next);
}

/** `rowsSoFar` has each channel's samples in the segments before, and is brought up to date. */
function blocksOf(segment: SegmentData, rowsSoFar: number[]): Block[] {
  const { start, channels, isInterleaved, isCut, littleEndian } = segment;
  const { chunkBytes, chunks, partial } = chunksOf(segment);
  const rowBytes = channels.reduce((sum, channel) => sum + channel.sampleBytes, 0);
  const [inChunks, inShortChunk]: [Block[], Block[]] = [[], []];
  let [offset, shortOffset] = [start, start + chunks * chunkBytes];
  for (const [at, { position, kind, sampleBytes, samplesPerChunk }] of channels.entries()) {
    const dtype = dtypeCode(kind!, sampleBytes, !littleEndian);
    const first = rowsSoFar[position] ?? 0;
    const [whole, end] = [0, partial[at]!].map(
      (more) => first + chunks * samplesPerChunk + more,
    ) as [number, number];
    rowsSoFar[position] = end;
    const add = (blocks: Block[], from: number, to: number, address: ArrayAddress) =>
      addBlock(blocks, {
        rows: { from, to },
        channels: { from: position, to: position + 1 },
        address,
      });
    if (isInterleaved) {
      if (samplesPerChunk !== channels[0]!.samplesPerChunk) {
        throw new Error("an interleaved TDMS segment has channels of different lengths");
      }
      add(inChunks, first, end, { dtype, offset, strides: [rowBytes, sampleBytes] });
      offset += sampleBytes;
      continue;
    }
    const strides = [sampleBytes, sampleBytes * samplesPerChunk];
    const blocks = { length: samplesPerChunk, stride: chunkBytes };
    add(inChunks, first, isCut ? end : whole, { dtype, offset, strides, blocks });
    offset += strides[1]!;
    if (isCut) continue;
    // A short last chunk packs its channels closer together.
    const shortStrides = [sampleBytes, sampleBytes * partial[at]!];
    add(inShortChunk, whole, end, { dtype, offset: shortOffset, strides: shortStrides });
    shortOffset += shortStrides[1]!;
  }
  return [...inChunks, ...inShortChunk];
}

/**
 * `scales` has, for each channel that is scaled, the properties that say how. Scaled samples are
 * float64, and so are those of a file whose channels or segments differ in type.
 */
export function segmentsReader(
  file: SourceFile,
  segments: SegmentData[],
  scales: (ReadonlyMap<string, unknown> | undefined)[],
): ScannedAddress | undefined {
  const layouts = [...new Set(segments.map(({ channels }) => channels))].flat();
  if (layouts.length === 0 || layouts.some(({ kind }) => !kind)) return undefined;
  const [own, other] = new Set(
    layouts.map(({ kind, sampleBytes }) => dtypeCode(kind!, sampleBytes)),
  );
  const isWidened = other !== undefined || scales.some(Boolean);
  const dtype = isWidened ? "<f8" : own!;
  let blocks: Block[] | undefined;

  function read(ranges: IndexRange[]): Samples {
    const rowsSoFar: number[] = [];
    blocks ??= segments.flatMap((segment) => blocksOf(segment, rowsSoFar));
    const result = newSamples(typeOfCode(dtype), lengthsIn(ranges));
    for (const { rows, channels, address } of blocks) {
      const shared = [rows, channels].map(({ from, to }, axis) => ({
        from: Math.max(from, ranges[axis]!.from),
        to: Math.min(to, ranges[axis]!.to),
      }));
      if (shared.some(({ from, to }) => from >= to)) continue;
      const inBlock = shared.map(({ from, to }, axis) => {
        const first = (axis ? channels : rows).from;
        return { from: from - first, to: to - first };
      });
      const widened: ArrayAddress = isWidened ? { ...address, result: "float64" } : address;
      const start = shared.map(({ from }, axis) => from - ranges[axis]!.from);
      paste(readFlat(file, widened, ["time", "distance"], inBlock), result, start);
    }
    const [data, width] = [result.data as Float64Array, result.shape[1]!];
    for (let column = 0; column < width; column++) {
      const properties = scales[ranges[1]!.from + column];
      if (!properties) continue;
      const scale = scaleOf(properties);
      for (let at = column; at < data.length; at += width) data[at] = scale(data[at]!);
    }
    return result;
  }
  return { dtype, read };
}
