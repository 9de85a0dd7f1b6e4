import { describe, expect, test } from "vitest";
import { type DasdaeCoord, type DasdaePatch, writeDasdae } from "../../fixtures/hdf5/dasdae.js";
import { pickle, pickledAttr } from "../../fixtures/hdf5/pickles.js";
import { Fixed } from "../../fixtures/hdf5/tree.js";
import { at, float, int, into2024, patchOf, scan, unit, written } from "./scan.js";

const dasdaeFile = (...patches: DasdaePatch[]) => written((path) => writeDasdae(path, patches));
const distance: DasdaeCoord = { first: 300, step: -2.5, count: 5, units: "ft" };

describe.each(["new", "old"] as const)("the %s layout", (layout) => {
  test("keeps each kind of attr, and leaves out what is no attr", () => {
    const kept = {
      station: "Tromsø 東京",
      Station: "N.",
      ok: true,
      rejected: false,
      origin: { kind: "time", value: at("1906-04-18T13:12:21.000000001") },
      offset: { kind: "duration", value: -3n },
    } as const;
    const attrs = { ...kept, big: 2n ** 53n + 1n, ratio: 7, data_units: "1 / s" };
    const leftOut = { nothing: null, missing: Number.NaN, empty: "", _private: "x", history: "y" };
    const extra = { "@_attrs_list": Float64Array.of(1) };
    const patch = patchOf(
      dasdaeFile({ layout, attrs: { ...attrs, ...leftOut }, coords: { distance }, extra }),
    );
    expect(patch.attrs).toEqual({
      ...kept,
      big: int(2n ** 53n + 1n),
      ratio: float(7),
      data_units: unit("1/s"),
    });
  });

  test("summarises each kind of coordinate", () => {
    const coords: DasdaePatch["coords"] = {
      distance,
      lag: { kind: "duration", first: -10n, step: 10n, count: 3 },
      time: { kind: "time", first: into2024("00"), step: 60n, count: 1 },
      shot_time: { kind: "time", along: "lag", values: [5n, -1n, 2n] },
      latitude: { along: "lag", values: [60, 61, 63], units: "degree" },
      name: { kind: "str", along: "lag", values: ["alpha", "Kilo", "zulu"] },
    };
    expect(patchOf(dasdaeFile({ layout, coords }))).toMatchObject({
      dims: ["distance", "lag", "time"],
      shape: [5, 3, 1],
      coords: {
        distance: { kind: "numeric", min: 290, max: 300, step: -2.5, units: "ft" },
        lag: { kind: "duration", min: -10n, max: 10n, step: 10n },
        time: { kind: "time", min: into2024("00"), max: into2024("00"), step: 60n },
        shot_time: { kind: "time", dims: ["lag"], min: -1n, max: 5n, step: null },
        latitude: { min: 60, max: 63, step: null, units: "deg" },
        name: { kind: "str", min: "Kilo", max: "zulu" },
      },
    });
  });
});

test("one file may hold both layouts, or no patch", () => {
  const attrs = { made: { kind: "time", value: 1n } } as const;
  const { patches } = scan(
    dasdaeFile(
      { name: "b+ø__1", attrs, coords: { distance } },
      { name: "a", layout: "old", attrs, coords: { distance } },
    ),
  )!;
  expect(patches.map((patch) => [patch.source_patch_id, patch.attrs])).toEqual([
    ["a", attrs],
    ["b+ø__1", attrs],
  ]);
  expect(scan(dasdaeFile())).toEqual({ format: "DASDAE", version: "1", patches: [] });
});

describe("only the old layout", () => {
  const oldPatch = (patch: Partial<DasdaePatch>) =>
    patchOf(dasdaeFile({ layout: "old", coords: { distance }, ...patch }));

  test("has quantities and units, and ASCII text that is no pickle", () => {
    const attrs = {
      speed: { kind: "quantity", value: 1500, units: "meter/second" },
      depth_unit: { kind: "unit", value: "foot" },
    } as const;
    const extra = {
      "@_attrs_note": new Fixed(Buffer.from("Near the quay.")),
      "@_attrs_data_units": new Fixed(
        pickle(pickledAttr({ kind: "quantity", value: 1, units: "radian" })),
      ),
    };
    expect(oldPatch({ attrs, extra }).attrs).toEqual({
      speed: { kind: "quantity", value: 1500, units: "m/s" },
      depth_unit: unit("ft"),
      note: "Near the quay.",
      data_units: unit("rad"),
    });
  });

  test("may keep a coordinate's fields among the attrs", () => {
    const patch = oldPatch({
      coords: { distance: { values: [7] } },
      attrs: { distance_units: "meter", d_distance: 2, distance_min: 7, distance_note: "kept" },
      extra: { "@_attrs_coords": undefined },
    });
    expect(patch.attrs).toEqual({ distance_note: "kept" });
    expect(patch.coords.distance).toMatchObject({ min: 7, step: 2, units: "m" });
  });

  test("fails rather than lose units to a corrupt pickle", () => {
    const extra = { "@_attrs_coords": new Fixed(Buffer.from("(dp0\nVdist")) };
    expect(() => oldPatch({ extra })).toThrow(/coordinates of \/waveforms\/patch_0 is corrupt/);
  });
});
