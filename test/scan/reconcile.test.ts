import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { rebuildArchive, reconcileArchive, updateArchive } from "../../src/archive/update.js";
import { writeBatch } from "../../src/write/batch.js";
import { createSet, invalidateSet } from "../../src/write/sets.js";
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
} from "./archives.js";

const rename = (root: string, from: string, to: string) =>
  fs.renameSync(join(root, from), join(root, to));

describe.for([
  ["reconcile", reconcileArchive],
  ["rebuild", rebuildArchive],
] as const)("%s", ([, run]) => {
  it("drops what has gone, but no record of another archive, nor an observation", async () => {
    const root = archiveOf({ a: toy(), b: toy(), junk: "?" });
    await updateArchive(root, TOY);
    const records = [
      { source_path: "../beside" },
      { source_path: "/absolute" },
      { source_path: "b", base_uri: "s3://other" },
      { source_path: "qc/run", condition: "qc.noise" },
      { source_path: "s3://far/away" },
    ];
    await withCatalog(root, (catalog) => writeBatch(catalog, { records }));
    for (const name of ["b", "junk"]) fs.rmSync(join(root, name));
    expect(await run(root, TOY)).toMatchObject({ sources: 1, removed: 2 });
    expect(await rowsOf(root)).toMatchObject(records.toSpliced(2, 0, { source_path: "a" }));
  });

  it("drops nothing outside `under`", async () => {
    const root = archiveOf({ "d/a": toy(), "d/b": toy(), d0: toy(), "d-/a": toy() });
    await updateArchive(root, TOY);
    for (const name of ["d/b", "d0", "d-/a"]) fs.rmSync(join(root, name));
    await run(root, { ...TOY, under: "d" });
    expect(await pathsOf(root)).toEqual(["d-/a", "d/a", "d0"]);
  });

  it("refuses an archive that looks unmounted, unless forced", async () => {
    const root = archiveOf({ "d/a": toy() });
    const index = scratchFolder();
    await updateArchive(root, { ...TOY, index });
    fs.rmSync(join(root, "d/a"));
    await expect(run(root, { index })).rejects.toThrow(/holds no files.*--force/);
    fs.rmSync(root, { recursive: true });
    await expect(run(root, { index })).rejects.toThrow(/is missing.*--force/);
    expect(await pathsOf(index)).toEqual(["d/a"]);
    expect(await run(root, { index, force: true })).toMatchObject({ removed: 1 });
    expect(await pathsOf(index)).toEqual([]);
  });

  it("keeps what lies behind a link to a disk that is away", async () => {
    const disk = archiveOf({ "d/a": toy() });
    const root = archiveOf({ a: toy(), disk2: toy() });
    fs.symlinkSync(disk, join(root, "disk"));
    await updateArchive(root, TOY);
    fs.rmSync(disk, { recursive: true });
    fs.rmSync(join(root, "disk2"));
    expect(await run(root, TOY)).toMatchObject({ unreadable: 1, removed: 1 });
    expect(await pathsOf(root)).toEqual(["a", "disk/d/a"]);
  });
});

describe("renames", () => {
  it("are followed without a scan, and change only the attrs from the path", async () => {
    const attrs = { station: "own" };
    const root = archiveOf({ "station=A/x": toy({ patches: 2, attrs }), y: toy({ patches: 0 }) });
    await updateArchive(root, TOY);
    const [x0, x1, y] = await rowsOf(root);
    rename(root, "station=A", "station=B");
    rename(root, "y", "z");
    const result = await reconcileArchive(root, { scanners: ["unused"] });
    expect(result).toMatchObject({ renamed: 2, removed: 0, scanned: 0 });
    const moved = { source_path: "station=B/x", path_attrs: { station: "B" }, attrs };
    expect(await rowsOf(root)).toEqual([
      { ...x0, ...moved },
      { ...x1, ...moved },
      { ...y, source_path: "z" },
    ]);
  });

  it("are not guessed among files of one size and mtime", async () => {
    const arm = (name: string) => toy({ attrs: { arm: name } });
    const root = archiveOf({ "1/f": arm("1"), "2/f": arm("2"), "2/g": arm("2") });
    const sameMoment = (...paths: string[]) => {
      for (const path of paths) fs.utimesSync(join(root, path), 1e9, 1e9);
    };
    sameMoment("1/f", "2/f", "2/g");
    await updateArchive(root, TOY);
    fs.rmSync(join(root, "1/f"));
    writeFiles(root, { "3/f": arm("3") });
    sameMoment("3/f");
    rename(root, "2/g", "3/g");
    expect(await openedDuring(() => reconcileArchive(root, { ...TOY, force: true }))).toEqual([
      "f",
    ]);
    expect((await rowsOf(root)).map((row) => [row.source_path, row.attrs!.arm])).toEqual([
      ["2/f", "2"],
      ["3/f", "3"],
      ["3/g", "2"],
    ]);
  });

  it("give a file of unknown format another chance", async () => {
    const root = archiveOf({ "a.tmp": toy() });
    await updateArchive(root);
    rename(root, "a.tmp", "a.toy");
    await reconcileArchive(root, TOY);
    expect(await rowsOf(root)).toMatchObject([{ source_path: "a.toy", source_format: "Toy" }]);
  });
});

it("rebuilds in one commit, scanning even the files that look unchanged", async () => {
  const root = archiveOf({ a: toy({ patches: 1 }), b: toy() });
  fs.utimesSync(join(root, "a"), 1e9, 1e9);
  const { version } = await updateArchive(root, TOY);
  writeFiles(root, { a: toy({ patches: 2 }) });
  fs.utimesSync(join(root, "a"), 1e9, 1e9);
  fs.rmSync(join(root, "b"));
  expect(await rebuildArchive(root, TOY)).toMatchObject({ version: version + 1, scanned: 1 });
  expect(await pathsOf(root)).toEqual(["a", "a"]);
});

describe("sets", () => {
  async function archiveWithSet() {
    const root = archiveOf({ raw: toy() });
    await updateArchive(root, TOY);
    await withCatalog(root, (catalog) => createSet(catalog, { name: "xcorr" }));
    writeFiles(root, { x1: toy(), x2: toy(), x3: toy() });
    await updateArchive(root, { ...TOY, set: "xcorr" });
    return root;
  }

  it("stay with a source through a failure, a rescan, a rename and a rebuild", async () => {
    const root = await archiveWithSet();
    for (const x1 of [toy({ fault: "throw" }), toy()])
      await updateArchive(writeFiles(root, { x1 }), TOY);
    rename(root, "x2", "y2");
    await reconcileArchive(root, TOY);
    rename(root, "x3", "y3");
    await rebuildArchive(root, TOY);
    expect((await rowsOf(root)).map((row) => [row.source_path, row.set])).toEqual([
      ["raw", undefined],
      ["x1", "xcorr"],
      ["y2", "xcorr"],
      ["y3", "xcorr"],
    ]);
  });

  it("are left alone once invalid, whatever happens to their files", async () => {
    const root = await archiveWithSet();
    await withCatalog(root, (catalog) => invalidateSet(catalog, "xcorr"));
    const before = await rowsOf(root);
    writeFiles(root, { x1: toy({ patches: 2 }) });
    rename(root, "x2", "y2");
    fs.rmSync(join(root, "x3"));
    for (const run of [updateArchive, reconcileArchive, rebuildArchive]) {
      await run(root, { ...TOY, pathPattern: "x{number}" });
      expect(await rowsOf(root)).toEqual(before);
    }
    await expect(updateArchive(root, { set: "xcorr" })).rejects.toThrow(/invalid/);
    await expect(updateArchive(root, { set: "other" })).rejects.toThrow(/other/);
  });
});
