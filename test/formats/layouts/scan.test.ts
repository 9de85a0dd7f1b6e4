import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { loadFileScanners } from "../../../src/formats/index.js";
import { loadLayout } from "../../../src/formats/layouts/load.js";
import { scanWithLayout } from "../../../src/formats/layouts/scan.js";
import { Hdf5Library } from "../../../src/hdf5/library.js";
import { type PatchRecord, scanFiles } from "../../../src/index.js";
import { SampleReader } from "../../../src/samples/reader.js";
import { withLocalFile } from "../../../src/scan/local-file.js";
import { bytesOf, matFile, npyFile, rampOf } from "../../fixtures/binary/arrays.js";
import { segyFile } from "../../fixtures/binary/segy.js";
import { ai4eps } from "../../fixtures/hdf5/open-formats.js";
import { Data, ramp, type Tree, writeHdf5 } from "../../fixtures/hdf5/tree.js";
import { dasHdf5, START } from "../../fixtures/hdf5/vendors.js";
import { scratchFolder } from "../../support/scratch.js";
import { at, float, into2024, unit } from "../hdf5/scan.js";

const library = await Hdf5Library.load();
const scanners = await loadFileScanners(library);
let reader: SampleReader;
beforeAll(() => {
  reader = new SampleReader({});
});
afterAll(() => reader.close());

function written(path: string, content: Buffer | Tree): string {
  const location = join(scratchFolder(), path);
  mkdirSync(dirname(location), { recursive: true });
  if (Buffer.isBuffer(content)) writeFileSync(location, content);
  else writeHdf5(location, content);
  return location;
}

function patchesOf(layout: string | object, path: string, content: Buffer | Tree) {
  const checked = loadLayout(typeof layout === "string" ? layout : { paths: "*", ...layout });
  return withLocalFile(written(path, content), (file) =>
    scanWithLayout(checked, { file, path, library, scanners }),
  ).patches;
}

/** Each patch's record, and its samples as a reader with no layout finds them. */
async function readBack(layout: object, name: string, content: Buffer | Tree) {
  const path = written(name, content);
  const found: [PatchRecord, number[]][] = [];
  for await (const record of scanFiles(path, { layouts: [{ paths: "*", ...layout }] })) {
    const { data } = await reader.read({ record, path }, {});
    found.push([record, Array.from(data as Float32Array)]);
  }
  return found;
}

const padded = {
  array: {
    dims: ["distance", "time"],
    raw: { dtype: "<i2", shape: [null, 5], header: 7, row_header: 3, row_footer: 1, footer: 2 },
  },
  time: {
    start: { path: "%Y%m%d_%H%M_*.bin", zone: "Europe/Oslo", offset: "-1.5s" },
    rate: { path: "*_{}Hz.bin" },
  },
  distance: { start: 10, step: 2, units: "ft" },
  attrs: { data_units: "counts", station: { path: "{}/*" } },
};
const row = (channel: number) => [
  Buffer.alloc(3),
  bytesOf(Int16Array.from([0, 10, 20, 30, 40], (value) => value + channel)),
  Buffer.alloc(1),
];
const block = Buffer.concat([Buffer.alloc(7), ...[0, 1, 2].flatMap(row), Buffer.alloc(2)]);

test("a raw block gives its samples, with the rest from its path", async () => {
  const [[record, samples]] = (await readBack(padded, "quay/20240701_1200_50Hz.bin", block)) as [
    [PatchRecord, number[]],
  ];
  expect(record).toMatchObject({
    source_format: "Raw",
    shape: [3, 5],
    attrs: { data_units: unit("count"), station: "quay" },
    coords: {
      time: { min: at("2024-07-01T09:59:58.5"), step: 20_000_000n },
      distance: { min: 10, max: 14, units: "ft" },
    },
  });
  expect(samples).toEqual(rampOf(5, 3, "channels"));
});

test.each([
  [
    "a/20240701_1200_50Hz.bin",
    block.subarray(1),
    "array.raw: the file has 50 bytes, but should have 9 and a multiple of 14",
  ],
  ["a/20240701_1200_50Hz.bin", block.subarray(0, 9), "array.raw: the file has 9 bytes"],
  ["a/July_50Hz.bin", block, 'time.start: "a/July_50Hz.bin" does not hold a time like'],
  ["a/20240701_1200_fastHz.bin", block, 'time.rate: "fast" is not a number'],
])("%s does not fit", (path, content, reason) => {
  expect(() => patchesOf(padded, path, content)).toThrow(`not fit the layout "layout": ${reason}`);
});

const tree: Tree = {
  "@began": "01/02/2024 03:04:05",
  setup: { "@gauge": 1000n, spacing: 2 },
  run: { samples: new Data(new Float32Array(8), { shape: [4, 2], attrs: { dt_ms: 4 } }) },
};
const inHdf5 = {
  array: { dims: ["time", "distance"], dataset: "/run/samples" },
  time: {
    start: { attribute: "began", format: "%d/%m/%Y %H:%M:%S" },
    step: { attribute: "dt_ms", scale: 0.001 },
  },
  distance: { step: { dataset: "setup/spacing" } },
  attrs: { gauge_length: { attribute: "gauge", of: "/setup", scale: 0.01, units: "m" } },
};

test("an HDF5 dataset takes values from attributes and datasets", () => {
  expect(patchesOf(inHdf5, "a.h5", tree)).toMatchObject([
    {
      attrs: { gauge_length: float(10), gauge_length_units: "m" },
      coords: { time: { min: at("2024-02-01T03:04:05"), step: 4_000_000n }, distance: { max: 2 } },
    },
  ]);
});

test.each([
  [{ array: { dims: ["time", "x"], dataset: "data" } }, 'no dataset "data", only "run", "setup"'],
  [{ array: { dims: ["time"], dataset: "run/samples" } }, "array.dims: the array has shape (4, 2)"],
  [{ time: { start: { attribute: "begun" }, rate: 1 } }, 'only "dt_ms", "began"'],
  [{ time: { start: { attribute: "began" }, rate: 1 } }, "not hold an ISO time; give its format"],
  [{ time: { start: "2024-01-01" } }, "time.rate: it is required"],
  [{ array: undefined }, "array: the file is of no known format"],
])("what a file lacks is named: %j", (changes, reason) => {
  expect(() => patchesOf({ ...inHdf5, ...changes }, "a.h5", tree)).toThrow(reason);
});

test("a compressed MATLAB variable is split at a gap in its times, and can be read", async () => {
  const seconds = Array.from(ramp(START, 0.5, 8), (time, row) => time + (row < 5 ? 0 : 60));
  const variables = {
    strain: { shape: [3, 8], values: rampOf(8, 3, "rows") },
    t: { shape: [1, 8], values: seconds },
    x: { shape: [1, 3], values: [1, 2, 3] },
  };
  const layout = {
    array: { dims: ["distance", "time"], variable: "strain" },
    time: { values: { variable: "t" } },
    distance: { values: { variable: "x", scale: 1000 } },
  };
  const found = await readBack(layout, "a.mat", matFile(variables, true));
  expect(found.map(([{ dims, coords }]) => [dims, coords.time!.min, coords.distance!.max])).toEqual(
    [
      [["time", "distance"], into2024("00"), 3000],
      [["time", "distance"], at("2024-01-01T00:01:02.5"), 3000],
    ],
  );
  expect(found.flatMap(([, samples]) => samples)).toEqual(rampOf(8, 3, "rows"));
});

test("a known format is amended, or only filled in", () => {
  const [amended] = patchesOf(
    { time: { rate: 200 }, distance: { step: 1, if_missing: true }, attrs: { event_id: null } },
    "a.h5",
    ai4eps(),
  );
  expect(amended!.coords).toMatchObject({
    time: { min: into2024("00"), step: 5_000_000n },
    distance: { step: 8 },
  });
  expect(Object.keys(amended!.attrs).sort()).toEqual(["data_type", "data_units", "event_time"]);
});

test("gathers keep their places when the start is given", () => {
  const gathers = segyFile([{ second: 5 }, { second: 15 }]);
  const patches = patchesOf({ time: { start: "2024-01-01" } }, "a.sgy", gathers);
  expect(patches.map(({ coords }) => coords.time!.min)).toEqual([into2024("00"), into2024("10")]);
});

test("ridgecrest", () => {
  const file = Buffer.alloc(3600 + 2 * (240 + 3_600_000));
  expect(patchesOf("ridgecrest", "hourly/2020062417.segy", file)).toMatchObject([
    {
      array_address: { dtype: "<f4", offset: 3840, strides: [3_600_240, 4] },
      coords: { time: { min: at("2020-06-24T17:00"), max: at("2020-06-24T17:59:59.996") } },
    },
  ]);
});

test("stanford dates traces that have no date", () => {
  const name = "cbt_processed_20160903_000054.932+0000.sgy";
  expect(patchesOf("stanford", name, segyFile([{ year: 0 }, { year: 0 }]))).toMatchObject([
    {
      dims: ["time", "distance"],
      coords: {
        time: { kind: "time", min: at("2016-09-03T00:00:54.932"), step: 2_000_000n },
        distance: { max: 8.16 },
        channel: { dims: ["distance"] },
      },
    },
  ]);
});

test("safod", () => {
  const file = npyFile(rampOf(5, 2, "channels"), [2, 5]);
  expect(patchesOf("safod", "2017-07-04T23_36_05.050000Z_mag0.57.npy", file)).toMatchObject([
    {
      attrs: { magnitude: float(0.57) },
      coords: { time: { min: at("2017-07-04T23:35:55.05"), count: 5 }, distance: { max: 1 } },
    },
  ]);
});

test("mars has no unit without its layout, since the stated one is false", () => {
  const file = ai4eps({ source: "monterey bay" });
  expect(patchesOf({}, "a.h5", file)[0]!.attrs).not.toHaveProperty("data_units");
  expect(patchesOf("mars", "aZ.h5", file)[0]!.attrs.data_units).toEqual(unit("count/s"));
});

test("porotomo numbers distances by channel, and leaves other formats alone", () => {
  const [{ coords }] = patchesOf("porotomo", "a.h5", dasHdf5([3, 5])) as never as [PatchRecord];
  expect(coords.distance).toMatchObject({ min: Number(coords.channel!.min) * 1.021, step: 1.021 });
  expect(patchesOf("porotomo", "a.h5", ai4eps())[0]!.attrs.data_units).toEqual(unit("μϵ/s"));
});
