/** The address of a TDMS file's samples, if every segment lays them out alike. */
import { type ArrayAddress, dtypeCode } from "../../model/array-address.js";
import type { ChannelLayout, SegmentData } from "./decode.js";

export const isSameLayout = (a: ChannelLayout, b: ChannelLayout): boolean =>
  a.kind === b.kind && a.sampleBytes === b.sampleBytes && a.samplesPerChunk === b.samplesPerChunk;

/** Whether the channels are in the file's order, and alike in type and length. */
const areAlike = (channels: readonly ChannelLayout[]): boolean =>
  channels.every((channel, at) => channel.position === at && isSameLayout(channel, channels[0]!));

export function addressOf(segments: SegmentData[]): ArrayAddress | undefined {
  const [first, second] = segments;
  const { kind, sampleBytes: size = 0, samplesPerChunk } = first?.channels[0] ?? {};
  if (!first || !kind || !samplesPerChunk) return undefined;
  const { start: offset, bytes, isInterleaved } = first;
  const [last, stride] = [segments.at(-1)!, second && second.start - offset];
  const isLikeFirst = (segment: SegmentData, at: number) =>
    segment.start === offset + at * (stride ?? 0) &&
    (segment === last ? segment.bytes <= bytes : segment.bytes === bytes) &&
    segment.littleEndian === first.littleEndian &&
    segment.isInterleaved === isInterleaved &&
    segment.channels.length === first.channels.length &&
    segment.channels[0]!.kind === kind &&
    segment.channels[0]!.sampleBytes === size &&
    (isInterleaved || segment.channels[0]!.samplesPerChunk === samplesPerChunk);
  const lists = [...new Set(segments.map(({ channels }) => channels))];
  if (!segments.every(isLikeFirst) || !lists.every(areAlike)) return undefined;

  const dtype = dtypeCode(kind, size, !first.littleEndian);
  const rowBytes = size * first.channels.length;
  if (isInterleaved) {
    const rows = { dtype, offset, strides: [rowBytes, size] };
    if (stride === undefined) return rows;
    const length = bytes / rowBytes;
    return Number.isInteger(length) ? { ...rows, blocks: { length, stride } } : undefined;
  }
  const chunkBytes = rowBytes * samplesPerChunk;
  // A short last chunk packs its channels closer together, unless it was cut off.
  if (last.bytes % chunkBytes !== 0 && !last.isCut) return undefined;
  if (stride !== undefined && bytes !== chunkBytes) return undefined;
  const blocks = { length: samplesPerChunk, stride: stride ?? chunkBytes };
  return { dtype, offset, strides: [size, size * samplesPerChunk], blocks };
}
