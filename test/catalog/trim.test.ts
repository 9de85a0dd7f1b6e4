import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { commitKey, segmentKey, summaryKey } from "../../src/catalog/layout.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { verify } from "../../src/compaction/verify/verify.js";
import { listCommits } from "../../src/read/listings/commits.js";
import { duckdbScript } from "../../src/sql/script.js";
import { openStore } from "../../src/store/open.js";
import { createSet, invalidateSet } from "../../src/write/sets.js";
import { createTag, deleteTag } from "../../src/write/tags.js";
import { plainDuckdb } from "../sql/session.js";
import { scratchFolder } from "../support/scratch.js";
import { onS3, scratchLocation } from "../support/stores.js";
import { webServer } from "../support/web-server.js";
import { padTo } from "./long-log.js";
import { append, failure, pad, rowsAt } from "./patches.js";
import { keysOf, timeout, watch } from "./watched-store.js";

async function logOf(catalog: Catalog) {
  const commits = [];
  for await (const commit of listCommits(catalog)) commits.unshift(commit);
  return commits;
}

describe("a log of 4,100 commits", () => {
  const folder = scratchFolder();
  let catalog: Catalog;
  let before: Awaited<ReturnType<typeof logOf>>;
  let dryRun: string[];
  let deleted: string[];

  // Segment 0 is given up, 1000 holds a tag, and 2000 the oldest version.
  beforeAll(async () => {
    catalog = await Catalog.open(folder, { create: true });
    await append(catalog, "a", "", { id: "first" });
    await createSet(catalog, { name: "raw" });
    await padTo(catalog, 1500);
    await append(catalog, "b");
    await createTag(catalog, "paper");
    await padTo(catalog, 2500);
    await append(catalog, "c");
    await invalidateSet(catalog, "raw", "noisy");
    await catalog.commit(() => ({ operation: "vacuum", oldestVersion: 2400 }));
    await padTo(catalog, 4100);
    await append(catalog, "d");
    before = await logOf(catalog);
    dryRun = (await vacuum(catalog, { dryRun: true })).files;
    deleted = (await vacuum(catalog)).files;
  }, 120_000);

  function copy(): string {
    const place = scratchFolder();
    cpSync(folder, place, { recursive: true });
    return place;
  }

  test("keeps its first commit and its last thousand, a history, and the packs that it needs", async () => {
    expect(deleted).toEqual(dryRun);
    expect(await keysOf(catalog.store, "log/")).toHaveLength(1 + 1103);
    expect(readdirSync(join(folder, "log"))).toEqual(["000000000", "000000003", "000000004"]);
    const named = (name, firsts) => firsts.map((first) => segmentKey(name, first));
    expect(await keysOf(catalog.store, "history/")).toEqual(named("history", [0, 1000, 2000]));
    expect(await keysOf(catalog.store, "packs/")).toEqual(named("packs", [1000, 2000]));
    expect(await vacuum(catalog)).toMatchObject({ version: 4102, files: [] });
    expect((await verify(folder)).damage).toEqual([]);
  });

  test.each(["its folder", "a web server"])("answers as before from %s", async (place) => {
    const index = await Catalog.open(
      place === "its folder" ? folder : (await webServer(folder)).url,
    );
    expect(index.lastSeen).toEqual(catalog.lastSeen);
    expect(await logOf(index)).toEqual([...before, expect.objectContaining({ operation: "trim" })]);
    const partsAt = async (asOf) => (await index.snapshot(asOf)).parts.length;
    expect(await partsAt("paper")).toBe(2);
    expect(await partsAt(2400)).toBe(2);
    expect(await partsAt(before[2501]!.time)).toBe(3);
    await expect(index.snapshot(2399)).rejects.toThrow("The oldest version available is 2400");
    const { sets, keys } = await index.ledger(index.lastSeen);
    expect(sets.get("raw")).toMatchObject({
      created: { version: 2 },
      invalidated: { version: 2502 },
    });
    expect(keys.get("first")!.version).toBe(1);
  });

  test.each([
    ["NULL", 4n, "invalid"],
    ["'paper'", 2n, "valid"],
    ["2400", 2n, "valid"],
    ["2999", 3n, "invalid"],
  ])("the script reads it as of %s", async (asOf, patches, status) => {
    const places = [
      folder,
      ...(process.env.SPOOLHOUSE_TEST_S3 ? [(await webServer(folder)).url] : []),
    ];
    for (const location of places) {
      const shell = await plainDuckdb();
      const script = `SET VARIABLE spoolhouse_as_of = ${asOf}; ${duckdbScript({ location })}`;
      expect(await shell.column(`${script} SELECT count(*) FROM patches`)).toEqual([patches]);
      expect(await shell.rows("SELECT name, status FROM sets")).toEqual([{ name: "raw", status }]);
    }
  });

  test("verify names what it has lost, and nothing else", async () => {
    const place = copy();
    const lost = [
      summaryKey("checkpoints", 1000),
      segmentKey("history", 0),
      segmentKey("packs", 2000),
    ];
    for (const key of lost) rmSync(join(place, key));
    expect((await verify(place)).damage).toEqual(
      lost.map((file) => ({ file, fault: "is missing" })),
    );
    const index = await Catalog.open(place);
    await expect(index.snapshot(2400)).rejects.toMatchObject(failure("damaged", /packs.*missing/));
  });
});

describe("with segments of four commits", () => {
  async function open(location: string) {
    const watched = await watch(location);
    watched.catalog.log.intervals = { segment: 4 };
    return watched;
  }

  async function overtake(location: string) {
    const { catalog } = await open(location);
    await append(catalog, "rival");
    await pad(catalog, 8);
    await vacuum(catalog);
    return catalog;
  }

  test("a stalled writer that fills an emptied slot has lost, and commits again", async () => {
    const location = scratchLocation();
    const { catalog, loseTo } = await open(location);
    loseTo(() => overtake(location));
    expect(await append(catalog, "stalled")).toMatchObject({ version: 11 });
    expect(await catalog.store.has(commitKey(1))).toBe(true);
    expect(await rowsAt(catalog)).toEqual(["rival/0=", "stalled/0="]);
    expect(await rowsAt(catalog, 1)).toEqual(["rival/0="]);
    expect((await vacuum(catalog)).files).toContain(commitKey(1));
  });

  test("one whose commit landed, and was trimmed before it heard so, commits only once", async () => {
    const location = scratchLocation();
    const { catalog, interceptions } = await open(location);
    interceptions.push(async (write) => {
      await write();
      await overtake(location);
      throw timeout();
    });
    expect(await append(catalog, "stalled")).toMatchObject({ version: 1 });
    expect((await logOf(catalog)).filter(({ patches }) => patches > 0)).toHaveLength(2);
  });

  test("a pack goes with the last tag that needs it", async () => {
    const { catalog } = await open(scratchLocation());
    await append(catalog, "a");
    await createTag(catalog, "paper");
    await pad(catalog, 12);
    await vacuum(catalog, { keepNs: 0n });
    expect(await keysOf(catalog.store, "packs/")).toEqual([segmentKey("packs", 0)]);
    await deleteTag(catalog, "paper");
    await vacuum(catalog, { keepNs: 0n });
    expect(await keysOf(catalog.store, "packs/")).toEqual([]);
  });

  test("a vacuum that stalls at any change of the log leaves an index made anew alone", async () => {
    const changesLog = /^(log|history|packs|checkpoints)\//;
    let stalls = 0;
    for (let stallAt = 0; stallAt === stalls; stallAt++) {
      const location = scratchLocation();
      const { catalog } = await open(location);
      await pad(catalog, 8);
      let [changes, remade] = [0, [] as string[]];
      const plain = await openStore(location);
      for (const name of ["create", "delete"] as const) {
        const real = catalog.store[name];
        catalog.store[name] = async (keys, ...rest) => {
          const isCommit = name === "create" && keys.startsWith("log/");
          if (!isCommit && changesLog.test(String(keys)) && changes++ === stallAt) {
            stalls++;
            if (onS3) await plain.delete(await keysOf(plain));
            else rmSync(location, { recursive: true });
            await pad((await open(location)).catalog, 12);
            remade = await keysOf(plain);
          }
          return real(keys, ...rest);
        };
      }
      const outcome = await vacuum(catalog).catch((error) => error.code);
      if (remade.length === 0) continue;
      expect(outcome).toBe("conflict");
      expect(await keysOf(plain)).toEqual(remade);
    }
    // The pack, the history, the checkpoint of the trim, and the deletion.
    expect(stalls).toBe(4);
  });

  test("a damaged commit stops it, before any is deleted", async () => {
    const folder = scratchFolder();
    const { catalog } = await open(folder);
    await pad(catalog, 12);
    const path = join(folder, commitKey(2));
    writeFileSync(path, readFileSync(path, "utf8").replace("pad", "bad"));
    await expect(vacuum(catalog)).rejects.toMatchObject(
      failure("damaged", /02.json does not match/),
    );
    expect(await keysOf(catalog.store, "log/")).toHaveLength(13);
  });
});
