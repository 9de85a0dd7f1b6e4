import { expect, test } from "vitest";
import { Call, Global, NotAPickle, parsePickle } from "../../../src/formats/common/pickle.js";
import { pythonValue } from "../../../src/formats/common/python-values.js";
import { call, numpyArray, numpyScalar, pickle, text } from "../../fixtures/hdf5/pickles.js";
import { at } from "./scan.js";

const parse = (fragment: string) => parsePickle(pickle(fragment));

test("plain values, containers and shared parts are parsed", () => {
  const source =
    "(dp0\nVa\xe9\\u6771\\U0001f600\np1\n(lp2\nI01\naI00\naI1\naL-9007199254740993L\naF-inf\naNasVb\n(g1\ng2\ntp3\ns";
  const list = [true, false, 1n, -9007199254740993n, -Infinity, null];
  expect(parse(source)).toEqual(
    new Map<string, unknown>([
      ["aé東😀", list],
      ["b", ["aé東😀", list]],
    ]),
  );
});

test("a call is data, and means nothing", () => {
  const parsed = parse(call("os", "system", text("exit 1")));
  expect(parsed).toEqual(new Call(new Global("os", "system"), ["exit 1"]));
  expect(pythonValue(parsed)).toBeUndefined();
});

test.each(["", "NN", "t", "N(s", "g1\n", "Ix\n", "Vno end", "(Nd", "NNR", "N.N", "\x80\x04N"])(
  "%j is no pickle",
  (source) => expect(() => parse(source)).toThrow(NotAPickle),
);

test.each([
  ["Y", 54n, "2024-01-01"],
  ["M", -1n, "1969-12-01"],
  ["W", 1n, "1970-01-08"],
  ["D", -2n, "1969-12-30"],
  ["h", 25n, "1970-01-02T01:00"],
  ["m", 61n, "1970-01-01T01:01"],
  ["s", 1_704_067_200n, "2024-01-01"],
  ["ms", 1500n, "1970-01-01T00:00:01.5"],
  ["us", -1n, "1969-12-31T23:59:59.999999"],
  ["ns", 0x5c0an, "1970-01-01T00:00:00.000023562"],
])("a NumPy time in %s is scaled", (unit, count, time) => {
  const value = at(time);
  for (const source of [numpyArray("M8", count, unit), numpyScalar("M8", count, unit, ">")]) {
    expect(pythonValue(parse(source))).toEqual({ kind: "time", value });
  }
});

test.each([
  ["not a time", numpyArray("M8", -(2n ** 63n))],
  ["a time past 2261", numpyArray("M8", 10n ** 6n, "D")],
  ["a duration in months", numpyArray("m8", 1n, "M")],
])("%s is left out", (_, source) => expect(pythonValue(parse(source))).toBeUndefined());

test("deep, circular and much-shared pickles are harmless", () => {
  const doubled = Array.from({ length: 5000 }, (_, i) => `(g${i}\ng${i}\ntp${i + 1}\n`).join("");
  const circular = `cpint\n_unpickle_quantity\n(Np0\n${call("numpy", "_reconstruct")}p1\ng1\nbg1\ntR`;
  for (const source of [
    `${"(".repeat(200_000)}${"t".repeat(200_000)}`,
    `(Np0\n${doubled}t`,
    circular,
  ]) {
    expect(pythonValue(parse(source))).toBeUndefined();
  }
});
