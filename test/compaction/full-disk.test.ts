import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import { openIndex, verifyIndex } from "../../src/index.js";
import { patch } from "../corrections/indexes.js";
import { scratchFolder } from "../support/scratch.js";

const disk = vi.hoisted(() => ({ room: () => Infinity }));

vi.mock("node:fs/promises", async (original) => {
  const fs = await original();
  const writeFile = async (path, bytes, options) => {
    if (bytes.length <= disk.room()) return fs.writeFile(path, bytes, options);
    throw Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC" });
  };
  return { ...fs, writeFile };
});

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true }).filter((file) => statSync(join(folder, file)).isFile());
const bytesIn = (folder: string) =>
  filesIn(folder).reduce((sum, file) => sum + statSync(join(folder, file)).size, 0);

/** An index with parts that compaction has replaced, on a disk that has no room for what is there. */
async function fullIndex(overdrawn: (location: string) => number) {
  disk.room = () => Infinity;
  const location = scratchFolder();
  const index = await openIndex(location, { create: true });
  for (let number = 0; number < 8; number++) await index.append([patch(number)]);
  await index.createTag("paper", { asOf: 1 });
  await index.compact();
  const capacity = bytesIn(location) - overdrawn(location);
  disk.room = () => capacity - bytesIn(location);
  return { location, index };
}

const scriptAndMore = (location: string) => statSync(join(location, "init.sql")).size + 3000;

test.each([
  ["is just full", () => 0],
  ["is further over its quota than the script is long", scriptAndMore],
])("vacuum frees a disk that %s", async (_, overdrawn) => {
  const { location, index } = await fullIndex(overdrawn);
  await expect(index.append([patch(9)])).rejects.toMatchObject({ code: "unavailable" });
  const { files } = await index.vacuum({ keep: "0s" });
  expect(files.filter((file) => file.startsWith("parts/"))).toHaveLength(7);
  expect((await verifyIndex(location)).damage).toEqual([]);
  expect([await index.select().count(), await index.select().asOf("paper").count()]).toEqual([
    8, 1,
  ]);
  expect(filesIn(location).includes("init.sql")).toBe(overdrawn !== scriptAndMore);
  await index.close();
});

test("a snapshot that has lost a part while vacuum makes room cannot be tagged", async () => {
  const { location, index } = await fullIndex(scriptAndMore);
  const catalog = await Catalog.open(location);
  const deleteKeys = catalog.store.delete.bind(catalog.store);
  let refusal: unknown;
  catalog.store.delete = async (keys) => {
    await deleteKeys(keys);
    if (disk.room() === Infinity || !keys.some((key) => key.startsWith("parts/"))) return;
    disk.room = () => Infinity;
    refusal = await index.createTag("late", { asOf: 8 }).catch((error) => error.message);
  };
  await vacuum(catalog, { keepNs: 0n });
  expect(refusal).toMatch(/version 8 cannot be tagged/);
  expect(await index.tags()).toMatchObject([{ name: "paper" }]);
  expect(await index.select().toArray()).toHaveLength(8);
  await index.close();
});

test("vacuum gives up nothing that it should keep, even for room", async () => {
  const { location, index } = await fullIndex(scriptAndMore);
  await expect(index.vacuum()).rejects.toThrow(/nothing that it can free first/);
  expect((await verifyIndex(location)).damage).toEqual([]);
  await index.close();
});

test("a snapshot that has lost a file before vacuum could commit cannot be tagged", async () => {
  disk.room = () => Infinity;
  const location = scratchFolder();
  await using index = await openIndex(location, { create: true });
  for (const source_path of ["a", "b"]) await index.append([{ source_path }]);
  const [first] = readdirSync(join(location, "parts")).sort();
  await index.compact({ full: true });
  await index.createTag("whole", { asOf: 2 });
  rmSync(join(location, "parts", first!));
  await expect(index.createTag("lost", { asOf: 1 })).rejects.toThrow(/version 1 cannot be tagged/);
});
