import { expect, test } from "vitest";
import { compact } from "../../src/compaction/compact/compact.js";
import { verify } from "../../src/compaction/verify/verify.js";
import { append, everyRow, interfering, newIndex, patchAt, patchesAt } from "./indexes.js";

/** Two arms of 24 parts, each of which overlaps the other arm's. A step takes 32 parts of 2 rows. */
async function twoArms() {
  const catalog = await newIndex();
  for (let i = 0; i < 48; i++) await append(catalog, patchesAt((i >> 1) * 20 + (i % 2) * 15, 2));
  return catalog;
}

test("a long compaction commits in steps, and one that is stopped keeps those it has made", async () => {
  const catalog = await twoArms();
  const rows = await everyRow(catalog);
  const stop = new AbortController();
  const stopping = await interfering(catalog, (key) => key.startsWith("log/") && stop.abort());
  const options = { full: true, partRows: 2 };
  await expect(compact(stopping, { ...options, signal: stop.signal })).rejects.toThrow();
  expect(await catalog.snapshot()).toMatchObject({ version: 49 });
  expect(await everyRow(catalog)).toEqual(rows);

  const rest = await compact(catalog, options);
  expect(rest.rowsWritten).toBeGreaterThan(0);
  expect(rest.rowsWritten).toBeLessThan(rows.length / 2);
  expect(await everyRow(catalog)).toEqual(rows);
  expect(await compact(catalog, options)).toMatchObject({ partsRemoved: 0 });
});

async function withLargePart() {
  const catalog = await newIndex();
  await append(catalog, patchesAt(0, 400));
  const large = (await catalog.snapshot()).parts[0]!.file;
  for (const second of [10, 20, 10]) await append(catalog, [patchAt(second, { set: "again" })]);
  return { catalog, large, rows: await everyRow(catalog) };
}

test("a large part is left alone for a few retractions, which are merged", async () => {
  const { catalog, large, rows } = await withLargePart();
  const options = { partRows: 400 };
  expect(await compact(catalog, options)).toMatchObject({ partsRemoved: 3, retractionsRemoved: 3 });
  const { parts, retractions } = await catalog.snapshot();
  expect(parts.map(({ file }) => file)).toContain(large);
  expect(retractions).toMatchObject([{ rows: 2 }]);
  expect(await everyRow(catalog)).toEqual(rows);
  expect(await compact(catalog, options)).toMatchObject({ partsRemoved: 0, retractionsRemoved: 0 });
  expect((await verify(catalog)).damage).toEqual([]);

  expect(await compact(catalog, { ...options, full: true })).toMatchObject({ rowsCancelled: 2 });
  expect((await catalog.snapshot()).retractions).toEqual([]);
  expect(await everyRow(catalog)).toEqual(rows);
});

test("a retraction that lands meanwhile leaves the others as they are", async () => {
  const { catalog } = await withLargePart();
  let rival: unknown;
  const racing = await interfering(catalog, (key) => {
    if (key.startsWith("log/")) rival ??= append(catalog, [patchAt(30, { set: "again" })]);
    return rival;
  });
  const result = await compact(racing, { partRows: 400 });
  expect(result).toMatchObject({ partsRemoved: 3, retractionsRemoved: 0 });
  const rows = await everyRow(catalog);
  expect([rows.length, rows.filter(({ set }) => set).length]).toEqual([400, 3]);
  expect((await verify(catalog)).damage).toEqual([]);
});
