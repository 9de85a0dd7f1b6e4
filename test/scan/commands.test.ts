import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, it } from "vitest";
import { scanFiles } from "../../src/scan/scan-files.js";
import { writeProdml } from "../fixtures/hdf5/prodml.js";
import { CLI, jsonLines, spoolhouse } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";
import {
  archiveOf,
  pathsOf,
  rowsOf,
  TOY,
  TOY_SCANNER,
  toy,
  writeFiles,
  xmlBinaryFolder,
} from "./archives.js";

const SCANNER = ["--scanner", TOY_SCANNER];

describe("update", () => {
  it("sums up, lists failures, and fails for them only if strict", async () => {
    const root = archiveOf({ a: toy(), broken: toy({ fault: "throw" }), notes: "?" });
    expect(await spoolhouse(["update", root, ...SCANNER, "--encoding", "time=0"])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(
        /3 sources: 3 scanned \(1 patch\), 1 of unknown format, 1 failed/,
      ),
      stderr: "spoolhouse: cannot scan broken: its header is nonsense\n",
    });
    expect(await spoolhouse(["update", root, "--strict"])).toMatchObject({ status: 1 });
    expect((await spoolhouse(["failures", root])).stdout).toMatch(/broken.*its header is nonsense/);
  });

  it.for([
    [["--shard", "4/4"], /I\/N/],
    [["--path-pattern", "arm_*"], /names no attr/],
    [["--workers", "0"], /workers/],
    [["--encoding", "time=9"], /no encoding/],
    [["--base-uri", "s3://key:secret@bucket"], /^spoolhouse: The base URI holds a credential/],
  ] as const)("refuses %j and creates nothing", async ([flags, message]) => {
    const root = scratchFolder();
    const { status, stderr } = await spoolhouse(["update", root, ...flags]);
    expect([status, fs.readdirSync(root)]).toEqual([2, []]);
    expect(stderr).toMatch(message);
  });

  it("watches until it is told to stop", async () => {
    const root = archiveOf({ a: toy() });
    const args = [CLI, "update", root, ...SCANNER, "--watch", "--interval", "20ms"];
    const child = spawn(process.execPath, args);
    const exit = once(child, "exit");
    for await (const line of createInterface(child.stdout)) {
      if (line.startsWith("Found 1 source:")) {
        fs.renameSync(join(writeFiles(root, { ".b": toy() }), ".b"), join(root, "b"));
      } else child.kill("SIGTERM");
    }
    expect(await exit).toEqual([0, null]);
    expect(await pathsOf(root)).toEqual(["a", "b"]);
  });
});

describe("scan", () => {
  it("prints records with their paths as given, and writes nothing", async () => {
    const root = archiveOf({
      ...xmlBinaryFolder("d/raw", [0]),
      "d/notes": "?",
      "d/station=A/a": toy({ attrs: { station: "own" } }),
    });
    writeProdml(join(root, "p.h5"));
    const { status, stdout } = await spoolhouse(["scan", "./p.h5", "d/", ...SCANNER], {
      cwd: root,
    });
    expect(status).toBe(0);
    expect(jsonLines(stdout)).toMatchObject([
      { source_path: "p.h5", coords: { time: { min: "2024-01-01T00:00:00.000000000Z" } } },
      { source_path: "d/station=A/a", attrs: { station: "A" } },
      { source_path: "d/raw", source_format: "XMLBinary" },
    ]);
    expect(fs.readdirSync(root)).toEqual(["d", "p.h5"]);
  });

  it("goes on past a file that it cannot scan, and exits with 1", async () => {
    const cwd = archiveOf({ a: toy(), notes: "?" });
    const { status, stdout, stderr } = await spoolhouse(["scan", "notes", "a", ...SCANNER], {
      cwd,
    });
    expect([status, jsonLines(stdout).length]).toEqual([1, 1]);
    expect(stderr).toMatch(/notes: it is of no known format/);
    expect(await spoolhouse(["scan", "typo"], { cwd })).toMatchObject({ status: 2 });
  });

  it("throws for a broken file in the library, unless problems are listened for", async () => {
    const records = scanFiles(archiveOf({ broken: toy({ fault: "throw" }) }), TOY);
    await expect(records[Symbol.asyncIterator]().next()).rejects.toThrow(/broken: its header/);
  });
});

// Permissions do not bind root, so root runs the command as nobody, if nobody can read it.
const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
const asUser = (...args: string[]) =>
  spawnSync(process.execPath, [CLI, ...args], { ...user, encoding: "utf8" });

describe.runIf(asUser("--version").status === 0)("permissions", () => {
  function folderWithMode(mode: number): string {
    const folder = scratchFolder();
    fs.chmodSync(dirname(folder), 0o755);
    fs.chmodSync(folder, mode);
    return folder;
  }

  it("a read-only archive needs --index, and the error says so", async () => {
    const [root, index] = [folderWithMode(0o755), folderWithMode(0o777)];
    writeProdml(join(root, "a.h5"));
    fs.chmodSync(root, 0o555);
    expect(asUser("update", root)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/--index/),
    });
    expect(asUser("update", root, "--index", index).status).toBe(0);
    fs.chmodSync(root, 0o755);
    expect(await pathsOf(index)).toEqual(["a.h5"]);
  });

  it("what cannot be read keeps its rows, and is not remembered as broken", async () => {
    const [root, index] = [folderWithMode(0o755), folderWithMode(0o777)];
    const run = (...args: string[]) => asUser(...args, root, "--index", index, ...SCANNER);
    writeFiles(root, { "locked/d/a": toy(), "names-only/a": toy(), old: toy() });
    run("update");
    const before = await rowsOf(index);
    writeFiles(root, { old: toy({ patches: 2 }), young: toy() });
    const modes = { locked: 0o000, "names-only": 0o444, old: 0o000, young: 0o000 };
    for (const [path, mode] of Object.entries(modes)) fs.chmodSync(join(root, path), mode);
    expect(run("reconcile")).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/4 unreadable/),
    });
    expect(run("rebuild", "--strict")).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/read locked: EACCES/),
    });
    expect(await rowsOf(index)).toEqual(before);
    for (const path of Object.keys(modes)) fs.chmodSync(join(root, path), 0o755);
    run("update");
    expect(await pathsOf(index)).toEqual(["locked/d/a", "names-only/a", "old", "old", "young"]);
  });
});
