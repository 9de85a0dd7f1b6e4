/** What each format says that its numbers are. */
import { describe, expect, test } from "vitest";
import { IDAS_PROPERTIES, tdmsFile } from "../fixtures/binary/tdms.js";
import { acquisitionTree, rawTree } from "../fixtures/hdf5/prodml.js";
import { Data, type Tree } from "../fixtures/hdf5/tree.js";
import * as vendors from "../fixtures/hdf5/vendors.js";
import * as binary from "./binary/scan.js";
import { float, patchOf, unit } from "./hdf5/scan.js";

const FACTORS = ["strain_factor", "elongation_factor"];
const factorsIn = (attrs: object) => FACTORS.filter((name) => name in attrs);

function prodml(acquisition: Tree, raw: Tree, samples: Int16Array | Float32Array) {
  const RawData = new Data(samples, { shape: [2, 2] });
  const options = { samples: 2, channels: 2, rate: 200, raws: 0 };
  const group = { ...rawTree(options), RawData, ...raw };
  return patchOf({ Acquisition: { ...acquisitionTree(options), ...acquisition, "Raw[0]": group } })
    .attrs;
}

describe("Silixa", () => {
  const label = { "@RawDataUnit": "(nm/m)/s * Hz/m" };
  const maker = { "@VendorCode": "Silixa_iDAS_DAQ_2.6" };
  const tdms = (more: object) =>
    binary.patchOf(
      tdmsFile({ rows: 4, rowsPerChunk: 4, properties: { ...IDAS_PROPERTIES, ...more } }),
    ).attrs;

  test("TDMS holds counts, whose factor comes from the calibration and the rate", () => {
    expect(tdms({ GaugeLength: 10, "Unit Calibration (nm)": 116 })).toMatchObject({
      data_type: "strain_rate",
      data_units: unit("count"),
      gauge_length: float(10),
      gauge_length_units: "m",
      elongation_factor: float(14.16015625),
      elongation_factor_units: unit("nm/s"),
    });
  });

  test("another output has no rule", () => {
    const attrs = tdms({ "Acoustic Output": "Integrated" });
    expect([attrs.data_type, factorsIn(attrs)]).toEqual([undefined, []]);
  });

  test("PRODML holds the same counts, whatever its label", () => {
    expect(prodml(maker, label, new Int16Array(4))).toMatchObject({
      data_units: unit("count"),
      raw_data_unit: "(nm/m)/s * Hz/m",
      elongation_factor: float(2.83203125),
    });
  });

  test.each([
    ["another maker's integers", {}, {}, new Int16Array(4), unit("count")],
    ["rescaled integers", maker, { "@AmpScaling": 2 }, new Int16Array(4), unit("count")],
    ["floats", maker, {}, new Float32Array(4), undefined],
  ])("the label on %s gives no factor", (_, acquisition, raw, samples, units) => {
    const attrs = prodml(acquisition, { ...label, ...raw }, samples);
    expect([attrs.data_units, factorsIn(attrs)]).toEqual([units, []]);
  });
});

test("OptaSense's counts of phase are strain, if the header has the laser and the fibre", () => {
  const raw = { "@RawDataUnit": "rad * 2PI/2^16", "@RawDescription": "Diversity Processed Phase" };
  const Custom = { "@Laser Wavelength (nm)": 1550n, "@Fibre Refractive Index": 1.4682 };
  expect(prodml({ Custom }, raw, new Int16Array(4))).toMatchObject({
    data_type: "strain",
    data_units: unit("count"),
    elongation_factor: { value: expect.closeTo(0.0025285788 * 4.0838094, 8) },
    elongation_factor_units: unit("nm"),
  });
  const bare = prodml({}, raw, new Int16Array(4));
  expect([bare.data_type, factorsIn(bare)]).toEqual(["phase", []]);
});

describe("OptoDAS", () => {
  const attrsWith = (header: Tree) => {
    const tree = vendors.optodas();
    return patchOf({ ...tree, header: { ...(tree.header as Tree), unit: "rad/(m*s)", ...header } })
      .attrs;
  };
  const column = (...values: number[]) =>
    new Data(Float64Array.from(values), { shape: [values.length, 1] });

  test.each([
    ["one sensitivity", { sensitivities: column(8e6), sensitivityUnits: ["rad/(ε·m)"] }],
    ["one for each channel", { sensitivities: column(8e6, 8e6, 8e6) }],
    ["an old file's", { sensitivity: 8e6 }],
  ])("phase rate is divided by %s", (_, header) => {
    expect(attrsWith(header)).toMatchObject({
      data_type: "strain_rate",
      data_units: unit("rad/m/s"),
      sensitivity: float(8e6),
      strain_factor: float(1.25e-7),
      strain_factor_units: unit("ϵ/s"),
    });
  });

  test.each([
    ["is converted already", { unit: "strain/s", sensitivities: column(1) }],
    ["has sensitivities that differ", { sensitivities: column(8e6, 9e6, 8e6) }],
    ["is sensitive to heat", { sensitivities: column(8e6), sensitivityUnits: ["rad/(K*m)"] }],
  ])("a file that %s has no factor", (_, header) => {
    expect(factorsIn(attrsWith(header))).toEqual([]);
  });
});

test.each([
  ["Terra15", vendors.terra15()],
  ["OptoDAS", vendors.optodas()],
  ["Silixa", vendors.silixa()],
  ["AP Sensing", vendors.apSensing()],
])("%s's gauge length has its units", (_, tree) => {
  expect(patchOf(tree).attrs).toMatchObject({ gauge_length: {}, gauge_length_units: "m" });
});
