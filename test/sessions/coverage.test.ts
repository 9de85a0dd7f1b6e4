import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseTime } from "../../src/model/time.js";
import { type CoverageOptions, listCoverage } from "../../src/sessions/coverage/coverage.js";
import { during, indexOf, ns, patch, reading, spans } from "./archive.js";

const ask = await indexOf([
  patch("a", 0, 30),
  patch("b", 90, 30),
  patch("c", 10, 10, { attrs: { station: "B" } }),
]);

const fractions = async (selectors: string[], options?: CoverageOptions) =>
  (await listCoverage(ask(...selectors), options)).map(({ fraction }) => fraction);

test("a stream with no gaps shows 100%", async () => {
  expect(await fractions([])).toEqual([0.5, 1]);
});

test("a zoomed window is measured on that window", async () => {
  expect(await fractions([during(15, 35)])).toEqual([0.75, 0.25]);
  expect(await fractions([during(12, 13)])).toEqual([1, 1]);
  expect(await fractions([during(12, 12)])).toEqual([1, 1]);
  expect(await fractions([during(-120, 120), "station=A"])).toEqual([0.25]);
  expect(await fractions([during(40, 50)])).toEqual([0, 0]);
});

test("patches just outside the window still count where they reach into it", async () => {
  expect(await fractions([during(29.9995, 30.0005)])).toEqual([0.5, 0]);
  expect(await fractions([during(40, 50)], { maxGap: "1m" })).toEqual([1, 0]);
});

test("equal bins are the same for every stream", async () => {
  expect(await fractions([], { bins: 3 })).toEqual([0.75, 0, 0.75, 0.25, 0, 0]);
  expect(await fractions([during(0, 2e-9), "station=A"], { bins: 100 })).toEqual([1, 1]);
  await expect(fractions([], { bins: 0 })).rejects.toThrow("from 1");
  await expect(fractions([], { bins: 1e9 })).rejects.toThrow("fewer bins");
  await expect(fractions([], { bins: 2, per: "day" })).rejects.toThrow("not both");
});

test("periods follow the calendar, and only a window cuts them", async () => {
  const day = 86_400;
  const long = await indexOf([patch("a", -day, 46.5 * day, { rate: 1 })]);
  const months = await listCoverage(long(), { per: "month" });
  expect(months.map(({ start, fraction }) => [start, fraction])).toEqual([
    [parseTime("2023-12-01"), 1 / 31],
    [parseTime("2024-01-01"), 1],
    [parseTime("2024-02-01"), 0.5],
  ]);
  expect(await listCoverage(long(), { per: "day" })).toHaveLength(47);
  const hours = await listCoverage(long(during(1800, 7200)), { per: "hour" });
  expect(spans(hours)).toEqual([
    [1800, 3600],
    [3600, 7200],
  ]);
});

test("lone readings are counted, though they have no length", async () => {
  const readings = await indexOf([reading("a", 0), reading("b", 60)]);
  const bins = await listCoverage(readings(), { bins: 3 });
  expect(bins.map(({ recorded, sessions }) => [recorded, sessions])).toEqual([
    [0n, 1],
    [0n, 0],
    [0n, 1],
  ]);
  expect(await listCoverage(readings(), { maxGap: "1m" })).toMatchObject([
    { recorded: ns(60), fraction: 1 },
  ]);
});

test("parts after the window are not opened", async () => {
  const far = await indexOf([patch("a", 0, 10)], [patch("b", 86_400, 10)]);
  rmSync(join(far.location, (await far.catalog.snapshot()).parts[1]!.file));
  expect(await listCoverage(far(during(0, 20)))).toMatchObject([{ fraction: 0.5 }]);
});
