/** Sets in an archive that changes: which sources they take, and when they are stale. */
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import {
  openIndex,
  rebuildArchive,
  reconcileArchive,
  repairIndex,
  updateArchive,
  verifyIndex,
} from "../../src/index.js";
import { archiveOf, TOY, toy, writeFiles } from "../scan/archives.js";
import { plainDuckdb } from "../sql/session.js";

const reason = "From the log";
const filesNamed = (paths: string[], edition = 1) =>
  Object.fromEntries(
    paths.map((path) => [path, toy({ attrs: { station: "A", note: `${path} ${edition}` } })]),
  );

async function scanned(...paths: string[]) {
  const archive = archiveOf(filesNamed(paths));
  await updateArchive(archive, TOY);
  const index = await openIndex(archive);
  onTestFinished(() => index.close());
  const pathsOf = async (...selectors: string[]) =>
    (await index.select(...selectors).toArray()).map(({ source_path }) => source_path);
  /** Once the library and SQL are seen to agree. */
  async function stale() {
    const names = (await index.sets())
      .filter(({ status }) => status === "stale")
      .map(({ name }) => name);
    const rows = await index.sql("SELECT name FROM sets WHERE status = 'stale' ORDER BY created");
    expect(rows.map(({ name }) => name)).toEqual(names);
    return names;
  }
  async function loseParts() {
    await index.compact();
    const catalog = await Catalog.open(archive);
    await catalog.store.delete((await catalog.snapshot()).parts.map(({ file }) => file));
    catalog.close();
  }
  return { archive, index, pathsOf, stale, loseParts };
}

async function withLineage(...paths: string[]) {
  const made = await scanned(...paths);
  const { index } = made;
  await index.createSet({ name: "raw", matching: ["station=A"] });
  await index.createSet({ name: "stack", inputs: ["raw"] });
  await index.createSet({ name: "map", inputs: ["stack"] });
  await index.createSet({ name: "picks", sources: [{ sourcePath: paths[0] }] });
  return made;
}

test("a matching set takes sources now and later, whole, and never another set's", async () => {
  const { archive, index, pathsOf } = await scanned("north/1", "north/2", "south/1");
  await index.createSet({ name: "test" });
  await index.select("source_path=north/2").addToSet("test");
  await index.select("set!=test").correct({ attrs: { network: "NO" }, reason });
  const { version } = await index.snapshot();
  expect(await index.createSet({ name: "raw", matching: ["source_path=north/*"] })).toEqual({
    version: version + 1,
  });
  await index.createSet({ name: "b", matching: [{ station: "B" }] });
  writeFiles(archive, filesNamed(["north/3", "south/2"]));
  await updateArchive(archive, TOY);
  expect(await pathsOf("set=raw", "network=NO")).toEqual(["north/1", "north/3"]);

  await index.append(
    ["A", "B"].map((station) => ({
      source_path: "two",
      source_patch_id: station,
      attrs: { station },
    })),
  );
  await index.select("source_path=south/1").correct({ attrs: { station: "B" }, reason });
  expect(await pathsOf("set=b")).toEqual(["south/1", "two", "two"]);
  expect(await index.describeSet("b")).toMatchObject({ matching: ["station=B"] });
  await expect(index.createSet({ name: "c", matching: ["staton=B"] })).rejects.toThrow(/"station"/);
  await expect(index.createSet({ name: "c", matching: ["session.length=1s"] })).rejects.toThrow(
    /A set cannot/,
  );

  await index.invalidateSet("raw");
  writeFiles(archive, filesNamed(["north/4"]));
  await updateArchive(archive, TOY);
  expect(await pathsOf("source_path=north/*")).toEqual(["north/2", "north/4"]);
  expect((await verifyIndex(archive)).damage).toEqual([]);
});

test("a rebuild, a rename, a new file or a compaction makes no set stale", async () => {
  const many = Array.from({ length: 30 }, (_, i) => `old/${i}`);
  const { archive, index, stale } = await withLineage(...many);
  await rebuildArchive(archive, TOY);
  renameSync(join(archive, "old"), join(archive, "new"));
  await reconcileArchive(archive, TOY);
  expect(await stale()).toEqual([]);
  renameSync(join(archive, "new"), join(archive, "newer"));
  writeFiles(archive, filesNamed(["late"]));
  await updateArchive(archive, TOY);
  await reconcileArchive(archive, TOY);
  await index.compact();
  expect(await stale()).toEqual([]);
  await index.select("source_path=newer/0").correct({ attrs: { network: "NO" }, reason });
  expect(await stale()).toEqual(["stack", "map", "picks"]);
});

test("rewriting a file makes stale all that was made from it, at any remove", async () => {
  const { archive, index, stale } = await withLineage("a", "b");
  writeFiles(archive, filesNamed(["b"], 2));
  const { version } = await updateArchive(archive, TOY);
  await index.createSet({ name: "redone", inputs: ["raw"] });
  expect(await stale()).toEqual(["stack", "map"]);
  expect(await index.describeSet("stack")).toMatchObject({
    stale_inputs: ["raw"],
    lost_sources: [{ set: "raw", source_path: "b", version }],
  });
  expect(await index.describeSet("map")).toMatchObject({ stale_inputs: ["stack"] });

  rmSync(join(archive, "a"));
  await reconcileArchive(archive, TOY);
  expect(await stale()).toEqual(["stack", "map", "picks", "redone"]);
  const duckdb = await plainDuckdb();
  await duckdb.connection.run(await index.initScript());
  expect(await duckdb.rows("SELECT name, status, matching FROM sets ORDER BY created")).toEqual(
    (await index.sets()).map(({ name, status, matching }) => ({ name, status, matching })),
  );

  writeFiles(archive, { moved: filesNamed(["a"]).a });
  await updateArchive(archive, TOY);
  expect(await stale()).toEqual(["stack", "map"]);
  expect(
    await index.sql(`SELECT "set", input_set FROM set_inputs WHERE is_stale ORDER BY ALL`),
  ).toEqual([
    { set: "map", input_set: "stack" },
    { set: "stack", input_set: "raw" },
  ]);
});

test("a set is invalidated with the set that its source has joined since", async () => {
  const { index } = await scanned("a", "b");
  await index.createSet({ name: "picks", sources: [{ sourcePath: "a" }] });
  await index.createSet({ name: "map", inputs: ["picks"] });
  await index.createSet({ name: "other", sources: [{ sourcePath: "b" }] });
  await index.createSet({ name: "raw", matching: ["source_path=a"] });
  expect((await index.invalidateSet("raw")).invalidated).toEqual(["raw", "picks", "map"]);
});

test("after a repair, sources go back to their sets, and so to their corrections", async () => {
  const { archive, index, pathsOf, loseParts } = await scanned("bad/1", "loose", "raw/1", "raw/2");
  for (const name of ["raw", "bad"]) {
    await index.createSet({ name });
    await index.select(`source_path=${name}/*`).addToSet(name);
  }
  await index.invalidateSet("bad");
  await index.select("set=raw").correct({ attrs: { network: "NO" }, reason });
  const before = await index.select().includeInvalid().toArray();
  await loseParts();
  expect(await repairIndex(archive)).toMatchObject({ dropped: [{ losses: [] }] });
  await updateArchive(archive, TOY);
  expect(await index.select().includeInvalid().toArray()).toEqual(before);
  expect(await pathsOf("network=NO")).toEqual(["raw/1", "raw/2"]);
});

test("a repair that would lose a set which matters needs force", async () => {
  const { archive, index, loseParts } = await scanned(
    ...Array.from({ length: 100 }, (_, i) => `${100 + i}`),
  );
  await index.createSet({ name: "even" });
  await index.select("source_path~[02468]$").addToSet("even");
  await index.select("set=even").correct({ withdraw: true, reason });
  await loseParts();
  await expect(repairIndex(archive)).rejects.toThrow(/correction 1, which selects by set.*--force/);
  const { dropped } = await repairIndex(archive, { force: true });
  expect(dropped[0].losses.join()).toMatch(/Its sources leave "even"/);
});

test("after a repair, a batch with its old id brings back what was dropped, and no more", async () => {
  const { archive, index, loseParts } = await scanned("a");
  const batch = ["x", "y"].map((source_path) => ({ source_path, attrs: { station: "old" } }));
  await index.append(batch, { id: "night-1" });
  await loseParts();
  await repairIndex(archive);
  await index.append([{ source_path: "y", attrs: { station: "new" } }]);
  expect(await index.append(batch, { id: "night-1" })).toMatchObject({
    patches: 1,
    skipped: false,
  });
  expect(await index.append(batch, { id: "night-1" })).toMatchObject({ skipped: true });
  expect((await index.select().toArray()).map(({ attrs }) => attrs.station)).toEqual([
    "old",
    "new",
  ]);
});

test("an append that names no set keeps each source's, and cannot bring back an invalid one", async () => {
  const { index, pathsOf } = await scanned("a", "b");
  for (const name of ["raw", "redone"]) await index.createSet({ name });
  await index.select("source_path=a").addToSet("raw");
  await index.select("set=raw").correct({ attrs: { network: "NO" }, reason });
  const batch = ["a", "b"].map((source_path) => ({ source_path }));
  await index.append(batch);
  expect(await pathsOf("set=raw", "network=NO")).toEqual(["a"]);
  await index.invalidateSet("raw");
  await expect(index.append(batch)).rejects.toThrow(/"a" is in the invalid set "raw"/);
  await index.append(batch, { set: "redone" });
  expect(await pathsOf("set=redone")).toEqual(["a", "b"]);
});
