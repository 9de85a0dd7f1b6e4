import fc from "fast-check";
import { expect, test } from "vitest";
import { xmlBinaryScanner } from "../../../src/formats/xml-binary.js";
import { matFile, npyFile } from "../../fixtures/binary/arrays.js";
import { memoryFile } from "../../fixtures/binary/bytes.js";
import { pickledPatch, pickledSpool, pickleFile } from "../../fixtures/binary/dascore-pickle.js";
import * as dts from "../../fixtures/binary/dts.js";
import { G1_NAME, G1_PROFILE } from "../../fixtures/binary/febus-g1-text.js";
import { seedV2Record, seedV3Record } from "../../fixtures/binary/miniseed.js";
import { segyFile } from "../../fixtures/binary/segy.js";
import { SENTEK_NAME, sentekFile } from "../../fixtures/binary/sentek.js";
import * as sintela from "../../fixtures/binary/sintela.js";
import { sorFile } from "../../fixtures/binary/sor.js";
import { IDAS_PROPERTIES, tdmsFile } from "../../fixtures/binary/tdms.js";
import { RAW_BYTES, XML_METADATA, xmlBinaryFolder } from "../../fixtures/binary/xml-binary.js";
import { expectResultOrReason } from "../sound-outcome.js";
import { scan, scanWithAll } from "./scan.js";

const RUNS = Number(process.env.SPOOLHOUSE_FUZZ_RUNS ?? 1000);

const LAYOUT = '((SEG:Layout))<segy-layout><entry name="dt" byte="117" type="int2"/></segy-layout>';

const WHALE = {
  data: { shape: [2, 2], values: [1, 2, 3, 4] },
  info_sample_interval_s: 0.5,
  info_timestamp: "20200627 05:24:41",
  x1_position_m: { shape: [1, 2], values: [0, 4] },
};

const FIXTURES: [format: string, parts: Buffer[], name?: string][] = [
  ["TDMS", [tdmsFile({ rows: 4, rowsPerChunk: 2, properties: IDAS_PROPERTIES }, { rows: 2 })]],
  [
    "TDMS in chunks",
    [
      tdmsFile({
        rows: 4,
        rowsPerChunk: 2,
        contiguous: true,
        bigEndian: true,
        properties: {
          ...IDAS_PROPERTIES,
          "ISO8601 Timestamp": "2024-01-01T00:00:01Z",
          Gain: { type: 0x1a, value: 2 },
        },
      }),
    ],
  ],
  ["SEG-Y 1", [segyFile([{}, { second: 6 }])]],
  ["SEG-Y 2", [segyFile([{ nanoseconds: 1 }, { nanoseconds: 2 }])]],
  ["Sentek", [sentekFile([0, 1], [0, 1, 2])], SENTEK_NAME],
  ["Sintela binary", [sintela.sintelaBinaryFile([0, 100])]],
  ["Sintela series", [sintela.metaRecord("s"), sintela.seriesRecord(0, 0)]],
  ["Sintela bands", [sintela.bandRecord(0), sintela.bandRecord(1)]],
  ["Sintela spectra", [sintela.spectrumRecord(0, true)]],
  ["SOR", [sorFile()]],
  ["NumPy", [npyFile([1, 2, 3, 4], [2, 2])]],
  ["MATLAB", [matFile(WHALE)]],
  ["compressed MATLAB", [matFile(WHALE, true)]],
  ["miniSEED 2", [seedV2Record({ exactRate: 100 }), seedV2Record({ second: 1, microseconds: 1 })]],
  ["miniSEED 3", [seedV3Record(0, 10), seedV3Record(1, 10)]],
  ["Febus G1", [Buffer.from(G1_PROFILE)], G1_NAME],
  ["SEG-Y with a layout", [segyFile([{}], { stanzas: [LAYOUT, "((SEG: EndText))"] })]],
  ["miniSEED after noise", [Buffer.from("000001".padEnd(128)), seedV2Record().fill(0, 46, 48)]],
  ["pickle", [pickleFile(pickledSpool([pickledPatch("A"), pickledPatch("B", [0, 1, 2, 9, 10])]))]],
  ["Silixa XML", [Buffer.from(dts.silixaXml({ doubleEnded: true }))]],
  ["AP Sensing XML", [Buffer.from(dts.apSensingXml())]],
  ["AP Sensing trace", [Buffer.from(dts.AP_SENSING_TRACE)]],
  ["Sensornet", [Buffer.from(dts.sensornetDdf(), "latin1")]],
  ["raw Sensortran", [dts.sensortranFile("raw")]],
  ["double-ended Sensornet", [Buffer.from(dts.sensornetDdf({ doubleEnded: true }), "latin1")]],
  ["Sensortran", [dts.sensortranFile("temperature")]],
];

/** Overwrites a few places, at or near bytes that are in use, and sometimes cuts the end off. */
function mutations(original: Buffer): fc.Arbitrary<Buffer> {
  const used = [...original.keys()].filter((i) => ![0, 32].includes(original[i]!));
  const bytes = fc.oneof(
    fc.uint8Array({ minLength: 1, maxLength: 4 }),
    fc.constantFrom(...[0, 0x7f, 0xff].flatMap((b) => [4, 8].map((n) => Buffer.alloc(n, b)))),
  );
  const edit = fc.tuple(fc.constantFrom(...used), fc.integer({ min: -4, max: 4 }), bytes);
  const length = fc.oneof(fc.constant(original.length), fc.nat(original.length));
  return fc.tuple(fc.array(edit, { maxLength: 4 }), length).map(([edits, size]) => {
    const mutated = Buffer.from(original);
    for (const [at, shift, value] of edits)
      Buffer.from(value).copy(mutated, Math.max(at + shift, 0));
    return mutated.subarray(0, size);
  });
}

/** Puts an awkward number in place of one that is written as text. */
function respellings(original: Buffer): fc.Arbitrary<Buffer> {
  const text = original.toString("latin1");
  const numbers = [...text.matchAll(/\d+(\.\d+)?/g)];
  const awkward = ["", "0", "-1", "0.5", "99", "9999", "1e300", "1e999", "NaN", "9".repeat(30)];
  if (numbers.length === 0) return fc.constant(original);
  return fc
    .noBias(fc.tuple(fc.constantFrom(...numbers), fc.constantFrom(...awkward)))
    .map(
      ([{ index, 0: old }, number]) =>
        text.slice(0, index) + number + text.slice(index + old.length),
    )
    .map((respelt) => Buffer.from(respelt, "latin1"));
}

const damaged = (original: Buffer) =>
  fc.oneof({ arbitrary: mutations(original), weight: 3 }, respellings(original));

test.each(FIXTURES)(
  "mutated %s gives a result or a reason, with little reading",
  (_, parts, name) => {
    expect(scan(parts, name)!.patches).not.toEqual([]);
    fc.assert(
      fc.property(damaged(Buffer.concat(parts)), (bytes) => {
        const file = memoryFile(bytes, name);
        expectResultOrReason(file.size, () => scanWithAll(file));
        expect(file.bytesRead).toBeLessThanOrEqual(10 * bytes.length);
      }),
      { numRuns: RUNS },
    );
  },
);

test("mutated XMLBinary metadata gives a result or a reason", () => {
  const sizes = { "DAS_20240101T000000_0Z.raw": RAW_BYTES };
  fc.assert(
    fc.property(damaged(Buffer.from(XML_METADATA)), (xml) => {
      expectResultOrReason(RAW_BYTES, () => xmlBinaryScanner.scan(xmlBinaryFolder(xml, sizes)));
    }),
    { numRuns: RUNS },
  );
});

test("arbitrary files are of no known format", () => {
  const pattern = fc.oneof(fc.uint8Array({ minLength: 1 }), fc.array(fc.nat(5), { minLength: 1 }));
  fc.assert(
    fc.property(pattern, fc.nat(20_000), (bytes, size) => {
      expect(scan(Buffer.alloc(size, Buffer.from(bytes)))).toBeUndefined();
    }),
    { numRuns: RUNS },
  );
});
