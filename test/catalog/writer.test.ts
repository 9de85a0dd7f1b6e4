import { describe, expect, test } from "vitest";
import { compact } from "../../src/compaction/compact/compact.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { PART_ROWS } from "../../src/model/limits.js";
import { writeBatch } from "../../src/write/batch.js";
import { scratchLocation } from "../support/stores.js";
import { append, failure, pad, pastClock, patchesOf, removing, rowsAt } from "./patches.js";
import { keysOf, tamper, watch } from "./watched-store.js";

test("writing a source again replaces all of its patches, and only its", async () => {
  const { catalog } = await watch(scratchLocation());
  const elsewhere = { source_path: "a", base_uri: "s3://other", source_format: "other" };
  await writeBatch(catalog, {
    records: [...patchesOf("a", "old", 3), ...patchesOf("b"), elsewhere],
  });
  expect(await append(catalog, "a", "new")).toEqual({
    version: 2,
    patches: 1,
    replaced: 3,
    removed: 0,
    retractedSources: 1,
    skipped: false,
  });
  expect(await rowsAt(catalog)).toEqual(["a/0=new", "a/0=other", "b/0="]);
  expect(await append(catalog, "a", "newer")).toMatchObject({ replaced: 1 });
});

test("a source with no patches is replaced too", async () => {
  const { catalog } = await watch(scratchLocation());
  const records = [{ source_path: "a", source_status: "failed" as const }];
  expect(await writeBatch(catalog, { records, stored: true })).toMatchObject({ patches: 0 });
  expect(await append(catalog, "a")).toMatchObject({ replaced: 0, retractedSources: 1 });
  expect(await rowsAt(catalog)).toEqual(["a/0="]);
});

test("parts whose paths are elsewhere are not read", async () => {
  const { catalog } = await watch(scratchLocation());
  await append(catalog, "a");
  await catalog.store.delete([catalog.lastSeen.parts[0]!.file]);
  expect(await append(catalog, "b")).toMatchObject({ version: 2 });
  await expect(append(catalog, "a")).rejects.toMatchObject({ code: "damaged" });
});

test("one batch can write, replace and remove", async () => {
  const { catalog } = await watch(scratchLocation());
  await writeBatch(catalog, { records: ["a", "b", "c"].map((path) => patchesOf(path, "old", 2)) });
  const result = await append(catalog, "a", "new", { retract: removing(catalog, ["a", "b"]) });
  expect(result).toMatchObject({ patches: 1, replaced: 2, removed: 2, retractedSources: 2 });
  expect(await rowsAt(catalog)).toEqual(["a/0=new", "c/0=old", "c/1=old"]);
});

test("nothing to write means no commit", async () => {
  const { catalog } = await watch(scratchLocation());
  await append(catalog, "a", "", { archiveRoot: "/data" });
  for (const batch of [
    { records: [], archiveRoot: "/data" },
    { retract: removing(catalog, ["b"]) },
  ]) {
    expect(await writeBatch(catalog, batch)).toMatchObject({ version: 1, skipped: false });
  }
  expect(await writeBatch(catalog, { archiveRoot: "/moved" })).toMatchObject({ version: 2 });
});

test("a bad record after whole parts leaves nothing behind", async () => {
  const { catalog, requests } = await watch(scratchLocation());
  const before = await keysOf(catalog.store);
  const good = Array.from({ length: 3 * PART_ROWS }, (_, i) => ({ source_path: `${i}` }));
  await expect(writeBatch(catalog, { records: [good, { source_path: "" }] })).rejects.toMatchObject(
    {
      code: "invalid-input",
    },
  );
  expect(requests.some((request) => request.startsWith("PUT parts/"))).toBe(true);
  expect(await keysOf(catalog.store)).toEqual(before);
});

describe("races", () => {
  async function rivals() {
    const location = scratchLocation();
    const [loser, { catalog }] = [await watch(location), await watch(location)];
    await append(catalog, "a", "old");
    return { loser, catalog };
  }

  test("many writers lose and double nothing", async () => {
    const location = scratchLocation();
    const writers = await Promise.all([0, 1, 2, 3].map(() => watch(location)));
    const results = await Promise.all(
      writers.map(async ({ catalog }, i) => {
        await append(catalog, `own-${i}`);
        return append(catalog, "shared", `${i}`);
      }),
    );
    const last = results.findIndex(({ version }) => version === 8);
    const own = writers.map((_, i) => `own-${i}/0=`);
    expect(await rowsAt(writers[0]!.catalog)).toEqual([...own, `shared/0=${last}`]);
  });

  test("the loser replaces what the winner wrote", async () => {
    const { loser, catalog } = await rivals();
    loser.loseTo(() => writeBatch(catalog, { records: patchesOf("a", "winner", 2) }));
    expect(await append(loser.catalog, "a", "loser")).toMatchObject({ version: 3, replaced: 2 });
    expect(await rowsAt(catalog)).toEqual(["a/0=loser"]);
  });

  test("the loser keeps its retractions if the winner wrote other sources", async () => {
    const { loser, catalog } = await rivals();
    loser.loseTo(() => append(catalog, "b"));
    await append(loser.catalog, "a", "new");
    expect(await keysOf(catalog.store, "retractions/")).toHaveLength(1);
    expect(await rowsAt(catalog)).toEqual(["a/0=new", "b/0="]);
  });

  test("a removal is asked again", async () => {
    const { loser, catalog } = await rivals();
    loser.loseTo(() => append(catalog, "a", "new"));
    await writeBatch(loser.catalog, { retract: removing(catalog, ["a"]) });
    expect(await rowsAt(catalog)).toEqual([]);
  });

  test("two archives cannot both claim an index", async () => {
    const { loser, catalog } = await rivals();
    loser.loseTo(() => writeBatch(catalog, { archiveRoot: "/one" }));
    await expect(append(loser.catalog, "b", "", { archiveRoot: "/two" })).rejects.toMatchObject(
      failure("conflict", /archive at \/one/),
    );
  });

  test("of two batches with one id, one lands", async () => {
    const { loser, catalog } = await rivals();
    loser.loseTo(() => append(catalog, "b", "", { id: "night" }));
    const result = await append(loser.catalog, "c", "", { id: "night" });
    expect(result).toMatchObject({ version: 2, patches: 0, skipped: true });
    expect(await rowsAt(catalog)).toEqual(["a/0=old", "b/0="]);
  });
});

describe("ids", () => {
  const rerun = async (location: string, id: string) => {
    const { catalog, requests } = await watch(location);
    return { ...(await append(catalog, "again", "", { id })), requests };
  };

  test("hold for 30 days, across compaction and vacuum, and readers never fetch them", async () => {
    const location = scratchLocation();
    const clock = pastClock(60);
    const { catalog } = await watch(location, clock);
    await append(catalog, "a", "", { id: "expired" });
    clock.days = 30;
    await append(catalog, "a", "", { id: "held" });
    clock.days = 0;
    for (let i = 0; i < 43; i++) await append(catalog, `night-${i}`, "", { id: `night-${i}` });
    await compact(catalog, { full: true });
    await vacuum(catalog, { keepNs: 0n });

    expect((await watch(location)).requests.join()).not.toContain("ledgers/");
    const held = await rerun(location, "held");
    expect(held).toMatchObject({ skipped: true, version: 2 });
    expect(held.requests.length).toBeLessThanOrEqual(20);
    expect(await rerun(location, "expired")).toMatchObject({ skipped: false });

    for (const key of await keysOf(catalog.store, "ledgers/")) {
      await tamper(catalog.store, key, () => "rubbish");
      expect(await rerun(location, "night-3")).toMatchObject({ skipped: true, version: 6 });
    }
  });

  test("are found without reading the commits that have none", async () => {
    const location = scratchLocation();
    const { catalog } = await watch(location);
    await append(catalog, "a", "", { id: "night" });
    await pad(catalog, 39);
    const { skipped, requests } = await rerun(location, "night");
    expect(skipped).toBe(true);
    expect(requests.filter((request) => request.startsWith("GET"))).toHaveLength(2);
  });

  test.each(["", "a\nb", "x".repeat(257)])("must be short, plain text", async (id) => {
    await expect(rerun(scratchLocation(), id)).rejects.toMatchObject({ code: "invalid-input" });
  });
});
