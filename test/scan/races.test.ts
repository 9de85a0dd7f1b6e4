/** What others commit while a scan runs. Each rival acts just before the scan's first commit lands. */
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { rebuildArchive, reconcileArchive, updateArchive } from "../../src/archive/update.js";
import { watchArchive } from "../../src/archive/watch.js";
import { Catalog } from "../../src/catalog/catalog.js";
import { verify } from "../../src/compaction/verify/verify.js";
import { listSets } from "../../src/read/sets/sets.js";
import { writeBatch } from "../../src/write/batch.js";
import { createSet, invalidateSet } from "../../src/write/sets.js";
import { keysOf, watch } from "../catalog/watched-store.js";
import { selectPaths } from "../compaction/indexes.js";
import { archiveOf, rowsOf, TOY, toy, writeFiles } from "./archives.js";

async function archiveWith(paths: string[]) {
  const root = archiveOf(Object.fromEntries(paths.map((path) => [path, toy()])));
  const catalog = await Catalog.open(`${root}/.spoolhouse`, { create: true });
  await createSet(catalog, { name: "raw" });
  return { root, catalog };
}

/** Options for a scan that loses its first race to `rival`, or a later one if some are skipped. */
const losingTo = (rival: () => Promise<unknown>, skipped = 0) => ({
  ...TOY,
  async openCatalog(location) {
    const { catalog, loseTo } = await watch(location);
    for (let i = 0; i < skipped; i++) loseTo(async () => {});
    loseTo(rival);
    return catalog;
  },
});

const put = (catalog: Catalog, source_path: string, more = {}) =>
  writeBatch(catalog, { records: [{ source_path, source_format: "theirs", ...more }] });

const formatsIn = async (root: string) =>
  (await rowsOf(root)).map((row) => `${row.source_path}=${row.source_format}`);

const attrsIn = async (root: string) => (await rowsOf(root)).map((row) => row.path_attrs);

describe.each([updateArchive, rebuildArchive])("$name", (scan) => {
  test("leaves observations that were appended for a new file", async () => {
    const { root, catalog } = await archiveWith(["a", "b"]);
    const rival = () => put(catalog, "a", { condition: "qc.noise" });
    expect(await scan(root, losingTo(rival))).toMatchObject({ scanned: 2, patches: 1 });
    expect(await formatsIn(root)).toEqual(["a=theirs", "b=Toy"]);
  });

  test("does not bring back a new file that was put in a set and withdrawn", async () => {
    const { root, catalog } = await archiveWith(["a", "b"]);
    const rival = () => put(catalog, "a", { set: "raw" }).then(() => invalidateSet(catalog, "raw"));
    await scan(root, losingTo(rival));
    expect(await selectPaths(catalog)).toEqual(["b"]);
  });

  test("goes on without the changed files of a set that was invalidated", async () => {
    const { root, catalog } = await archiveWith(["a"]);
    await updateArchive(root, { ...TOY, set: "raw" });
    const before = await rowsOf(root);
    writeFiles(root, { a: toy({ patches: 2 }), b: toy() });
    await scan(
      root,
      losingTo(() => invalidateSet(catalog, "raw")),
    );
    expect(await rowsOf(root)).toMatchObject([...before, { source_path: "b" }]);
  });
});

test("a scan into a set that is invalidated meanwhile is refused", async () => {
  const { root, catalog } = await archiveWith(["a"]);
  const options = { ...losingTo(() => invalidateSet(catalog, "raw")), set: "raw" };
  await expect(updateArchive(root, options)).rejects.toThrow(/"raw" has been invalid/);
});

describe("reconcile", () => {
  test("neither drops nor renames the sources of a set that was invalidated", async () => {
    const { root, catalog } = await archiveWith(["gone", "kept", "old"]);
    await updateArchive(root, { ...TOY, set: "raw" });
    const before = await rowsOf(root);
    rmSync(join(root, "gone"));
    renameSync(join(root, "old"), join(root, "new"));
    await reconcileArchive(
      root,
      losingTo(() => invalidateSet(catalog, "raw")),
    );
    expect(await rowsOf(root)).toEqual(before);
  });

  test("renames nothing over what was written under the new name", async () => {
    const { root, catalog } = await archiveWith(["old"]);
    await updateArchive(root, TOY);
    renameSync(join(root, "old"), join(root, "new"));
    await reconcileArchive(
      root,
      losingTo(() => put(catalog, "new", { condition: "qc.ok" })),
    );
    expect(await formatsIn(root)).toEqual(["new=theirs"]);
  });
});

describe("a new path pattern", () => {
  const pathPattern = "arm_{arm}";

  test("reaches the files that a running watcher finds later", async () => {
    const { root } = await archiveWith(["arm_1/a"]);
    const stopper = new AbortController();
    let change: Promise<unknown> | undefined;
    await watchArchive(root, {
      ...TOY,
      interval: 20,
      signal: stopper.signal,
      onUpdate({ sources }) {
        change ??= updateArchive(root, { pathPattern }).then(() =>
          writeFiles(root, { "arm_2/a": toy() }),
        );
        if (sources === 2) stopper.abort();
      },
    });
    await change;
    expect(await attrsIn(root)).toEqual([{ arm: "1" }, { arm: "2" }]);
  });

  test("reaches the files of a scan that is about to commit", async () => {
    const { root } = await archiveWith(["arm_1/a", "other/a"]);
    await updateArchive(
      root,
      losingTo(() => updateArchive(root, { ...TOY, pathPattern, under: "other" })),
    );
    expect(await attrsIn(root)).toEqual([{ arm: "1" }, undefined]);
  });

  test("reaches what is written while it is applied, and undoes none of that", async () => {
    const { root, catalog } = await archiveWith(["arm_1/a", "arm_2/a"]);
    await updateArchive(root, TOY);
    const { mtime_ns, size_bytes } = (await rowsOf(root))[0]!;
    const rival = () => put(catalog, "arm_1/a", { mtime_ns, size_bytes });
    await updateArchive(root, { ...losingTo(rival), pathPattern });
    expect(await formatsIn(root)).toEqual(["arm_1/a=theirs", "arm_2/a=Toy"]);
    expect(await attrsIn(root)).toEqual([{ arm: "1" }, { arm: "2" }]);
    expect((await verify(catalog)).damage).toEqual([]);
  });

  test("makes no derived set stale", async () => {
    const { root, catalog } = await archiveWith(["arm_1/a"]);
    await updateArchive(root, TOY);
    await createSet(catalog, { name: "stack", sources: [{ sourcePath: "arm_1/a" }] });
    await updateArchive(root, { pathPattern });
    expect(await selectPaths(catalog, ["arm=1"])).toEqual(["arm_1/a"]);
    expect(await listSets(catalog)).toMatchObject([{}, { name: "stack", status: "valid" }]);
  });
});

test("reconcile keeps its retractions when it loses to a writer of other sources", async () => {
  const { root, catalog } = await archiveWith(["a", "b"]);
  await updateArchive(root, TOY);
  rmSync(join(root, "a"));
  await reconcileArchive(
    root,
    losingTo(() => put(catalog, "z")),
  );
  expect(await formatsIn(root)).toEqual(["b=Toy", "z=theirs"]);
  expect(await keysOf(catalog.store, "retractions/")).toHaveLength(1);
});
