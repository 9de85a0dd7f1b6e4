import { describe, expect, test } from "vitest";
import { acquisitionTree, integerTimes, prodmlWithTimes } from "../../fixtures/hdf5/prodml.js";
import { blank, Data, ramp, type Stored, type Tree } from "../../fixtures/hdf5/tree.js";
import * as vendors from "../../fixtures/hdf5/vendors.js";
import { at, patchOf, scan, spansOf, written } from "./scan.js";

const { START } = vendors;
const SECONDS = ramp(0, 0.01, 100);
const ONE_SECOND = [0, 0.99, 0.01];

function expectSettled(
  file: string | Tree,
  conflicts: string | undefined,
  shape: number[],
  span: number[],
) {
  const patch = patchOf(file);
  expect([patch.attrs.header_conflicts, patch.shape]).toEqual([conflicts, shape]);
  expect(spansOf(file)[0]!.slice(1)).toEqual(span);
}

describe("PRODML", () => {
  const stamps = { PartStartTime: "2024-01-01T00:00:00Z", PartEndTime: "2024-01-01T00:00:00.99Z" };
  const times = (attrs: Record<string, string>, values: Stored = integerTimes(SECONDS, 1e6)) => ({
    RawDataTime: new Data(values, { attrs: { ...stamps, ...attrs } }),
  });

  test.each([
    ["PartEndTime", times({ PartEndTime: "2024-01-01T01:00:00.99Z" })],
    [
      "PartEndTime,PartStartTime",
      times({ PartStartTime: "2023-01-01T00:00:00Z", PartEndTime: "2023-01-01T00:00:00.99Z" }),
    ],
    ["NumberOfLoci", { "@NumberOfLoci": 512n }],
    ["OutputDataRate", { "@OutputDataRate": 1000 }],
    ["Dimensions", { RawData: blank([100, 16], { Dimensions: "locus, time" }) }],
    ["RawDataTime", times({}, new BigInt64Array(100))],
    ["RawDataTime", times({}, ramp(0, 10_000, 100))],
    ["RawDataTime", times({}, integerTimes(SECONDS, 1e9))],
    ["RawDataTime", times({}, integerTimes(ramp(0, 0.01, 101), 1e6))],
    [undefined, { RawDataTime: undefined, RawData: blank([100, 16], stamps) }],
  ])("the data overrule %s (%#)", (conflicts, raw) => {
    expectSettled(prodmlWithTimes(SECONDS, raw), conflicts, [100, 16], ONE_SECOND);
  });

  test("a file that DASPy trimmed starts at its data's stamp", () => {
    const raw = {
      ...times(
        { PartStartTime: "2023-12-31T23:59:59Z", PartEndTime: "2024-01-01T00:00:11Z" },
        ramp(START * 1e6, 0.01, 100),
      ),
      "@NumberOfLoci": 512n,
      RawData: blank([100, 10], { PartStartTime: "2024-01-01T00:00:00.000000+0000" }),
    };
    const conflicts = "NumberOfLoci,PartEndTime,PartStartTime,RawDataTime";
    expectSettled(prodmlWithTimes(SECONDS, raw), conflicts, [100, 10], ONE_SECOND);
  });

  test("times that fit neither the rows nor the rate settle nothing", () => {
    const raw = times({}, integerTimes(ramp(0, 0.005, 200), 1e6));
    expect(() => scan(prodmlWithTimes(SECONDS, raw))).toThrow(
      "has 100 samples, but RawDataTime has 200",
    );
  });
});

test("DASPy's order of axes follows from its counts", () => {
  const times = integerTimes(SECONDS, 1e6);
  expect(scan(vendors.daspy(times))).toMatchObject({
    format: "DASPy",
    patches: [{ dims: ["distance", "time"], coords: { distance: { max: 6, units: "m" } } }],
  });
  expect(patchOf(vendors.daspy(times)).attrs).toEqual({});
  expect(patchOf(vendors.daspy(times, [100, 4])).dims).toEqual(["time", "distance"]);
});

test("DASPy's rate beats the drift of its float times", () => {
  expectSettled(
    vendors.daspy(integerTimes(ramp(0, 0.010_000_1, 100), 1e6)),
    undefined,
    [4, 100],
    ONE_SECOND,
  );
});

describe("Terra15", () => {
  const computer = ramp(START, 0.01, 100);
  const withGps = (gps_time: Float64Array, posix_time = computer): Tree => ({
    ...vendors.terra15(),
    data_product: { data: blank([100, 5], { dT: 0.01 }), gps_time, posix_time },
  });

  test.each([
    ["zero", new Float64Array(100)],
    ["stuck", new Float64Array(100).fill(START)],
    ["a year old", ramp(START - 3e7, 0.01, 100)],
    ["lost halfway", computer.slice().fill(0, 50)],
    ["found halfway", computer.slice().fill(0, 0, 50)],
  ])("GPS times that are %s give way to the computer's", (_, gps) => {
    expectSettled(withGps(gps), "gps_time", [100, 5], ONE_SECOND);
  });

  test("good GPS times win, and the array beats nx", () => {
    expectSettled(
      { ...withGps(computer, ramp(START + 7, 0.01, 100)), "@nx": 9n },
      "nx",
      [100, 5],
      ONE_SECOND,
    );
  });

  test("a file with no time fails", () => {
    const zeros = new Float64Array(100);
    expect(() => scan(withGps(zeros, zeros))).toThrow("has no usable times");
  });
});

test.each([
  ["BlockOverlap", { "@BlockOverlap": 50n, "@BlockRate": 1000n }],
  ["BlockOverlap", { "@BlockOverlap": 50n }],
  ["BlockOverlap", { "@BlockOverlap": 5n, "@BlockRate": 1000n }],
  ["BlockRate", { "@BlockOverlap": 0n, "@BlockRate": 2000n }],
  ["Extent", { "@Version": "2.0", "@BlockOverlap": 0n, "@Extent": Int32Array.of(10, 15, 0, 999) }],
])("Febus blocks of exactly a second overrule %s (%#)", (conflicts, zone) => {
  expectSettled(vendors.febusA1(250, zone), conflicts, [1000, 6], [0, 3.996, 0.004]);
});

test.each([
  ["GPSTimeStamp", vendors.silixa({ GPSTimeStamp: "01/01/1904 00:00:00.000 (UTC)" }), "2024-01-03"],
  [
    "CPUTimeStamp",
    vendors.silixa({ CPUTimeStamp: "01/01/2009 00:00:00.000 (UTC)" }),
    "2024-01-02T00:00:00.158",
  ],
  [
    "GPSTimeStamp(UTC)",
    vendors.neubrexDas({ "GPSTimeStamp(UTC)": "2023-06-01 00:00:00" }),
    "2024-01-01T00:00:00.618",
  ],
])("a stale %s gives way to the other clock", (header_conflicts, tree, start) => {
  expect(patchOf(tree)).toMatchObject({
    attrs: { header_conflicts },
    coords: { time: { min: at(start) } },
  });
});

test("Silixa's ISO stamp beats an older GPS one, and the channels beat a stated end", () => {
  const edited = { "ISO8601 Timestamp": "2024-01-02T01:00:05+01:00", "Stop Distance (m)": "900" };
  expect(patchOf(vendors.silixa(edited))).toMatchObject({
    attrs: { header_conflicts: "GPSTimeStamp,Stop Distance (m)" },
    coords: { time: { min: at("2024-01-02T00:00:05") }, distance: { max: 12.5 } },
  });
  expect(patchOf(vendors.neubrexDas({ StopPosition: 90 })).attrs.header_conflicts).toBe(
    "StopPosition",
  );
});

test("the array and its times beat other counts and rates", () => {
  expectSettled(
    vendors.apSensing({ TraceCount: 49n }),
    "TraceCount",
    [50, 10],
    [0.000001, 0.098001, 0.002],
  );
  expectSettled(vendors.uptech(undefined, 1000), "acquisition_frequency", [100, 4], ONE_SECOND);
  expectSettled(
    written((path) => vendors.writeDasvader(path, "data", [4, 20])),
    "time",
    [4, 20],
    [0.55, 0.74, 0.01],
  );
});

test.each([
  [{ Acquisition: acquisitionTree({ raws: 0 }) }, "it is a PRODML file, but holds no array"],
  [{ "@Conventions": "CF-1.8" }, "it is a NETCDF_CF file, but holds no array"],
  [vendors.febusA1(250, {}, undefined, []), "it is a febus file, but holds no array"],
  [{ ...vendors.gdr(), DasRawData: undefined }, "/DasRawData/RawData is missing"],
  [{ ...vendors.febusG1("bsl"), "@formatVersion": 2n }, "version 2 is not supported"],
  [
    { ...vendors.febusG1("bsl"), bsl_data: blank([2, 4]) },
    'has 2 samples along "time", but that coordinate has 3',
  ],
  [
    { ...vendors.neubrexRfs(), depth: ramp(0, 1, 9) },
    'has 4 samples along "distance", but that coordinate has 9',
  ],
])("a file of a known format that cannot be settled fails (%#)", (tree, reason) => {
  expect(() => scan(tree)).toThrow(reason);
});
