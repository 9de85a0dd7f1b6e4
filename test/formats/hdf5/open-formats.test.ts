import { expect, test } from "vitest";
import * as formats from "../../fixtures/hdf5/open-formats.js";
import { acquisitionTree, integerTimes, rawTree } from "../../fixtures/hdf5/prodml.js";
import { blank, Data, ramp, type Tree } from "../../fixtures/hdf5/tree.js";
import { float, into2024, patchOf, scan, spansOf, unit } from "./scan.js";

test.each([
  ["AI4EPS", "1", formats.ai4eps(), "distance", 0, 24],
  ["ODH4", "1", formats.odh4(), "distance", 20, 26],
  ["HDAS", "1", formats.hdas1(), "time", 50, 80],
  ["HDAS", "2", formats.hdas2(), "distance", 50, 80],
  ["HDAS", "3", formats.hdas3(), "time", 50, 80],
  ["Silixa_Carina", "1", formats.carina(), "time", 11, 17],
])("%s %s has its axes", (format, version, tree, firstDim, min, max) => {
  const source = scan(tree)!;
  expect(source).toMatchObject({ format, version });
  const [{ dims, coords, attrs }] = source.patches as [(typeof source.patches)[0]];
  expect(dims[0]).toBe(firstDim);
  expect(coords.distance).toMatchObject({ min, max, count: 4, units: "m" });
  expect(attrs).not.toHaveProperty("header_conflicts");
  expect(spansOf(tree)).toEqual([["0", 0, 0.19, 0.01]]);
});

test("AI4EPS keeps its event, and needs none", () => {
  expect(patchOf(formats.ai4eps()).attrs).toEqual({
    data_type: "strain_rate",
    data_units: unit("μϵ/s"),
    event_id: "nc1",
    event_time: { kind: "time", value: into2024("00.1") },
  });
  const bare = formats.ai4eps({ event_id: undefined, event_time: "" });
  expect(Object.keys(patchOf(bare).attrs).sort()).toEqual(["data_type", "data_units"]);
});

test.each([
  [0.005000114440917969, 5_000_000n],
  [0.0050001, 5_000_100n],
])("AI4EPS's step of %f s is %i ns", (dt_s, step) => {
  expect(patchOf(formats.ai4eps({ dt_s })).coords.time!.step).toBe(step);
});

test("ODH4 has its factor, unless that is DASPy's stand-in, and names a stale end", () => {
  expect(patchOf(formats.odh4()).attrs).toMatchObject({
    data_units: unit("rad"),
    data_type: "strain",
    elongation_factor: float(100),
  });
  const { attrs } = patchOf(formats.odh4({ "@scale factor to strain": 1, "@channel_end": 99n }));
  expect(attrs).toMatchObject({ data_type: "phase", header_conflicts: "channel_end" });
  expect(attrs).not.toHaveProperty("elongation_factor");
});

test("an HDAS header with a blank setting is refused", () => {
  expect(() => scan(formats.hdas1({ 98: 0 }))).toThrow("value 98 of the HDAS header is 0");
});

test("Carina's map may skip channels, but must cover each column once", () => {
  const { coords, attrs } = patchOf(formats.carina(Int32Array.of(0, 1, -1, -1, 2, 3)));
  expect(coords.distance).toMatchObject({ min: 5, max: 15, step: null });
  expect(attrs.elongation_factor).toEqual(float(((116 / 8192) * 1000) / 4));
  expect(() => scan(formats.carina(Int32Array.of(0, 1, 1, 3)))).toThrow("each of the 4 columns");
});

test("PRODML's drafts have no version or units, and stored times that are a zone out", () => {
  const RawDataTime = new Data(integerTimes(ramp(7 * 3600, 0.01, 20), 1e6), {
    attrs: { PartStartTime: "2024-01-01T01:00:00+01:00", PartEndTime: "2024-01-01T00:00:00.19Z" },
  });
  const draft: Tree = {
    Acquisition: {
      ...acquisitionTree({ raws: 0, spacing: 5 }),
      ...{ "@schemaVersion": undefined, "@uuid": undefined },
      "@SpatialSamplingIntervalUnit": undefined,
      Raw: { ...rawTree({ rate: 100, samples: 20 }), RawDataTime },
    },
  };
  expect(scan(draft)).toMatchObject({ format: "PRODML", version: "draft" });
  expect(spansOf(draft)).toEqual([["Raw", 0, 0.19, 0.01]]);
  expect(patchOf(draft)).toMatchObject({
    attrs: { header_conflicts: "RawDataTime" },
    coords: { distance: { step: 5, units: "m" } },
  });
});

test("DASPy 1.2.0 states no number of channels", () => {
  const raw = { RawData: blank([4, 20]), RawDataTime: integerTimes(ramp(0, 0.01, 20), 1e6) };
  const tree = {
    Acquisition: { "@SpatialSamplingInterval": 2n, "Raw[0]": { "@OutputDataRate": 100n, ...raw } },
  };
  expect(patchOf(tree).dims).toEqual(["distance", "time"]);
  expect(spansOf(tree)).toEqual([["Raw[0]", 0, 0.19, 0.01]]);
});
