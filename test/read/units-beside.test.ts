import { beforeAll, expect, test } from "vitest";
import type { Index } from "../../src/index.js";
import { indexOf } from "../support/records.js";

const float = (value: number) => ({ kind: "float", value });
const GAUGES = {
  metres: { gauge_length: float(10), gauge_length_units: "m" },
  spelt: { gauge_length: float(8), gauge_length_units: "meters" },
  feet: { gauge_length: float(30), gauge_length_units: "ft" },
  whole: { gauge_length: 1200, gauge_length_units: { kind: "unit", value: "cm" } },
  quantity: { gauge_length: { kind: "quantity", value: 0.011, units: "km" } },
  bare: { gauge_length: float(10) },
};
const records = Object.entries(GAUGES).map(([source_path, attrs]) => ({ source_path, attrs }));

let index: Index;
beforeAll(async () => {
  index = await indexOf(records.slice(0, 1), records.slice(1));
});

const pathsOf = async (from: Index, selector: string) =>
  (await from.select(selector).toArray()).map((record) => record.source_path).sort();

test.each([
  ["gauge_length=8m..12m", ["feet", "metres", "quantity", "spelt", "whole"]],
  ["gauge_length=9..9.2m", ["feet"]],
  ["gauge_length=11.5m..", ["whole"]],
  ["gauge_length=1000cm", ["metres"]],
  ["gauge_length=10", ["bare", "metres"]],
])("%s", async (selector, paths) => {
  expect(await pathsOf(index, selector)).toEqual(paths);
});

test("units of another kind, and a backwards range, are refused", async () => {
  await expect(index.select("gauge_length=8s").count()).rejects.toThrow(/holds numbers in .*"ft"/);
  await expect(index.select("gauge_length=12m..8m").count()).rejects.toThrow("backwards");
});

test("a correction takes the same patches, now and later", async () => {
  const own = await indexOf(records.slice(0, 2));
  await own.select("gauge_length=9m..10m").correct({ attrs: { tag: "long" }, reason: "A test" });
  await own.append(records.slice(2) as never);
  expect(await pathsOf(own, "tag=long")).toEqual(["feet", "metres"]);
});
