import { readFileSync } from "node:fs";
import { inspect } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { NotAPickle, parsePickle } from "../../../src/formats/common/pickle.js";
import { pythonValue } from "../../../src/formats/common/python-values.js";
import { memoryFile } from "../../fixtures/binary/bytes.js";
import { writeDasdae } from "../../fixtures/hdf5/dasdae.js";
import { numpyScalar, pickle, pickledAttr } from "../../fixtures/hdf5/pickles.js";
import { acquisitionTree } from "../../fixtures/hdf5/prodml.js";
import * as vendors from "../../fixtures/hdf5/vendors.js";
import { scanWithAll } from "../binary/scan.js";
import { expectResultOrReason } from "../sound-outcome.js";
import { fileOf, written } from "./scan.js";

const RUNS = Number(process.env.SPOOLHOUSE_FUZZ_RUNS ?? 400);

/** Overwrites bytes that matter: most of an HDF5 file is zeros that nothing reads. */
function overwritten(original: Buffer, byte: fc.Arbitrary<number>): fc.Arbitrary<Buffer> {
  const used = [...original.keys()].filter((at) => original[at] || original[at - 1]);
  const edit = fc.tuple(fc.nat(used.length - 1), byte, fc.constantFrom(1, 1, 1, 4, 8));
  return fc.noBias(fc.array(edit, { minLength: 1, maxLength: 6 })).map((edits) => {
    const bytes = Buffer.from(original);
    for (const [index, value, length] of edits)
      bytes.subarray(used[index]).subarray(0, length).fill(value);
    return bytes;
  });
}

test.each([
  pickledAttr({ kind: "time", value: 1n }),
  pickledAttr({ kind: "quantity", value: 2, units: "meter/second" }),
  `(${numpyScalar("m8", 5n, "ms")}p0\ng0\nl`,
])("mutated pickle %# is parsed or refused", (source) => {
  const opcode = fc.constantFrom(...Buffer.from("(tldsaVILFNcRbpg.\n0189-\\"));
  fc.assert(
    fc.property(overwritten(pickle(source), fc.oneof(opcode, fc.nat(255))), (bytes) => {
      try {
        pythonValue(parsePickle(bytes));
      } catch (error) {
        expect(error).toBeInstanceOf(NotAPickle);
      }
    }),
    { numRuns: 10 * RUNS },
  );
});

const prodml = { Acquisition: acquisitionTree({ samples: 4, bands: [[0, 1]] }) };
const coords = { time: { kind: "time", first: 0n, step: 5n, count: 3 } } as const;
const attrs = { ok: true, origin: { kind: "time", value: 1n } } as const;

test.each([
  ["PRODML", fileOf(prodml)],
  ["PRODML for the latest release", fileOf(prodml, { release: "latest" })],
  [
    "DASDAE",
    written((path) =>
      writeDasdae(path, [
        { attrs, coords },
        { layout: "old", attrs, coords },
      ]),
    ),
  ],
  [
    "PRODML with its samples",
    fileOf({ Acquisition: acquisitionTree({ samples: 4, filled: true }) }),
  ],
  ["DASVader", written((path) => vendors.writeDasvader(path, "data"))],
  ["Terra15", fileOf(vendors.terra15())],
  ["Febus A1", fileOf(vendors.febusA1(250))],
  ["Neubrex", fileOf(vendors.neubrexRfs())],
])("mutated %s gives a result or a reason, and harms no later scan", (_, path) => {
  const original = readFileSync(path);
  const before = scanWithAll(memoryFile(original));
  expect(before!.patches).not.toEqual([]);
  fc.assert(
    fc.property(overwritten(original, fc.oneof(fc.constantFrom(0, 1, 255), fc.nat(255))), (bytes) =>
      expectResultOrReason(bytes.length, () => scanWithAll(memoryFile(bytes))),
    ),
    { numRuns: RUNS },
  );
  // Each scan makes new functions for decoding, which cannot be compared.
  const described = (source: unknown) => inspect(source, { depth: null, maxArrayLength: null });
  expect(described(scanWithAll(memoryFile(original)))).toBe(described(before));
});

test("a checksum catches a changed value", () => {
  const bytes = readFileSync(fileOf(prodml, { release: "latest" }));
  bytes.write("X", bytes.indexOf("facility-1"));
  expect(() => scanWithAll(memoryFile(bytes))).toThrow(/corrupt HDF5 file: the checksum/);
});
