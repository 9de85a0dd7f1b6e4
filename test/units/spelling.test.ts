import fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalUnit, unitFromExponents } from "../../src/units/spelling.js";

test.each([
  ["m", ["meter", "Metres", "1 m", "1.0 meter"]],
  ["ft", ["foot", "feet"]],
  ["1/s", ["1 / s", "s**-1", "second^(-1)"]],
  ["m/s**2", ["m / s ** 2", "m/s/s", "m s^-2", "m/s²", "meter/(second*second)"]],
  ["μϵ", ["microstrain", "micro-strain", "\u00b5ϵ", "uε"]],
  ["nϵ/s", ["nanostrain/s", "nano strain per second"]],
  ["°C", ["celsius", "degC", "degree_Celsius", "degrees Celsius", "deg C"]],
  ["Hz*nm/m**2/s", ["(nm/m)/s * Hz/m"]],
  ["MHz", ["megahertz"]],
  ["mHz", ["millihertz"]],
  ["", ["dimensionless", "1", " "]],
])("spells %j", (expected, spellings) => {
  for (const text of [expected, ...spellings]) expect(canonicalUnit(text)).toBe(expected);
});

test.each(["furlongs / second", "10 m", "m/m", "m/", "(m", "m**", "constructor", "(".repeat(1e6)])(
  "keeps unknown unit %# as written",
  (text) => expect(canonicalUnit(text)).toBe(text),
);

test("spells long names with exponents", () => {
  const exponents = { second: -2, nanostrain: 1, widget: 1 };
  expect(unitFromExponents(Object.entries(exponents))).toBe("nϵ*widget/s**2");
});

test("a canonical spelling stays as it is", () => {
  const piece = fc.constantFrom(
    "m",
    "feet",
    "ms",
    "1",
    "°C",
    "x",
    "/",
    "*",
    "**2",
    "^-1",
    "(",
    ")",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
      const once = canonicalUnit(pieces.join(" "));
      expect(canonicalUnit(once)).toBe(once);
    }),
    { numRuns: 2000 },
  );
});
