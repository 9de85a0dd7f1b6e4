import { describe, expect, test } from "vitest";
import { blank, ramp } from "../../fixtures/hdf5/tree.js";
import * as vendors from "../../fixtures/hdf5/vendors.js";
import { at, float, int, into2024, patchOf, scan, unit, written } from "./scan.js";

const { START } = vendors;
const SECOND = 1_000_000_000n;

/** Float seconds since 1970 are good to a fraction of a microsecond. */
const near = (seconds: string) => ({
  asymmetricMatch: (time: bigint) => Math.abs(Number(time - into2024(seconds))) < 500,
});

test.each([
  ["TERRA15", "6", vendors.terra15()],
  ["TERRA15", "4", vendors.terra15("velocity")],
  ["OptoDAS", "8", vendors.optodas()],
  ["Silixa_H5", "1", vendors.silixa()],
  ["febus", "1", vendors.febusA1(250)],
  ["febus", "2", vendors.febusA1(250, { "@Version": "2.3.21" })],
  ["febus_bsl_h5", "1", vendors.febusG1("bsl")],
  ["febus_mtx_h5", "1", vendors.febusG1("mtx")],
  ["FEBUS_T1", "1", vendors.febusT1([0])],
  ["APSensing", "10", vendors.apSensing()],
  ["GDR_DAS", "1", vendors.gdr()],
  ["NeubrexDAS", "1", vendors.neubrexDas()],
  ["NeubrexRFS", "1", vendors.neubrexRfs()],
  ["H5Simple", "1", vendors.h5Simple()],
  ["DASHDF5", "1.0", vendors.dasHdf5([3, 5])],
  ["Uptech_H5", "1", vendors.uptech()],
])("%s version %s is recognised", (format, version, tree) => {
  expect(scan(tree)).toMatchObject({ format, version, patches: [{}] });
});

test.each([
  ["nothing", {}],
  [
    "other things",
    { Acquisition: 1, Data: 2, Acoustic: {}, dDAS: 3, data: {}, time: ramp(0, 1, 2) },
  ],
  ["another format's mark", { ...vendors.h5Simple(), "@format": "other" }],
  ["old conventions", { "@Conventions": "CF-1.5", data: ramp(0, 1, 2) }],
])("an HDF5 file with %s is of no known format", (_, tree) => expect(scan(tree)).toBeUndefined());

describe("Terra15", () => {
  test("has its axes and attrs", () => {
    expect(patchOf(vendors.terra15())).toMatchObject({
      shape: [9, 5],
      attrs: { data_type: "velocity", data_units: unit("m/s"), instrument_id: "Treble7" },
      coords: {
        time: { min: into2024("00"), max: into2024("02"), step: SECOND / 4n },
        distance: { min: 30, max: 36, step: 1.5, units: "m" },
      },
    });
  });

  test.each([1, 5, 8])("an unfinished file has only its %i written samples", (count) => {
    const { patches } = scan(vendors.terra15("data_product", ramp(START, 1, 9).fill(0, count)))!;
    const expected = { count, max: into2024("00") + BigInt(count - 1) * SECOND };
    expect(patches).toMatchObject([
      { source_patch_id: "0", shape: [count, 5], coords: { time: expected } },
    ]);
  });
});

test("OptoDAS starts at its first index, on the channels that it kept", () => {
  expect(patchOf(vendors.optodas())).toMatchObject({
    shape: [500, 3],
    attrs: { data_units: unit("ϵ/s"), acquisition_id: "harbour", gauge_length: float(10) },
    coords: {
      time: { min: into2024("02"), max: into2024("02.998"), step: 2_000_000n },
      distance: { min: 200, max: 400, step: 100, units: "m" },
    },
  });
  expect(patchOf(vendors.optodas(Int32Array.of(1, 2, 900))).coords.distance).toMatchObject({
    max: 1800,
    step: null,
  });
});

test("Silixa's dates are day first, and its distance runs from its start to its stop", () => {
  expect(patchOf(vendors.silixa()).coords).toMatchObject({
    time: { min: at("2024-01-02T00:00:00.158"), step: 2_000_000n },
    distance: { min: -5, max: 12.5, step: 2.5 },
  });
  expect(patchOf(vendors.silixa({ GPSTimeStamp: "" })).coords.time!.min).toBe(at("2024-01-03"));
});

describe("Febus A1", () => {
  test.each([
    ["no overlap, by its clock", 250, {}, "00"],
    ["full overlap, by its clock", 500, {}, "00.5"],
    ["a stated overlap", 300, { "@Version": "2.0", "@BlockOverlap": 20n }, "00.1"],
    ["a block rate", 350, { "@BlockRate": 1000n }, "00.2"],
    [
      "cropped blocks",
      270,
      { "@Version": "2.0", "@BlockRate": 1000n, "@Extent": Int32Array.of(10, 15, 30, 299) },
      "00.16",
    ],
  ])("with %s, four blocks make four seconds", (_, rows, zone, start) => {
    expect(patchOf(vendors.febusA1(rows, zone))).toMatchObject({
      source_patch_id: "fa1:Source1:Zone1",
      shape: [1000, 6],
      coords: { time: { min: near(start), step: 4_000_000n }, distance: { min: 21, max: 31 } },
    });
  });

  test.each([
    ["Strain Rate [nStrain|s]", "strain_rate", "nϵ/s"],
    ["SR_Harbour", "strain_rate", "nϵ/s"],
    ["Strain [nStrain]", "strain", "nϵ"],
    ["PSD [dB re 1 nStrain|sqrt(Hz)]", "power_spectral_density", "dB"],
  ])("a dataset named %s holds %s", (name, data_type, units) => {
    expect(patchOf(vendors.febusA1(250, {}, name)).attrs).toMatchObject({
      data_type,
      data_units: unit(units),
    });
  });
});

test("Febus G1 has uneven times, temperatures, and frequencies if it holds spectra", () => {
  expect(patchOf(vendors.febusG1("bsl"))).toMatchObject({
    shape: [3, 4],
    attrs: {
      data_units: unit("μϵ"),
      fiber_from: int(50n),
      start_time: { kind: "time", value: into2024("00") },
    },
    coords: {
      time: { max: into2024("11"), step: null },
      temperature: { dims: ["time"], min: 24, max: 25, units: "°C" },
    },
  });
  expect(patchOf(vendors.febusG1("mtx"))).toMatchObject({
    shape: [3, 4, 8],
    attrs: { data_type: "brillouin_spectrum" },
    coords: { frequency: { min: 10722, max: 10750, step: -4, units: "MHz" } },
  });
});

test("Febus T1 ends at its last reading", () => {
  expect(patchOf(vendors.febusT1([0, 10, 20, 29.995]))).toMatchObject({
    attrs: { data_category: "DTS", instrument_id: "ft1" },
    coords: { time: { max: near("29.995"), step: 10n * SECOND }, distance: { max: 1.5 } },
  });
});

test("AP Sensing takes its stated spacing and its interrogator's number", () => {
  expect(patchOf(vendors.apSensing())).toMatchObject({
    attrs: { instrument_id: "DE52", gauge_length: float(5) },
    coords: {
      time: { min: into2024("00.000001"), step: 2_000_000n },
      distance: { min: 100, step: 1.25 },
    },
  });
  expect(() => scan(vendors.apSensing({ Timezone: ["UTC+2"] }))).toThrow('time zone is "UTC+2"');
});

test("GDR keeps nanoseconds and its order of axes, and drops NaN", () => {
  const patch = patchOf(vendors.gdr());
  expect(patch.attrs).toEqual({ gauge_length: float(10), gauge_length_units: "meters" });
  expect(patch).toMatchObject({
    dims: ["distance", "time"],
    shape: [5, 3],
    coords: {
      time: { min: into2024("00.000000001"), step: 1000n },
      distance: { max: 6, units: "m" },
    },
  });
});

describe("Neubrex", () => {
  test("a 32-bit interval does not drift over a minute", () => {
    expect(patchOf(vendors.neubrexDas())).toMatchObject({
      attrs: { gauge_length_units: "m", data_units: unit("μϵ/s") },
      coords: {
        time: { min: into2024("00.6175051"), max: at("2024-01-01T00:01:00.6175051") },
        distance: { min: 2, max: 3.5 },
      },
    });
    expect(() => scan(vendors.neubrexDas({ TimeDecimationFilter: 4n }))).toThrow("only 0 and 1");
  });

  test.each([{}, { stamps_unix: undefined }])(
    "readings with a gap have no step (%o)",
    (changes) => {
      expect(patchOf({ ...vendors.neubrexRfs(), ...changes })).toMatchObject({
        attrs: { data_units: unit("°F"), well_bore_id: "16B" },
        coords: {
          time: { min: at("2024-01-01"), max: at("2024-01-03"), step: null },
          distance: { step: 1 },
        },
      });
    },
  );
});

describe("plain HDF5", () => {
  test("numbers an unmatched axis, and has the attrs of the root and of the data", () => {
    const patch = patchOf(vendors.h5Simple());
    expect(patch.attrs).toEqual({ project: "plain", station: "UU102" });
    expect(patch).toMatchObject({
      dims: ["time", "channel"],
      coords: { time: { max: into2024("03"), step: SECOND / 2n }, channel: { min: 0, max: 2 } },
    });
  });

  test("float seconds at 20 kHz are even, and a missing sample parts them", () => {
    const times = ramp(START, 5e-5, 20_001);
    expect(patchOf(vendors.h5Simple(times)).coords.time!.step).toBe(50_000n);
    const { patches } = scan(vendors.h5Simple(times.filter((_, i) => i !== 900)))!;
    expect(patches).toMatchObject([
      { source_patch_id: "0#0:900", coords: { time: { step: 50_000n } } },
      { source_patch_id: "0#900:20000", coords: { time: { step: 50_000n } } },
    ]);
  });

  test("axes of one length need naming", () => {
    const square = { data: blank([3, 3]), time: ramp(START, 1, 3), distance: ramp(5, 2, 3) };
    expect(() => scan(square)).toThrow('name them in an attribute "dims"');
    expect(patchOf({ ...square, "@dims": "distance,time" })).toMatchObject({
      dims: ["distance", "time"],
      coords: {
        distance: { dims: ["distance"], max: 9, step: 2 },
        time: { dims: ["time"], step: SECOND },
      },
    });
    expect(() => scan({ ...square, time: ramp(START, 1, 4), "@dims": "distance,time" })).toThrow(
      "/time does not fit /data",
    );
  });

  test("a huge time axis is refused", () => {
    expect(() => scan({ data: blank([2 ** 33, 2]), time: blank([2 ** 33]) })).toThrow(
      "/time is too large",
    );
  });
});

test.each([
  [
    [3, 5],
    ["channel", "time"],
  ],
  [
    [5, 3],
    ["time", "channel"],
  ],
])("DASHDF5 of shape %j has dims %j", (shape, dims) => {
  expect(patchOf(vendors.dasHdf5(shape))).toMatchObject({
    dims,
    shape,
    attrs: { project: "porotomo", data_type: "strain_rate", epsg_code: int(32611n) },
    coords: {
      time: { max: into2024("02") },
      trace: { dims: ["time"] },
      x: { dims: ["channel"], max: 9, units: "m" },
    },
  });
});

test.each([
  ["data", ["distance", "time"], "nϵ"],
  ["strainrate", ["time", "distance"], "nϵ/s"],
] as const)("DASVader with a field %s follows its references", (field, dims, units) => {
  expect(patchOf(written((path) => vendors.writeDasvader(path, field)))).toMatchObject({
    dims,
    attrs: { gauge_length: float(5), fiber_length: int(6n), data_units: unit(units) },
    coords: {
      time: { min: into2024("00.55"), max: into2024("00.84") },
      distance: { min: 0, max: 6 },
    },
  });
});
