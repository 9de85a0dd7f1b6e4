import { describe, expect, test } from "vitest";
import {
  AP_SENSING_TRACE,
  apSensingXml,
  sensornetDdf,
  sensortranFile,
  silixaXml,
} from "../../fixtures/binary/dts.js";
import { into2024, patchOf, scan } from "./scan.js";

const reading = (time: object, attrs: object) => ({
  dims: ["time", "distance"],
  shape: [1, 5],
  coords: { time, distance: { min: -1, max: 1, step: 0.5, units: "m" } },
  attrs: { data_category: "DTS", data_type: "temperature", data_units: { value: "°C" }, ...attrs },
});

describe("Silixa", () => {
  test.each([4, 8] as const)("software %d gives its start and how long it took", (software) => {
    const time = { min: into2024("05.25"), max: into2024("05.25"), step: 10_250_000_000n };
    const attrs = { instrument_id: "Ult007", channel: "1", curves: "ST,AST,TMP" };
    const source = scan(silixaXml({ software }))!;
    expect(source).toMatchObject({
      format: "Silixa_DTS_XML",
      version: String(software),
      patches: [reading(time, { ...attrs, software_version: `Ultima: ${software}.0.1` })],
    });
    expect(source.patches[0]!.attrs).not.toHaveProperty("local_time_zone");
    expect(source.patches[0]!.attrs).not.toHaveProperty("header_conflicts");
  });

  test.each(["15.5", "25.5"])("a double-ended reading said to end at %s has both passes", (end) => {
    const xml = silixaXml({ doubleEnded: true, end: `2024-01-01T00:00:${end}Z` });
    expect(patchOf(xml)).toMatchObject({
      coords: { time: { step: 20_250_000_000n } },
      attrs: { is_double_ended: true, reverse_channel: "2" },
    });
  });

  test("the rows beat the header, and rounded distances still have a step", () => {
    const distances = [1000, 1000.13, 1000.25, 1000.38, 1000.5];
    expect(patchOf(silixaXml({ distances }))).toMatchObject({
      coords: { distance: { min: 1000, max: 1000.5, step: 0.125 } },
      attrs: { header_conflicts: "endIndex,startIndex" },
    });
    expect(patchOf(silixaXml({ distances: [-1, 0.5, 1] })).coords.distance!.step).toBeNull();
  });

  test("says what is wrong with a broken file", () => {
    const xml = silixaXml();
    expect(() => scan(xml.slice(0, xml.indexOf("</logData>")))).toThrow("cut short");
    expect(() => scan(xml.replace("-0.5,900.5", "-0,5,900,5"))).toThrow("row 2 has 6 values");
    expect(() => scan(silixaXml({ distances: [] }))).toThrow("no readings");
  });

  test("leaves other WITSML logs alone", () => {
    expect(
      scan('<logs xmlns="http://www.witsml.org/schemas/1series"><log/></logs>'),
    ).toBeUndefined();
  });
});

describe("AP Sensing", () => {
  const time = { min: into2024("05"), step: null };
  const attrs = { instrument_id: "DE007", channel: "3", local_time_zone: "unknown" };

  test.each([
    ["APSensing_DTS_XML", apSensingXml()],
    ["APSensing_DTS_TRA", AP_SENSING_TRACE],
  ])("%s is in local time", (format, text) => {
    expect(scan(text)).toMatchObject({ format, patches: [reading(time, attrs)] });
  });

  test("a time with an offset is not local", () => {
    const patch = patchOf(apSensingXml("2023-12-31T23:00:05-01:00"));
    expect(patch.coords.time).toMatchObject(time);
    expect(patch.attrs).not.toHaveProperty("local_time_zone");
  });

  test("a trace's rows beat its count, and a cut one fails", () => {
    const patch = patchOf(AP_SENSING_TRACE.replace("Points;5", "Points;9"));
    expect(patch).toMatchObject({ shape: [1, 5], attrs: { header_conflicts: "Points" } });
    expect(() => scan(AP_SENSING_TRACE.slice(0, -40))).toThrow("lacks the date and time");
  });
});

describe("Sensornet", () => {
  const ddf = sensornetDdf();

  test.each([
    ["Latin-1", Buffer.from(ddf, "latin1")],
    ["UTF-8 with a byte-order mark", `\ufeff${ddf}`],
    ["decimal commas", ddf.replace(/(\d)\.(\d\d)/g, "$1,$2")],
    ["LF and blank lines", ddf.replace(/\r\n?/g, "\n\n")],
    ["half of a further row", `${ddf}1.5`],
  ])("the reading ends at its stamp, saved with %s", (_, content) => {
    const time = { min: into2024("05"), step: 30_000_000_000n };
    const attrs = { instrument_id: "SN007", channel: "2", local_time_zone: "unknown" };
    expect(scan(content)).toMatchObject({
      format: "Sensornet_DDF",
      patches: [reading(time, { ...attrs, reference_temperature: { value: 15.25 } })],
    });
  });

  test("a reverse pass follows the stamp", () => {
    const { time } = patchOf(sensornetDdf({ doubleEnded: true })).coords;
    expect(time).toMatchObject({ min: into2024("05"), step: 50_500_000_000n });
  });

  test("says what is wrong with a broken file", () => {
    expect(() => scan(sensornetDdf({ stamp: "01/02/2024 00:00:35" }))).toThrow("the year first");
    expect(() => scan(ddf.slice(0, 100))).toThrow("no column titles");
    expect(() => scan(ddf.replaceAll("\t", ";"))).toThrow("not separated by tabs");
  });
});

describe("Sensortran", () => {
  const time = { min: into2024("05"), step: null };

  test("temperatures have distances, and raw counts only numbers", () => {
    expect(scan(sensortranFile("temperature"))).toMatchObject({
      format: "Sensortran",
      version: "3",
      patches: [reading(time, { channel: "1", probe_name: "well" })],
    });
    expect(patchOf(sensortranFile("raw"))).toMatchObject({
      dims: ["time", "sample"],
      coords: { time, sample: { min: 0, max: 4 } },
    });
  });

  test("says what it cannot read", () => {
    expect(() => scan(sensortranFile("raw", 4))).toThrow("version 4 is not supported");
    expect(() => scan(sensortranFile("raw").subarray(0, -4))).toThrow("calls for 216 bytes");
  });
});
