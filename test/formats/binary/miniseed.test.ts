import { expect, test } from "vitest";
import { type SeedV2, seedV2Record, seedV3Record } from "../../fixtures/binary/miniseed.js";
import { into2024, patchesOf, patchOf, scan } from "./scan.js";

const records = (...all: SeedV2[]) => all.map((record) => seedV2Record(record));
const shapes = (file: Buffer[]) => patchesOf(file).map((patch) => patch.shape);

test.each([false, true])("joins records in any order (little-endian: %s)", (littleEndian) => {
  const file = [2, 0, 1].map((second) => seedV2Record({ second, littleEndian }));
  expect(scan(file)).toMatchObject({ format: "MSEED", version: "2" });
  expect(patchOf(file)).toMatchObject({
    source_patch_id: "v2:XX..HSF:1704067200000000000:100:300",
    dims: ["channel", "time"],
    shape: [1, 300],
    attrs: { network: "XX", station: "A1", tag: "XX..HSF", mseed_record_length: { value: 256n } },
    coords: {
      time: { min: into2024("00"), max: into2024("02.99"), step: 10_000_000n },
      source_id: { min: "FDSN:XX_A1__H_S_F" },
      location: { min: "", max: "" },
    },
  });
});

test("stations with the same times share a patch, and are numbered across the file", () => {
  const file = records({ station: "C" }, { station: "B", count: 99 }, { station: "A" });
  const [shared, alone] = patchesOf(file);
  expect(shared!.coords).toMatchObject({
    channel: { min: 0, max: 2, step: 2 },
    station: { min: "A", max: "C", count: 2 },
  });
  expect(shared!.attrs).not.toHaveProperty("station");
  expect(alone).toMatchObject({ shape: [1, 99], coords: { channel: { min: 1 } } });
});

test("a gap or another channel code starts a patch; a repeated record does not", () => {
  expect(shapes(records({}, { second: 1, tenThousandths: 50 }))).toHaveLength(2);
  expect(shapes(records({}, { second: 1, channel: "HSZ" }))).toHaveLength(2);
  expect(shapes(records({}, {}))).toEqual([[1, 100]]);
});

test("jitter is no gap, until it adds up to half a sample", () => {
  const file = records(...[0, 1, 2].map((second) => ({ second, tenThousandths: 30 * second })));
  expect(patchesOf(file).map((patch) => patch.shape[1])).toEqual([200, 100]);
});

test("a start that the header cannot state exactly is no gap", () => {
  const rate: SeedV2["rate"] = [30_000, 1];
  const file = records(...[0, 33, 67].map((tenThousandths) => ({ rate, tenThousandths })));
  expect(shapes(file)).toEqual([[1, 300]]);
});

test.each<[SeedV2, object]>([
  [{ correction: 5 }, { min: into2024("00.0005") }],
  [{ correction: 5, correctionApplied: true }, { min: into2024("00") }],
  [{ second: 1, microseconds: -7 }, { min: into2024("00.999993") }],
  [{ exactRate: 62.5 }, { step: 16_000_000n }],
  [{ rate: [-10, 1] }, { step: 10_000_000_000n }],
  [{ rate: [125, -10] }, { step: 80_000_000n }],
  [{ rate: [-10, -6] }, { step: 60_000_000_000n }],
])("times a record with %o", (record, time) => {
  expect(patchOf(seedV2Record(record)).coords.time).toMatchObject(time);
});

test("reads version 3, whose rate may be a period", () => {
  expect(patchOf([seedV3Record(0, -2), seedV3Record(20, -2)])).toMatchObject({
    source_patch_id: "v3:XX.00.HSF:1704067200000000007:0.5:20",
    coords: { time: { min: into2024("00.000000007"), step: 2_000_000_000n } },
  });
  expect(patchOf(seedV3Record(0, 10, "well-7")).attrs.station).toBe("well-7");
});

test("skips padding, logs and an unfinished last record", () => {
  const blank = Buffer.from("000002".padEnd(256));
  const file = [seedV2Record(), blank, ...records({ rate: [0, 0] }, { second: 1 })];
  for (const length of [20, 50, 255]) {
    expect(shapes([...file, seedV2Record({ second: 2 }).subarray(0, length)])).toEqual([[1, 200]]);
  }
});

test("says what is wrong with a broken file", () => {
  expect(() => scan(seedV2Record().subarray(0, 100))).toThrow("no whole record");
  expect(() => scan(seedV2Record().fill(0, 46, 48))).toThrow("gives no length");
  expect(() => scan([seedV2Record(), Buffer.alloc(256, 1)])).toThrow("starts at byte 256");
});
