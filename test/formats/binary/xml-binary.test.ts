import { expect, test } from "vitest";
import { xmlBinaryScanner } from "../../../src/formats/xml-binary.js";
import { RAW_BYTES, XML_METADATA, xmlBinaryFolder } from "../../fixtures/binary/xml-binary.js";
import { into2024 } from "./scan.js";

const [first, second] = ["DAS_20240101T000000_250000Z.raw", "DAS_20240101T000001.raw"];
const transposed = XML_METADATA.replace("<TransposedData>False", "<TransposedData>True");
const scan = (xml: string, sizes: Record<string, number> = { [first]: RAW_BYTES }) =>
  xmlBinaryScanner.scan(xmlBinaryFolder(xml, sizes));

test("each raw file is a patch, named after it, with the stride in its distance", () => {
  const source = scan(XML_METADATA, { [second]: RAW_BYTES, [first]: RAW_BYTES, "notes.txt": 5 });
  expect(source).toMatchObject({
    format: "XMLBinary",
    version: "1",
    patches: [
      {
        source_patch_id: first,
        dims: ["time", "distance"],
        shape: [100, 5],
        attrs: { instrument_id: "007", zone_name: "Well", gauge_length: { value: 8 } },
        coords: {
          time: { min: into2024("00.25"), max: into2024("01.24"), step: 10_000_000n },
          distance: { min: 5, max: 9, step: 1, units: "ft" },
        },
      },
      { source_patch_id: second, coords: { time: { min: into2024("01") } } },
    ],
  });
  expect(scan(transposed)!.patches).toMatchObject([
    { dims: ["distance", "time"], shape: [5, 100] },
  ]);
});

test("a byte-order mark and CRLF change nothing", () => {
  expect(scan(`\ufeff${XML_METADATA.replaceAll("\n", "\r\n")}`)).toEqual(scan(XML_METADATA));
});

test("a half-written file gives its whole frames", () => {
  const sizes = { [first]: 505, [second]: 0 };
  expect(scan(XML_METADATA, sizes)!.patches).toMatchObject([{ shape: [50, 5] }]);
  expect(() => scan(transposed, sizes)).toThrow("no .raw file with a whole frame");
});

test("a file's size beats NumberOfFrames", () => {
  expect(scan(XML_METADATA, { [first]: 2 * RAW_BYTES })!.patches).toMatchObject([
    { shape: [200, 5], attrs: { header_conflicts: "NumberOfFrames" } },
  ]);
});

test("another program's metadata.xml is left alone", () => {
  expect(scan("<metadata><title>Survey</title></metadata>")).toBeUndefined();
});

test("says what is wrong with a broken folder", () => {
  expect(() => scan(XML_METADATA.slice(0, -40))).toThrow("cut short or corrupt");
  expect(() => scan(XML_METADATA.replace(">0.5<", ">0,5<"))).toThrow('"0,5", which is not a');
  expect(() => scan(XML_METADATA.replace("<Zones>", "<Zones><Road/>"))).toThrow("exactly one");
  expect(() => scan(XML_METADATA, { "a.raw": RAW_BYTES })).toThrow('"a.raw" lacks a time');
});
