import { expect, test } from "vitest";
import { memoryFile } from "../../fixtures/binary/bytes.js";
import { pickledPatch, pickledSpool, pickleFile } from "../../fixtures/binary/dascore-pickle.js";
import { into2024, patchesOf, runsOf, scan, scanWithAll } from "./scan.js";

test("a pickled patch gives its coords and attrs", () => {
  expect(scan(pickleFile(pickledPatch("A1")))).toMatchObject({
    format: "PICKLE",
    patches: [
      {
        dims: ["distance", "time"],
        shape: [3, 4],
        attrs: {
          station: "A1",
          data_units: { kind: "unit", value: "m/s" },
          gauge_length: { kind: "float", value: 10 },
          shot: { kind: "int", value: 3n },
        },
        coords: {
          distance: { min: 0, max: 5, step: null, units: "m" },
          time: { min: into2024("00"), max: into2024("00.03"), step: 10_000_000n },
        },
      },
    ],
  });
});

test("a pickled spool gives each of its patches", () => {
  const spool = pickledSpool([pickledPatch("A"), pickledPatch("B")]);
  expect(patchesOf(pickleFile(spool)).map(({ attrs }) => attrs.station)).toEqual(["A", "B"]);
});

test("a gap in stored times starts a new run", () => {
  expect(runsOf(pickleFile(pickledPatch("A", [0, 1, 2, 100, 101, 102])))).toEqual([
    ["0#0:3", into2024("00"), into2024("00.02")],
    ["0#3:6", into2024("01"), into2024("01.02")],
  ]);
});

test("reads no samples", () => {
  const file = memoryFile(pickleFile(pickledPatch("A", 100_000)));
  expect(scanWithAll(file)!.patches[0]!.shape).toEqual([3, 100_000]);
  expect(file.bytesRead).toBeLessThan(8192);
});

test("refuses a spool whose selection is still to be applied, and a cut file", () => {
  const selected = pickledSpool([pickledPatch("A")], { selected: true });
  expect(() => scan(pickleFile(selected))).toThrow("a view of other patches");
  expect(() => scan(pickleFile(pickledPatch("A")).subarray(0, -9))).toThrow("cut short");
});
