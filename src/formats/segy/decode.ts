/** Samples that no address describes: IBM floats, integers of three bytes, and traces that lie unevenly. */
import { dtypeCode } from "../../model/array-address.js";
import { readFlat } from "../../model/samples/address-reads.js";
import {
  bytesOf,
  type Decoder,
  type IndexRange,
  lengthsIn,
  newSamples,
  paste,
  type Samples,
  samplesIn,
} from "../../model/samples/samples.js";
import { storedSamples } from "../../model/samples/stored-values.js";
import type { SourceFile } from "../../model/scanner.js";
import type { Gather } from "./gathers.js";
import { type BinaryHeader, PLAIN_KINDS } from "./headers.js";

const FORMAT = { ibm: 1, int24: 7, uint24: 15 };

/** By an IBM float's first byte: its sign, its power of 16, and the scale of its 24-bit fraction. */
const IBM_FACTORS = Float64Array.from(
  { length: 256 },
  (_, byte) => (byte >> 7 ? -1 : 1) * 16 ** ((byte & 127) - 64) * 2 ** -24,
);

export function gatherDecoder(file: SourceFile, binary: BinaryHeader, gather: Gather): Decoder {
  const { offset, bytes, samples, starts } = gather;
  const strides = [binary.sampleBytes, bytes + samples * binary.sampleBytes];
  return (ranges) => {
    if (!starts) return readTraces(file, binary, { offset: offset + bytes, strides }, ranges);
    const [rows, { from, to }] = ranges as [IndexRange, IndexRange];
    let result: Samples | undefined;
    for (let trace = from; trace < to; trace++) {
      const one = readTraces(file, binary, { offset: starts[trace]!, strides }, [
        rows,
        { from: 0, to: 1 },
      ]);
      result ??= newSamples(one.dtype, lengthsIn(ranges));
      paste(one, result, [0, trace - from]);
    }
    return result!;
  };
}

function readTraces(
  file: SourceFile,
  { format, sampleBytes, littleEndian, isSwappedInPairs }: BinaryHeader,
  { offset, strides }: { offset: number; strides: number[] },
  ranges: IndexRange[],
): Samples {
  const shape = lengthsIn(ranges);
  const eachByte = { dtype: "|u1", offset, strides: [...strides, 1] };
  const bytes = bytesOf(
    readFlat(file, eachByte, [], [...ranges, { from: 0, to: sampleBytes }]).data,
  );
  const buffer = Buffer.from(bytes.buffer);
  if (format === FORMAT.int24 || format === FORMAT.uint24) {
    const result = newSamples(format === FORMAT.int24 ? "int32" : "uint32", shape);
    const read =
      `read${format === FORMAT.int24 ? "" : "U"}Int${littleEndian ? "LE" : "BE"}` as const;
    for (let at = 0; at < result.data.length; at++) result.data[at] = buffer[read](3 * at, 3);
    return result;
  }
  const kind = format === FORMAT.ibm ? "u" : PLAIN_KINDS[format];
  if (!kind)
    throw new Error("its samples are SEG-Y's obsolete fixed point with gain, which is not read");
  if (isSwappedInPairs && sampleBytes > 1) buffer.swap16();
  const stored = storedSamples(
    bytes,
    dtypeCode(kind, sampleBytes, isSwappedInPairs || !littleEndian),
    shape,
  );
  if (format !== FORMAT.ibm) return stored;
  const [words, result] = [stored.data as Uint32Array, samplesIn(bytes, "float32", shape)];
  const floats = result.data as Float32Array;
  for (let at = 0; at < words.length; at++) {
    floats[at] = (words[at]! & 0xffffff) * IBM_FACTORS[words[at]! >>> 24]!;
  }
  return result;
}
