import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { openIndex, reconcileArchive, updateArchive, verifyIndex } from "../../../src/index.js";
import { formatTime } from "../../../src/model/time.js";
import { npyFile } from "../../fixtures/binary/arrays.js";
import { scratchFolder } from "../../support/scratch.js";

const quay = (rate: number) => ({
  name: "quay",
  paths: "*.bin",
  array: { dims: ["time", "distance"], raw: { dtype: "<i2", shape: [null, 4] } },
  time: { start: { path: "%Y%m%d.bin" }, rate },
});

function archiveOf(files: Record<string, Buffer | string>) {
  const root = scratchFolder();
  const add = (path: string, content: Buffer | string = Buffer.alloc(80)) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  };
  for (const [path, content] of Object.entries(files)) add(path, content);
  async function update(options = {}) {
    const warnings: string[] = [];
    const onWarning = ({ message }: { message: string }) => warnings.push(message);
    return { ...(await updateArchive(root, { workers: 1, onWarning, ...options })), warnings };
  }
  async function rows() {
    const found = [];
    for await (const { source_path, coords } of (await openIndex(root)).select()) {
      const { min, step } = coords.time!;
      found.push(`${source_path} ${formatTime(min as bigint).slice(5, 10)} ${1e9 / Number(step)}`);
    }
    return found;
  }
  return { root, add, update, rows };
}

test("the index remembers a layout, and rescans just what a change of it covers", async () => {
  const { root, add, update, rows } = archiveOf({ "README.txt": "Quay" });
  add("a/20240101.bin");
  add("b/20240102.BIN");
  const first = await update();
  expect(first).toMatchObject({ unknown: 3 });
  expect(first.warnings).toEqual([expect.stringMatching(/seems to be binary.*spoolhouse layouts/)]);

  expect(await update({ layouts: [quay(10)] })).toMatchObject({ scanned: 2, unknown: 1 });
  add("a/20240103.bin");
  add("a/20240104.bin", Buffer.alloc(81));
  const { version, ...counts } = await update();
  expect(counts).toMatchObject({ scanned: 2, failed: 1, warnings: [] });
  expect(await update({ layouts: [quay(10)] })).toMatchObject({ scanned: 0, version });

  expect(await update({ layouts: [quay(50)], under: "b" })).toMatchObject({ scanned: 1 });
  expect(await update({ layouts: [quay(20)] })).toMatchObject({ scanned: 3 });
  renameSync(join(root, "a/20240103.bin"), join(root, "a/20240105.bin"));
  await reconcileArchive(root, { workers: 1 });
  expect(await rows()).toEqual([
    "a/20240101.bin 01-01 20",
    "b/20240102.BIN 01-02 50",
    "a/20240105.bin 01-05 20",
  ]);
  expect((await verifyIndex(root)).damage).toEqual([]);

  expect(await update({ layouts: [""] })).toMatchObject({ scanned: 3, failed: 0 });
  expect(await rows()).toEqual(["b/20240102.BIN 01-02 50"]);
});

test("advice names a shipped layout that fits, and a layout that covers nothing", async () => {
  const { update } = archiveOf({
    "2020062417.segy": Buffer.alloc(4000),
    "2020062418.segy": Buffer.alloc(4000),
    "2017-07-04T23_36_05.050000Z_mag0.57.npy": npyFile([1, 2, 3, 4], [2, 2]),
  });
  expect((await update({ layouts: ["stanford"] })).warnings).toEqual([
    expect.stringContaining('the layout "stanford" covers no file'),
    expect.stringMatching(/does not say what its axes are.*--layout safod/),
    expect.stringMatching(/2020062417.segy, like 1 other, seems to be binary.*--layout ridgecrest/),
  ]);
});
