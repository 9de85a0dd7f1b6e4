import { expect, test } from "vitest";
import { memoryFile } from "../../fixtures/binary/bytes.js";
import { IDAS_PROPERTIES as properties, tdmsFile } from "../../fixtures/binary/tdms.js";
import { into2024, patchesOf, patchOf, scan, scanWithAll } from "./scan.js";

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
    {
      rows: 7,
      rowsPerChunk: 7,
      properties: { GPSTimeStamp: new Date("2024-01-01T00:00:00.272Z") },
    },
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

test.each([0x19, 0x1a] as const)("reads a number with a unit, of type %d", (type) => {
  const rate = { "SamplingFrequency[Hz]": { type, value: 100 } };
  const { time } = patchOf(tdmsFile({ ...first, properties: { ...properties, ...rate } })).coords;
  expect(time!.step).toBe(10_000_000n);
});

const UNSET = new Date("1904-01-01");
const ISO = "ISO8601 Timestamp";

test.each([
  ["agrees with GPS", { [ISO]: "2024-01-01T01:00:00.250+01:00" }, "00.25", {}],
  ["agrees, but for a zone it leaves out", { [ISO]: "2024-01-01T05:30:00.250" }, "00.25", {}],
  [
    "was moved by a trim",
    { [ISO]: "2024-01-01T01:00:07.5+0100" },
    "07.5",
    { header_conflicts: "GPSTimeStamp" },
  ],
  ["stands alone", { [ISO]: "2024-01-01T00:00:09Z", GPSTimeStamp: UNSET }, "09", {}],
  [
    "stands alone, with no zone",
    { [ISO]: "2024-01-01T00:00:09", GPSTimeStamp: UNSET },
    "09",
    { local_time_zone: "unknown" },
  ],
  [
    "is absent, and GPS has no fix",
    { GPSTimeStamp: new Date("1980-01-06") },
    "03",
    { header_conflicts: "GPSTimeStamp" },
  ],
])("starts rightly when the ISO stamp %s", (_, stamps, start, marks) => {
  const { coords, attrs } = patchOf(
    tdmsFile({ ...first, properties: { ...properties, ...stamps } }),
  );
  expect(coords.time!.min).toBe(into2024(start));
  expect({
    header_conflicts: attrs.header_conflicts,
    local_time_zone: attrs.local_time_zone,
  }).toEqual(marks);
});

test("needs no multiplier, and its channels beat a stale stop distance", () => {
  const { "Fibre Length Multiplier": _, ...rest } = properties;
  expect(
    patchOf(tdmsFile({ ...first, properties: { ...rest, "Stop Distance (m)": 500 } })),
  ).toMatchObject({
    coords: { distance: { min: -5, max: -1, step: 2 } },
    attrs: { header_conflicts: "Stop Distance (m)" },
  });
});

test("a segment with a later stamp starts a run, and one that repeats the stamp does not", () => {
  const later = { ...properties, GPSTimeStamp: new Date("2024-01-01T00:00:05Z") };
  const patches = patchesOf(tdmsFile(first, first, { ...first, properties: later }, { rows: 4 }));
  expect(
    patches.map((patch) => [patch.source_patch_id, patch.shape, patch.coords.time!.min]),
  ).toEqual([
    ["0#0:20", [20, 3], into2024("00.25")],
    ["0#20:34", [14, 3], into2024("05")],
  ]);
});

test("refuses a file whose rate changes", () => {
  const slower = { ...first, properties: { "SamplingFrequency[Hz]": 500 } };
  expect(() => scan(tdmsFile(first, slower))).toThrow('"SamplingFrequency[Hz]" changes at row 10');
});
