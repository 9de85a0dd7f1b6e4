import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { MAX_RUNS } from "../../../src/formats/common/time-runs.js";
import { blockCached } from "../../../src/scan/block-cache.js";
import { memoryFile } from "../../fixtures/binary/bytes.js";
import { type DasdaeCoord, writeDasdae } from "../../fixtures/hdf5/dasdae.js";
import { integerTimes, prodmlWithTimes } from "../../fixtures/hdf5/prodml.js";
import { blank, Data, ramp, type Tree } from "../../fixtures/hdf5/tree.js";
import * as vendors from "../../fixtures/hdf5/vendors.js";
import { scanWithAll } from "../binary/scan.js";
import { fileOf, int, patchOf, scan, spansOf, written } from "./scan.js";

const { START } = vendors;
const epoch = (seconds: Float64Array) => seconds.map((offset) => START + offset);

/** Each takes the seconds into 2024 of samples at 100 Hz, and gives a file and its array's id. */
const FORMATS: Record<string, (seconds: Float64Array) => [string | Tree, string]> = {
  PRODML: (seconds) => [prodmlWithTimes(seconds), "Raw[0]"],
  DASPy: (seconds) => [vendors.daspy(integerTimes(seconds, 1e6)), "Raw[0]"],
  Terra15: (seconds) => [
    { ...vendors.terra15("data_product", epoch(seconds)), "@dt_computer": 0.01 },
    "0",
  ],
  "Terra15 with no stated step": (seconds) => [
    vendors.terra15("data_product", epoch(seconds)),
    "0",
  ],
  Uptech: (seconds) => [vendors.uptech(epoch(seconds)), "0"],
  H5Simple: (seconds) => [vendors.h5Simple(epoch(seconds)), "0"],
  "Febus T1": (seconds) => [vendors.febusT1([...seconds]), "0"],
  GDR(seconds) {
    const DasTimeArray = integerTimes(seconds, 1e9);
    return [
      { ...vendors.gdr(), DasRawData: { RawData: blank([seconds.length, 3]), DasTimeArray } },
      "0",
    ];
  },
  "Febus G1"(seconds) {
    const { length } = seconds;
    const rows = {
      start_times: epoch(seconds),
      temperatures: new Float32Array(length),
      bsl_data: blank([length, 4]),
    };
    return [{ ...vendors.febusG1("bsl"), ...rows }, "0"];
  },
  DASHDF5: (seconds) => [
    { ...vendors.dasHdf5([3, seconds.length]), t: epoch(seconds), trace: seconds },
    "0",
  ],
  NetCDF(seconds) {
    const time = new Data(seconds, { attrs: { units: "seconds since 2024-01-01" } });
    const tree = { data: blank([seconds.length]), time };
    return [written((path) => vendors.writeNetcdf(path, tree, { data: ["time"] })), "data"];
  },
  DASDAE(seconds) {
    const time = { kind: "time", values: [...integerTimes(seconds, 1e9)] } as DasdaeCoord;
    return [written((path) => writeDasdae(path, [{ name: "p", coords: { time } }])), "p"];
  },
};

const delayed = (delay: (row: number) => number, count = 100) =>
  ramp(0, 0.01, count).map((time, row) => time + delay(row));

describe.each(Object.entries(FORMATS))("%s", (_, fileWith) => {
  test("a lost second parts two runs", () => {
    const [file, id] = fileWith(delayed((row) => (row < 50 ? 0 : 1)));
    expect(spansOf(file)).toEqual([
      [`${id}#0:50`, 0, 0.49, 0.01],
      [`${id}#50:100`, 1.5, 1.99, 0.01],
    ]);
    for (const { dims, shape, attrs } of scan(file)!.patches) {
      expect(shape[dims.indexOf("time")]).toBe(50);
      expect(attrs).not.toHaveProperty("header_conflicts");
    }
  });

  test("jitter of a sample is no gap", () => {
    const [file, id] = fileWith(delayed((row) => ({ 20: 0.01, 61: -0.008, 99: 0.01 })[row] ?? 0));
    expect(spansOf(file).map((span) => span.slice(0, 3))).toEqual([[id, 0, 1]]);
  });
});

test.each([
  [
    "one lost sample",
    (row: number) => (row < 50 ? 0 : 0.01),
    [
      ["#0:50", 0, 0.49],
      ["#50:100", 0.51, 1],
    ],
  ],
  [
    "a clock set back",
    (row: number) => (row < 50 ? 0 : -10),
    [
      ["#0:50", 0, 0.49],
      ["#50:100", -9.5, -9.01],
    ],
  ],
  [
    "a gap after the first sample",
    (row: number) => (row < 1 ? 0 : 5),
    [
      ["#0:1", 0, 0],
      ["#1:100", 5.01, 5.99],
    ],
  ],
  [
    "a gap amid jitter",
    (row: number) => (row % 2) * 0.009 + (row < 51 ? 0 : 1),
    [
      ["#0:51", 0, 0.5],
      ["#51:100", 1.519, 1.999],
    ],
  ],
  ["an unwritten end", (row: number) => (row < 70 ? 0 : -START - row / 100), [["#0:70", 0, 0.69]]],
])("%s keeps the stated step", (_, delay, runs) => {
  const expected = runs.map(([rows, first, last]) => [`Raw[0]${rows}`, first, last, 0.01]);
  expect(spansOf(prodmlWithTimes(delayed(delay)))).toEqual(expected);
});

test("times with no usual step, or with two, stay one uneven patch", () => {
  expect(spansOf(vendors.h5Simple(epoch(Float64Array.of(0, 1, 3, 7, 15, 30, 60))))).toEqual([
    ["0", 0, 60, null],
  ]);
  const halved = delayed((row) => Math.max(0, row - 59) / 100);
  expect(spansOf(prodmlWithTimes(halved))).toEqual([["Raw[0]", 0, 1.39, null]]);
});

test("beyond the cap an array is one uneven patch that counts its gaps", () => {
  const withRuns = (runs: number) =>
    prodmlWithTimes(delayed((row) => Math.floor(row / 10), 10 * runs));
  expect(scan(withRuns(MAX_RUNS))!.patches).toHaveLength(MAX_RUNS);
  expect(spansOf(withRuns(5000))).toEqual([["Raw[0]", 0, 5498.99, null]]);
  expect(patchOf(withRuns(5000))).toMatchObject({
    shape: [50_000, 16],
    attrs: { hidden_gaps: int(4999n) },
  });
});

describe("a million times", () => {
  const COUNT = 1_000_000;
  const BLOCK = 65_536;
  function blocksRead(path: string): number {
    const file = memoryFile(readFileSync(path));
    let blocks = 0;
    function fetch({ offset, length }: { offset: number; length: number }) {
      blocks += Math.ceil(length / BLOCK);
      return file.read(offset, length);
    }
    scanWithAll({ ...file, ...blockCached((spans) => spans.map(fetch), file.size, BLOCK) });
    return blocks;
  }
  const gapped = delayed((row) => (row < 654_321 ? 0 : 60), COUNT);

  test.each(["PRODML", "Uptech", "NetCDF"])("in %s are bisected", (format) => {
    const [file, id] = FORMATS[format]!(gapped);
    const path = typeof file === "string" ? file : fileOf(file);
    expect(spansOf(path)).toEqual([
      [`${id}#0:654321`, 0, 6543.2, 0.01],
      [`${id}#654321:${COUNT}`, 6603.21, 10_059.99, 0.01],
    ]);
    // The times fill 123 blocks.
    expect(blocksRead(path)).toBeLessThan(20);
  });

  test.each(["earliest", "latest"] as const)(
    "in compressed chunks are bisected (%s)",
    (release) => {
      const { Acquisition } = vendors.uptech(gapped) as { Acquisition: Tree };
      const Time = new Data(epoch(gapped), { chunks: [10_000], gzip: true });
      const ids = spansOf(fileOf({ Acquisition: { ...Acquisition, Time } }, { release })).map(
        ([id]) => id,
      );
      expect(ids).toEqual(["0#0:654321", `0#654321:${COUNT}`]);
    },
  );

  test("with 20,000 gaps in large compressed chunks stay within the limits", () => {
    const seconds = epoch(delayed((row) => Math.floor(row / 50), COUNT));
    const { Acquisition } = vendors.uptech(seconds) as { Acquisition: Tree };
    const Time = new Data(seconds, { chunks: [100_000], gzip: true });
    const file = fileOf({ Acquisition: { ...Acquisition, Time } }, { release: "latest" });
    expect(patchOf(file).attrs.hidden_gaps).toEqual(int(19_999n));
  });

  test("that drift are one run, found in a few reads", () => {
    const path = fileOf(vendors.uptech(ramp(START, 0.010_000_555, COUNT)));
    expect(spansOf(path)).toEqual([["0", 0, 10_000.544_999, 0.010_000_555]]);
    expect(blocksRead(path)).toBeLessThan(10);
  });
});

test.each([
  [
    [0, 1, 2, 63, 64, 65],
    [
      ["#0:750", 0, 2.996],
      ["#750:1500", 63, 65.996],
    ],
  ],
  [
    [0, 1.015, 2.004, 4.012],
    [
      ["#0:750", 0, 2.996],
      ["#750:1000", 4.012, 5.008],
    ],
  ],
  [
    [0, 63],
    [
      ["#0:250", 0, 0.996],
      ["#250:500", 63, 63.996],
    ],
  ],
])("Febus blocks stamped %j", (stamps, runs) => {
  const expected = runs.map(([rows, first, last]) => [
    `fa1:Source1:Zone1${rows}`,
    first,
    last,
    0.004,
  ]);
  for (const zone of [{}, { "@BlockRate": 1000n, "@BlockOverlap": 0n }]) {
    expect(spansOf(vendors.febusA1(250, zone, undefined, stamps))).toEqual(expected);
  }
});

describe("OptoDAS", () => {
  const withSamples = (min: number[], max: number[], missing: number[] = []) => {
    const tree = vendors.optodas();
    const header = tree.header as Tree;
    const dimension0 = { min: Int32Array.from(min), max: Int32Array.from(max), unitScale: 0.002 };
    header.dimensionRanges = { ...(header.dimensionRanges as Tree), dimension0 };
    if (missing.length > 0) header.missingSamples = Int32Array.from(missing);
    return tree;
  };
  const runs = [
    ["0#0:100", 0, 0.198, 0.002],
    ["0#100:500", 0.204, 1.002, 0.002],
  ];

  test("several ranges, or samples missing from the array, make runs", () => {
    expect(spansOf(withSamples([0, 50, 102], [49, 99, 501]))).toEqual(runs);
    expect(spansOf(withSamples([0], [501], [100, 101]))).toEqual(runs);
  });

  test("missing samples that kept their rows are counted", () => {
    expect(patchOf(withSamples([0], [499], [100, 101])).attrs.missing_samples).toEqual(int(2n));
  });

  test("the array's length beats one range, and cannot settle two", () => {
    expect(patchOf(withSamples([0], [999]))).toMatchObject({
      shape: [500, 3],
      attrs: { header_conflicts: "dimensionRanges" },
    });
    expect(() => scan(withSamples([0, 900], [499, 999]))).toThrow(
      "do not add up to the 500 samples",
    );
  });
});
