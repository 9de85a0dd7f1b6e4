import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { readCheckpoint } from "../../src/catalog/checkpoints/checkpoint.js";
import { commitKey, SCRIPT_KEY, summaryKey } from "../../src/catalog/layout.js";
import { archiveKey, savedPattern } from "../../src/catalog/saved-patterns.js";
import { upgrade } from "../../src/catalog/upgrade.js";
import { compact } from "../../src/compaction/compact/compact.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { verify } from "../../src/compaction/verify/verify.js";
import { createSet } from "../../src/write/sets.js";
import { plainDuckdb } from "../sql/session.js";
import { spoolhouse } from "../support/cli.js";
import { scratchLocation } from "../support/stores.js";
import { toFormat1 } from "./format-1.js";
import { append, failure, pad, rowsAt } from "./patches.js";
import { keysOf, watch } from "./watched-store.js";

/** An index in format 1 that holds the source "a", and the warnings of its catalog. */
async function inFormat1() {
  const { catalog } = await watch(scratchLocation());
  await append(catalog, "a", "old", { id: "monday" });
  await toFormat1(catalog.store);
  const warnings: string[] = [];
  const warn = (message: string) => void warnings.push(message);
  return { ...(await watch(catalog.store.location, { warn })), warnings };
}

async function documentAt({ store }: Catalog, key: string) {
  const bytes = Buffer.from((await store.get(key))!);
  return JSON.parse(`${key.endsWith(".gz") ? gunzipSync(bytes) : bytes}`);
}

async function documentsOf(catalog: Catalog) {
  const keys = (await keysOf(catalog.store)).filter((key) => key.includes(".json"));
  return Promise.all(keys.map((key) => documentAt(catalog, key)));
}

/** Enough for a checkpoint, a ledger, retractions, a compaction and a vacuum. */
async function exercise(catalog: Catalog, mark: string) {
  await createSet(catalog, { name: mark });
  for (let i = 0; i < 10; i++) await append(catalog, `${i % 2}`, mark, { id: mark + i, set: mark });
  await compact(catalog, { full: true });
  await vacuum(catalog, { keepNs: 0n });
  const reopened = await Catalog.open(catalog.store.location);
  expect(await rowsAt(reopened)).toEqual([`0/0=${mark}`, `1/0=${mark}`]);
  expect(await keysOf(catalog.store, "parts/")).toHaveLength(1);
  expect((await verify(reopened)).damage).toEqual([]);
}

const PATTERN = { path_patterns: new Map([["own", "{arm}"]]) };

test("a new index is in format 2, and each document names it by its first commit", async () => {
  const { catalog } = await watch(scratchLocation());
  const { id } = catalog.lastSeen;
  await exercise(catalog, "raw");
  for (const document of await documentsOf(catalog)) {
    expect(document).toMatchObject({ format_version: 2, index_id: id, reader_features: [] });
  }
  const { columns } = (await documentAt(catalog, commitKey(2))).schemas[0];
  expect(columns).toContainEqual({ name: "set", type: "sh.str.0", distinct_values: ["raw"] });
});

test("the first write to format 1 upgrades it and says so, and all that it held stays", async () => {
  const { catalog, warnings } = await inFormat1();
  expect(await append(catalog, "x", "", { id: "monday" })).toMatchObject({ skipped: true });
  await compact(catalog, { full: true, dryRun: true });
  await vacuum(catalog, { keepNs: 0n, dryRun: true });
  expect(catalog.lastSeen).toMatchObject({ version: 1, format: { formatVersion: 1 } });

  expect(await append(catalog, "b", "new")).toMatchObject({ version: 3 });
  await append(catalog, "c", "new");
  expect(warnings).toEqual([expect.stringMatching(/format 1 to format 2, as version 2/)]);
  const { id } = await documentAt(catalog, commitKey(0));
  expect(await documentAt(catalog, commitKey(2))).toMatchObject({
    operation: "upgrade",
    format_version: 2,
    index_id: id,
  });
  expect(await rowsAt(catalog, 1)).toEqual(["a/0=old"]);
  expect(await rowsAt(catalog)).toEqual(["a/0=old", "b/0=new", "c/0=new"]);
  expect(await append(catalog, "x", "", { id: "monday" })).toMatchObject({ skipped: true });
  expect((await verify(catalog)).damage).toEqual([]);
});

test("an upgrade that is asked for is one commit, with no warning", async () => {
  const { catalog, warnings } = await inFormat1();
  expect(await upgrade(catalog)).toEqual({ version: 2, previousFormat: 1, format: 2 });
  expect(await upgrade(catalog)).toEqual({ version: 2, previousFormat: 2, format: 2 });
  expect(warnings).toEqual([]);
});

test("a writer that loses to an upgrade does not repeat it", async () => {
  const loser = await inFormat1();
  loser.loseTo(async () => upgrade(await Catalog.open(loser.catalog.store.location)));
  expect(await append(loser.catalog, "b")).toMatchObject({ version: 3 });
  expect(loser.warnings).toEqual([]);
});

test("an upgrade brings every archive's latest path pattern into the log", async () => {
  const { catalog } = await inFormat1();
  const { store } = catalog;
  await store.create("patterns/own/0.txt", Buffer.from("{old}\n"));
  await store.create("patterns/own/1.txt", Buffer.from("{new}\n"));
  await store.create(`patterns/${archiveKey("s3://second")}/0.txt`, Buffer.from("{arm}\n"));
  expect(await savedPattern(store, catalog.lastSeen)).toBe("{new}");
  await append(catalog, "b");
  await store.delete(await keysOf(store, "patterns/"));
  const { lastSeen } = await Catalog.open(store.location);
  expect(await savedPattern(store, lastSeen)).toBe("{new}");
  expect(await savedPattern(store, lastSeen, "s3://second")).toBe("{arm}");
});

test("the command upgrades, and leaves a script that reads the new format", async () => {
  const { catalog } = await inFormat1();
  const { store } = catalog;
  await store.create(SCRIPT_KEY, Buffer.from("SELECT error('an outdated script');"));
  const run = async () => (await spoolhouse(["upgrade", store.location])).stdout;
  expect(await run()).toBe("Upgraded from format 1 to format 2 as version 2.\n");
  expect(await run()).toBe("The index is in format 2 already.\n");
  const script = Buffer.from((await store.get(SCRIPT_KEY))!).toString();
  const sql = "SELECT index_version, (SELECT count(*) FROM patches) AS patches FROM meta_data";
  expect(
    await (await plainDuckdb()).rows(
      `SET VARIABLE spoolhouse_index = '${store.location}';${script}${sql}`,
    ),
  ).toEqual([{ index_version: 2, patches: 1n }]);
});

describe("features", () => {
  test("a commit switches one on for good, and checkpoints keep its state", async () => {
    const { catalog } = await watch(scratchLocation());
    await catalog.commit(() => ({ operation: "update", featureChanges: PATTERN }));
    await pad(catalog, 9);
    expect(await readCheckpoint(catalog.log, 10)).toMatchObject({
      format: { readerFeatures: [], writerFeatures: ["path_patterns"] },
      featureState: PATTERN,
    });
  });

  test("an unknown writer feature leaves the index readable, and stops every write", async () => {
    const { catalog } = await watch(scratchLocation());
    for (const mark of ["old", "new"]) await append(catalog, "a", mark);
    await compact(catalog);
    await catalog.commit(({ format }) => ({
      operation: "future",
      format: { ...format, writerFeatures: ["holograms"] },
    }));
    const keys = await keysOf(catalog.store);
    expect(await rowsAt(await Catalog.open(catalog.store.location))).toEqual(["a/0=new"]);
    for (const write of [
      () => append(catalog, "b"),
      () => vacuum(catalog, { keepNs: 0n }),
      () => createSet(catalog, { name: "raw" }),
    ]) {
      await expect(write()).rejects.toMatchObject(
        failure("unsupported", /"holograms".*can read the index but not write/),
      );
    }
    expect(await keysOf(catalog.store)).toEqual(keys);
  });
});

describe("an index that is deleted and made again", () => {
  async function indexes() {
    const old = await watch(scratchLocation());
    const { store } = old.catalog;
    await append(old.catalog, "a", "old");
    async function remake() {
      await store.delete(await keysOf(store));
      await append((await watch(store.location)).catalog, "a", "new");
    }
    async function rowsNow() {
      expect((await verify(store.location)).damage).toEqual([]);
      return rowsAt(await Catalog.open(store.location));
    }
    return { old, remake, rowsNow };
  }

  test("up to the same version is seen to be another", async () => {
    const { old, remake, rowsNow } = await indexes();
    await old.catalog.snapshot();
    await remake();
    expect(await append(old.catalog, "b")).toMatchObject({ version: 2 });
    expect(await rowsNow()).toEqual(["a/0=new", "b/0="]);
  });

  test("gets no batch whose parts went with the old one", async () => {
    const { old, remake, rowsNow } = await indexes();
    async function* records() {
      yield { source_path: "b" };
      await remake();
    }
    await expect(append(old.catalog, "", "", { records: records() })).rejects.toMatchObject(
      failure("conflict", /deleted or replaced/),
    );
    expect(await rowsNow()).toEqual(["a/0=new"]);
  });

  test("keeps no commit that was on its way to the old one", async () => {
    const { old, remake, rowsNow } = await indexes();
    old.loseTo(remake);
    await expect(append(old.catalog, "b")).rejects.toMatchObject(
      failure("conflict", /deleted or replaced/),
    );
    expect(await rowsNow()).toEqual(["a/0=new"]);
  });
});

test("a checkpoint that cannot be written is a warning, and the next commit writes one", async () => {
  const warnings: string[] = [];
  const { catalog } = await watch(scratchLocation(), { warn: (text) => void warnings.push(text) });
  const { create } = catalog.store;
  catalog.store.create = (key, bytes) =>
    key === summaryKey("checkpoints", 10)
      ? Promise.reject(new Error("Denied."))
      : create(key, bytes);
  await pad(catalog, 11);
  expect(warnings).toEqual([
    expect.stringMatching(/^Version 10 is committed, but .*checkpoints\/999999999989.*Denied/),
  ]);
  expect(await keysOf(catalog.store, "checkpoints/")).toEqual([summaryKey("checkpoints", 11)]);
});
