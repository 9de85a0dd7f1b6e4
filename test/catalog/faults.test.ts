/** One test for each rule of "Writing" in spec/log.md. Vacuum's rules are in vacuum.test.ts. */
import { expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { history } from "../../src/catalog/history.js";
import { commitKey } from "../../src/catalog/layout.js";
import { systemRuntime } from "../../src/catalog/runtime.js";
import { compact } from "../../src/compaction/compact/compact.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { FolderStore } from "../../src/store/folder.js";
import { WriteRefused } from "../../src/store/store.js";
import { scratchFolder } from "../support/scratch.js";
import { scratchLocation } from "../support/stores.js";
import { append, failure, pad, pastClock, rowsAt } from "./patches.js";
import { type Interception, keysOf, timeout, watch } from "./watched-store.js";

const refuse = () => Promise.reject(new WriteRefused("unavailable", "The disk is full."));

test.each<[string, Interception]>([
  ["a 412 against its own earlier PUT", (write) => write().then(write)],
  ["a timeout after it landed", (write) => write().then(() => Promise.reject(timeout()))],
  ["a 409, with nothing landed", () => Promise.reject(timeout())],
])("a commit that meets %s is there once", async (_, fault) => {
  const { catalog, interceptions, requests } = await watch(scratchLocation());
  requests.length = 0;
  interceptions.push(fault);
  expect(await append(catalog, "a")).toMatchObject({ version: 1, replaced: 0 });
  const slots = new Set(requests.filter((request) => request.startsWith("PUT log/")));
  expect([...slots]).toEqual([`PUT ${commitKey(1)}`]);
  expect(await rowsAt(catalog)).toEqual(["a/0="]);
});

test("an outcome that cannot be known is reported so, and the commit may land later", async () => {
  const { catalog, interceptions } = await watch(scratchLocation());
  let land = async () => false;
  const hang: Interception = (write) => {
    land = write;
    return Promise.reject(timeout());
  };
  interceptions.push(hang, refuse);
  await expect(append(catalog, "a", "", { id: "night" })).rejects.toMatchObject(
    failure("unknown-outcome", /unknown whether.*version 1.*--id/),
  );
  await land();
  expect(await rowsAt(catalog)).toEqual(["a/0="]);
  expect(await append(catalog, "a", "", { id: "night" })).toMatchObject({ skipped: true });
});

test("a store that never answers is given up on", async () => {
  const { catalog, interceptions } = await watch(scratchLocation());
  interceptions.push(...Array(100).fill(() => Promise.reject(timeout())));
  await expect(append(catalog, "a")).rejects.toMatchObject({ code: "unknown-outcome" });
});

test("a full disk is a plain failure that leaves the last snapshot whole", async () => {
  const { catalog, interceptions } = await watch(scratchLocation());
  await append(catalog, "a", "old");
  interceptions.push(refuse);
  await expect(append(catalog, "a", "new")).rejects.toMatchObject(failure("unavailable", /full/));
  expect(await rowsAt(catalog)).toEqual(["a/0=old"]);
});

test("a writer that stalls through compaction and vacuum still lands at the end", async () => {
  const location = scratchLocation();
  const [stalled, { catalog }] = [await watch(location), await watch(location)];
  await append(catalog, "a", "old");
  stalled.loseTo(async () => {
    await append(catalog, "b");
    await pad(catalog, 12);
    await compact(catalog, { full: true });
    await vacuum(catalog, { keepNs: 0n });
  });
  expect(await append(stalled.catalog, "a", "new")).toMatchObject({ version: 17, replaced: 1 });
  expect(await rowsAt(catalog)).toEqual(["a/0=new", "b/0="]);
  expect(await keysOf(catalog.store, "log/")).toHaveLength(18);
});

test("of two jobs that remove one part, the second is refused", async () => {
  const location = scratchLocation();
  const [loser, { catalog }] = [await watch(location), await watch(location)];
  await append(catalog, "a");
  const drop = { operation: "compact", removeParts: [catalog.lastSeen.parts[0]!.file] };
  loser.loseTo(() => catalog.commit(() => drop));
  await expect(loser.catalog.commit(() => drop)).rejects.toMatchObject(
    failure("conflict", /another commit has removed/),
  );
});

test("commit times increase, whatever the writers' clocks say", async () => {
  const location = scratchLocation();
  const { catalog } = await watch(location);
  await pad((await watch(location, pastClock(400))).catalog, 2);
  const times: bigint[] = [];
  for await (const commit of history(catalog)) times.unshift(commit.timeNs);
  expect(times).toEqual([times[0], times[0]! + 1n, times[0]! + 2n]);
  expect((await catalog.snapshot(times[1])).version).toBe(1);
});

test("no index is created on a store that ignores If-None-Match", async () => {
  class Careless extends FolderStore {
    override async create(key: string, bytes: Uint8Array) {
      await this.delete([key]);
      return super.create(key, bytes);
    }
  }
  const store = new Careless(scratchFolder());
  await expect(Catalog.open(store, { create: true })).rejects.toMatchObject(
    failure("unsupported", /ignores If-None-Match/),
  );
  expect(await keysOf(store)).toEqual([]);
});

test("a writer that keeps losing backs off with jitter, and gives up at a deadline", async () => {
  const location = scratchLocation();
  const pauses: number[] = [];
  let nowNs = systemRuntime.now();
  const loser = await watch(location, {
    now: () => nowNs,
    sleep: async (ms) => void pauses.push(ms),
  });
  const { catalog } = await watch(location);
  for (let i = 0; i < 30; i++) {
    loser.loseTo(async () => {
      nowNs += 20_000_000_000n;
      await pad(catalog, 1);
    });
  }
  await expect(pad(loser.catalog, 1)).rejects.toMatchObject(failure("conflict", /5 minutes/));
  expect(new Set(pauses).size).toBeGreaterThan(10);
  expect(pauses[0]).toBeLessThan(10);
  expect(Math.max(...pauses)).toBeGreaterThan(10);
});
