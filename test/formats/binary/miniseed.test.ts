import { expect, test } from "vitest";
import { MAX_RUNS } from "../../../src/formats/common/time-runs.js";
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

test("each channel is a patch of its own, numbered by its station whichever others are there", () => {
  const file = records({ station: "C" }, { station: "A0070", count: 99 }, { station: "00005" });
  const id = "v2:XX..HSF:1704067200000000000:100";
  expect(
    patchesOf(file).map((patch) => [
      patch.source_patch_id,
      patch.attrs.station,
      patch.coords.channel!.min,
    ]),
  ).toEqual([
    [`${id}:100@0`, "00005", 5],
    [`${id}:99`, "A0070", 70],
    [`${id}:100@2`, "C", 0],
  ]);
});

test("one channel's gap leaves the others whole", () => {
  const all = [0, 1, 2].flatMap((second) => ["A", "B"].map((station) => ({ station, second })));
  const file = records(...all.filter(({ station, second }) => station !== "B" || second !== 1));
  expect(
    patchesOf(file).map(({ attrs, coords }) => [attrs.station, coords.time!.min, coords.time!.max]),
  ).toEqual([
    ["A", into2024("00"), into2024("02.99")],
    ["B", into2024("00"), into2024("00.99")],
    ["B", into2024("02"), into2024("02.99")],
  ]);
});

test("a gap or another channel code starts a patch; a repeated record does not", () => {
  expect(shapes(records({}, { second: 1, tenThousandths: 50 }))).toHaveLength(1);
  expect(shapes(records({}, { second: 1, tenThousandths: 51 }))).toHaveLength(2);
  expect(shapes(records({}, { second: 1, channel: "HSZ" }))).toHaveLength(2);
  expect(shapes(records({}, {}))).toEqual([[1, 100]]);
});

test("records that are all stored twice make one run", () => {
  expect(shapes(records(...[0, 0, 1, 1, 2, 2].map((second) => ({ second }))))).toEqual([[1, 300]]);
});

test("drift never adds up to a gap, and the run ends where its last record does", () => {
  const drifting = Array.from({ length: 50 }, (_, second) => ({
    second,
    tenThousandths: 3 * second,
  }));
  expect(patchOf(records(...drifting)).coords.time).toMatchObject({
    count: 5000,
    max: into2024("50.0047"),
    step: 10_000_000n,
  });
});

test("rates are the same to a ten-thousandth", () => {
  const file = (exactRate: number) => records({}, { second: 1, exactRate });
  expect(shapes(file(100.009))).toEqual([[1, 200]]);
  expect(shapes(file(100.011))).toHaveLength(2);
});

test("a channel of very many runs becomes one uneven patch", () => {
  const many = Array.from({ length: MAX_RUNS + 1 }, (_, at) => ({ second: 2 * at }));
  expect(patchOf(records(...many)).coords.time).toMatchObject({
    count: 100 * many.length,
    min: into2024("00"),
    max: into2024("00.99") + BigInt(2 * MAX_RUNS) * 1_000_000_000n,
    step: null,
  });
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

const pair = records({}, { second: 1 });
const noise = (length: number) => Buffer.from("000001".padEnd(length));
const control = (opening: string) => Buffer.from(opening.padEnd(256, "~"));

test.each([
  ["a noise record first", [noise(512), ...pair]],
  ["noise records between", [pair[0]!, noise(128), noise(1024), pair[1]!]],
  [
    "the control headers of a full SEED volume",
    [control("000001V 010"), control("000002S 050"), ...pair],
  ],
  ["no blockette 1000", pair.map((record) => Buffer.from(record).fill(0, 46, 48))],
  [
    "bytes in its codes that are not ASCII",
    pair.map((record) => Buffer.from(record).fill(0xf0, 13, 15)),
  ],
])("reads a file with %s", (_, file) => {
  const patch = patchOf(file);
  expect(patch).toMatchObject({ shape: [1, 200], attrs: { station: "A1", tag: "XX..HSF" } });
  expect(patch.attrs).not.toHaveProperty("mseed_skipped_bytes");
});

test.each([
  ["after them", [...pair, Buffer.alloc(700, 1)]],
  ["between them", [pair[0]!, Buffer.alloc(700, 1), pair[1]!]],
])("reads the good records, and counts the junk %s", (_, file) => {
  expect(patchOf(file)).toMatchObject({
    shape: [1, 200],
    attrs: { mseed_skipped_bytes: { kind: "int", value: 700n } },
  });
});

test("blank text and dataless SEED are not miniSEED", () => {
  expect(scan(noise(4096))).toBeUndefined();
  expect(scan([control("000001V 010"), control("000002S 050")])).toBeUndefined();
});

test("says why a file gives no patch", () => {
  expect(() => scan(seedV2Record().subarray(0, 100))).toThrow("no whole record");
  expect(() => scan(records({ rate: [0, 0] }))).toThrow("no samples at a rate");
});

test("a record whose blockettes point beyond the file still counts", () => {
  const last = seedV2Record({ second: 1 });
  last.writeUInt16BE(9000, 50);
  expect(shapes([seedV2Record(), last])).toEqual([[1, 200]]);
});
