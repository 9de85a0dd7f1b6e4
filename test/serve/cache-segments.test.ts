import fc from "fast-check";
import { expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { toSelectors } from "../../src/read/selectors/typed.js";
import { Cache } from "../../src/serve/cache.js";
import { cacheSegments } from "../../src/sessions/coverage/cache-segments.js";
import { recordedLines } from "../../src/sessions/coverage/recorded-lines.js";
import { writeBatch } from "../../src/write/batch.js";
import { scratchFolder } from "../support/scratch.js";
import { indexOf, patch } from "./server.js";

const queryOf = (catalog: Catalog, select: string[] = []) => ({
  catalogs: [catalog],
  selectors: toSelectors(select),
});

// Few names and times, so that patches touch, overlap, nearly touch and replace one another.
const anyPatch = fc
  .tuple(
    fc.constantFrom("A", "B"),
    fc.integer({ min: 0, max: 12 }),
    fc.constantFrom(0, 0.03, 0.2),
    fc.constantFrom(0.1, 1, 4),
    fc.constantFrom(10, 10, 20),
    fc.nat(15),
  )
  .map(([station, second, late, length, rate, file]) =>
    patch(station, second + late, second + late + length, { source_path: `${file}.h5` }, rate),
  );
const anyBatch = fc.uniqueArray(anyPatch, { minLength: 1, selector: (p) => p.source_path });
const anyParams = fc.constantFrom<{ maxGap?: string; select?: string[] }>(
  {},
  { maxGap: "2s" },
  { select: ["station=A"] },
  { select: ["session.length=2s.."] },
);

test("sessions read by segments, and kept across commits, are those read whole", async () => {
  const batches = fc.array(anyBatch, { minLength: 3, maxLength: 4 });
  const property = fc.asyncProperty(batches, anyParams, async ([first, ...rest], params) => {
    // Format 1 has no summaries of runs, which would make segments needless.
    const catalog = await Catalog.open(scratchFolder(), { create: true, formatVersion: 1 });
    await writeBatch(catalog, { records: first! });
    const { select, ...rules } = params;
    const query = queryOf(catalog, select);
    const kept = new Cache(2 ** 24);
    const cache = (key, read) => kept.get(key, new AbortController().signal, read);
    for (const records of rest) {
      await writeBatch(catalog, { records });
      const whole = await recordedLines(query, rules);
      expect(await recordedLines(query, { ...rules, cache }, 1)).toEqual(whole);
    }
  });
  await fc.assert(property, { numRuns: 12 });
});

test("newer data leave the earlier segments as they were", async () => {
  const catalog = await indexOf(...[0, 10, 20].map((from) => [patch("A", from, from + 10)]));
  const keys = async () =>
    cacheSegments(queryOf(catalog), await catalog.snapshot(), {}, 1).map(({ key }) => key);
  const before = await keys();
  await writeBatch(catalog, { records: [patch("A", 30, 40)] });
  expect((await keys()).map((key) => before.includes(key))).toEqual([true, true, false, false]);
});
