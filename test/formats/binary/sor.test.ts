import { expect, test } from "vitest";
import { sorFile } from "../../fixtures/binary/sor.js";
import { into2024, patchOf, scan } from "./scan.js";

test("gives one time, and distances from the speed of light in the glass", () => {
  expect(scan(sorFile())).toMatchObject({ format: "SR4731", version: "200" });
  expect(patchOf(sorFile())).toMatchObject({
    shape: [1, 100],
    attrs: {
      instrument_id: "Acme-S7",
      wavelength_nm: { value: 1550 },
      data_units: { value: "dB" },
    },
    coords: {
      time: { min: into2024("00"), max: into2024("00"), step: null },
      distance: { min: 0, step: expect.closeTo(1.998616, 6), units: "m" },
    },
  });
});

test("refuses what it would misread", () => {
  expect(() => scan(sorFile({ pulseWidths: 2 }))).toThrow("one pulse width");
  const neither = sorFile({ fixedPoints: 98, dataPoints: 99 });
  expect(() => scan(neither)).toThrow("disagree on the number of points");
  expect(() => scan(sorFile().subarray(0, -50))).toThrow("DataPts is cut short");
  expect(() => scan(sorFile().subarray(0, 30))).toThrow("map is cut short");
});

test.each([
  [{ dataPoints: 99 }, "DataPts"],
  [{ fixedPoints: 4000 }, "FxdParams"],
])("the size of the data settles %o", (counts, header_conflicts) => {
  expect(scan(sorFile(counts))!.patches).toMatchObject([
    { shape: [1, 100], attrs: { header_conflicts } },
  ]);
});
