import { readFileSync } from "node:fs";
import { join } from "node:path";
import { XMLParser } from "fast-xml-parser";
import { expect, test } from "vitest";
import { jsonLines, spoolhouse } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";
import { indexOf, patch, shot } from "./archive.js";

const HOSTILE = "<img src=x onerror=alert(1)>&\u001b[2J";

const { location } = await indexOf([
  patch("a", 0, 30, { attrs: { start: "early", gauge_length: 10 } }),
  patch("b", 90, 30, { attrs: { start: "early", gauge_length: 10 } }),
  patch("c", 0, 120, { attrs: { station: HOSTILE, gauge_length: 2.5 } }),
  shot("d"),
]);

const run = (command: string, ...args: string[]) => spoolhouse([command, location, ...args]);

const rows = async (command: string, ...args: string[]) =>
  jsonLines((await run(command, ...args, "--format", "jsonl")).stdout);

test("in JSON a row has the stream's attrs, and times as records have them", async () => {
  const [, first, , relative] = await rows("sessions");
  expect(first).toMatchObject({
    station: "A",
    gauge_length: 10,
    dims: ["time", "distance"],
    step: "1000000",
    distance_max: 99,
    start: "2024-01-01T00:00:00.000000000Z",
    end: "2024-01-01T00:00:30.000000000Z",
    length: "30000000000",
    patches: 1,
    gap_before: null,
    gap_after: "60000000000",
  });
  expect(relative).toMatchObject({ kind: "duration", start: "0", end: "2000000000" });
});

test("an attr does not displace a column of its name", async () => {
  expect(await rows("gaps", "--by", "station,start")).toMatchObject([
    { "attr.start": "early", start: "2024-01-01T00:00:30.000000000Z" },
  ]);
});

test("chunks list their members", async () => {
  expect(await rows("chunk", "station=A", "--size", "100s", "--max-gap", "1m")).toMatchObject([
    {
      members: [
        { source_path: "a", source_patch_id: "0", from: 0, to: 30_000 },
        { source_path: "b", source_patch_id: "0", from: 0, to: 10_000 },
      ],
    },
  ]);
  expect((await run("chunk", "source_path=a")).stdout).toContain("a[0:30000]");
});

test("coverage draws a timeline, with no control characters", async () => {
  const { stdout } = await run("coverage", "--bins", "8");
  expect(stdout).toMatch(/\n█{8} +100%\nA\n██····██ +50.00%\n/);
  expect(stdout).not.toContain("\u001b");
});

test("in the picture, users' text stays text", async () => {
  const file = join(scratchFolder(), "coverage.svg");
  expect((await run("coverage", "-o", file)).status).toBe(0);
  const parser = new XMLParser({ htmlEntities: true });
  const { svg } = parser.parse(readFileSync(file, "utf8"), true);
  expect(Object.keys(svg).sort()).toEqual(["rect", "text", "title"]);
  expect(svg.text).toEqual(
    expect.arrayContaining(["<img src=x onerror=alert(1)>&\\u001b[2J", "100%", "50.00%"]),
  );
});

test("session fields are selectors in select", async () => {
  const { stdout } = await run("select", "session.length=1m..", "--format", "jsonl");
  expect(jsonLines(stdout)).toMatchObject([{ source_path: "c" }]);
  expect((await run("select", "session.length=1m..")).status).toBe(0);
});

test.each([
  [["sessions", "--tolerance", "5s"], "--max-gap"],
  [["gaps", "time=yesterday"], "year first"],
  [["coverage", "--by", "day"], "--per day"],
  [["chunk", "--size", "ten"], "not a length"],
])("%j is bad usage", async ([command, ...args], advice) => {
  expect(await run(command!, ...args)).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(advice),
  });
});

test("answers from the log's summaries load no DuckDB", async () => {
  const { location } = await indexOf([
    patch("a", 0, 30),
    patch("b", 90, 30),
    patch("c", 0, 120, { attrs: { station: "B" } }),
  ]);
  const env = { NODE_OPTIONS: "--no-addons" };
  for (const [command, lines] of [
    ["status", 1],
    ["gaps", 1],
    ["sessions", 2],
    ["coverage", 1],
  ] as const) {
    const { stdout, stderr } = await spoolhouse(
      [command, location, "station=A", "--format", "jsonl"],
      { env },
    );
    expect([stderr, jsonLines(stdout).length]).toEqual(["", lines]);
  }
  expect((await spoolhouse(["select", location], { env })).stderr).toMatch(/addons/);
});
