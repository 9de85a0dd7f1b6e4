import { cpSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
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

test.each([1, 2])(
  "a write to format %i refreshes an old script, and a read does not",
  async (formatVersion) => {
    const index = scratchFolder();
    const { lastSeen, store } = await Catalog.open(index, { create: true });
    if (formatVersion === 1) await toFormat1(store);
    writeFileSync(join(index, "init.sql"), "-- old");
    await (await openIndex(index)).select().count();
    expect(scriptIn(index)).toBe("-- old");
    await append(index, 0);
    expect(scriptIn(index)).toContain(lastSeen.id);
    expect(await countBy(scriptIn(index))).toBe(1n);

    const { ino } = statSync(join(index, "init.sql"));
    await append(index, 1);
    expect(statSync(join(index, "init.sql")).ino).toBe(ino);
  },
);

test("a write to a copy points its script at the copy", async () => {
  const [original, copy] = [scratchFolder(), scratchFolder()];
  await append(original, 0);
  cpSync(original, copy, { recursive: true });
  await append(copy, 1);
  expect([await countBy(scriptIn(original)), await countBy(scriptIn(copy))]).toEqual([1n, 2n]);
});

test("an update with nothing to commit mends the script of an archive that was moved", async () => {
  const [old, moved] = [scratchFolder(), join(scratchFolder(), "moved")];
  await updateArchive(old);
  renameSync(old, moved);
  expect(await updateArchive(moved)).toMatchObject({ version: 0 });
  expect(await countBy(scriptIn(join(moved, ".spoolhouse")))).toBe(0n);
});

test("a portable script stays portable when it is refreshed, and must be told the place", async () => {
  const location = scratchFolder();
  await append(location, 0);
  const portable = await (await openIndex(location)).initScript({ portable: true });
  expect(portable).not.toContain(location);
  writeFileSync(join(location, "init.sql"), `${portable}-- outdated`);
  await append(location, 1);
  expect(scriptIn(location)).toBe(portable);
  await expect(countBy(portable)).rejects.toThrow("SET VARIABLE spoolhouse_index");
  expect(await countBy(`SET VARIABLE spoolhouse_index = '${location}';${portable}`)).toBe(2n);
});
