import { describe, expect, test } from "vitest";
import { matFile, npyFile, rampOf } from "../../fixtures/binary/arrays.js";
import { at, patchOf, scan } from "./scan.js";

describe("NumPy", () => {
  test.each([
    [false, [20, 4]],
    [true, [4, 12]],
  ])("an array has bare dims and an address (Fortran order: %s)", (isFortran, strides) => {
    expect(patchOf(npyFile(rampOf(3, 5, "rows"), [3, 5], isFortran))).toMatchObject({
      dims: ["dim_0", "dim_1"],
      shape: [3, 5],
      array_address: { dtype: "<f4", offset: 128, strides },
    });
  });

  test("a cut file fails, and one of Python's objects is of no known format", () => {
    const file = npyFile(rampOf(3, 5, "rows"), [3, 5]);
    expect(() => scan(file.subarray(0, -1))).toThrow("cut short: it should hold 3 × 5 values");
    expect(
      scan(Buffer.from(file.toString("latin1").replace("<f4", "|O8"), "latin1")),
    ).toBeUndefined();
  });
});

describe.each([false, true])("MATLAB (compressed: %s)", (isCompressed) => {
  const data = { shape: [4, 20], values: rampOf(20, 4, "rows") };
  const whale = {
    data,
    info_GL_m: 8,
    info_sample_interval_s: 0.00155,
    info_timestamp: "20200627 05:24:41",
    info_units: "data: nanostrain (1e-9)",
    x1_position_m: { shape: [1, 4], values: [100, 104, 108, 112] },
  };

  test("DAS4Whale's variables give times, distances and units", () => {
    expect(patchOf(matFile(whale, isCompressed))).toMatchObject({
      dims: ["time", "distance"],
      shape: [20, 4],
      attrs: { data_type: "strain", data_units: { value: "nϵ" }, gauge_length: { value: 8 } },
      coords: {
        time: { min: at("2020-06-27T05:24:41"), step: 1_550_000n },
        distance: { min: 100, step: 4, units: "m" },
      },
    });
  });

  test("any other matrix is a bare patch, and a file with none is of no known format", () => {
    expect(patchOf(matFile({ rate: 5, strain: data }, isCompressed))).toMatchObject({
      source_patch_id: "strain",
      dims: ["dim_1", "dim_0"],
      shape: [20, 4],
    });
    expect(scan(matFile({ rate: 5 }, isCompressed))).toBeUndefined();
  });

  test("a cut file fails", () => {
    expect(() => scan(matFile(whale, isCompressed).subarray(0, -9))).toThrow("cut short");
  });
});
