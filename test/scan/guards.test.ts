import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { rebuildArchive, reconcileArchive, updateArchive } from "../../src/index.js";
import { scratchFolder } from "../support/scratch.js";
import { archiveOf, openedDuring, pathsOf, TOY, toy, writeFiles } from "./archives.js";

async function scanned() {
  const archive = archiveOf({ "site/disk/2024/a": toy(), "site/disk/b": toy(), "site/c": toy() });
  await updateArchive(archive, TOY);
  return { archive, disk: join(archive, "site/disk") };
}

test.each([
  ["an empty folder", (disk: string) => mkdirSync(disk)],
  ["a link to an empty one", (disk: string) => symlinkSync(scratchFolder(), disk)],
])("a mount that has left %s keeps its sources, unless forced", async (_, leave) => {
  const { archive, disk } = await scanned();
  rmSync(disk, { recursive: true });
  leave(disk);
  for (const run of [reconcileArchive, rebuildArchive]) {
    await expect(run(archive, TOY)).rejects.toThrow(`${disk} is there but holds no files`);
  }
  const onWarning = vi.fn();
  expect(await reconcileArchive(archive, { ...TOY, dryRun: true, onWarning })).toMatchObject({
    removed: 2,
  });
  expect(onWarning).toHaveBeenCalledOnce();
  expect(await pathsOf(archive)).toHaveLength(3);
  expect(await reconcileArchive(archive, { ...TOY, force: true })).toMatchObject({ removed: 2 });
});

test("a folder whose files have moved, or that has gone itself, needs no force", async () => {
  const { archive, disk } = await scanned();
  renameSync(join(disk, "2024/a"), join(archive, "a"));
  expect(await reconcileArchive(archive, TOY)).toMatchObject({ renamed: 1 });
  rmSync(disk, { recursive: true });
  expect(await reconcileArchive(archive, TOY)).toMatchObject({ removed: 1 });
});

test("a dry run counts what a real one does, and opens and writes nothing", async () => {
  const { archive, disk } = await scanned();
  renameSync(join(disk, "b"), join(archive, "b"));
  rmSync(join(archive, "site/c"));
  writeFiles(archive, { d: toy() });
  const dry = { ...TOY, dryRun: true };
  const counts = { sources: 3, scanned: 1, renamed: 1, removed: 1 };
  const opened = await openedDuring(async () => {
    expect(await reconcileArchive(archive, dry)).toMatchObject({ ...counts, version: 1 });
    expect(await rebuildArchive(archive, dry)).toMatchObject({ scanned: 3, version: 1 });
  });
  expect(opened).toEqual([]);
  expect(await reconcileArchive(archive, TOY)).toMatchObject(counts);

  const unindexed = archiveOf({ a: toy() });
  await expect(rebuildArchive(unindexed, dry)).rejects.toMatchObject({ code: "not-an-index" });
  expect(existsSync(join(unindexed, ".spoolhouse"))).toBe(false);
});
