import {
  bytesOf,
  type Decoder,
  lengthsIn,
  newSamples,
  paste,
  type SampleType,
  sliced,
} from "../../model/samples/samples.js";
import type { SourceFile } from "../../model/scanner.js";
import { copyFloats } from "./messages.js";

/** Where a data message lies, and how many rows it holds. */
export interface DataRecord {
  offset: number;
  length: number;
  rows: number;
}

/** `field` is the number of the messages' list of floats, and `shape` that of the whole array. */
export function recordsDecoder(
  file: SourceFile,
  records: DataRecord[],
  { field, dtype, shape }: { field: number; dtype: SampleType; shape: number[] },
): Decoder {
  return (ranges) => {
    const result = newSamples(dtype, lengthsIn(ranges));
    const { from, to } = ranges[0]!;
    let row = 0;
    for (const { offset, length, rows } of records) {
      const own = { from: Math.max(from - row, 0), to: Math.min(to - row, rows) };
      if (own.from < own.to) {
        const held = newSamples(dtype, shape.with(0, rows));
        if (!copyFloats(file.read(offset, length), field, bytesOf(held.data))) {
          throw new Error(
            `the Sintela message at byte ${offset} does not have the samples that its header states, ` +
              "or has them as raw frames, which are not supported",
          );
        }
        paste(sliced(held, ranges.with(0, own)), result, [row + own.from - from]);
      }
      row += rows;
    }
    return result;
  };
}
