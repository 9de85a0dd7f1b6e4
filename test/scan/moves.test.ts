import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import {
  openIndex,
  rebuildArchive,
  reconcileArchive,
  updateArchive,
  verifyIndex,
} from "../../src/index.js";
import { coveredFiles, fingerprintOf } from "../../src/model/fingerprint.js";
import { writeProdml } from "../fixtures/hdf5/prodml.js";
import { scratchFolder } from "../support/scratch.js";
import {
  archiveOf,
  asReleased,
  openedDuring,
  rowsOf,
  TOY,
  toy,
  writeFiles,
  xmlBinaryFolder,
} from "./archives.js";

const reason = "From the log";
const file = (n: number) => toy({ attrs: { n } });

async function opened(root: string) {
  const index = await openIndex(root);
  onTestFinished(() => index.close());
  const shown = async () =>
    (await index.select().toArray())
      .map(({ source_path, set, correction_ids }) =>
        [source_path, set, correction_ids].join(" ").trim(),
      )
      .sort();
  return { index, shown };
}

/** `plain` has nothing to lose. The others are in a set with a correction, invalid, withdrawn, and corrected by name. */
async function curated() {
  const names = ["plain", "good", "invalid", "withdrawn", "gauge"];
  const root = archiveOf(Object.fromEntries(names.map((name, n) => [name, file(n)])));
  await updateArchive(root, TOY);
  const { index, shown } = await opened(root);
  for (const name of ["good", "invalid"]) {
    await index.createSet({ name });
    await index.select(`source_path=${name}`).addToSet(name);
  }
  await index.select("set=good").correct({ attrs: { gain: 2 }, reason });
  await index.select("source_path=withdrawn").correct({ withdraw: true, reason });
  await index.select("source_path=gauge").correct({ attrs: { gauge_length: 8 }, reason });
  await index.invalidateSet("invalid");
  const copy = () =>
    writeFiles(root, Object.fromEntries(names.map((name, n) => [`new/${name}2`, file(n)])));
  const remove = () => {
    for (const name of names) fs.rmSync(join(root, name));
  };
  const rename = () => {
    fs.mkdirSync(join(root, "new"));
    for (const name of names) fs.renameSync(join(root, name), join(root, `new/${name}2`));
  };
  return { root, index, shown, copy, remove, rename };
}

const MOVED = ["new/gauge2  3", "new/good2 good 1", "new/plain2"];

describe("a moved file keeps its set, its corrections and its withdrawal", () => {
  it("when it is renamed, through rescans, a failure and a revert", async () => {
    const { root, index, shown, rename } = await curated();
    rename();
    expect(await reconcileArchive(root, TOY)).toMatchObject({ renamed: 4, scanned: 0 });
    expect(await shown()).toEqual(MOVED);
    await index.append([{ source_path: "new/withdrawn2" }, ...(await index.select().toArray())]);
    expect(await shown()).toEqual(MOVED);
    await updateArchive(writeFiles(root, { "new/withdrawn2": toy({ fault: "throw" }) }), TOY);
    await rebuildArchive(writeFiles(root, { "new/withdrawn2": toy({ patches: 2 }) }), TOY);
    expect(await shown()).toEqual(MOVED);
    await index.revertCorrection(2);
    expect(await shown()).toEqual([...MOVED, "new/withdrawn2", "new/withdrawn2"]);
    expect((await verifyIndex(root)).damage).toEqual([]);
  });

  it.for([reconcileArchive, rebuildArchive])(
    "when it is copied and deleted before %o",
    async (run) => {
      const { root, shown, copy, remove } = await curated();
      copy();
      remove();
      await run(root, TOY);
      expect(await shown()).toEqual(MOVED);
    },
  );

  it("when update is given only its new name", async () => {
    const { root, shown, rename } = await curated();
    rename();
    await updateArchive(root, { ...TOY, files: ["new"] });
    expect((await shown()).filter((row) => row.startsWith("new/"))).toEqual(MOVED);
  });

  it("when the copy was indexed before the original was deleted", async () => {
    const { root, shown, copy, remove } = await curated();
    await updateArchive(copy(), TOY);
    expect(await shown()).toContain("new/good2");
    remove();
    for (const _ of [1, 2]) {
      await reconcileArchive(root, TOY);
      expect(await shown()).toEqual(MOVED);
    }
  });

  it("when it is a folder, or has no fingerprint yet, or had another", async () => {
    const root = archiveOf(xmlBinaryFolder("folder", [0, 1]));
    for (const [n, name] of ["old", "other"].entries()) {
      writeProdml(join(root, name), { samples: 4000 + n, filled: true });
    }
    const bytes = fs.readFileSync(join(root, "other"));
    const spans = coveredFiles("+9.1", bytes.length)[0]!.spans;
    const read = spans.map(({ offset, length }) => bytes.subarray(offset, offset + length));
    const other = fingerprintOf("+9.1", [{ size: bytes.length, bytes: read }]);
    await asReleased(root, (row) =>
      row.source_path === "other" ? { ...row, fingerprint: other } : row,
    );
    await updateArchive(root, { under: "folder" });
    const { index, shown } = await opened(root);
    await index.createSet({ name: "raw" });
    await index.select("source_path=*").addToSet("raw");
    fs.renameSync(join(root, "old"), join(root, "old2"));
    for (const name of ["folder", "other"]) {
      fs.cpSync(join(root, name), join(root, `${name}2`), { recursive: true });
      fs.rmSync(join(root, name), { recursive: true });
    }
    await updateArchive(root, { workers: 1 });
    await rebuildArchive(root, { workers: 1 });
    expect(await shown()).toEqual(["folder2 raw", "folder2 raw", "old2 raw", "other2 raw"]);
    expect((await rowsOf(root)).at(-1)!.fingerprint).toBe(other);
  });
});

it("--set takes a file whose content is new, even from an invalid set, and no other", async () => {
  const root = archiveOf({ a: file(1), b: file(2) });
  await updateArchive(root, TOY);
  const { index, shown } = await opened(root);
  for (const name of ["v1", "v2", "v3"]) await index.createSet({ name });
  await index.select("source_path=*").addToSet("v1");
  await updateArchive(writeFiles(root, { a: file(3), b: file(2) }), { ...TOY, set: "v2" });
  expect(await shown()).toEqual(["a v2", "b v1"]);
  for (const name of ["v1", "v2"]) await index.invalidateSet(name);
  const warnings: string[] = [];
  writeFiles(root, { a: file(4), b: file(2) });
  await updateArchive(root, {
    ...TOY,
    set: "v3",
    onWarning: ({ message }) => warnings.push(message),
  });
  expect(await shown()).toEqual(["a v3"]);
  expect(warnings).toEqual([expect.stringMatching(/^b has the same content/)]);
});

it("reconcile --copied accepts a copy's mtimes, and scans only what differs", async () => {
  const original = archiveOf({ a: file(1), b: file(2), c: file(3) });
  await updateArchive(original, TOY);
  const before = await rowsOf(original);
  const root = join(scratchFolder(), "copy");
  fs.cpSync(original, root, { recursive: true });
  writeFiles(root, { c: file(4) });
  const offered = await openedDuring(async () => {
    expect(await reconcileArchive(root, { ...TOY, copied: true })).toMatchObject({
      copied: 2,
      scanned: 1,
    });
  });
  expect(offered).toEqual(["c"]);
  const mtime_ns = fs.statSync(join(root, "a"), { bigint: true }).mtimeNs;
  expect((await rowsOf(root))[0]).toEqual({ ...before[0], mtime_ns });
  expect(await updateArchive(root, TOY)).toMatchObject({ scanned: 0 });
});

it("a run that forgets --scanner keeps the rows that the scanner gave", async () => {
  const root = archiveOf({ released: file(1) });
  await asReleased(root, undefined, TOY);
  await updateArchive(writeFiles(root, { recent: file(2) }), TOY);
  const before = await rowsOf(root);
  writeFiles(root, { released: file(3), recent: file(4) });
  for (const run of [updateArchive, rebuildArchive]) {
    const reasons: string[] = [];
    await run(root, { workers: 1, onProblem: ({ reason }) => reasons.push(reason) });
    expect(await rowsOf(root)).toEqual(before);
    expect(reasons).toEqual([
      expect.stringMatching(/toy-scanner.mjs.*--scanner/),
      expect.stringMatching(/"Toy".*--scanner/),
    ]);
  }
  await updateArchive(writeFiles(root, { recent: "notes" }), TOY);
  expect(await rowsOf(root)).toMatchObject([
    { source_status: "unknown" },
    { attrs: { n: { value: 3n } } },
  ]);
});
