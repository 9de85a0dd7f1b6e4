import { readFileSync, statSync, truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { blockCached } from "../../../src/scan/block-cache.js";
import { memoryFile } from "../../fixtures/binary/bytes.js";
import {
  acquisitionTree,
  bandTree,
  type ProdmlOptions,
  rawTree,
  timeData,
  writeProdml,
} from "../../fixtures/hdf5/prodml.js";
import { Data, type Tree } from "../../fixtures/hdf5/tree.js";
import { scanWithAll } from "../binary/scan.js";
import { at, fileOf, float, int, into2024, patchOf, scan, unit, written } from "./scan.js";

const prodmlFile = (options?: ProdmlOptions) => written((path) => writeProdml(path, options));

function withRaw(changes: Tree, options?: ProdmlOptions): Tree {
  return {
    Acquisition: { ...acquisitionTree(options), "Raw[0]": { ...rawTree(options), ...changes } },
  };
}

test.each(["2.0", "2.1"] as const)("version %s gives its axes and attrs", (version) => {
  expect(scan(prodmlFile({ version, firstLocus: -4, spacing: 2 }))).toEqual({
    format: "PRODML",
    version,
    patches: [
      {
        source_patch_id: "Raw[0]",
        dims: ["time", "distance"],
        shape: [1000, 16],
        array_address: { dtype: "<f4", dataset: "/Acquisition/Raw[0]/RawData" },
        attrs: {
          acquisition_id: "acquisition-1",
          facility_id: "facility-1",
          schema_version: version,
          data_type: "strain_rate",
          data_units: unit("1/s"),
          gauge_length: float(10),
          gauge_length_units: unit("m"),
          pulse_width: float(50),
          pulse_width_units: unit("ns"),
          pulse_rate: float(30_000),
        },
        coords: {
          time: expect.objectContaining({
            min: into2024("00"),
            max: into2024("00.999"),
            step: 1_000_000n,
          }),
          distance: expect.objectContaining({ min: -8, max: 22, step: 2, units: "m" }),
        },
      },
    ],
  });
});

test("bands come before raw patches, and have their frequencies", () => {
  const { patches } = scan(
    prodmlFile({
      raws: 2,
      bands: [
        [0, 10],
        [10, 50],
      ],
    }),
  )!;
  expect(patches.map((patch) => patch.source_patch_id)).toEqual([
    "FbeData[0]",
    "FbeData[1]",
    "Raw[0]",
    "Raw[1]",
  ]);
  expect(patches[1]!.attrs).toMatchObject({
    start_frequency: float(10),
    end_frequency: float(50),
    window_size: int(512n),
    data_units: unit("rad"),
  });
});

test("two groups of bands keep their ids and their stretches of fibre apart", () => {
  const group = (start: bigint) => ({
    ...bandTree({ channels: 4, bands: [[0, 1]] }),
    "@StartLocusIndex": start,
  });
  const Processed = { "Fbe[0]": group(2n), "Fbe[1]": group(-10n) };
  const { patches } = scan({
    Acquisition: { ...acquisitionTree({ raws: 0, firstLocus: -10 }), Processed },
  })!;
  expect(patches.map((patch) => [patch.source_patch_id, patch.coords.distance!.min])).toEqual([
    ["Fbe[0]/FbeData[0]", -8],
    ["Fbe[1]/FbeData[0]", -10],
  ]);
});

test("a raw group's own loci and order of axes count", () => {
  const RawData = new Data(new Int16Array(6), {
    shape: [3, 2],
    attrs: { Dimensions: "Locus, Time" },
  });
  const changes = {
    "@StartLocusIndex": 5n,
    "@NumberOfLoci": 3n,
    "@RawDataUnit": "UNKNOWN",
    RawData,
  };
  const patch = patchOf(withRaw(changes, { samples: 2 }));
  expect(patch).toMatchObject({
    dims: ["distance", "time"],
    shape: [3, 2],
    coords: { distance: { min: 5 } },
  });
  expect(patch.attrs).not.toHaveProperty("data_units");
});

describe("time", () => {
  const timeWith = (attrs: Data["options"]["attrs"], values = timeData({}).values) =>
    patchOf(withRaw({ RawDataTime: new Data(values, { attrs }) })).coords.time;

  test.each([300_000, 10_000, 301])(
    "files of %i samples at 30 kHz join to the nanosecond",
    (samples) => {
      const times = [0, 1, 2, 3].map(
        (file) =>
          patchOf(prodmlFile({ rate: 30_000, samples, startIndex: file * samples })).coords.time!,
      );
      for (const [file, time] of times.entries()) {
        const exact = (index: number) => (index * 1e9) / 30_000;
        const since = (time: unknown) => Number((time as bigint) - into2024("00"));
        expect(time.step).toBe(33_333n);
        expect(Math.abs(since(time.min) - exact(file * samples))).toBeLessThan(1);
        expect(Math.abs(since(time.max) - exact((file + 1) * samples - 1))).toBeLessThan(1);
      }
    },
  );

  test("an offset from UTC is applied", () => {
    const time = timeWith({
      PartStartTime: "2024-01-01T02:00:00+02:00",
      PartEndTime: "2024-01-01T02:00:00.999+02:00",
    });
    expect(time).toMatchObject({ min: into2024("00"), max: into2024("00.999") });
  });

  test("the stored times win over an end that is a sample out, and stand in for missing ones", () => {
    const truth = { min: into2024("00"), max: into2024("00.999"), step: 1_000_000n };
    expect(
      timeWith({ PartStartTime: "2024-01-01T00:00:00Z", PartEndTime: "2024-01-01T00:00:01Z" }),
    ).toMatchObject(truth);
    expect(timeWith({})).toMatchObject(truth);
  });

  test("stored times that were never filled in are ignored", () => {
    const attrs = timeData({}).options.attrs;
    expect(timeWith(attrs, new BigInt64Array(1000))).toMatchObject({
      max: into2024("00.999"),
      step: 1_000_000n,
    });
  });

  test("one sample before 1970 keeps its rate", () => {
    const { time } = patchOf(prodmlFile({ start: "1969-07-20", samples: 1 })).coords;
    expect(time).toMatchObject({ min: at("1969-07-20"), max: at("1969-07-20"), step: 1_000_000n });
  });

  test("a stamp that is no time is named", () => {
    expect(() => timeWith({ PartStartTime: "soon" })).toThrow(
      /PartStartTime of .*RawDataTime is not a time: "soon"/,
    );
  });
});

test.each([
  ["earliest", {}],
  ["earliest", { chunks: [131_072] }],
  ["earliest", { chunks: [131_072], gzip: true }],
  ["latest", { chunks: [65_536] }],
] as const)(
  "a header of 1 GiB of samples takes a few blocks (%s, times in %j)",
  (release, storage) => {
    const options = { samples: 131_072, channels: 4096 };
    const times = timeData(options);
    const RawDataTime = new Data(times.values, {
      ...times.options,
      ...(storage as Data["options"]),
    });
    const file = memoryFile(readFileSync(fileOf(withRaw({ RawDataTime }, options), { release })));
    let blocks = 0;
    function fetch({ offset, length }: { offset: number; length: number }) {
      blocks += Math.ceil(length / 65_536);
      return file.read(offset, length);
    }
    const { patches } = scanWithAll({
      ...file,
      ...blockCached((spans) => spans.map(fetch), file.size, 65_536),
    })!;
    expect(patches[0]!.shape).toEqual([131_072, 4096]);
    expect(blocks).toBeLessThanOrEqual(3);
  },
);

test("a truncated file says how much of it there is", () => {
  const path = prodmlFile();
  const { size } = statSync(path);
  truncateSync(path, size - 1);
  expect(() => scan(path)).toThrow(`truncated HDF5 file: it has ${size - 1} of ${size} bytes`);
});
