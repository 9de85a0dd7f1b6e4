import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { openIndex, updateArchive } from "../../src/index.js";
import { toFormat1 } from "../catalog/format-1.js";
import { patch } from "../sql/indexes.js";
import { plainDuckdb } from "../sql/session.js";
import { scratchFolder } from "../support/scratch.js";

const COUNT = "SELECT count(*) FROM patches";
const scriptIn = (index: string) => readFileSync(join(index, "init.sql"), "utf8");
const countBy = async (script: string) => (await (await plainDuckdb()).column(script + COUNT))[0];

async function append(location: string, i: number) {
  await using index = await openIndex(location, { create: true });
  await index.append([patch(i)]);
}

const toldScript = (index: string) =>
  `SET VARIABLE spoolhouse_index = '${index}';${scriptIn(index)}`;

test.each([1, 2])(
  "a write to format %i refreshes an old script, and a read does not",
  async (formatVersion) => {
    const index = scratchFolder();
    const { store } = await Catalog.open(index, { create: true });
    if (formatVersion === 1) await toFormat1(store);
    writeFileSync(join(index, "init.sql"), "-- old");
    await (await openIndex(index)).select().count();
    expect(scriptIn(index)).toBe("-- old");
    await append(index, 0);
    expect(await countBy(toldScript(index))).toBe(1n);

    const { ino } = statSync(join(index, "init.sql"));
    await append(index, 1);
    expect(statSync(join(index, "init.sql")).ino).toBe(ino);
  },
);

test("a copy holds no path of the original, and its script never reads that", async () => {
  const [original, copy] = [scratchFolder(), scratchFolder()];
  await append(original, 0);
  cpSync(original, copy, { recursive: true });
  await append(original, 1);
  const files = readdirSync(copy, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  expect(files.length).toBeGreaterThan(3);
  for (const { path, name } of files)
    expect(readFileSync(join(path, name), "latin1")).not.toContain(original);
  await expect(countBy(scriptIn(copy))).rejects.toThrow("SET VARIABLE spoolhouse_index");
  expect(await countBy(toldScript(copy))).toBe(1n);
});

test("an update with nothing to commit replaces a script that names its place", async () => {
  const archive = scratchFolder();
  const index = join(archive, ".spoolhouse");
  await updateArchive(archive);
  writeFileSync(join(index, "init.sql"), await (await openIndex(archive)).initScript());
  expect(await updateArchive(archive)).toMatchObject({ version: 0 });
  expect(scriptIn(index)).not.toContain(archive);
});

test("no script for publishing is given for an index that holds a local path", async () => {
  const [archive, index] = [scratchFolder(), scratchFolder()];
  await updateArchive(archive, { index });
  await expect((await openIndex(index)).initScript({ portable: true })).rejects.toThrow(
    /local path.*--base-uri/,
  );
  for (const fields of [{ source_path: "/data/a.h5" }, { base_uri: "/data" }]) {
    await using appended = await openIndex(scratchFolder(), { create: true });
    await appended.append([patch(0)]);
    expect(await appended.initScript({ portable: true })).not.toContain(appended.location);
    await appended.append([patch(1, fields)]);
    await expect(appended.initScript({ portable: true })).rejects.toThrow('"/data');
  }
});
