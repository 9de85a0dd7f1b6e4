import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { at, patchOf, scan, spansOf, unit } from "./scan.js";

const corpus = process.env.SPOOLHOUSE_CORPUS;
const pathOf = (name: string) => join(corpus!, "real", name);
const real = (name: string) => patchOf(pathOf(name));

describe.runIf(corpus)("real HDF5 files, where DASCore reports something else", () => {
  test("PRODML bands have their group's unit", () => {
    expect(scan(pathOf("das/prodml_fbe_1.h5"))!.patches[0]!.attrs.data_units).toEqual(
      unit("rad2/Hz"),
    );
  });

  test("Silixa's distance runs between its own start and stop", () => {
    expect(real("das/silixa_h5_1.hdf5").coords.distance).toMatchObject({
      min: 0.765761,
      max: expect.closeTo(7839.68, 1),
    });
  });

  test("the ten Valencia blocks, a second apart, last ten seconds from the first one's time", () => {
    expect(real("das/valencia_febus_example.h5")).toMatchObject({
      shape: [2500, 100],
      attrs: { data_type: "strain_rate", data_units: unit("nϵ/s") },
      coords: {
        time: {
          min: at("2020-09-02T07:21:46.165666304"),
          max: at("2020-09-02T07:21:56.161666304"),
        },
      },
    });
  });

  test("a Febus power spectrum is not strain rate", () => {
    expect(real("das/febus_2.h5").attrs).toMatchObject({
      data_type: "power_spectral_density",
      data_units: unit("dB"),
    });
  });

  test.each([
    "febusg1_C2_2026-06-03T17.18.13+0200.bsl.h5",
    "febus-g1-spectra_C2_2026-06-03T17.28.13+0200.mtx.h5",
  ])("the start and end of %s are times that enclose its readings", (name) => {
    const { attrs, coords } = real(`dss/${name}`);
    const afterLast = (time: bigint) => time > (coords.time!.max as bigint);
    expect(attrs.start_time).toEqual({ kind: "time", value: coords.time!.min });
    expect(attrs.end_time).toEqual({ kind: "time", value: expect.toSatisfy(afterLast) });
  });

  test("Febus T1 ends at its last stored reading", () => {
    expect(real("dts/febus_dts.h5").coords.time!.max).toBe(at("2026-05-29T23:46:50.618000128"));
  });

  test("Neubrex readings that are uneven have no step, and F is Fahrenheit", () => {
    expect(real("dss/neubrex_dss_forge.h5").coords.time!.step).toBeNull();
    expect(real("dts/neubrex_dts_forge.h5")).toMatchObject({
      attrs: { data_units: unit("°F"), well_bore_id: "16B(78)-32" },
      coords: { time: { max: at("2023-07-14T17:13:55"), step: null } },
    });
  });

  test("Neubrex DAS has its gauge length's unit, and no made-up index", () => {
    const { attrs } = real("das/neubrex_das_1.h5");
    expect(attrs.gauge_length_units).toBe("m");
    expect(attrs).not.toHaveProperty("index_of_reflection");
  });

  test("AP Sensing's step is three of its digitiser's, and its id is the interrogator's", () => {
    expect(real("das/ap_sensing_1.hdf5")).toMatchObject({
      attrs: { instrument_id: "DE52000545" },
      coords: { distance: { step: expect.closeTo(3 * 0.40838096, 6) } },
    });
  });

  test("DASVader's strain rate starts on a whole millisecond", () => {
    expect(real("das/das_vader_1.jld2")).toMatchObject({
      attrs: { data_units: unit("nϵ/s") },
      coords: { time: { min: at("2023-08-24T14:06:17.55") } },
    });
  });

  test("xdas has its own version and exact times", () => {
    expect(scan(pathOf("das/xdas_netcdf.nc"))).toMatchObject({
      version: "1.9",
      patches: [{ coords: { time: { max: at("2023-01-01T00:00:05.98"), step: 20_000_000n } } }],
    });
  });

  test("plain HDF5 has the attrs of its data", () => {
    expect(real("das/h5_simple_2.h5").attrs).toMatchObject({
      station: "UU102",
      tag: "experiment 5645",
    });
  });
});

describe.runIf(corpus)("awkward files, and those of other projects", () => {
  const FEBUS = "fa1-1:Source1:Zone1";
  const second = (id: string) => [[id, 0, 0.99, 0.01]];
  const halves = (id: string, resumes: number) => [
    [`${id}#0:50`, 0, 0.49, 0.01],
    [`${id}#50:100`, resumes, resumes + 0.49, 0.01],
  ];
  const SECONDS_TO_2024 = 1_704_067_200;

  test.each([
    [
      "awkward/febus-lost-blocks.h5",
      [300, 3],
      [
        [`${FEBUS}#0:300`, 0, 2.99, 0.01],
        [`${FEBUS}#300:600`, 63, 65.99, 0.01],
      ],
    ],
    ["awkward/febus-false-overlap.h5", [1000, 3], [[FEBUS, 0, 9.99, 0.01]], "BlockOverlap"],
    ["awkward/prodml-lost-second.h5", [50, 4], halves("Raw[0]", 1.5)],
    ["awkward/terra15-lost-second.hdf5", [50, 3], halves("0", 1.5)],
    ["awkward/prodml-end-an-hour-late.h5", [100, 4], second("Raw[0]"), "PartEndTime"],
    ["awkward/prodml-false-loci.h5", [100, 4], second("Raw[0]"), "NumberOfLoci"],
    ["awkward/terra15-no-gps-lock.hdf5", [100, 3], second("0"), "gps_time"],
    ["awkward/float-seconds-10khz.nc", [2000, 3], [["data", 0, 0.1999, 0.0001]]],
    ["awkward/unsigned-zone.nc", [3, 3], [["data", 0, 2, 1]]],
    ["awkward/xarray-default.nc", [100, 3], second("data")],
    ["awkward/time-in-msec.nc", [3, 3], [["data", 0, 0.02, 0.01]]],
    ["awkward/missing-value.nc", [2, 3], [["data#0:2", 0, 1, 1]]],
    ["public/xdas/gap.nc", [50, 4], halves("__values__", 60)],
    ["public/xdas/sampled.nc", [100, 4], second("__values__")],
    [
      "public/xdas/collection.nc",
      [100, 4],
      ["a", "b"].flatMap((name) => second(`collection/${name}/__values__`)),
    ],
    ["public/daspy/utc.h5", [4, 100], [["Raw[0]", 28_800.25, 28_801.24, 0.01]]],
    [
      "public/daspy/trimmed_prodml_2.0.h5",
      [100, 10],
      [["Raw[0]", 0.5 - SECONDS_TO_2024, 1.49 - SECONDS_TO_2024, 0.01]],
      "NumberOfLoci,PartEndTime,PartStartTime,RawDataTime",
    ],
  ])("%s", (name, shape, spans, conflicts = undefined) => {
    const path = join(corpus!, name);
    const [first] = scan(path)!.patches;
    expect([first!.shape, spansOf(path), first!.attrs.header_conflicts]).toEqual([
      shape,
      spans,
      conflicts,
    ]);
  });

  test.each([
    ["awkward/xarray-default.nc", { min: 0, max: 20, units: "ft" }],
    ["awkward/half-float-distance.h5", { min: 0, max: 2, step: 1 }],
    ["public/xdas/gap.nc", { min: 0, max: 30, step: 10 }],
    ["public/xdas/sampled.nc", { min: 0, max: 30, step: 10 }],
    ["public/daspy/utc.h5", { min: 0, max: 6, step: 2 }],
  ])("the distances of %s", (name, distance) => {
    expect(scan(join(corpus!, name))!.patches[0]!.coords.distance).toMatchObject(distance);
  });
});
