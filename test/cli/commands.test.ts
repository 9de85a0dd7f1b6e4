import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.js";
import { jsonLines, spoolhouse } from "../support/cli.js";
import { armPatch, armPatches, indexOf } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";

let location: string;
beforeAll(async () => {
  const index = await indexOf(armPatches(8));
  const relative = { time: { kind: "duration", min: 0n, max: 5n } };
  await index.append([armPatch(0), { source_path: "shot.h5", coords: relative }]);
  location = index.location;
});

const output = async (command, ...args) => {
  const { status, stdout, stderr } = await spoolhouse([command, location, ...args]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout;
};

const leaves = (command, path) =>
  command.commands.length === 0
    ? [[path.join(" "), command]]
    : command.commands.flatMap((child) => leaves(child, [...path, child.name()]));

test.each(leaves(createProgram(), []))("the help of %s has an example", (name, command) => {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  expect(help).toMatch(new RegExp(`Examples?:\\n[^]*spoolhouse ${name} `));
});

test("info, fields and log describe the index", async () => {
  const info = JSON.parse(await output("info", "--format", "json"));
  expect(info).toMatchObject({ version: 2, sources: 9, patches: 9, parts: 2 });
  expect(await output("info", "--as-of", "1")).toMatch(/^patches +8$/m);
  expect(await output("fields")).toMatch(/^station +attr +str .*ARM0 +ARM3/m);
  expect(jsonLines(await output("log", "--format", "jsonl"))).toMatchObject([
    { version: 2, operation: "append", replaced: 1 },
    { version: 1 },
    { version: 0 },
  ]);
});

test("the table shows the columns that the selectors tested, and no others of that name", async () => {
  const header = async (...args) => (await output("select", ...args)).split("\n")[0].split(/ +/);
  const absolute = await header("time=2024-01-01..", "shot=1");
  expect(absolute).toEqual(expect.arrayContaining(["source_path", "time_min", "shot"]));
  expect(absolute.join()).not.toContain("duration");
  expect(await header("time=0s..")).toContain("coord:time:duration:max");
});

test("select explains itself, and reads other indexes too", async () => {
  const plan = JSON.parse(await output("select", "shot=1", "--explain", "--format", "json"));
  expect(plan).toMatchObject({ parts: 2, parts_kept: 1, rows: 4 });
  const other = await indexOf([armPatch(100)]);
  expect(await output("select", "--also", other.location, "--count")).toBe("10\n");
});

test("-o takes the format from the extension, and a failure leaves no file", async () => {
  const folder = scratchFolder();
  await output("select", "shot=0", "--columns", "station", "-o", join(folder, "arms.CSV"));
  expect(readFileSync(join(folder, "arms.CSV"), "utf8").split(/\s+/, 2)).toEqual([
    "station",
    "ARM0",
  ]);
  await spoolhouse(["select", location, "--columns", "nothing", "-o", join(folder, "bad.csv")]);
  expect(readdirSync(folder)).toEqual(["arms.CSV"]);
});

test.each([
  [["staton=ARM1"], /station/],
  [["shot=7..3"], /backwards|above|before/],
  [["--limit", "-1"], /whole number/],
  [["--format", "xls"], /csv/],
  [["--as-of", "99"], /99/],
])("select %j is bad usage", async (args, message) => {
  const { status, stdout, stderr } = await spoolhouse(["select", location, ...args]);
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test("reading a place that is no index says so, and makes nothing", async () => {
  const place = join(scratchFolder(), "typo");
  const { status, stderr } = await spoolhouse(["select", place]);
  expect(status).toBe(1);
  expect(stderr).toContain(place);
  expect(existsSync(place)).toBe(false);
});
