import { describe, expect, test, vi } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { summaryVersion } from "../../src/catalog/layout.js";
import { filesOf } from "../../src/catalog/snapshot.js";
import { compact } from "../../src/compaction/compact/compact.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { encodeRecords } from "../../src/encode/parts.js";
import { sqlRows } from "../../src/sql/query.js";
import { createTag, deleteTag, listTags } from "../../src/write/tags.js";
import { scratchLocation } from "../support/stores.js";
import { append, DAY_NS, failure, pad, pastClock, patchesOf, rowsAt, rowsOf } from "./patches.js";
import { keysOf, watch } from "./watched-store.js";

const EVERYTHING = { keepNs: 0n };

/** Versions 1 and 2 write "a", 30 days ago; version 3 compacts them `daysAgo`. */
async function compacted(daysAgo: number) {
  const location = scratchLocation();
  const clock = pastClock(30);
  const watched = await watch(location, clock);
  await append(watched.catalog, "a", "first");
  await append(watched.catalog, "a", "second");
  clock.days = daysAgo;
  await compact(watched.catalog, { full: true });
  clock.days = 0;
  return { ...watched, location, clock };
}

async function unpublishedPart(catalog: Catalog) {
  const parts = encodeRecords(patchesOf("slow"), { batch: 1n, indexedNs: 0n });
  return catalog.storePart((await parts[Symbol.asyncIterator]().next()).value);
}

test("retention counts from a part's removal, not from its age", async () => {
  const { catalog } = await compacted(1);
  expect(await vacuum(catalog)).toMatchObject({ oldestVersion: 2, files: [] });
  expect(await rowsAt(catalog, 2)).toEqual(["a/0=second"]);
  await expect(catalog.snapshot(1)).rejects.toMatchObject(
    failure("invalid-input", /removed version 1. The oldest version available is 2/),
  );
});

test("a dry run names what a real one deletes, and writes nothing", async () => {
  const { catalog, requests } = await compacted(10);
  requests.length = 0;
  const planned = await vacuum(catalog, { dryRun: true });
  expect(requests.filter((request) => /^(PUT|DELETE)/.test(request))).toEqual([]);
  expect(planned.files.map((file) => file.split("/")[0])).toContain("retractions");
  expect(await vacuum(catalog)).toEqual({ ...planned, version: 4 });
  expect(await keysOf(catalog.store, "parts/")).toEqual(filesOf(catalog.lastSeen));
  expect(await vacuum(catalog)).toMatchObject({ version: 4, files: [] });
  expect(await rowsAt(catalog)).toEqual(["a/0=second"]);
});

test("only our own names go, however the location is written", async () => {
  const { catalog, location } = await compacted(10);
  const foreign = ["notes.txt", "parts/mine.parquet", "checkpoints/a.json.gz", "tmp/scratch.tmp"];
  for (const key of foreign) await catalog.store.create(key, Buffer.from("not ours"));
  await vacuum(await Catalog.open(`${location}//`), EVERYTHING);
  expect(await keysOf(catalog.store)).toEqual(expect.arrayContaining(foreign));
  expect(await rowsAt(catalog)).toEqual(["a/0=second"]);
});

test("old leftovers go and can never be committed; young ones stay and can", async () => {
  const clock = pastClock(30);
  const { catalog } = await watch(scratchLocation(), clock);
  const old = await unpublishedPart(catalog);
  clock.days = 0;
  const young = await unpublishedPart(catalog);
  const temporary = `tmp/${"0".repeat(32)}.tmp`;
  await catalog.store.create(temporary, Buffer.from("half"));
  expect((await vacuum(catalog)).files).toEqual([old.file]);

  const add = (part: typeof old) =>
    catalog.commit(() => ({ operation: "append", addParts: [part] }));
  await expect(add(old)).rejects.toMatchObject(failure("conflict", /older than the last vacuum/));
  await add(young);
  expect((await vacuum(catalog, EVERYTHING)).files).toEqual([temporary]);
  expect(await rowsAt(catalog)).toEqual(["slow/0="]);
});

test("a part that is committed while vacuum races is spared", async () => {
  const { catalog, location, loseTo } = await compacted(10);
  const writer = await Catalog.open(location);
  const part = await unpublishedPart(writer);
  loseTo(() => writer.commit(() => ({ operation: "append", addParts: [part] })));
  await vacuum(catalog, EVERYTHING);
  expect(await rowsAt(catalog)).toEqual(["a/0=second", "slow/0="]);
});

test("a clock that runs ahead throws away no history", async () => {
  const { catalog, clock } = await compacted(1);
  clock.days = -400;
  expect(await vacuum(catalog)).toMatchObject({ oldestVersion: 2, files: [] });
});

test("checkpoints are thinned, and every retained version still opens", async () => {
  const clock = pastClock(30);
  const { catalog } = await watch(scratchLocation(), clock);
  await pad(catalog, 45);
  await createTag(catalog, "paper", 25);
  clock.days = 0;
  await pad(catalog, 100);
  await vacuum(catalog, { keepNs: DAY_NS });
  const keys = await keysOf(catalog.store, "checkpoints/");
  expect(keys.map((key) => summaryVersion("checkpoints", key))).toEqual([
    147, 140, 130, 100, 40, 20,
  ]);
  for (const version of [25, 46, 99, 129]) {
    expect((await catalog.snapshot(version)).version).toBe(version);
  }
});

describe("tags", () => {
  test("pin a snapshot until they are deleted", async () => {
    const { catalog } = await compacted(10);
    const { timeNs } = await catalog.snapshot(1);
    await createTag(catalog, "paper", 1);
    await vacuum(catalog, EVERYTHING);
    expect(await listTags(catalog)).toEqual([{ name: "paper", version: 1, timeNs }]);
    for (const asOf of ["paper", 1]) expect(await rowsAt(catalog, asOf)).toEqual(["a/0=first"]);
    await deleteTag(catalog, "paper");
    await vacuum(catalog, EVERYTHING);
    expect(await keysOf(catalog.store, "parts/")).toEqual(filesOf(catalog.lastSeen));
  });

  test("race vacuum safely, whichever wins", async () => {
    const { catalog, location, loseTo } = await compacted(10);
    const rival = await Catalog.open(location);
    loseTo(() => createTag(rival, "paper", 2));
    await vacuum(catalog);
    expect(await rowsAt(catalog, "paper")).toEqual(["a/0=second"]);
    loseTo(() => vacuum(rival, EVERYTHING));
    await expect(createTag(catalog, "late", 3)).rejects.toThrow(/oldest version available/);
  });

  test("never move, and cannot be mistaken for a version or a time", async () => {
    const { catalog } = await compacted(10);
    await createTag(catalog, "paper");
    await expect(createTag(catalog, "paper", 1)).rejects.toThrow(/already names version 3/);
    for (const name of ["2024", "2024-01-01"]) {
      await expect(createTag(catalog, name)).rejects.toThrow(/reads as a version or a time/);
    }
    await expect(deleteTag(catalog, "thesis")).rejects.toThrow(/no tag "thesis"/);
  });
});

test("a reader that vacuum overtakes is told so, and a part that is lost is still damage", async () => {
  const { catalog } = await watch(scratchLocation());
  for (const path of ["a", "b"]) await append(catalog, path);
  const overtaken = await catalog.snapshot();
  await compact(catalog, { full: true });
  await createTag(catalog, "paper");
  const tagged = await catalog.snapshot();
  await append(catalog, "c");
  await compact(catalog, { full: true });
  await vacuum(catalog, EVERYTHING);
  // The writer still holds the remote parts that it has read, so this is another reader.
  const reader = await Catalog.open(catalog.store.location);
  await expect(rowsOf(reader.store, overtaken)).rejects.toMatchObject(
    failure("conflict", /vacuum .* removed the snapshot.*Nothing is damaged/),
  );
  vi.spyOn(reader, "snapshot").mockResolvedValueOnce(overtaken);
  await expect(sqlRows(reader, "FROM patches")).rejects.toMatchObject({ code: "conflict" });
  await catalog.store.delete([tagged.parts[0]!.file]);
  await expect(rowsOf(reader.store, tagged)).rejects.toMatchObject({ code: "damaged" });
});
