import { describe, expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { systemRuntime } from "../../src/catalog/runtime.js";
import { outputsOf } from "../../src/catalog/sets/lineage.js";
import { setsAsOf } from "../../src/catalog/sets/lookup.js";
import { compact } from "../../src/compaction/compact/compact.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { staleSets } from "../../src/read/sets/staleness.js";
import { writeBatch } from "../../src/write/batch.js";
import { createSet, createSets, invalidateSet } from "../../src/write/sets.js";
import { scratchLocation } from "../support/stores.js";
import { append, DAY_NS, failure, pastClock, removing, rowsAt } from "./patches.js";
import { watch } from "./watched-store.js";

const listSets = async (catalog, asOf?) => (await setsAsOf(catalog, asOf)).sets;

/** raw → stack → curve, and weather on its own. */
async function chain() {
  const location = scratchLocation();
  const watched = await watch(location);
  await createSets(watched.catalog, [
    { name: "raw" },
    { name: "weather" },
    { name: "stack", inputs: ["raw"] },
    { name: "curve", inputs: ["weather", "stack"] },
  ]);
  return { ...watched, location, rival: await Catalog.open(location) };
}

const refusal = (message: RegExp) => failure("invalid-input", message);

describe("creating", () => {
  test("a set's record survives in commits and in ledgers", async () => {
    const { catalog, location } = await chain();
    await append(catalog, "it's;a*");
    const analyser = { name: "pick", version: "1.2", parameters: { band: [1, 20] } };
    const sources = [{ sourcePath: "it's;a*" }];
    const set = await createSet(catalog, { name: "o'x;*", analyser, inputs: ["raw"], sources });
    expect(set).toMatchObject({ analyser, sources, created: { version: 3 } });
    await invalidateSet(catalog, "stack", { reason: "Bad clock" });
    for (let i = 0; i < 12; i++) {
      const sets = await listSets(await Catalog.open(location));
      expect(sets).toEqual(await listSets(catalog));
      expect(sets.get(set.name)).toEqual(set);
      await createSet(catalog, { name: `more-${i}` });
    }
    expect(outputsOf(await listSets(catalog)).get("raw")).toEqual(["stack", set.name]);
  });

  test.each([
    [{ name: "raw" }, /exists already/],
    [{ name: "" }, /cannot be a set's name/],
    [{ name: "x", inputs: ["stak"] }, /no set "stak". The nearest is "stack"/],
    [{ name: "x", inputs: ["x"] }, /no set "x"/],
    [{ name: "x", sources: [{ sourcePath: "gone" }] }, /no source "gone"/],
    [{ name: "x", analyser: { name: "a", parameters: 1n } }, /plain JSON/],
  ])("%o is refused", async (set, message) => {
    await expect(createSet((await chain()).catalog, set)).rejects.toMatchObject(refusal(message));
  });

  test("a set is stale once an input source is replaced or removed, but not compacted", async () => {
    const { catalog } = await chain();
    for (const path of ["a", "b", "c"]) {
      await append(catalog, path);
      await createSet(catalog, { name: `from-${path}`, sources: [{ sourcePath: path }] });
    }
    const before = await catalog.snapshot();
    await append(catalog, "a");
    await writeBatch(catalog, { retract: removing(catalog, ["b"]) });
    await compact(catalog, { full: true });
    const sets = await listSets(catalog);
    const stale = await staleSets(catalog.store, await catalog.snapshot(), sets);
    expect([...stale.keys()]).toEqual(["from-a", "from-b"]);
    expect((await staleSets(catalog.store, before, sets)).size).toBe(0);
  });

  test("a set made from another's sources derives from it", async () => {
    const { catalog } = await chain();
    await append(catalog, "a", "", { set: "curve" });
    await createSet(catalog, { name: "map", sources: [{ sourcePath: "a" }] });
    expect((await invalidateSet(catalog, "curve")).invalidated).toEqual(["curve", "map"]);
  });
});

describe("appending", () => {
  const inSet = (set: string) => ({ records: [{ source_path: "a", set }] });

  test("to an unknown or invalid set is refused", async () => {
    const { catalog } = await chain();
    await invalidateSet(catalog, "raw");
    await expect(append(catalog, "a", "", { set: "new" })).rejects.toMatchObject(refusal(/no set/));
    await expect(append(catalog, "a", "", { set: "curve" })).rejects.toThrow(/invalid since/);
    await expect(writeBatch(catalog, inSet("curve"))).rejects.toThrow(/invalid since/);
    expect(await rowsAt(catalog)).toEqual([]);
  });

  test("records that name a new set register it", async () => {
    const { catalog } = await chain();
    const { version } = await writeBatch(catalog, inSet("copied"));
    expect((await listSets(catalog)).get("copied")).toMatchObject({
      inputs: [],
      created: { version },
    });
  });

  test("to a set that is invalidated meanwhile is refused", async () => {
    const { catalog, rival, loseTo } = await chain();
    loseTo(() => invalidateSet(rival, "raw"));
    await expect(append(catalog, "a", "", { set: "stack" })).rejects.toThrow(/invalid since/);
  });
});

describe("invalidating", () => {
  test("cascades in one commit, and a second time keeps the first", async () => {
    const { catalog } = await chain();
    const tainted = ["stack", "curve"];
    expect(await invalidateSet(catalog, "stack", { dryRun: true })).toEqual({
      version: 1,
      invalidated: tainted,
    });
    await invalidateSet(catalog, "stack", { reason: "Bad filter" });
    const { timeNs, invalidSets } = await catalog.snapshot();
    expect([...invalidSets]).toEqual(tainted);
    expect(await invalidateSet(catalog, "curve")).toEqual({ version: 2, invalidated: [] });
    expect(await invalidateSet(catalog, "raw")).toEqual({ version: 3, invalidated: ["raw"] });
    expect((await listSets(catalog)).get("curve")!.invalidated).toEqual({
      version: 2,
      timeNs,
      cause: "stack",
      reason: "Bad filter",
    });
  });

  test("a set created meanwhile ends up invalid, or is refused", async () => {
    const { catalog, rival, loseTo } = await chain();
    loseTo(() => createSet(rival, { name: "map", inputs: ["curve"] }));
    expect((await invalidateSet(catalog, "raw")).invalidated).toContain("map");
    loseTo(() => invalidateSet(rival, "weather"));
    await expect(createSet(catalog, { name: "rain", inputs: ["weather"] })).rejects.toThrow(
      /invalid/,
    );
  });

  test("a slow clock cannot backdate it, and its time outlives vacuum", async () => {
    const { catalog } = await watch(scratchLocation(), pastClock(400));
    await createSet(catalog, { name: "raw" });
    await invalidateSet(catalog, "raw");
    const yesterday = systemRuntime.now() - DAY_NS;
    expect((await catalog.snapshot(yesterday)).invalidSets.size).toBe(0);

    await vacuum(catalog, { keepNs: 0n });
    await expect(catalog.snapshot(yesterday)).rejects.toThrow(/oldest version/);
    expect((await listSets(catalog, yesterday)).get("raw")).not.toHaveProperty("invalidated");
    expect((await listSets(catalog)).get("raw")).toHaveProperty("invalidated");
    expect((await listSets(catalog, "2001-01-01")).size).toBe(0);
  });

  test("a chain of 10,000 sets takes one commit and no part", async () => {
    const { catalog, requests } = await chain();
    const name = (i: number) => (i < 0 ? "curve" : `step-${i}`);
    const step = (_: unknown, i: number) => ({ name: name(i), inputs: [name(i - 1)] });
    await createSets(catalog, Array.from({ length: 10_000 }, step));
    requests.length = 0;
    expect((await invalidateSet(catalog, name(0))).invalidated).toHaveLength(10_000);
    const writes = requests.filter((request) => /^PUT (?!tmp)/.test(request));
    expect(writes).toEqual([expect.stringMatching(/^PUT log/)]);
  });
});
