import { renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { openIndex, updateArchive } from "../../src/index.js";
import { spoolhouse } from "../support/cli.js";
import { onS3, scratchLocation } from "../support/stores.js";
import {
  archiveOf,
  pathsOf,
  TOY,
  TOY_SCANNER,
  toy,
  writeFiles,
  xmlBinaryFolder,
} from "./archives.js";
import { uploaded } from "./upload.js";

test("only what is named is looked at, once, however it is named", async () => {
  const names = ["a/1", "a/2", "b/1", "b/c/1", "d/é 1", "d/2", "a/.partial"];
  const folder = archiveOf(Object.fromEntries(names.map((name) => [name, toy()])));
  const root = onS3 ? await uploaded(folder) : folder;
  const index = scratchLocation();
  const problems: string[] = [];
  const files = ["a/1", "./a/1", "b/", "b/c/1", `${root}/d/é 1`, "a/.partial", "gone", "../x"];
  const onProblem = ({ path, reason }) => problems.push(`${path}: ${reason}`);
  expect(await updateArchive(root, { ...TOY, index, files, onProblem })).toMatchObject({
    version: expect.any(Number),
    sources: 4,
    scanned: 4,
    unreadable: 2,
  });
  expect(problems).toEqual([`../x: it is outside ${root}`, "gone: it does not exist"]);
  expect(await pathsOf(index)).toEqual(["a/1", "b/1", "b/c/1", "d/é 1"]);
  expect(await updateArchive(root, { ...TOY, index, files })).toMatchObject({ scanned: 0 });
  expect(await updateArchive(root, { ...TOY, index, files: [] })).toMatchObject({ sources: 0 });
  expect(await updateArchive(root, { ...TOY, index, files: ["."] })).toMatchObject({ scanned: 2 });
});

test("a file of a folder source stands for its folder", async () => {
  const contents = xmlBinaryFolder("run", [0, 1]);
  const root = archiveOf(contents);
  const files = Object.keys(contents).filter((path) => !path.endsWith(".xml"));
  expect(await updateArchive(root, { files })).toMatchObject({ sources: 1, patches: 2 });
  expect(await pathsOf(root)).toEqual(["run", "run"]);
});

test("a withdrawn file that is named under a new name stays withdrawn", async () => {
  const root = archiveOf({ "old/a": toy() });
  await using index = await openIndex(join(root, ".spoolhouse"), { create: true });
  await index.createSet({ name: "bad" });
  await updateArchive(root, { ...TOY, set: "bad" });
  await index.invalidateSet("bad");
  renameSync(join(root, "old"), join(root, "new"));
  await updateArchive(writeFiles(root, { b: toy() }), { ...TOY, files: ["new/a", "b"] });
  expect(await index.select().paths()).toEqual([join(root, "b")]);
});

test("paths are indexed while the list is still open", async () => {
  const root = archiveOf({ a: toy(), b: toy() });
  async function* files() {
    yield "a";
    await vi.waitFor(async () => expect(await pathsOf(root)).toEqual(["a"]), 60_000);
    writeFiles(root, { a: toy({ patches: 2 }) });
    yield* ["a", "b"];
  }
  expect(await updateArchive(root, { ...TOY, files: files() })).toMatchObject({ scanned: 3 });
  expect(await pathsOf(root)).toEqual(["a", "a", "b"]);
});

test("the command takes what find gives, and a list saved on Windows", async () => {
  const root = archiveOf({ a: toy(), b: toy(), c: toy() });
  const update = (list: string, input?: string | Buffer) =>
    spoolhouse(["update", basename(root), "--scanner", TOY_SCANNER, "--files", list], {
      cwd: dirname(root),
      input,
    });
  expect(await update("-", `\uFEFFa\r\n\r\n${basename(root)}/b\r\n`)).toMatchObject({
    stdout: expect.stringContaining("Found 2 sources: 2 scanned"),
    stderr: "",
  });
  expect((await update("-", Buffer.from("c\n", "utf16le"))).stderr).toContain("in UTF-8");
  expect((await update("nowhere.txt")).stderr).toMatch(
    /^spoolhouse: Cannot read the list of files/,
  );
  await expect(updateArchive(root, { files: [], under: "a" })).rejects.toThrow("without --under");
});
