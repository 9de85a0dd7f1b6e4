import fc from "fast-check";
import { expect, test } from "vitest";
import { bareUnitFor, unitConverter } from "../../src/units/convert.js";
import { parseFactors } from "../../src/units/factors.js";

test.each([
  [300, "ft", 91.44, "m"],
  [1.1, "kilometres", 1100, "m"],
  [2, "kHz", 2000, "1/s"],
  [3, "μϵ", 3000, "nanostrain"],
  [1, "nϵ/s", 0.06, "microstrain/min"],
  [32, "°F", 0, "degC"],
  [20, "°C", 293.15, "K"],
  [25, "°C/km", 0.025, "K/m"],
  [9, "delta_degF", 5, "K"],
  [1, "MPa", 10, "bar"],
  [50, "%", 0.5, ""],
  [1, "mile", 1760, "yd"],
  [12, "inches", 1, "ft"],
  [1, "week", 168, "h"],
  [1, "psi", 6.894757293168361, "kPa"],
  [1, "V*A", 1, "J/s"],
  [1, "Ω*F", 1000, "ms"],
  [1, "N/m**2", 1, "Pa"],
  [1, "kg*m/s**2", 1, "N"],
  [1, "m**3", 1000, "l"],
  [1, "ϵ/s", 1e9, "nanostrain/s"],
  [1, "rad/count", 1000, "mrad/count"],
  [273150, "mK", 0, "°C"],
])("%d %s is %d %s", (value, from, expected, to) => {
  expect(unitConverter(from, to)!(value)).toBeCloseTo(expected, 12);
  expect(unitConverter(to, from)!(expected)).toBeCloseTo(value, 12);
});

test("round numbers come out exact, and so do values in the same unit", () => {
  expect(unitConverter("ft", "m")!(300)).toBe(91.44);
  expect(unitConverter("m", "ft")!(91.44)).toBe(300);
  expect(unitConverter("°F", "°C")!(212)).toBe(100);
  expect(unitConverter("meter", "m")!(0.1 + 0.2)).toBe(0.1 + 0.2);
  expect(unitConverter("deg", "rad")!(180)).toBeCloseTo(Math.PI, 13);
  expect(unitConverter("°F", "°C")!(-Infinity)).toBe(-Infinity);
});

test.each([
  ["m", "s"],
  ["rad", ""],
  ["rad", "ϵ"],
  ["rad/s", "Hz"],
  ["ϵ/s", "Hz"],
  ["dB", ""],
  ["°C", "delta_degC"],
  ["widgets", "Widgets"],
  ["widgets", "m"],
])("%j does not convert to %j", (from, to) => {
  expect(unitConverter(from, to)).toBeUndefined();
  expect(unitConverter(to, from)).toBeUndefined();
});

test("an unknown unit converts to itself", () => {
  expect(unitConverter("widgets", "widgets")!(7)).toBe(7);
  expect(["widgets", "m*".repeat(1e6), "km**999"].some((unit) => parseFactors(unit))).toBe(false);
  expect(["psi", "rad/s", "dB/km"].every((unit) => parseFactors(unit))).toBe(true);
});

test("bare numbers are metres, hertz, or as stored", () => {
  expect(["ft", "km", "MHz", "1/s"].map(bareUnitFor)).toEqual(["m", "m", "Hz", "Hz"]);
  const others = ["deg", "°F", "nϵ/s", "nm/m/s", "ft/s", "ms", "widgets", ""];
  expect(others.map(bareUnitFor)).toEqual(others);
});

test("any two texts give no converter, or one that keeps order", () => {
  const unit = fc.constantFrom(
    "m",
    "ft",
    "fm",
    "°C",
    "°F",
    "K",
    "%",
    "dB",
    "count",
    "nϵ",
    "1",
    "x",
  );
  const joint = fc.constantFrom("/", "*", "**-1 ", "**12 ", "**0.25 ", "**0 ", " (", ") ");
  const text = fc
    .tuple(fc.array(fc.tuple(unit, joint), { maxLength: 2 }), unit)
    .map((parts) => parts.flat(2).join(""));
  fc.assert(
    fc.property(text, text, (from, to) => {
      const convert = unitConverter(from, to);
      if (convert) expect(convert(1)).toBeLessThan(convert(2));
    }),
    { numRuns: 5000 },
  );
});
