import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { updateArchive } from "../../src/archive/update.js";
import { watchArchive } from "../../src/archive/watch.js";
import { fnv1a, isInShard } from "../../src/scan/shard.js";
import type { Problem } from "../../src/scan/target.js";
import { writeBatch } from "../../src/write/batch.js";
import { writeProdml } from "../fixtures/hdf5/prodml.js";
import { scratchFolder } from "../support/scratch.js";
import {
  archiveOf,
  openedDuring,
  pathsOf,
  rowsOf,
  TOY,
  toy,
  withCatalog,
  writeFiles,
  xmlBinaryFolder,
} from "./archives.js";

const manyToys = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`d${i % 3}/f${100 + i}`, toy()]));

describe("what is scanned", () => {
  it("opens only new and changed files, and never removes", async () => {
    const root = archiveOf({ a: toy(), b: toy({ patches: 3 }), c: toy(), notes: "hello" });
    const first = await updateArchive(root, TOY);
    expect(first).toMatchObject({ sources: 4, scanned: 4, patches: 5, unknown: 1 });
    // A scanner that cannot be loaded shows that no worker starts.
    const idle = await updateArchive(root, { scanners: ["no-such-module.mjs"] });
    expect(idle).toEqual({ ...first, scanned: 0, patches: 0 });

    fs.rmSync(join(root, "c"));
    writeFiles(root, { b: toy({ patches: 2 }), d: toy() });
    expect(await openedDuring(() => updateArchive(root, TOY))).toEqual(["b", "d"]);
    expect(await pathsOf(root)).toEqual(["a", "b", "b", "c", "d", "notes"]);
  });

  it("takes an old mtime, a future one, and a change of one nanosecond", async () => {
    const root = archiveOf({ a: toy() });
    await updateArchive(root, TOY);
    writeFiles(root, { old: toy(), future: toy() });
    fs.utimesSync(join(root, "old"), 1e8, 1e8);
    fs.utimesSync(join(root, "future"), 4e9, 4e9);
    const touch = (time: string) => execFileSync("touch", ["-d", time, join(root, "a")]);
    touch("2024-01-01T00:00:00.000000001Z");
    expect(await updateArchive(root, TOY)).toMatchObject({ scanned: 3 });
    touch("2024-01-01T00:00:00.000000002Z");
    expect(await openedDuring(() => updateArchive(root, TOY))).toEqual(["a"]);
    expect((await rowsOf(root))[0]!.mtime_ns).toBe(1704067200000000002n);
  });

  it("replaces a growing file's row, even if its mtime stands still", async () => {
    const root = scratchFolder();
    const path = join(root, "live.h5");
    for (const samples of [1000, 5000]) {
      writeProdml(path, { samples });
      fs.utimesSync(path, 1e9, 1e9);
      await updateArchive(root);
      expect(await rowsOf(root)).toMatchObject([{ source_format: "PRODML", shape: [samples, 16] }]);
    }
  });

  it("keeps to `under`", async () => {
    const root = archiveOf({ "arm_1/a": toy(), "arm_1/b/c": toy(), "arm_10/a": toy(), top: toy() });
    await updateArchive(root, { ...TOY, under: "./arm_1/" });
    expect(await pathsOf(root)).toEqual(["arm_1/a", "arm_1/b/c"]);
    const one = await updateArchive(root, { ...TOY, under: join(root, "arm_10/a") });
    expect(one).toMatchObject({ sources: 1, scanned: 1 });
    await expect(updateArchive(root, { under: "../x" })).rejects.toThrow(/outside/);
    await expect(updateArchive(root, { under: "arm_2" })).rejects.toThrow(/does not exist/);
  });

  it("takes awkward names, in the archive's and the index's own paths too", async () => {
    const names = ["a b", "it's", 'say "x"', "*", "100%", "a+b", "Ærø ☃ 𝒳", "[x]?", "a\\b", "\n"];
    const odd = `it's "a" *%20+[é]`;
    const root = join(scratchFolder(), odd);
    const index = join(scratchFolder(), odd);
    writeFiles(root, Object.fromEntries(names.map((name) => [`${name}/${name}`, toy()])));
    await updateArchive(root, { ...TOY, index });
    expect(await pathsOf(index)).toEqual(names.map((name) => `${name}/${name}`).sort());
    expect(await updateArchive(root, { index })).toMatchObject({ sources: 10, scanned: 0 });
  });

  it.runIf(process.platform === "linux")("reports a name that is not UTF-8", async () => {
    const root = archiveOf({ "caf\uFFFD": toy() });
    fs.writeFileSync(Buffer.concat([Buffer.from(`${root}/caf`), Buffer.of(0xe9)]), toy());
    const problems: Problem[] = [];
    await updateArchive(root, { ...TOY, onProblem: (problem) => problems.push(problem) });
    expect(problems).toMatchObject([
      { kind: "unreadable", reason: expect.stringMatching(/UTF-8/) },
    ]);
    expect(await pathsOf(root)).toEqual(["caf\uFFFD"]);
  });

  it("follows links out of the archive, and passes over loops, aliases and FIFOs", async () => {
    const outside = archiveOf({ far: toy() });
    const root = archiveOf({ "day/a": toy(), ".hidden/b": toy(), "day/.a.partial": toy() });
    const links = {
      "day/up": "..",
      latest: "day",
      self: "self",
      disk: outside,
      annexed: ".hidden/b",
    };
    for (const [path, target] of Object.entries(links)) fs.symlinkSync(target, join(root, path));
    fs.symlinkSync(root, join(outside, "back"));
    fs.symlinkSync(".", join(outside, "again"));
    execFileSync("mkfifo", [join(root, "pipe")]);
    const index = join(root, "index");
    await updateArchive(root, { ...TOY, index });
    expect(await updateArchive(root, { index })).toMatchObject({ scanned: 0, unreadable: 0 });
    expect(await pathsOf(index)).toEqual(["annexed", "day/a", "disk/far"]);
  });

  it("keeps appended records of a file whose format it does not know", async () => {
    const root = archiveOf({ a: toy() });
    await updateArchive(root, TOY);
    const records = [{ source_path: "picks.csv", attrs: { picker: "ada" } }];
    await withCatalog(root, (catalog) => writeBatch(catalog, { records }));
    writeFiles(root, { "picks.csv": "1,2" });
    await updateArchive(root, TOY);
    expect((await rowsOf(root))[1]).toMatchObject(records[0]!);
  });
});

describe("broken files", () => {
  it("records each with its reason, and tries again only when it changes", async () => {
    const root = archiveOf({ nonsense: toy({ fault: "throw" }), none: toy({ patches: 0 }) });
    writeProdml(join(root, "whole.h5"));
    const whole = fs.readFileSync(join(root, "whole.h5"));
    writeFiles(root, { "half.h5": whole.subarray(0, whole.length >> 1) });
    await updateArchive(root, TOY);
    expect(await rowsOf(root)).toMatchObject([
      { source_status: "failed", source_error: expect.stringMatching(/truncated/) },
      { source_status: "empty", source_format: "Toy" },
      { source_status: "failed", source_error: "its header is nonsense" },
      { source_format: "PRODML" },
    ]);
    expect(await updateArchive(root, TOY)).toMatchObject({ scanned: 0, failed: 2 });
    writeFiles(root, { "half.h5": whole });
    expect(await updateArchive(root, TOY)).toMatchObject({ scanned: 1, patches: 1, failed: 1 });
  });

  it.for([
    ["hang", /took over 0.5 s/],
    ["exhaust", /crashed.*memory/],
    ["unsendable", /crashed/],
    ["exit", /process\.exit\(3\)/],
    ["backwards", /min is above max/],
    ["twins", /two of its patches/],
  ] as const)("blames only the one file that does this: %s", async ([fault, reason]) => {
    const root = archiveOf({ ...manyToys(24), "d1/f110": toy({ fault }) });
    const timeout = fault === "hang" ? 500 : undefined;
    const result = await updateArchive(root, { ...TOY, workers: 2, timeout });
    expect(result).toMatchObject({ scanned: 24, patches: 23, failed: 1 });
    expect((await rowsOf(root)).filter((row) => row.source_status)).toMatchObject([
      { source_path: "d1/f110", source_error: expect.stringMatching(reason) },
    ]);
  });

  it("offers unknown files to a new scanner on `retry`", async () => {
    const root = archiveOf({ a: toy() });
    await updateArchive(root);
    expect(await updateArchive(root, TOY)).toMatchObject({ scanned: 0, unknown: 1 });
    expect(await updateArchive(root, { ...TOY, retry: true })).toMatchObject({
      patches: 1,
      unknown: 0,
    });
  });

  it("blames no file for a scanner that cannot be loaded", async () => {
    const root = archiveOf({ a: toy() });
    const update = updateArchive(root, { scanners: ["no-such-module.mjs"] });
    await expect(update).rejects.toMatchObject({
      code: "invalid-input",
      message: expect.stringMatching(/no-such-module/),
    });
    expect(await rowsOf(root)).toEqual([]);
  });
});

describe("folder sources", () => {
  it("makes one source of a folder, and sees its files come and change names", async () => {
    const root = archiveOf({ ...xmlBinaryFolder("station=A", [0, 1]), "station=A/sub/a": toy() });
    expect(await updateArchive(root, TOY)).toMatchObject({ sources: 2, patches: 3 });
    expect((await rowsOf(root))[0]).toMatchObject({
      source_path: "station=A",
      path_attrs: { station: "A" },
    });
    expect(await updateArchive(root, { scanners: ["unused"] })).toMatchObject({ scanned: 0 });
    const raw = (second: number) => join(root, `station=A/DAS_19700101T00000${second}_000000Z.raw`);
    fs.copyFileSync(raw(0), raw(2));
    expect(await updateArchive(root, TOY)).toMatchObject({ scanned: 1, patches: 3 });
    fs.renameSync(raw(0), raw(3));
    await updateArchive(root, TOY);
    expect((await rowsOf(root))[2]!.coords!.time!.min).toBe(3_000_000_000n);
  });

  it("takes the archive itself as one", async () => {
    const root = archiveOf(xmlBinaryFolder(".", [0]));
    await updateArchive(root);
    expect(await updateArchive(root)).toMatchObject({ sources: 1, scanned: 0 });
    expect(await pathsOf(root)).toEqual(["."]);
  });

  it("scans the files beside a metadata.xml of another kind", async () => {
    const root = archiveOf({ "d/metadata.xml": "<notes/>", "d/a": toy() });
    expect(await updateArchive(root, TOY)).toMatchObject({ sources: 2, patches: 1, unknown: 1 });
    expect(await updateArchive(root, { scanners: ["unused"] })).toMatchObject({ scanned: 0 });
  });
});

describe("shards", () => {
  it("hashes with FNV-1a", () => {
    expect(["", "a", "foobar"].map(fnv1a)).toEqual([0x811c9dc5, 0xe40c292c, 0xbf9cf968]);
    // 0x68 is 104, and 104 % 5 is 4.
    expect(isInShard("foobar", { index: 4, count: 5 })).toBe(true);
  });

  it("give together, at the same time, what one job gives", async () => {
    const root = archiveOf({
      ...manyToys(30),
      ...xmlBinaryFolder("raw", [0, 1, 2]),
      "d0/metadata.xml": "<notes/>",
      broken: toy({ fault: "throw" }),
    });
    const [whole, shared] = [scratchFolder(), scratchFolder()];
    const options = { ...TOY, pathPattern: "d{day}" };
    const { sources } = await updateArchive(root, { ...options, index: whole });
    const shares = await Promise.all(
      [0, 1, 2].map((index) =>
        updateArchive(root, { ...options, index: shared, shard: { index, count: 3 } }),
      ),
    );
    expect(shares.reduce((sum, share) => sum + share.scanned, 0)).toBe(sources);
    expect(await rowsOf(shared)).toEqual(await rowsOf(whole));
  });
});

describe("long runs", () => {
  it("resumes where it was stopped", async () => {
    const root = archiveOf({ ...manyToys(3), z: toy({ fault: "hang" }) });
    const stopper = new AbortController();
    const update = updateArchive(root, {
      ...TOY,
      signal: stopper.signal,
      onProgress: ({ scanned }) => scanned === 3 && stopper.abort(),
    });
    await expect(update).rejects.toMatchObject({ name: "AbortError" });
    writeFiles(root, { z: toy() });
    expect(await openedDuring(() => updateArchive(root, TOY))).toEqual(["z"]);
  });

  it("watches a live archive, through a spell when it is away", async () => {
    const root = archiveOf({ a: toy() });
    const index = scratchFolder();
    const stopper = new AbortController();
    const steps = [
      () => fs.renameSync(root, `${root}.away`),
      () => writeFiles(root, { b: toy() }),
      () => stopper.abort(),
    ];
    const totals = await watchArchive(root, {
      ...TOY,
      index,
      interval: 1,
      signal: stopper.signal,
      onUpdate: () => steps.shift()!(),
      onError: () => fs.renameSync(`${root}.away`, root),
    });
    expect(totals).toEqual({ passes: 3, scanned: 2, patches: 2 });
    expect(await pathsOf(index)).toEqual(["a", "b"]);
  });

  it("compacts by itself", async () => {
    const root = archiveOf({ 0: toy() });
    const stopper = new AbortController();
    let files = 1;
    await watchArchive(root, {
      ...TOY,
      interval: 1,
      signal: stopper.signal,
      onUpdate: () => (files < 40 ? writeFiles(root, { [files++]: toy() }) : stopper.abort()),
    });
    expect(await rowsOf(root)).toHaveLength(40);
    expect(await withCatalog(root, async ({ lastSeen }) => lastSeen.parts.length)).toBeLessThan(30);
  });
});

describe("roots", () => {
  it("moves with an archive that holds its index", async () => {
    const root = archiveOf({ a: toy() });
    await updateArchive(root, TOY);
    fs.renameSync(root, `${root}.moved`);
    expect(await updateArchive(`${root}.moved`)).toMatchObject({ sources: 1, scanned: 0 });
    const other = updateArchive(archiveOf({ b: toy() }), { index: `${root}.moved` });
    await expect(other).rejects.toThrow(/--moved.*--base-uri/);
  });

  it("refuses another root, unless it has moved or is a second archive", async () => {
    const [root, second, index] = [
      archiveOf({ a: toy() }),
      archiveOf({ a: toy() }),
      scratchFolder(),
    ];
    await updateArchive(root, { ...TOY, index });
    const moved = `${root}.moved`;
    fs.renameSync(root, moved);
    await expect(updateArchive(moved, { index })).rejects.toMatchObject({ code: "invalid-input" });
    expect(await updateArchive(moved, { index, moved: true })).toMatchObject({ scanned: 0 });
    await updateArchive(second, { ...TOY, index, baseUri: "file:///second/" });
    expect(await updateArchive(moved, { index })).toMatchObject({ scanned: 0 });
    expect((await rowsOf(index)).map((row) => row.base_uri)).toEqual(["file:///second", undefined]);
  });

  it("creates nothing for a mistyped archive", async () => {
    const root = join(scratchFolder(), "typo");
    await expect(updateArchive(root)).rejects.toThrow(/does not exist/);
    expect(fs.existsSync(root)).toBe(false);
  });
});
