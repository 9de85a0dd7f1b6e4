import { expect, test } from "vitest";
import { memoryFile } from "../../fixtures/binary/bytes.js";
import { IDAS_PROPERTIES as properties, tdmsFile } from "../../fixtures/binary/tdms.js";
import { into2024, patchOf, scan, scanWithAll } from "./scan.js";

const first = { rows: 10, rowsPerChunk: 4, properties };

test.each([false, true])("reads the root's properties (big-endian: %s)", (bigEndian) => {
  const file = tdmsFile({ ...first, bigEndian });
  expect(scan(file)).toMatchObject({ format: "TDMS", version: "4713" });
  const { dims, shape, attrs, coords } = patchOf(file);
  expect([dims, shape]).toEqual([
    ["time", "distance"],
    [10, 3],
  ]);
  expect(coords).toMatchObject({
    time: { min: into2024("00.25"), max: into2024("00.259"), step: 1_000_000n },
    distance: { min: -5, max: 0, step: 2.5, units: "m" },
  });
  expect(attrs).toMatchObject({
    "MeasureLength[m]": { kind: "int", value: 6n },
    "SpatialResolution[m]": { kind: "float", value: 2 },
    CPUTimeStamp: { kind: "time", value: into2024("03") },
    Normalization: true,
    instrument_id: "0A1B",
    n_channels: { kind: "int", value: 3n },
  });
  expect(attrs).not.toHaveProperty(["StreamTime[s]"]);
});

test("counts the samples of every segment, and none of their headers", () => {
  const file = tdmsFile(
    first,
    { rows: 8 },
    { rows: 4, rowsPerChunk: "as before" },
    { rows: 7, rowsPerChunk: 7, properties: { GPSTimeStamp: new Date("2030-01-01") } },
  );
  expect(patchOf(file).coords.time).toMatchObject({ count: 29, min: into2024("00.25") });
});

test("a cut file gives the rows that every channel has", () => {
  const rowsLeft = (file: Buffer, cut: number) => patchOf(file.subarray(0, -cut)).shape[0];
  expect(rowsLeft(tdmsFile(first), 7)).toBe(8);
  expect(rowsLeft(tdmsFile(first, { rows: 1 }), 10)).toBe(10);
  expect(rowsLeft(tdmsFile({ ...first, rows: 8, contiguous: true }), 2)).toBe(7);
  expect(rowsLeft(tdmsFile({ ...first, rows: 8, contiguous: true }), 10)).toBe(4);
});

test("a segment that was never closed runs to the end of the file", () => {
  expect(patchOf(tdmsFile(first).fill(0xff, 12, 20)).shape).toEqual([10, 3]);
});

test("falls back on the computer's clock when GPS is not set", () => {
  const unset = { ...properties, GPSTimeStamp: new Date("1904-01-01") };
  expect(patchOf(tdmsFile({ ...first, properties: unset })).coords.time!.min).toBe(into2024("03"));
});

test("says what is wrong with a broken file", () => {
  expect(() => scan(tdmsFile(first).subarray(0, 100))).toThrow("header is cut short");
  expect(() => scan(tdmsFile({ ...first, rows: 0 }))).toThrow("no whole row");
  expect(() => scan([tdmsFile(first), Buffer.alloc(40, 1)])).toThrow(/at byte \d+ is corrupt/);
});

test("leaves other instruments' TDMS files alone", () => {
  expect(scan(tdmsFile({ ...first, properties: { name: "oven" } }))).toBeUndefined();
});

test("reads no samples", () => {
  const file = memoryFile(tdmsFile({ ...first, rows: 100_000 }));
  expect(scanWithAll(file)!.patches[0]!.shape).toEqual([100_000, 3]);
  expect(file.bytesRead).toBeLessThan(4096);
});
