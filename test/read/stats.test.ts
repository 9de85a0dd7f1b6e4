import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonLines, spoolhouse } from "../support/cli.js";
import { armPatch, indexOf, inSortOrder, SECOND, START } from "../support/records.js";

const patch = fc.record({
  n: fc.nat(60),
  // Quarters add up exactly, in any order.
  x: fc.option(fc.integer({ min: -20, max: 20 }).map((quarters) => quarters / 4)),
  set: fc.option(fc.constantFrom("raw", "derived")),
  site: fc.nat(2),
});

test("several indexes give what one index of everything gives", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(patch, { maxLength: 30 }), async (drawn) => {
      const patches = [{ n: 0, x: 1, set: "raw", site: 0 }, ...drawn];
      const records = patches.map(({ n, x, set }, i) => {
        return { ...armPatch(n, { x }), source_path: `${i}`, set };
      });
      const at = (site) => indexOf(records.filter((_, i) => patches[i].site === site));
      const [first, ...others] = await Promise.all([0, 1, 2].map(at));
      const [apart, together] = [first.select().also(...others), (await indexOf(records)).select()];
      for (const options of [
        { by: ["x"] },
        { of: ["x"], by: ["station"], histogram: 2 },
        { of: ["time.min"], bucket: "1m", histogram: "20s", acrossSets: true },
      ]) {
        expect(await apart.stats(options)).toEqual(await together.stats(options));
      }
      const [total] = await apart.stats({ of: ["x"], acrossSets: true });
      const values = patches.map(({ x }) => x).filter((x) => x !== null);
      expect(total.count).toBe(values.length);
      expect(Number(total.sum)).toBe(values.reduce((a, b) => a + b));
      expect(await apart.paths()).toEqual(inSortOrder(records).map((record) => record.source_path));
      expect(await apart.toArray()).toEqual(await together.toArray());
    }),
    { numRuns: 8 },
  );
});

test("sets are kept apart unless asked, ints are exact, and lengths are in metres", async () => {
  const depth = (value, units) => ({ kind: "quantity", value, units });
  const index = await indexOf([
    { source_path: "a", set: "raw", attrs: { n: 2n ** 62n + 1n, depth: depth(10, "ft") } },
    { source_path: "b", set: "raw", attrs: { n: 2n ** 62n + 2n, depth: depth(1, "m") } },
    { source_path: "c", attrs: { n: -3, depth: depth(Number.NaN, "m") } },
  ]);
  expect(await index.select().stats({ of: ["n", "depth"] })).toMatchObject([
    { group: { set: "raw" }, name: "depth", units: "m", count: 2, min: 1, max: 3.048 },
    { group: { set: "raw" }, name: "n", sum: 2n ** 63n + 3n, min: 2n ** 62n + 1n },
    { group: { set: null }, name: "n", count: 1, mean: -3 },
  ]);
  expect(await index.select().stats({ acrossSets: true })).toMatchObject([{ group: {}, count: 3 }]);
});

test("the command buckets by time and counts histograms", async () => {
  const at = (min, x) => ({
    source_path: `${min}`,
    attrs: { x },
    coords: { time: { kind: "time", min, max: min } },
  });
  const index = await indexOf([at(-1n, -0.05), at(START, 0.3), at(START + 86_400n * SECOND, 0.35)]);
  const options = "--of x --bucket month --histogram 0.1 --across-sets --format jsonl".split(" ");
  const { stdout } = await spoolhouse(["stats", index.location, ...options]);
  expect(jsonLines(stdout)).toMatchObject([
    { bucket: "1969-12-01T00:00:00.000000000Z", histogram: [{ from: -0.1, to: 0, count: 1 }] },
    { bucket: "2024-01-01T00:00:00.000000000Z", histogram: [{ from: 0.3, to: 0.4, count: 2 }] },
  ]);
  const refused = await spoolhouse(["stats", index.location, "--of", "time"]);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining("time.min") });
});
