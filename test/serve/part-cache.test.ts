/** Windows from the parts that the server keeps in memory are those that DuckDB finds. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { PartCache } from "../../src/engine/part-cache.js";
import { patchPage, patchPageAsJson } from "../../src/read/page.js";
import { resolveQuery } from "../../src/read/pin-query.js";
import { sharedReading } from "../../src/serve/shared-reading.js";
import { gatherTable, sliceTable } from "../../src/tables/gather.js";
import { tableOf } from "../../src/tables/table.js";
import { toJsonTable } from "../../src/tables/write/json.js";
import { writeBatch } from "../../src/write/batch.js";
import { during, indexOf, patch, shot } from "../sessions/archive.js";

const anyPatch = fc
  .record({
    path: fc.constantFrom(..."abcdefghé😀\uffff"),
    base_uri: fc.constantFrom(undefined, undefined, "/data"),
    start: fc.nat(5),
    station: fc.constantFrom("A", "B", "Ø"),
    depth: fc.constantFrom(undefined, 0, -0, 2.5, Number.NaN),
    ok: fc.constantFrom(undefined, true, false),
    isShot: fc.constantFrom(false, false, false, true),
  })
  .map(({ path, base_uri, start, station, depth, ok, isShot }) => {
    const attrs = {
      station,
      ...(depth !== undefined && { depth: { kind: "float", value: depth } as const }),
      ...(ok !== undefined && { ok }),
    };
    const more = { base_uri, attrs };
    return isShot ? shot(path, more) : patch(path, 10 * start, 15, more);
  });

const anyBatch = fc.uniqueArray(anyPatch, { minLength: 1, selector: (one) => one.source_path });

const anyPage = fc.record({
  window: fc.constantFrom(during(0, 99), during(12, 30), "time!=2024-01-01T00:00:21"),
  more: fc.subarray(["station=A,Ø", "station!=B", "depth=0..", "depth!=0", "ok=true"], {
    maxLength: 2,
  }),
  size: fc.constantFrom(1, 3, 100),
  columns: fc.constantFrom(undefined, ["source_path", "depth", "time_min"]),
});

async function cachedPage(query, options, cache) {
  const page = await patchPageAsJson(await resolveQuery(query), options, cache);
  return { ...page, rows: page.rows.map((row) => JSON.parse(row)) };
}

test("a page is the same from memory, as sources are replaced", async () => {
  const batches = fc.array(anyBatch, { minLength: 2, maxLength: 4 });
  const pages = fc.array(anyPage, { minLength: 3, maxLength: 3 });
  const property = fc.asyncProperty(batches, pages, async (batches, pages) => {
    const ask = await indexOf([patch("z", 0, 1, { attrs: { depth: 1.5, ok: true } })]);
    const cache = new PartCache(2 ** 24);
    for (const records of batches) {
      await writeBatch(ask.catalog, { records });
      for (const { window, more, ...options } of pages) {
        const query = ask(window, ...more);
        const expected = await patchPage(await resolveQuery(query), options);
        expect(await cachedPage(query, options, cache)).toEqual(expected);
      }
    }
  });
  await fc.assert(property, { numRuns: 15 });
});

test("a part that is kept is not read again, and is not displaced by one that is asked for as often", async () => {
  const from = (first: number) =>
    Array.from({ length: 5000 }, (_, i) => patch(`${first + i}`, first + i, 1));
  const ask = await indexOf(from(0), from(10_000));
  const cache = new PartCache(500_000);
  const page = (start: number) => cachedPage(ask(during(start, start + 9)), { size: 99 }, cache);
  for (const start of [0, 10_000, 100, 10_100, 200, 10_200]) await page(start);
  rmSync(join(ask.location, "parts"), { recursive: true });
  const paths = (await page(2044)).rows.map(({ source_path }) => Number(source_path));
  expect(paths).toEqual(Array.from({ length: 10 }, (_, i) => 2044 + i));
  await expect(page(10_300)).rejects.toThrow();
});

test("a gathered table takes memory only for what differs from row to row", async () => {
  const rows = Array.from({ length: 10_000 }, (_, n) => ({
    n,
    kind: "gap",
    id: `é${n % 3}`,
    x: 1,
  }));
  const gathered = await gatherTable(
    tableOf({ n: "int", kind: "str", id: "str", x: "float" }, rows),
    Infinity,
  );
  expect(gathered.bytes / rows.length).toBeLessThan(13);
  expect((await toJsonTable(sliceTable(gathered, 2000, 4100))).rows).toEqual(
    rows.slice(2000, 4100),
  );
});

test("callers share a reading, but never one that began before they asked", async () => {
  const ends: ((value: number) => void)[] = [];
  const latest = sharedReading(() => new Promise<number>((resolve) => ends.push(resolve)));
  const early = [latest(), latest()];
  await expect.poll(() => ends.length).toBe(1);
  const late = [latest(), latest()];
  ends[0]!(1);
  await expect.poll(() => ends.length).toBe(2);
  ends[1]!(2);
  expect(await Promise.all([...early, ...late])).toEqual([1, 1, 2, 2]);
});
