import { describe, expect, test } from "vitest";
import { removeSources } from "../../src/write/remove.js";
import { createSet, invalidateSet } from "../../src/write/sets.js";
import { keysOf, watch } from "../catalog/watched-store.js";
import { scratchLocation } from "../support/stores.js";
import {
  append,
  interfering,
  keysIn,
  newIndex,
  patchAt,
  patchesAt,
  queryOf,
  selectPaths,
} from "./indexes.js";

const shot = (source_path: string, shot: number, base_uri?: string) => ({
  base_uri,
  source_path,
  source_patch_id: String(shot),
  attrs: { shot },
});

async function shots() {
  const catalog = await newIndex();
  await append(catalog, [shot("a", 1), shot("a", 2), shot("b", 3), shot("a", 4, "s3://other")]);
  return catalog;
}

test("a whole source goes, with its unmatched patches, but not its namesake elsewhere", async () => {
  const catalog = await shots();
  const query = queryOf(catalog, ["shot=1"]);
  const expected = { sources: 1, patches: 2, unmatchedPatches: 1, firstPaths: ["a"] };
  const keys = await keysIn(catalog.store);
  expect(await removeSources(query, { dryRun: true })).toEqual({ ...expected, version: 1 });
  expect(await keysIn(catalog.store)).toEqual(keys);

  expect(await removeSources(query)).toEqual({ ...expected, version: 2 });
  expect(await selectPaths(catalog)).toEqual(["b", "a"]);
  expect(await selectPaths(catalog, [], { asOf: 1 })).toHaveLength(4);
  const nothing = { version: 2, sources: 0, patches: 0, unmatchedPatches: 0, firstPaths: [] };
  expect(await removeSources(query)).toEqual(nothing);
});

test("a source that is rewritten meanwhile goes only if it still matches", async () => {
  const catalog = await shots();
  let rival: Promise<unknown> | undefined;
  const redo = () => append(catalog, [shot("a", 9), shot("b", 1)]);
  const slow = await interfering(catalog, () => (rival ??= redo()));
  expect(await removeSources(queryOf(slow, ["shot=1..3"]))).toMatchObject({ firstPaths: ["b"] });
  expect(await selectPaths(catalog)).toEqual(["a", "a"]);
});

test("an invalid set's patches match only when they are asked for", async () => {
  const catalog = await newIndex();
  await createSet(catalog, { name: "wrong" });
  await append(catalog, [shot("a", 1)], { set: "wrong" });
  await invalidateSet(catalog, "wrong");
  const remove = (includeInvalid: boolean) =>
    removeSources(queryOf(catalog, ["set=wrong"], { includeInvalid }));
  expect([(await remove(false)).sources, (await remove(true)).sources]).toEqual([0, 1]);
});

test("it refuses no selector, a past snapshot and a limit", async () => {
  const catalog = await shots();
  const narrowed = [{ asOf: 1 }, { limit: 1 }].map((more) => queryOf(catalog, ["shot=1"], more));
  for (const query of [queryOf(catalog), ...narrowed]) {
    await expect(removeSources(query)).rejects.toMatchObject({ code: "invalid-input" });
  }
});

describe("after a lost race", () => {
  async function rivals() {
    const location = scratchLocation();
    const [loser, { catalog }] = [await watch(location), await watch(location)];
    await append(catalog, patchesAt(0, 3));
    return { loser, catalog };
  }

  test("it reads only the parts that it missed", async () => {
    const { loser, catalog } = await rivals();
    const [first] = catalog.lastSeen.parts;
    loser.loseTo(async () => {
      // Any second look at the old part would now fail.
      await catalog.store.delete([first!.file]);
      await append(catalog, [patchAt(0, { source_path: "other.h5" })]);
    });
    loser.loseTo(() => append(catalog, [patchAt(0, { source_path: "das_late.h5" })]));
    expect(await removeSources(queryOf(loser.catalog, ["source_path=das_*"]))).toMatchObject({
      version: 4,
      sources: 4,
      firstPaths: ["das_000000.h5", "das_000010.h5", "das_000020.h5", "das_late.h5"],
    });
    expect(await keysOf(catalog.store, "retractions/")).toHaveLength(2);
  });

  test("it spares a source that no longer matches", async () => {
    const { loser, catalog } = await rivals();
    loser.loseTo(() => append(catalog, [patchAt(9000, { source_path: "das_000010.h5" })]));
    const result = await removeSources(queryOf(loser.catalog, ["time=..1970-01-01T00:01"]));
    expect(result).toMatchObject({ sources: 2 });
    expect(await selectPaths(catalog)).toEqual(["das_000010.h5"]);
  });
});
