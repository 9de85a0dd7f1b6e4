import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { saveFile } from "../../src/index.js";
import { CLI, spoolhouse } from "../support/cli.js";
import { armPatches, indexOf } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";

let location: string;
beforeAll(async () => {
  location = (await indexOf(armPatches(8))).location;
});

const LARGE_SORT = "SELECT md5(i::TEXT) AS text FROM range(1e9::BIGINT) AS numbers(i) ORDER BY 1";
const ENDLESS = "FROM range(1e12::BIGINT)";

test.each([
  ["SIGINT", "a partial output", () => ["sql", location, ENDLESS, "-o", "out.csv"]],
  ["SIGTERM", "a spill folder", () => ["sql", location, LARGE_SORT]],
  ["SIGHUP", "a copy of standard input", () => ["append", location, "-"]],
] as const)("%s leaves no trace of %s", async (signal, _, args) => {
  const folder = scratchFolder();
  const env = { ...process.env, TMPDIR: folder, SPOOLHOUSE_MEMORY_LIMIT: "100MB" };
  const child = spawn(process.execPath, [CLI, ...args()], { cwd: folder, env });
  const ended = once(child, "exit");
  child.stdin.on("error", () => {}).write(`path,x\n${"a,1\n".repeat(5000)}`);
  try {
    await vi.waitUntil(() => readdirSync(folder).length > 0, { timeout: 100_000 });
  } finally {
    child.kill(signal);
  }
  expect(await ended).toEqual([null, signal]);
  expect(readdirSync(folder)).toEqual([]);
});

test("a temporary folder with no room is named", async () => {
  const env = { TMPDIR: scratchFolder(), SPOOLHOUSE_MEMORY_LIMIT: "100MB" };
  const query = `SET max_temp_directory_size = '1MB'; ${LARGE_SORT}`;
  const sorted = await spoolhouse(["sql", location, query], { env });
  expect(sorted.stderr).toContain(`The temporary folder ${env.TMPDIR} cannot take the rows`);

  const missing = join(env.TMPDIR, "missing");
  const input = "path,x\na,1\n";
  const appended = await spoolhouse(["append", location, "-"], { env: { TMPDIR: missing }, input });
  expect(appended.stderr).toContain(`folder ${missing} cannot take a copy of standard input`);
});

test("an output goes where a link leads, and keeps its mode", async () => {
  const folder = scratchFolder();
  const [target, link] = [join(folder, "real", "a.csv"), join(folder, "latest.csv")];
  mkdirSync(join(folder, "real"));
  symlinkSync("real/a.csv", link);
  await saveFile(link, ["first"]);
  expect(readFileSync(target, "utf8")).toBe("first");

  for (const mode of [0o600, 0o666]) {
    chmodSync(target, mode);
    await saveFile(link, [`mode ${mode}`]);
    expect(lstatSync(link).isSymbolicLink()).toBe(true);
    expect(readFileSync(target, "utf8")).toBe(`mode ${mode}`);
    expect(statSync(target).mode & 0o777).toBe(mode);
  }
});

test("an output that fails leaves the old file, and a loop of links is refused", async () => {
  const folder = scratchFolder();
  const path = join(folder, "a.csv");
  writeFileSync(path, "old");
  function* broken() {
    yield "new";
    throw new Error("broke off");
  }
  await expect(saveFile(path, broken())).rejects.toThrow("broke off");
  expect([readdirSync(folder), readFileSync(path, "utf8")]).toEqual([["a.csv"], "old"]);

  symlinkSync("loop", join(folder, "loop"));
  await expect(saveFile(join(folder, "loop"), ["x"])).rejects.toThrow(/Cannot write .*ELOOP/);
});
