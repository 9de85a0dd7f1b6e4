import { expect, test } from "vitest";
import { removeSources } from "../../src/write/remove.js";
import { createSet, invalidateSet } from "../../src/write/sets.js";
import { append, interfering, keysIn, newIndex, queryOf, selectPaths } from "./indexes.js";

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
