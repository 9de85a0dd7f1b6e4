import fc from "fast-check";
import { expect, test, vi } from "vitest";
import type { Catalog } from "../../src/catalog/catalog.js";
import { DEFAULT_LIMITS } from "../../src/serve/limits.js";
import { epochsOf } from "../../src/serve/routes/cache-segments.js";
import type { Params } from "../../src/serve/routes/parameters.js";
import { pinQuestion } from "../../src/serve/routes/question.js";
import { lanesFor } from "../../src/serve/routes/read-lanes.js";
import { createService, type Service } from "../../src/serve/service.js";
import { writeBatch } from "../../src/write/batch.js";
import { indexOf, patch } from "./server.js";

const serviceOf = (catalog: Catalog) => createService(catalog, DEFAULT_LIMITS, vi.fn());
const ask = (service: Service, params: Params = {}) =>
  pinQuestion(service, "lanes", params, new AbortController().signal);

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
const anyParams = fc.constantFrom<Params>(
  {},
  { max_gap: "2s" },
  { select: ["station=A"] },
  { select: ["session.length=2s.."] },
);

test("lanes read by epochs, and kept across commits, are those read whole", async () => {
  const batches = fc.array(anyBatch, { minLength: 3, maxLength: 4 });
  const property = fc.asyncProperty(batches, anyParams, async ([first, ...rest], params) => {
    const catalog = await indexOf(first!);
    const service = serviceOf(catalog);
    for (const records of rest) {
      await writeBatch(catalog, { records });
      const whole = await lanesFor(await ask(serviceOf(catalog), params));
      expect(await lanesFor(await ask(service, params), 1)).toEqual(whole);
    }
  });
  await fc.assert(property, { numRuns: 12 });
});

test("newer data leave the earlier epochs as they were", async () => {
  const catalog = await indexOf(...[0, 10, 20].map((from) => [patch("A", from, from + 10)]));
  const keys = async () => epochsOf(await ask(serviceOf(catalog)), 1).map(({ key }) => key);
  const before = await keys();
  await writeBatch(catalog, { records: [patch("A", 30, 40)] });
  expect((await keys()).map((key) => before.includes(key))).toEqual([true, true, false, false]);
});
