import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { updateArchive as update } from "../../src/archive/update.js";
import { Catalog } from "../../src/catalog/catalog.js";
import { openIndex, rebuildArchive, reconcileArchive, updateArchive } from "../../src/index.js";
import { archiveOf, openedDuring, TOY, toy, writeFiles } from "../scan/archives.js";
import { jsonLines, spoolhouse } from "../support/cli.js";

const reason = "From the log";
const file = toy({ attrs: { station: "A" } });

async function scanned(paths: string[]) {
  const archive = archiveOf(Object.fromEntries(paths.map((path) => [path, file])));
  const warnings: string[] = [];
  const options = { ...TOY, onWarning: ({ message }) => warnings.push(message) };
  await updateArchive(archive, options);
  const index = await openIndex(archive);
  onTestFinished(() => index.close());
  const stations = async (selection = index.select()) =>
    (await selection.toArray()).map(({ source_path, attrs }) => `${source_path} ${attrs.station}`);
  return { archive, index, options, warnings, stations };
}

test("rules hold through updates, renames, new patterns and a rebuild", async () => {
  const { archive, index, options, warnings, stations } = await scanned([
    "north/1",
    "north/bad",
    "south/1",
  ]);
  await index.select("source_path=north/*").correct({ attrs: { station: "N1" }, reason });
  await index.select("source_path=*/bad").correct({ withdraw: true, reason });
  expect(await openedDuring(() => updateArchive(archive, options))).toEqual([]);

  writeFiles(archive, { "north/2": file, "north/bad": `${file} ` });
  await updateArchive(archive, options);
  expect(await stations()).toEqual(["north/1 N1", "north/2 N1", "south/1 A"]);
  expect(warnings).toEqual([]);

  renameSync(join(archive, "north"), join(archive, "east"));
  renameSync(join(archive, "south"), join(archive, "north"));
  await reconcileArchive(archive, options);
  expect(await stations()).toEqual(["east/1 A", "east/2 A", "north/1 N1"]);
  expect(warnings).toEqual([expect.stringMatching(/^correction 1 no longer takes north\/2/)]);

  await updateArchive(archive, { ...options, pathPattern: "{station}/{number}" });
  expect(await stations()).toEqual(["east/1 east", "east/2 east", "north/1 N1"]);
  await rebuildArchive(archive, options);
  expect(await stations()).toEqual(["east/1 east", "east/2 east", "north/1 N1"]);
  expect(await stations(index.select("station=north").uncorrected())).toEqual(["north/1 north"]);
  await index.revertCorrection(2);
  expect(await stations(index.select("number=bad"))).toEqual(["east/bad east"]);
});

test("a scan warns when it undoes an appended edit, and only then", async () => {
  const { archive, index, options, warnings } = await scanned(["a", "b"]);
  const [a, b] = await index.select().toArray();
  await index.append([a, { ...b, attrs: { station: "B" } }]);
  writeFiles(archive, { a: file });
  await updateArchive(archive, options);
  writeFiles(archive, { a: toy({ attrs: { station: "C" } }) });
  await updateArchive(archive, options);
  expect(warnings).toEqual([]);
  writeFiles(archive, { b: file });
  await updateArchive(archive, options);
  expect(warnings).toEqual([
    expect.stringMatching(/differ from the file, for "b"\..*spoolhouse correct/),
  ]);
});

test("update --set names sets add for the sources that it leaves out", async () => {
  const { archive, index, options, warnings } = await scanned(["a", "b"]);
  await index.createSet({ name: "raw" });
  await updateArchive(archive, { ...options, set: "raw" });
  await index.select("source_path=*").addToSet("raw");
  await updateArchive(archive, { ...options, set: "raw" });
  expect(warnings).toEqual([expect.stringMatching(/leaves out 2 sources.*sets add/)]);
});

test("a scan does not take a source out of a set that it joined meanwhile", async () => {
  const { archive, index, options } = await scanned(["a"]);
  await index.createSet({ name: "raw" });
  writeFiles(archive, { a: file });
  async function openCatalog(location, opening) {
    const catalog = await Catalog.open(location, opening);
    const commit = catalog.commit.bind(catalog);
    catalog.commit = async (...args) => {
      await index.select("source_path=a").addToSet("raw");
      return commit(...args);
    };
    return catalog;
  }
  await expect(update(archive, { ...options, openCatalog })).rejects.toMatchObject({
    code: "conflict",
  });
  await updateArchive(archive, options);
  expect(await index.select("set=raw").count()).toBe(1);
});

test("the commands say what they did", async () => {
  const { archive } = await scanned(["a", "b"]);
  const run = (command: string) => spoolhouse(command.replace("@", archive).split(" "));
  expect(
    await run("correct @ source_path=a --attr station=007 --attr shot:str=7 --reason log"),
  ).toEqual({
    status: 0,
    stdout:
      'Correction 1 changed 1 patch, as version 2.\n  a\n    station: "A" -> "007"\n    shot: none -> "7"\n',
    stderr: "",
  });
  const [listed, own] = await Promise.all([
    run("corrections list @ --format jsonl"),
    run("select @ station=A --uncorrected --count"),
  ]);
  expect(jsonLines(listed.stdout)).toMatchObject([
    { id: 1, reason: "log", selectors: ["source_path=a"] },
  ]);
  expect(own.stdout).toBe("2\n");
  expect((await run("corrections revert @ 1")).stdout).toMatch(
    /^Reverted correction 1, which changed 1 patch/,
  );
});
