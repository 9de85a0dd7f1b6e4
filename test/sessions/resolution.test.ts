import { expect, test } from "vitest";
import { during, indexOf, patch, pathsOf, reading } from "./archive.js";

const DAY = 86_400;

const product = (station: string, rate: number, length = DAY, channel = "Z") =>
  patch(`${station}${channel}${rate}`, 0, length, {
    rate,
    attrs: { station, channel, tag: `${rate}Hz` },
  });

const ask = await indexOf([
  product("A", 1000, 3600),
  product("A", 10),
  product("A", 0.1),
  product("B", 100),
  product("B", 1),
  product("B", 1, DAY, "E"),
]);

test.each([
  ["a day", [during(0, DAY)], 100_000, "AZ0.1 BE1 BZ1"],
  ["ten minutes", [during(0, 600)], 100_000, "AZ10 BZ100"],
  ["exactly the limit", [during(0, 600), "station=A"], 600_000, "AZ1000"],
  ["one sample too many", [during(0, 600), "station=A"], 599_999, "AZ10"],
  ["too few for any", [during(0, DAY)], 10, "AZ0.1 BE1 BZ1"],
  ["a window that the finest half covers", [during(3000, 4200), "station=A"], 1e9, "AZ10"],
  ["a window past the end of all", [during(DAY - 60, DAY + 60)], 20_000, "AZ10 BZ100"],
  ["no window", ["station=B"], 1e7, "BZ100"],
  ["a window with no data", [during(-9, -1)], 10, ""],
])("%s", async (_, selectors, maxSamples, paths) => {
  expect((await pathsOf({ ...ask(...selectors), maxSamples })).join(" ")).toBe(paths);
});

const minutes = (rate: number, from: number, to: number, offset = 0) =>
  Array.from({ length: to - from }, (_, n) =>
    patch(`${rate}Hz/${from + n}`, 60 * (from + n) + offset, 60, { rate }),
  );

test.each([
  ["copies that lag", [minutes(1, 0, 57), minutes(0.1, 0, 54)], 400, "0.1Hz:54 1Hz:3 100Hz:3"],
  ["a finer copy that fits", [minutes(1, 0, 58), minutes(0.1, 0, 54)], 4000, "1Hz:58 100Hz:2"],
  ["a hole", [minutes(1, 0, 20), minutes(1, 21, 60)], 4000, "1Hz:59 100Hz:1"],
  ["a copy that starts within its first step", [minutes(1, 0, 60, 0.5)], 4000, "1Hz:60"],
])(
  "what the chosen level lacks is filled from finer ones: %s",
  async (_, copies, maxSamples, counts) => {
    const lagging = await indexOf([...minutes(100, 0, 60), ...copies.flat()]);
    const paths = await pathsOf({ ...lagging(during(0, 3599.999)), maxSamples });
    const levels = ["0.1Hz", "1Hz", "100Hz"].flatMap((level) => {
      const { length } = paths.filter((path) => path.startsWith(level));
      return length > 0 ? `${level}:${length}` : [];
    });
    expect(levels.join(" ")).toBe(counts);
    expect(new Set(paths.map((path) => path.split("/")[1])).size).toBe(60);
  },
);

test("a little that only a coarser level has left is not dropped", async () => {
  const trimmed = await indexOf([...minutes(100, 1, 200), ...minutes(1, 0, 200)]);
  const paths = await pathsOf({ ...trimmed(), maxSamples: 1e9 });
  expect([paths.length, paths.at(-1)]).toEqual([200, "1Hz/0"]);
});

test("patches with no time step are kept", async () => {
  const mixed = await indexOf([product("A", 10), product("A", 1), reading("dts", 5)]);
  expect(await pathsOf({ ...mixed(during(0, 10)), maxSamples: 10 })).toEqual(["AZ1", "dts"]);
});

test("the limit is a whole number from 1", async () => {
  await expect(pathsOf({ ...ask(), maxSamples: 0 })).rejects.toThrow("from 1");
});
