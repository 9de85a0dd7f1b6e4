import fc from "fast-check";
import { expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { listCommits } from "../../src/read/listings/commits.js";
import { writeBatch } from "../../src/write/batch.js";
import { createSet, invalidateSet } from "../../src/write/sets.js";
import { scratchLocation } from "../support/stores.js";
import { append, patchesOf, rowsAt } from "./patches.js";
import { watch } from "./watched-store.js";

/** Holds the catalog's queue until every append has stored its part, and so is waiting. */
async function together<T>(
  catalog: Catalog,
  appends: (() => Promise<T>)[],
  meanwhile = async () => {},
) {
  let release = () => {};
  const gate = new Promise<undefined>((resolve) => (release = () => resolve(undefined)));
  const held = catalog.commit(() => gate);
  const { storePart } = catalog;
  let stored = 0;
  catalog.storePart = async (...args) => {
    const entry = await storePart.apply(catalog, args);
    if (++stored === appends.length) setImmediate(() => meanwhile().then(release));
    return entry;
  };
  const results = await Promise.allSettled(appends.map((start) => start()));
  await held;
  catalog.storePart = storePart;
  return results;
}

const versionsOf = (results) => results.map(({ value }) => value.version);

test("appends that wait together are one commit, which keeps every key", async () => {
  const location = scratchLocation();
  const { catalog, loseTo } = await watch(location);
  loseTo(async () => append(await Catalog.open(location), "rival", "", { id: "b" }));
  const appends = [..."abcd"].map((name) => () => append(catalog, name, "", { id: name }));
  expect(versionsOf(await together(catalog, appends))).toEqual([2, 1, 2, 2]);
  expect(await rowsAt(catalog)).toEqual(["a/0=", "c/0=", "d/0=", "rival/0="]);
  expect(catalog.lastSeen.format.writerFeatures).toContain("shared_commits");
  for await (const { id, patches } of listCommits(catalog, { limit: 1 })) {
    expect([id!.split(", ").sort(), patches]).toEqual([["a", "c", "d"], 3]);
  }
  const other = await Catalog.open(location);
  for (const id of "acd") {
    expect(await append(other, "x", "", { id })).toMatchObject({ version: 2, skipped: true });
  }
});

test("one that is refused takes no other with it", async () => {
  const location = scratchLocation();
  const { catalog } = await watch(location);
  await createSet(catalog, { name: "raw" });
  const appends = ["raw", undefined, undefined].map(
    (set, i) => () => append(catalog, `${i}`, "", { set }),
  );
  const withdraw = async () => void (await invalidateSet(await Catalog.open(location), "raw"));
  expect(await together(catalog, appends, withdraw)).toMatchObject([
    { reason: { code: "invalid-input" } },
    { value: { version: 3 } },
    { value: { version: 3 } },
  ]);
});

test("the result is that of the appends in the order of their versions", async () => {
  const batch = fc.record({
    paths: fc.subarray([..."abcdef"], { minLength: 1, maxLength: 2 }),
    id: fc.option(fc.constantFrom("monday", "tuesday"), { nil: undefined, freq: 2 }),
  });
  const property = fc.asyncProperty(
    fc.array(batch, { minLength: 4, maxLength: 7 }),
    async (batches) => {
      const { catalog } = await watch(scratchLocation());
      await writeBatch(catalog, { records: [..."abc"].flatMap((path) => patchesOf(path, "old")) });
      const appends = batches.map(({ paths, id }, i) => async () => {
        const records = paths.flatMap((path) => patchesOf(path, `${i}`));
        return { i, paths, id, ...(await writeBatch(catalog, { records, id })) };
      });
      const results = (await together(catalog, appends)).map((result) => result.value);
      const written = results
        .filter(({ skipped }) => !skipped)
        .sort((a, b) => a.version - b.version);
      const ids = written.flatMap(({ id }) => id ?? []).sort();
      expect(ids).toEqual([...new Set(batches.flatMap(({ id }) => id ?? []))].sort());
      const marks = new Map([..."abc"].map((path) => [path, "old"]));
      for (const { i, paths, replaced } of written) {
        expect(replaced).toBe(paths.filter((path) => marks.has(path)).length);
        for (const path of paths) marks.set(path, `${i}`);
      }
      expect(await rowsAt(catalog)).toEqual(
        [...marks].map(([path, mark]) => `${path}/0=${mark}`).sort(),
      );
    },
  );
  await fc.assert(property, { numRuns: 10 });
});
