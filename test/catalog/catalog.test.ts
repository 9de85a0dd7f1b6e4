import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { readCheckpoint, writeCheckpoint } from "../../src/catalog/checkpoints/checkpoint.js";
import { encodeCommit } from "../../src/catalog/commit.js";
import { history } from "../../src/catalog/history.js";
import { commitKey, summaryKey } from "../../src/catalog/layout.js";
import { decodeSlot, readSlot } from "../../src/catalog/log/log.js";
import { loadVersion } from "../../src/catalog/log/replay.js";
import { formatTime } from "../../src/model/time.js";
import { openStore } from "../../src/store/open.js";
import { VERSION } from "../../src/version.js";
import { createSet, invalidateSet } from "../../src/write/sets.js";
import { createTag } from "../../src/write/tags.js";
import { scratchLocation } from "../support/stores.js";
import { append, failure, pad, rowsAt } from "./patches.js";
import { keysOf, tamper, watch } from "./watched-store.js";

async function indexOf(commits: number) {
  const location = scratchLocation();
  const { catalog } = await watch(location);
  await append(catalog, "a");
  await pad(catalog, commits - 1);
  return { location, catalog, store: catalog.store };
}

describe("opening", () => {
  test("a place that is not an index says so, and is left as it was", async () => {
    const store = await openStore(scratchLocation());
    await store.create("log/run.json", Buffer.from("{}"));
    await expect(Catalog.open(store.location)).rejects.toMatchObject(
      failure("not-an-index", /not a Spoolhouse index/),
    );
    await expect(Catalog.open(store.location, { create: true })).rejects.toMatchObject(
      failure("not-an-index", /holds other files, such as log\/run.json.*\/\.spoolhouse/),
    );
    expect(await keysOf(store)).toEqual(["log/run.json"]);
  });

  test("an archive stands for the index inside it", async () => {
    const archive = scratchLocation();
    await Catalog.open(`${archive}/.spoolhouse`, { create: true });
    for (const create of [false, true]) {
      const { store } = await Catalog.open(`${archive}/`, { create });
      expect(store.location).toBe(`${archive}/.spoolhouse`);
    }
  });

  test("racing creators share one index", async () => {
    const location = scratchLocation();
    const open = () => Catalog.open(location, { create: true });
    const catalogs = await Promise.all(Array.from({ length: 8 }, open));
    expect(new Set(catalogs.map((catalog) => catalog.lastSeen.id)).size).toBe(1);
    expect(await keysOf(catalogs[0]!.store)).toEqual([commitKey(0)]);
  });

  test("a newer format is refused, in a commit or a checkpoint", async () => {
    const newer = (bytes: Buffer) => `${bytes}`.replace('"format_version":2', '"format_version":3');
    const refusal = failure("unsupported", /format 3.*Upgrade/);
    const { location, store } = await indexOf(11);
    await tamper(store, commitKey(11), newer);
    await expect(Catalog.open(location, { create: true })).rejects.toMatchObject(refusal);
    await store.delete([commitKey(11)]);
    await tamper(store, summaryKey("checkpoints", 10), (bytes) =>
      gzipSync(newer(gunzipSync(bytes))),
    );
    await expect(Catalog.open(location)).rejects.toMatchObject(refusal);
  });

  test("an open catalog follows an index that is deleted and made anew", async () => {
    const { location, catalog, store } = await indexOf(3);
    await store.delete(await keysOf(store));
    await expect(catalog.snapshot()).rejects.toMatchObject({ code: "not-an-index" });
    await append((await watch(location)).catalog, "b");
    expect(await rowsAt(catalog)).toEqual(["b/0="]);
  });
});

describe("requests", () => {
  test("opening at 10,000 commits takes at most 20, and only reads", async () => {
    // Opening never looks before the checkpoint, so the commits there can be left out.
    const { location, catalog, store } = await indexOf(1);
    const version = 9990;
    const commit = { ...decodeSlot(catalog.log, 1, await readSlot(catalog.log, 1)), version };
    await store.create(commitKey(version), encodeCommit(commit));
    for (let at = version; at > 9000; at -= 10) {
      await writeCheckpoint(catalog.log, { ...catalog.lastSeen, version: at });
    }
    await pad(catalog, 19);

    const { catalog: reader, requests } = await watch(location);
    expect(reader.lastSeen.version).toBe(10_009);
    expect(requests).toHaveLength(13);
    expect(requests.filter((request) => !/^(GET|HEAD|LIST)/.test(request))).toEqual([]);
  });

  test("opening takes at most 14 at every length of log", async () => {
    const { location, catalog } = await indexOf(1);
    for (let i = 0; i < 22; i++) {
      await pad(catalog, 1);
      expect((await watch(location)).requests.length).toBeLessThanOrEqual(14);
    }
  });

  test("a small append takes two PUTs, and a refresh with no news one LIST", async () => {
    const { catalog, requests } = await watch((await indexOf(2)).location);
    await append(catalog, "b", "", { id: "night" });
    expect(requests.filter((request) => request.startsWith("PUT"))).toHaveLength(2);
    await catalog.snapshot();
    requests.length = 0;
    await catalog.snapshot();
    expect(requests).toEqual(["LIST log/"]);
  });
});

describe("damage", () => {
  test.each<[string, (bytes: Buffer) => Buffer | string, RegExp]>([
    ["truncated", (bytes) => bytes.subarray(0, 100), /not valid JSON/],
    ["altered", (bytes) => `${bytes}`.replace('"rows":1', '"rows":0'), /checksum/],
    ["foreign", () => "[1]", /not written for a Spoolhouse index/],
    ["misplaced", (bytes) => `${bytes}`.replace('"version":1', '"version":2'), /holds version 2/],
    ["pointing outside", (bytes) => `${bytes}`.replace('"parts/', '"../'), /malformed/],
  ])("a commit that is %s is an error", async (_, edit, fault) => {
    const { location, store } = await indexOf(3);
    await tamper(store, commitKey(1), edit);
    const opening = Catalog.open(location);
    await expect(opening).rejects.toMatchObject(failure("damaged", fault));
    await expect(opening).rejects.toThrow(commitKey(1));
  });

  test.each([
    [3, 0],
    [3, 2],
    [10, 10],
    [13, 11],
  ])("in a log of %i, the loss of commit %i is an error", async (commits, lost) => {
    const { location, store } = await indexOf(commits);
    await store.delete([commitKey(lost)]);
    await expect(Catalog.open(location, { create: true })).rejects.toMatchObject(
      failure("damaged", new RegExp(`${commitKey(lost)} is missing`)),
    );
  });

  test("a commit from another index is an error", async () => {
    const [ours, theirs] = [await indexOf(2), await indexOf(3)];
    await ours.store.create(commitKey(3), (await theirs.store.get(commitKey(3)))!);
    await expect(ours.catalog.snapshot()).rejects.toThrow(/does not follow version 2/);
  });

  test("damaged checkpoints are bypassed, and the next writer makes a new one", async () => {
    const { location, catalog, store } = await indexOf(23);
    for (const version of [20, 10]) {
      await tamper(store, summaryKey("checkpoints", version), (bytes) => bytes.subarray(0, -9));
      expect((await Catalog.open(location)).lastSeen).toEqual(catalog.lastSeen);
    }
    await pad(await Catalog.open(location), 1);
    expect(await readCheckpoint(catalog.log, 24)).toEqual(await catalog.snapshot());
  });
});

describe("snapshots", () => {
  test("a checkpoint holds all that replaying the log gives", async () => {
    const { catalog } = await indexOf(1);
    await createSet(catalog, { name: "raw" });
    await append(catalog, "a", "", { set: "raw", id: "night", archiveRoot: "/data" });
    await createTag(catalog, "paper");
    await invalidateSet(catalog, "raw");
    await pad(catalog, 5);
    const checkpoint = await readCheckpoint(catalog.log, 10);
    await catalog.store.delete([summaryKey("checkpoints", 10)]);
    expect(checkpoint).toEqual(await loadVersion(catalog.log, 10));
  });

  test("equal lists of columns are stored once, and are one array in memory", async () => {
    const { location, catalog, store } = await indexOf(8);
    for (const path of ["b", "c", "d"]) await append(catalog, path);
    const checkpoint = gunzipSync((await store.get(summaryKey("checkpoints", 10)))!);
    expect(JSON.parse(`${checkpoint}`).schemas).toHaveLength(1);
    const { parts } = (await Catalog.open(location)).lastSeen;
    expect([parts.length, new Set(parts.map((part) => part.columns)).size]).toEqual([4, 1]);
  });

  test("as-of takes a version, a time, or either as text", async () => {
    const { catalog } = await indexOf(24);
    for await (const { version, timeNs } of history(catalog)) {
      for (const asOf of [version, `${version}`, timeNs, formatTime(timeNs)]) {
        expect((await catalog.snapshot(asOf)).version).toBe(version);
      }
      if (version > 0) expect((await catalog.snapshot(timeNs - 1n)).version).toBe(version - 1);
    }
    expect((await catalog.snapshot("2200-01-01")).version).toBe(24);
  });

  test.each([
    [9, /no version 9. The latest is 2/],
    [-1, /no version -1/],
    ["2001-01-01", /did not exist then.*oldest version available is 0/],
    ["yesterday", /not a version, a time/],
  ])("as-of %s is refused", async (asOf, advice) => {
    const { catalog } = await indexOf(2);
    await expect(catalog.snapshot(asOf)).rejects.toMatchObject(failure("invalid-input", advice));
  });

  test("the history runs from the newest commit back", async () => {
    const { catalog } = await indexOf(1);
    await append(catalog, "a", "", { id: "night" });
    const commits = [];
    for await (const commit of history(catalog, { limit: 2 })) commits.push(commit);
    expect(commits).toMatchObject([
      { version: 2, operation: "append", key: "night", counts: { patches: 1, replaced: 1 } },
      { version: 1, writer: `spoolhouse ${VERSION}` },
    ]);
  });
});
