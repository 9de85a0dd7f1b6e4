import { expect, test } from "vitest";
import { G1_NAME, G1_PROFILE } from "../../fixtures/binary/febus-g1-text.js";
import { into2024, patchOf, samplesOf, scan } from "./scan.js";

function profile(text: string) {
  const patch = patchOf(text, G1_NAME);
  return { ...patch, decoder: undefined, samples: samplesOf(text, patch) };
}

test("reads a profile", () => {
  const { dims, shape, attrs, coords, samples } = profile(G1_PROFILE);
  expect(samples).toEqual([806.190186, -810.38208, Number.NaN, 814.400635]);
  expect([dims, shape]).toEqual([
    ["distance", "time"],
    [4, 1],
  ]);
  expect(coords).toMatchObject({
    distance: { min: 700, max: 700.75, step: 0.25, units: "m" },
    time: { min: into2024("00.5"), max: into2024("00.5"), step: 60_000_000_000n },
  });
  expect(attrs).toMatchObject({
    channel: { kind: "int", value: 2n },
    freqstep: { kind: "float", value: -1.953125 },
    data_type: "strain",
    data_units: { kind: "unit", value: "μϵ" },
    instrument_id: "unit7",
  });
  expect(profile(G1_PROFILE.replace("strain", "temperature")).attrs.data_units).toMatchObject({
    value: "°C",
  });
});

test.each<[string, (text: string) => string]>([
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["a byte-order mark", (text) => `\ufeff${text}`],
  ["decimal commas", (text) => text.replaceAll(".", ",")],
  ["commas between cells", (text) => text.replaceAll(";", ",")],
  ["tabs between cells", (text) => text.replaceAll(";", "\t")],
  ["quoted cells", (text) => text.replace(/[^;\n]+/g, '"$&"')],
  ["a title and blank lines", (text) => `Well 7\n\n${text.replaceAll("\n", "\n\n")}`],
])("gives the same patch with %s", (_, save) => {
  expect(profile(save(G1_PROFILE))).toEqual(profile(G1_PROFILE));
});

test.each([
  ["96140", "96,140", "without thousands separators"],
  ["1704067200.500000", "1.70407E+09", "which is not 2024-01-01T00:00:00+0000"],
  ["From;700", "From;far", 'fiberfrom is "far", which is not a number'],
  ["strain", '"strain', "has a stray quote"],
  ["fiberTo", "other", "lacks the parameter fiberto"],
])("refuses %s written as %s", (from, to, reason) => {
  expect(() => profile(G1_PROFILE.replace(from, to))).toThrow(reason);
});

test("a cut file gives the values that it has", () => {
  const cutAt = (text: string) => profile(G1_PROFILE.slice(0, G1_PROFILE.indexOf(text)));
  expect(cutAt("nan").coords.distance).toMatchObject({ count: 2, max: 700.25 });
  expect(cutAt("nan").attrs.header_conflicts).toBe("fiberTo");
  expect(() => cutAt("806")).toThrow("no values");
});

test("a renamed profile has no instrument, and spectra fail with a reason", () => {
  expect(patchOf(G1_PROFILE, "copy.txt").attrs).not.toHaveProperty("instrument_id");
  expect(() => scan(G1_PROFILE, "a.mtx")).toThrow("spectra are not supported as text");
});

test("notes that quote a header are not a profile", () => {
  expect(scan("Our files look like this.\n".repeat(6) + G1_PROFILE, "notes.md")).toBeUndefined();
});
