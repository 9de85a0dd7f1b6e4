import { expect, test } from "vitest";
import {
  regularNumericAxis,
  regularTimeAxis,
  secondsToNs,
  storedNumericAxis,
  storedTimeAxis,
  stringAxis,
} from "../../src/formats/common/axis.js";
import { INT64_MIN } from "../../src/model/time.js";

test("seconds become nanoseconds as a float, with ties to even", () => {
  expect([0.5e-9, 1.5e-9, 2.5e-9, -2.5e-9].map(secondsToNs)).toEqual([0n, 2n, 2n, -2n]);
  expect(secondsToNs(1_683_721_503.78237)).toBe(1_683_721_503_782_370_048n);
  for (const seconds of [NaN, 1e10]) expect(() => secondsToNs(seconds)).toThrow("not a possible");
});

test("30 kHz does not drift", () => {
  const expected = { max: 9_999_966_667n, step: 33_333n, units: "s" };
  const axis = { first: 0n, count: 300_000 };
  expect(regularTimeAxis("time", { ...axis, rate: 30_000 })).toMatchObject(expected);
  expect(regularTimeAxis("time", { ...axis, last: expected.max })).toMatchObject(expected);
});

test("a descending axis has a negative step", () => {
  const numbers = regularNumericAxis("d", { first: 10, step: -2, count: 3, units: "feet" });
  expect(numbers).toMatchObject({ dims: ["d"], min: 6, max: 10, step: -2, units: "ft" });
  const lags = regularTimeAxis("lag", { kind: "duration", first: 5n, step: -5n, count: 3 });
  expect(lags).toMatchObject({ dtype: "timedelta64[ns]", min: -5n, max: 5n, step: -5n });
});

test("impossible axes are refused, and an empty one has no ends", () => {
  expect(() => regularTimeAxis("time", { first: 0n, rate: 0, count: 2 })).toThrow("sampling rate");
  expect(() => regularNumericAxis("d", { first: 0, step: NaN, count: 2 })).toThrow("step of NaN");
  expect(() => regularNumericAxis("d", { first: 0, step: 1, count: -1 })).toThrow("-1 values");
  expect(storedNumericAxis("d", [])).not.toHaveProperty("min");
});

test.each([
  ["one value", [3], { min: 3, max: 3, step: null }],
  ["even values", [6, 4, 2], { min: 2, max: 6, step: -2 }],
  ["slight jitter", [0, 1000, 2001, 3001], { min: 0, max: 3001, step: 1000 }],
  ["a gap", [0, 1000, 2000, 3003], { min: 0, max: 3003, step: null }],
  ["values that turn", [1, 5, 1], { min: 1, max: 5, step: null }],
  ["a constant", [1, 1], { min: 1, max: 1, step: null }],
])("the evenness of %s", (_, values, expected) => {
  expect(storedNumericAxis("d", values)).toMatchObject(expected);
  const { min, max, step } = storedTimeAxis("time", values.map(BigInt));
  expect({ min: Number(min), max: Number(max), step: step && Number(step) }).toEqual(expected);
});

test("missing values and several dimensions leave no step", () => {
  const ends = { min: 1, max: 2, step: null };
  expect(storedNumericAxis("d", [1, NaN, 2])).toMatchObject({ ...ends, count: 3 });
  expect(storedNumericAxis(["x", "y"], [1, 2])).toMatchObject(ends);
  expect(storedTimeAxis("t", [INT64_MIN, 1n, 2n])).toMatchObject({ min: 1n, step: null });
});

test("a typed array gives the dtype", () => {
  expect(storedNumericAxis("d", Float32Array.of(0, 1)).dtype).toBe("float32");
  expect(storedNumericAxis("d", BigInt64Array.of(0n, 1n))).toMatchObject({
    dtype: "int64",
    max: 1,
  });
});

test("strings are ordered by code point", () => {
  const coord = stringAxis("name", ["alpha", "😀", "Kilo", "\uffee"]);
  expect(coord).toMatchObject({ min: "Kilo", max: "😀", count: 4 });
});
