import { readFileSync, writeFileSync } from "node:fs";
import type { Dataset, Group } from "h5wasm/node";
import { describe, expect, test } from "vitest";
import { blank, Data, ramp, type Stored, type Tree } from "../../fixtures/hdf5/tree.js";
import * as vendors from "../../fixtures/hdf5/vendors.js";
import { at, fileOf, into2024, patchOf, scan, spansOf, unit, written } from "./scan.js";

const { START } = vendors;
const SECOND = 1_000_000_000n;
const SINCE_2024 = "seconds since 2024-01-01";

const netcdfFile = (tree: Tree, variables: Record<string, string[]>) =>
  written((path) => vendors.writeNetcdf(path, tree, variables));

/** A variable `data` along one coordinate. */
const along = (
  name: string,
  values: Stored & { length: number },
  attrs: Record<string, Stored>,
  root?: Tree,
) =>
  netcdfFile(
    { data: blank([values.length]), [name]: new Data(values, { attrs }), ...root },
    { data: [name] },
  );

const timeIn = (units: string, values: number[], attrs = {}) =>
  patchOf(along("time", Float64Array.from(values), { units, ...attrs })).coords.time!;

test.each([
  ["nanoseconds since 2024-01-01T00:00:00", BigInt64Array.of(1n, 3n, 5n), "00.000000001", 2n],
  ["seconds since 1970-1-1 0:0:0", ramp(START + 0.25, 0.5, 3), "00.25", SECOND / 2n],
  ["days since 2023-12-31 01:00 +1:00", Int32Array.of(1, 2, 3), "00", 86_400n * SECOND],
])("times in %s are exact", (units, values, start, step) => {
  const tree = {
    data: blank([3, 2]),
    time: new Data(values, { attrs: { units } }),
    channel: vendors.bareDimension(2),
  };
  expect(patchOf(netcdfFile(tree, { data: ["time", "channel"] })).coords).toMatchObject({
    time: { kind: "time", min: into2024(start), step },
    channel: { min: 0, max: 1, step: 1 },
  });
});

test("each data variable is a patch, with its other coordinates", () => {
  const variable = blank([3], { units: "m/s", coordinates: "depth", scale_factor: 2 });
  const tree = {
    north: variable,
    east: variable,
    x: new Data(ramp(0, 2, 3), { attrs: { units: "meters" } }),
    depth: new Data(Int16Array.of(4, -99, 8), { attrs: { _FillValue: -99n, scale_factor: 0.5 } }),
  };
  const source = scan(netcdfFile(tree, { north: ["x"], east: ["x"], depth: ["x"] }))!;
  expect(source).toMatchObject({
    version: "1.9",
    patches: [{ source_patch_id: "east" }, { source_patch_id: "north" }],
  });
  expect(source.patches[0]!.attrs).toEqual({
    units: "m/s",
    variable: "east",
    data_units: unit("m/s"),
  });
  expect(source.patches[0]!.coords).toMatchObject({
    x: { step: 2, units: "m" },
    depth: { dims: ["x"], min: 2, max: 4 },
  });
});

test("xarray's default output, which has no Conventions, is NetCDF", () => {
  const root = { "@Conventions": undefined, "@_NCProperties": "version=2" };
  const units = "milliseconds since 2024-01-01 00:00:00";
  const file = along("time", BigInt64Array.of(0n, 10n, 20n), { units }, root);
  expect(scan(file)).toMatchObject({ format: "NETCDF_CF", version: "4" });
  expect(spansOf(file)).toEqual([["data", 0, 0.02, 0.01]]);
  expect(scan(along("time", ramp(START, 1, 3), {}, root))!.format).toBe("H5Simple");
  expect(patchOf(along("time", ramp(0, 1, 3), {}, root)).coords.time!.kind).toBe("numeric");
});

describe("units of time", () => {
  test.each([
    ["ns nsec nanoseconds Nanosec", 1n],
    ["us usec µs microsecs MICROSECONDS", 1000n],
    ["ms msec msecs millisec Milliseconds", 1_000_000n],
    ["s sec secs Second", SECOND],
    ["min mins minutes", 60n * SECOND],
    ["h hr hrs HOURS", 3600n * SECOND],
    ["d day Days", 86_400n * SECOND],
  ])("%s", (names, step) => {
    for (const name of names.split(" ")) {
      expect(timeIn(`${name} SINCE 2024-01-01`, [0, 1])).toMatchObject({
        min: into2024("00"),
        step,
      });
    }
  });

  test.each([
    "since 2024",
    "after 2024-1-1 0",
    "since 20240101T000000Z",
    "since 2024-01-01 00:00:00 0:00",
    "since 2024-01-01 00:00:00.0 GMT",
    "since 2024-01-01t00:00:00 utc",
    "since 2024-01-01 UTC",
    "since 2023-12-31 18:00:00 -6:00",
    "since 2023-12-31 18:00 -6",
    "since 2024-01-01 05:30:00+0530",
    "since 2024-01-01 05:30:00 5:30",
  ])("seconds %s", (origin) => expect(timeIn(`seconds ${origin}`, [0]).min).toBe(into2024("00")));

  test.each(["2024-02-30", "2024-01-01 00:00 EST", "1582-10-10", "0000-01-01", "launch"])(
    "the origin %s is refused",
    (origin) =>
      expect(() => timeIn(`days since ${origin}`, [0])).toThrow("origin of /time is not a time"),
  );

  test.each([
    ["standard", "0001-01-01", 738_887],
    ["proleptic_gregorian", "1-1-1", 738_885],
    ["Gregorian", "1500-02-29", 191_319],
    ["julian", "2023-12-19", 0],
  ])("in the %s calendar, 2024 starts from %s on day %i", (calendar, origin, day) => {
    expect(timeIn(`days since ${origin}`, [day], { calendar }).min).toBe(at("2024-01-01"));
  });

  test("months and a model's calendar stay numbers, and a time out of range is refused", () => {
    expect(timeIn("months since 2024-01-01", [0, 1]).kind).toBe("numeric");
    expect(timeIn(SINCE_2024, [0, 1], { calendar: "360_day" }).kind).toBe("numeric");
    expect(() => timeIn("days since 2024-01-01", [1e6])).toThrow("outside the years 1678 to 2261");
  });

  test.each([
    ["seconds since 1970-01-01", ramp(START, 1e-4, 2000), 100_000n],
    [SINCE_2024, Float32Array.from(ramp(600, 1e-3, 2000)), 1_000_000n],
    ["days since 1900-01-01", ramp(45_290, 0.01 / 86_400, 2000), 10_000_000n],
  ])("floats in %s keep their step", (units, values, step) => {
    expect(patchOf(along("time", values, { units })).coords.time).toMatchObject({
      count: 2000,
      step,
    });
  });
});

describe("missing values", () => {
  test.each([
    [Float64Array.of(0, 1, -999), { missing_value: -999 }],
    [Float64Array.of(0, 1, -2), { missing_value: Float64Array.of(-1, -2), _FillValue: 7 }],
    [Float32Array.of(0, 1, -9.99), { missing_value: -9.99 }],
    [Float64Array.of(0, 1, 9.969209968386869e36), {}],
    [Int32Array.of(0, 1, -2_147_483_647), {}],
    [BigInt64Array.of(0n, 1n, -9_223_372_036_854_775_806n), {}],
    [BigInt64Array.of(0n, 1n, -(2n ** 63n)), {}],
  ])("the last of %o has no time", (values, attrs) => {
    expect(spansOf(along("time", values, { units: SINCE_2024, ...attrs }))).toEqual([
      ["data#0:2", 0, 1, 1],
    ]);
  });

  test("a time that is missing in the middle parts two runs", () => {
    const file = along("time", Float64Array.of(0, 1, Number.NaN, 3, 4), { units: SINCE_2024 });
    expect(spansOf(file)).toEqual([
      ["data#0:2", 0, 1, 1],
      ["data#3:5", 3, 4, 1],
    ]);
  });

  test("times that stop short of an unlimited dimension leave the rest out", () => {
    const time = new Data(ramp(0, 1, 3), { attrs: { units: SINCE_2024 } });
    expect(spansOf(netcdfFile({ data: blank([5]), time }, { data: ["time"] }))).toEqual([
      ["data#0:3", 0, 2, 1],
    ]);
  });

  test("_Unsigned applies to the values and to their fill", () => {
    const attrs = { _Unsigned: "true", _FillValue: Int8Array.of(-1) };
    const { x } = patchOf(along("x", Int8Array.of(100, -56, -1), attrs)).coords;
    expect(x).toMatchObject({ dtype: "uint8", min: 100, max: 200 });
  });
});

test("characters spell labels", () => {
  const finish = (root: Group) => {
    const data = ["B", "B", "B", "A", "", "", "A", "C", ""];
    root
      .create_dataset({ name: "station", data, shape: [3, 3], dtype: "S1" })
      .make_scale("station");
    (root.get("data") as Dataset).attach_scale(0, "station");
  };
  const { station } = patchOf(
    fileOf({ "@_NCProperties": "", data: blank([3]) }, { finish }),
  ).coords;
  expect(station).toMatchObject({ kind: "str", dims: ["station"], count: 3, min: "A", max: "BBB" });
});

test("a group's variables have their paths as ids, and use their ancestors' coordinates", () => {
  const tree = {
    time: new Data(ramp(0, 1, 3), { attrs: { units: SINCE_2024 } }),
    site: { north: { strain: blank([3]) }, south: { strain: blank([3]) } },
  };
  const file = netcdfFile(tree, { "site/north/strain": ["time"], "site/south/strain": ["time"] });
  expect(spansOf(file)).toEqual([
    ["site/north/strain", 0, 2, 1],
    ["site/south/strain", 0, 2, 1],
  ]);
});

test("each run has its own part of a coordinate along time", () => {
  const tree = {
    data: blank([2, 6], { coordinates: "tilt" }),
    x: vendors.bareDimension(2),
    time: new Data(Float64Array.of(0, 1, 2, 3, 60, 61), { attrs: { units: SINCE_2024 } }),
    tilt: new Data(ramp(0, 1, 12), { shape: [2, 6] }),
  };
  expect(
    scan(netcdfFile(tree, { data: ["x", "time"], tilt: ["x", "time"] }))!.patches,
  ).toMatchObject([
    { shape: [2, 4], coords: { tilt: { count: 8, min: 0, max: 9 } } },
    { shape: [2, 2], coords: { tilt: { count: 4, min: 4, max: 11 } } },
  ]);
});

test("rows far beyond the last time are in no run, and cost nothing", () => {
  const time = new Data(ramp(0, 1, 3), { attrs: { units: SINCE_2024 } });
  const file = netcdfFile({ data: blank([2 ** 40]), time }, { data: ["time"] });
  expect(spansOf(file)).toEqual([["data#0:3", 0, 2, 1]]);
});

test("a time of plain numbers must be as long as the array", () => {
  const file = netcdfFile({ data: blank([5]), time: new Data(ramp(0, 1, 3)) }, { data: ["time"] });
  expect(() => scan(file)).toThrow('has 5 samples along "time", but that coordinate has 3 values');
});

describe("xdas", () => {
  const units = "milliseconds since 2024-01-01 00:00:00";
  const integers = (values: number[]) => BigInt64Array.from(values, BigInt);
  const xdasFile = (count: number, milliseconds: number[], rest: Tree) => {
    const time_values = new Data(integers(milliseconds), { attrs: { units } });
    const tree = {
      __values__: blank([count]),
      time: vendors.bareDimension(count),
      time_values,
      ...rest,
    };
    return netcdfFile(tree, { __values__: ["time"] });
  };
  const LAST = 2 ** 32 - 1;

  test.each([
    ["one line", [0, LAST], [0, LAST], [["__values__", 0, LAST / 1000, 0.001]]],
    [
      "a gap",
      [0, 9, 10, LAST],
      [0, 9, 500, LAST + 490],
      [
        ["__values__#0:10", 0, 0.009, 0.001],
        [`__values__#10:${LAST + 1}`, 0.5, (LAST + 490) / 1000, 0.001],
      ],
    ],
    ["jitter", [0, 49, 50, 99], [0, 490, 503, 990], [["__values__", 0, 0.99, 0.01]]],
    ["two rates", [0, 50, 99], [0, 500, 1480], [["__values__", 0, 1.48, null]]],
  ])("tie points with %s are not expanded", (_, rows, milliseconds, expected) => {
    expect(
      spansOf(xdasFile(rows.at(-1)! + 1, milliseconds, { time_indices: integers(rows) })),
    ).toEqual(expected);
  });

  test.each([
    new Data(10n, { attrs: { units: "milliseconds" } }),
    new Data(Number.NaN, {
      attrs: { sampling_interval: 10n, sampling_interval_units: "milliseconds" },
    }),
    new Data(Number.NaN, {
      attrs: {
        sampling_numerator: 1n,
        sampling_numerator_units: "seconds",
        sampling_denominator: 100n,
      },
    }),
  ])("sampled stretches are runs unless they join (%#)", (time_sampling) => {
    const file = xdasFile(100, [0, 200, 5000], {
      time_sampling,
      time_lengths: integers([20, 30, 50]),
    });
    expect(spansOf(file)).toEqual([
      ["__values__#0:50", 0, 0.49, 0.01],
      ["__values__#50:100", 5, 5.49, 0.01],
    ]);
  });

  test("tie points that stop short are refused", () => {
    expect(() => scan(xdasFile(100, [0, 9], { time_indices: integers([0, 9]) }))).toThrow(
      "do not span",
    );
  });
});

describe("plain HDF5", () => {
  const withUnits = (units: string, values: Float64Array) => ({
    raw: blank([3, 2], { units: "strain" }),
    time: new Data(values, { attrs: { units } }),
    distance: new Data(ramp(0, 10, 2), { attrs: { units: "feet" } }),
  });

  test("honours every unit", () => {
    expect(patchOf(withUnits("ms since 2024-01-01", ramp(0, 10, 3)))).toMatchObject({
      attrs: { data_units: unit("ϵ") },
      coords: { time: { max: into2024("00.02") }, distance: { units: "ft" } },
    });
    expect(spansOf(withUnits("ms", ramp(START * 1000, 10, 3)))).toEqual([["0", 0, 0.02, 0.01]]);
    expect(patchOf(withUnits("s", ramp(0, 1, 3))).coords.time).toMatchObject({
      kind: "duration",
      step: SECOND,
    });
    expect(() => scan(withUnits("samples", ramp(0, 1, 3)))).toThrow('units of /time are "samples"');
  });

  // h5wasm writes neither type, so a compound of the same size is written and then retyped.
  test.each([
    ["float16", "11 200f00 02000000 0000 1000 0a 05 00 0a 0f000000", "00c0 0000 0040"],
    [
      "long double",
      "11 004f00 10000000 0000 5000 40 0f 00 40 ff3f0000",
      `000000000000008000c0000000000000 ${"00".repeat(16)} 00000000000000800040000000000000`,
    ],
  ])("reads distances of type %s", (_, type, values) => {
    const data = Buffer.from(values.replaceAll(" ", ""), "hex");
    const mark = "retyped member";
    const filler = Buffer.alloc(data.length, "Z");
    const size = data.length / 3;
    const finish = (root: Group) => {
      const members = new Map([[mark, Array.from({ length: 3 }, () => "Z".repeat(size))]]);
      root.create_dataset({
        name: "distance",
        data: members,
        shape: [3],
        dtype: [[mark, `S${size}`]],
      });
    };
    const path = fileOf({ raw: blank([5, 3]), time: ramp(START, 1, 5) }, { finish });
    const bytes = readFileSync(path);
    bytes.write(type.replaceAll(" ", ""), bytes.indexOf(mark) - 8, "hex");
    data.copy(bytes, bytes.indexOf(filler));
    writeFileSync(path, bytes);
    expect(patchOf(path).coords.distance).toMatchObject({ min: -2, max: 2, step: 2 });
  });
});
