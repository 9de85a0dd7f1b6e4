import fc from "fast-check";
import { expect, test } from "vitest";
import { newSamples, type SampleType, transposed } from "../../src/model/samples/samples.js";
import { binBlock } from "../../src/overview/bin-block.js";
import { CLIPPED, DEAD, HAS_NAN } from "../../src/overview/bins.js";
import { deviation, mean, noise } from "./recording.js";

/** Each type, with an offset that a careless sum of squares would lose the signal in. */
const OFFSETS = {
  int8: 90,
  uint16: 60_000,
  int16: -30_000,
  int32: 2e9,
  int64: 1e15,
  float32: 5e4,
  float64: 1e12,
};

function block(
  dtype: SampleType,
  rows: number,
  channels: number,
  value: (row: number, channel: number) => number,
) {
  const samples = newSamples(dtype, [rows, channels]);
  for (let at = 0; at < rows * channels; at++) {
    const own = value(Math.floor(at / channels), at % channels);
    samples.data[at] = (dtype === "int64" ? BigInt(own) : own) as never;
  }
  return samples;
}

const job = { dims: ["time", "distance"], statistic: "std" as const, scale: 1, shift: 0 };

test("every type and layout gives the deviations and means of a plain loop", () => {
  const cases = fc.record({
    dtype: fc.constantFrom(...(Object.keys(OFFSETS) as (keyof typeof OFFSETS)[])),
    // The last two need several tiles.
    shape: fc.oneof(
      {
        weight: 8,
        arbitrary: fc.tuple(fc.integer({ min: 2, max: 90 }), fc.integer({ min: 1, max: 11 })),
      },
      fc.constantFrom([40, 8201], [70_001, 5]),
    ),
    cuts: fc.array(fc.nat(), { maxLength: 4 }),
    isTimeFirst: fc.boolean(),
    statistic: fc.constantFrom("std" as const, "mean" as const),
  });
  fc.assert(
    fc.property(cases, ({ dtype, shape: [rows, channels], cuts, isTimeFirst, statistic }) => {
      const value = (row: number, channel: number) =>
        dtype.startsWith("float") && (row * 7 + channel) % 53 === 0
          ? Number.NaN
          : OFFSETS[dtype] + noise(row, channel, 30);
      const samples = block(dtype, rows, channels, value);
      const edges = Int32Array.of(0, ...cuts.map((cut) => 1 + (cut % (rows - 1))), rows).sort();
      const { values } = binBlock({
        ...{ edges, statistic, scale: -2, shift: 3 },
        dims: isTimeFirst ? job.dims : job.dims.toReversed(),
        block: isTimeFirst ? samples : transposed(samples, [1, 0]),
      });
      for (let bin = 0; bin + 1 < edges.length; bin++) {
        for (const channel of new Set([0, channels >> 1, channels - 1])) {
          const own = Array.from({ length: edges[bin + 1] - edges[bin] }, (_, at) =>
            value(edges[bin] + at, channel),
          ).filter(Number.isFinite);
          const offsets = own.map((one) => one - OFFSETS[dtype]);
          const due =
            statistic === "mean"
              ? 3 - 2 * (OFFSETS[dtype] + mean(offsets))
              : own.length > 1
                ? 2 * deviation(offsets)
                : Number.NaN;
          const found = values[bin * (channels + 1) + channel];
          if (Number.isNaN(due)) expect(found).toBeNaN();
          else expect(Math.abs(found - due)).toBeLessThanOrEqual(1e-4 * Math.abs(due));
        }
      }
    }),
    { numRuns: 120 },
  );
});

test("sums of int16 are exact in a bin of any length, at the ends of their range", () => {
  const rows = 200_002;
  const value = (row: number, channel: number) =>
    [-32_768, 32_767, row % 2 ? 32_767 : -32_767][channel];
  const { values } = binBlock({
    ...job,
    edges: Int32Array.of(0, rows),
    block: block("int16", rows, 3, value),
  });
  expect([...values.subarray(0, 3)]).toEqual([0, 0, 32_767]);
});

test("constant, clipped and missing samples are flagged", () => {
  const edges = Int32Array.of(0, 20);
  const flagsOf = (dtype: SampleType, odd: number[]) => {
    const value = (row: number, channel: number) =>
      channel === 0 ? 5 : row === 9 ? odd[channel - 1] : row;
    return [...binBlock({ ...job, edges, block: block(dtype, 20, 4, value) }).flags.subarray(0, 4)];
  };
  expect(flagsOf("int16", [32_767, -32_768, 32_766])).toEqual([DEAD, CLIPPED, CLIPPED, 0]);
  expect(flagsOf("int32", [2 ** 31 - 1, 32_767, 0])).toEqual([DEAD, CLIPPED, 0, 0]);
  expect(flagsOf("float32", [Number.NaN, Infinity, 32_767])).toEqual([DEAD, HAS_NAN, HAS_NAN, 0]);
});
