import { expect, test } from "vitest";
import { segyFile } from "../../fixtures/binary/segy.js";
import { at, patchesOf, patchOf, scan } from "./scan.js";

const start = at("2024-02-01T03:04:05");

test.each([{}, { littleEndian: true }, { blankText: true }, { extendedTextHeaders: 2 }])(
  "reads a gather written with %o",
  (options) => {
    const time = { min: start, max: start + 18_000_000n, step: 2_000_000n };
    const channel = { min: 0, max: 2, step: 1, dtype: "int64" };
    expect(scan(segyFile([{}, {}, {}], options))).toMatchObject({
      format: "segy",
      version: "1.0",
      patches: [{ dims: ["time", "channel"], shape: [10, 3], coords: { time, channel } }],
    });
  },
);

test.each([
  [{ delayMs: -250 }, { kind: "time", min: start - 250_000_000n }],
  [{ nanoseconds: 123 }, { kind: "time", min: start + 123n }],
  [{ year: 24 }, { kind: "time", min: start }],
  [
    { year: 0, delayMs: 4 },
    { kind: "duration", min: 4_000_000n },
  ],
  [{ samples: 60_000 }, { count: 60_000 }],
])("times the traces of case %#", (trace, time) => {
  expect(patchOf(segyFile([trace, trace])).coords).toMatchObject({ time, channel: { count: 2 } });
});

test("each run of traces with the same times is a patch", () => {
  const patches = patchesOf(segyFile([{}, {}, { second: 9 }, { second: 9, samples: 30 }]));
  expect(
    patches.map(({ shape, coords }) => [shape, coords.channel!.min, coords.time!.min]),
  ).toEqual([
    [[10, 2], 0, start],
    [[10, 1], 2, start + 4_000_000_000n],
    [[30, 1], 3, start + 4_000_000_000n],
  ]);
});

test("stale counts in the traces lose to a file header that fits the size", () => {
  const file = segyFile([{}, {}, {}]);
  for (const trace of [0, 1, 2]) file.writeUInt16BE(462, 3600 + 280 * trace + 114);
  expect(patchOf(file).shape).toEqual([10, 3]);
});

test("junk where later revisions put their number means revision 0", () => {
  const source = scan(segyFile([{}]).fill(0x40, 3260, 3600));
  expect(source).toMatchObject({ version: "0.0", patches: [{ shape: [10, 1] }] });
});

test("a cut file gives its whole traces, or fails if it has none", () => {
  expect(patchOf(segyFile([{}, {}, {}]).subarray(0, -1)).shape).toEqual([10, 2]);
  expect(() => scan(segyFile([{}]).subarray(0, -1))).toThrow("no whole trace");
});

test("small integers do not pass for SEG-Y", () => {
  expect(scan(Buffer.alloc(20_000, Buffer.from([0, 1])))).toBeUndefined();
});
