import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tableFromIPC } from "apache-arrow";
import { parse } from "csv-parse/sync";
import { readParquet } from "parquet-wasm/node";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.js";
import { formatTime } from "../../src/model/time.js";
import { writeBatch } from "../../src/write/batch.js";
import { createSet, invalidateSet } from "../../src/write/sets.js";
import { createTag } from "../../src/write/tags.js";
import { spoolhouse } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";
import { bareStatusOf, indexOf, patch, type Served, served } from "./server.js";

let catalog: Catalog;
let api: Served;

beforeAll(async () => {
  catalog = await indexOf([patch("A", 0, 60), patch("A", 60, 120), patch("B", 0, 60)]);
  await createTag(catalog, "first");
  await writeBatch(catalog, { records: [patch("B", 90, 120, { size_bytes: 7 })] });
  await createSet(catalog, { name: "bad" });
  await writeBatch(catalog, { records: [patch("C", 0, 10)], set: "bad" });
  await invalidateSet(catalog, "bad", { reason: "wrong clock" });
  api = await served(catalog);
});

describe("a route gives what its command prints", () => {
  test.each([
    ["fields", "fields"],
    ["patches?select=station=B", "select station=B"],
    [
      "patches?columns=station&columns=time&as_of=first",
      "select --columns station,time --as-of first",
    ],
    ["patches?include_invalid=true", "select --include-invalid"],
    ["sessions?max_gap=1m&by=station", "sessions --max-gap 1m --by station"],
    ["gaps?min=10s", "gaps --min 10s"],
    ["coverage?bins=4&select=station=B", "coverage station=B --bins 4"],
    ["stats?by=station&of=size_bytes", "stats --by station --of size_bytes"],
    ["log", "log"],
  ])("%s", async (path, command) => {
    const [verb, ...rest] = command.split(" ");
    const { stdout } = await spoolhouse([verb!, catalog.store.location, ...rest, "--format=json"]);
    const { rows, version } = await api.json(path);
    expect(rows).not.toEqual([]);
    expect(rows).toEqual(JSON.parse(stdout));
    expect(version).toBe(path.includes("as_of") ? 1 : 6);
  });
});

test("info, count, sets, tags and health", async () => {
  const { location } = catalog.store;
  expect(await api.json("info")).toMatchObject({ version: 6, patches: 4, location });
  expect(await api.json("count?select=station=A&as_of=1")).toEqual({ version: 1, count: 2 });
  expect((await api.json("sets")).rows).toMatchObject([
    { status: "invalid", reason: "wrong clock" },
  ]);
  expect((await api.json("sets?as_of=5")).rows).toMatchObject([{ name: "bad", status: "valid" }]);
  expect((await api.json("tags")).rows).toEqual([{ name: "first", version: 1 }]);
  expect(await api.json("health")).toEqual({
    status: "ok",
    version: 6,
    queries_waiting: 0,
    downloads_waiting: 0,
  });
});

test("the totals agree with info, unreadable files included", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "cut.h5"), "\x89HDF\r\n\x1a\n", "latin1");
  await spoolhouse(["update", folder]);
  const archive = await Catalog.open(join(folder, ".spoolhouse"));
  onTestFinished(() => archive.close());
  const { json } = await served(archive);
  expect(await json("totals")).toMatchObject({ archive: folder, patches: 0, failed_sources: 1 });
  for (const params of ["", "as_of=1", "include_invalid=true"]) {
    const { samples, ...totals } = await api.json(`totals?${params}`);
    expect(samples).toBe(false);
    expect(await api.json(`info?${params}`)).toMatchObject(totals);
  }
});

test("new commits show without a restart, in remembered aggregates too", async () => {
  const live = await indexOf([patch("A", 0, 10)]);
  const { json } = await served(live);
  expect((await json("gaps")).rows).toEqual([]);
  const input = JSON.stringify(patch("A", 20, 30), (key, value) => {
    if (typeof value !== "bigint") return value;
    return key === "step" ? String(value) : formatTime(value);
  });
  expect((await spoolhouse(["append", live.store.location, "-"], { input })).status).toBe(0);
  expect(await json("gaps")).toMatchObject({ version: 2, rows: [{ length: "10000000000" }] });
});

test("an index with no patches answers every route", async () => {
  const { get, json } = await served(await indexOf());
  for (const route of ["patches", "fields", "sessions", "gaps", "coverage", "stats", "sets"]) {
    expect(await json(route)).toMatchObject({ version: 0, rows: [], next: null });
    expect((await get(`${route}?format=parquet`)).status).toBe(200);
  }
  expect(await json("timeline")).toMatchObject({ extent: null, lanes: [] });
  expect(await json("calendar")).toMatchObject({ year: null, days: [] });
});

describe("downloads", () => {
  const bytes = async (path: string) => new Uint8Array(await (await api.get(path)).arrayBuffer());
  const stations = (ipc: Uint8Array) => [...tableFromIPC(ipc).getChild("station")!];

  test("hold every row, in each format", async () => {
    const expected = ["A", "B", "A", "B"];
    const csv = await api.get("patches?format=csv");
    expect(csv.headers.get("content-disposition")).toBe('attachment; filename="patches-v6.csv"');
    expect(parse(await csv.text(), { columns: true })).toMatchObject(
      expected.map((station) => ({ station })),
    );
    expect(stations(await bytes("patches?format=arrow"))).toEqual(expected);
    const parquet = readParquet(await bytes("patches?format=parquet"));
    expect(stations(parquet.intoIPCStream())).toEqual(expected);
    expect(stations(await bytes("sessions?format=arrow"))).toEqual(["A", "B", "B"]);
  });

  test("take a limit", async () => {
    for (const route of ["patches", "sessions", "log"]) {
      const text = await (await api.get(`${route}?format=jsonl&limit=2`)).text();
      expect(text.trim().split("\n")).toHaveLength(2);
    }
  });
});

test.each([
  ["patches?selct=station=A", /^400 There is no parameter "selct".*select, as_of/],
  ["health?verbose=1", /^400 There is no parameter "verbose"/],
  ["patches?select=statoin=A", /^400 No patch has "statoin".*"station"/],
  ["patches?select=station", /^400 "station" is not a selector/],
  ["patches?select=station~(", /^400 The regex/],
  ["patches?select=statoin=A&format=csv", /^400 No patch has/],
  ["patches?columns=nope&format=csv", /^400 No patch has "nope"/],
  ["patches?limit=ten", /^400 limit cannot be "ten"/],
  ["patches?limit=0", /^400 limit cannot be "0"/],
  ["patches?limit=10001", /^400 .*at most 10,000 rows/],
  ["patches?as_of=1&as_of=2", /^400 as_of is given twice/],
  ["patches?as_of=99", /^400 There is no version 99/],
  ["patches?format=xml", /^400 format cannot be "xml".*csv, parquet, arrow/],
  ["patches?cursor=nonsense", /^400 The cursor/],
  ["gaps?min=soon", /^400 The shortest gap/],
  ["coverage?per=day&bins=2", /^400 Give/],
  ["timeline?start=today", /^400 start cannot be "today"/],
  ["timeline?start=2024-02-01&end=2024-01-01", /^400 start must be before end/],
  ["sql?query=SELECT+1", /^404 There is no route/],
  ["%zz", /^400 /],
])("%s is refused with its cause", async (path, expected) => {
  expect(await api.refusal(path)).toMatch(expected);
});

test("a client's text is never SQL", async () => {
  const select = encodeURIComponent("station=x') OR true OR ('");
  expect((await api.json(`count?select=${select}`)).count).toBe(0);
});

test("the OpenAPI document lists routes that answer, with their parameters", async () => {
  const { openapi, paths } = await api.json("openapi.json");
  expect(openapi).toBe("3.1.0");
  expect(Object.keys(paths)).toHaveLength(33);
  for (const path of Object.keys(paths)) {
    expect((await fetch(api.url + path)).status, path).toBe(bareStatusOf(path));
  }
  expect(paths["/api/v1/describe_set"].get.parameters).toContainEqual(
    expect.objectContaining({ name: "name", required: true }),
  );
  const { parameters, responses } = paths["/api/v1/gaps"].get;
  expect(parameters).toContainEqual(expect.objectContaining({ name: "select", in: "query" }));
  expect(Object.keys(responses)).toEqual(["200", "4XX", "5XX"]);
  expect(paths["/fdsnws/availability/1/query"].post.requestBody).toBeDefined();
});
