import { expect, test } from "vitest";
import { attrsOf } from "../../src/formats/common/attrs.js";

test("the stored type gives the kind", () => {
  const values = { a: 2, b: 2n, c: "2", d: false, e: Int16Array.of(2), f: [2.5], g: 2n ** 63n };
  expect(attrsOf({ ...values, data_units: "meters / second" })).toEqual({
    a: { kind: "float", value: 2 },
    b: { kind: "int", value: 2n },
    c: "2",
    d: false,
    e: { kind: "int", value: 2n },
    f: { kind: "float", value: 2.5 },
    g: { kind: "float", value: 2 ** 63 },
    data_units: { kind: "unit", value: "m/s" },
  });
});

test("leaves out what is empty, private or not a scalar", () => {
  const empty = { a: "", b: null, c: NaN, d: -Infinity, e: [1, 2], f: {}, data_units: " " };
  expect(attrsOf({ ...empty, _x: 1, history: "h", dims: "time" })).toEqual({});
});

test("names that objects already have are safe", () => {
  const attrs = attrsOf([
    ["__proto__", 1],
    ["constructor", "c"],
  ]);
  expect(Object.entries(attrs)).toEqual([["constructor", "c"]]);
  expect(Object.getPrototypeOf(attrs)).toBe(Object.prototype);
});
