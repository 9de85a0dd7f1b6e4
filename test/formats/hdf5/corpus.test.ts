import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { at, patchOf, scan, unit } from "./scan.js";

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
