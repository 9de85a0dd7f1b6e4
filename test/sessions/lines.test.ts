import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { updateArchive } from "../../src/archive/update.js";
import { Catalog } from "../../src/catalog/catalog.js";
import type { RecordInput } from "../../src/model/record.js";
import { currentTime } from "../../src/model/time.js";
import { listCoverage } from "../../src/sessions/coverage/coverage.js";
import { listGaps } from "../../src/sessions/gaps.js";
import { listSessions } from "../../src/sessions/sessions.js";
import { listStatus } from "../../src/sessions/status.js";
import { sqlRows } from "../../src/sql/query.js";
import { writeBatch } from "../../src/write/batch.js";
import { createSet } from "../../src/write/sets.js";
import { scratchFolder } from "../support/scratch.js";
import {
  asking,
  at,
  chunksOf,
  during,
  indexOf,
  ns,
  patch,
  pathsOf,
  type Recording,
  seconds,
  spans,
} from "./archive.js";

let files = 0;
const file = (from: number, to: number, more?: Recording) =>
  patch(`${files++}`, from, to - from, more);

const gauge = (gauge_length: number, more?: Recording): Recording => ({
  ...more,
  attrs: { gauge_length, ...more?.attrs },
});
const slow = { rate: 10 };
const band = (end_frequency: number): Recording => ({ attrs: { end_frequency } });
const lone = (time: number, count: number) =>
  file(time, time + 0.001, { time: { step: null }, distance: { count, max: count - 1 } });
const trace = (station: string, from: number) =>
  file(from, from + 10, { coords: { station: { kind: "str", min: station, max: station } } });

/** Each case is a station: its files, its number of lines, and its gaps as `start-end changed`. */
const CASES: Record<string, [RecordInput[], number, string[]]> = {
  "a setting that changes and changes back": [
    [file(0, 100, gauge(10)), file(110, 200, gauge(20)), file(230, 300, gauge(10))],
    1,
    ["100-110 gauge_length", "200-230 gauge_length"],
  ],
  "a rate that changes with no gap": [[file(0, 10), file(10, 20, { rate: 500 })], 1, []],
  "a clock set back by 18 s at a restart": [
    [file(0, 600, gauge(10)), file(582, 900, gauge(20))],
    1,
    [],
  ],
  "several changes at once": [
    [file(0, 10), file(20, 30, gauge(5, { rate: 500, distance: { count: 50, max: 49 } }))],
    1,
    ["10-20 distance,gauge_length,step"],
  ],
  "a copy that goes on through the raw data's gap": [
    [file(0, 10), file(20, 30), file(0, 30, slow)],
    2,
    ["10-20 "],
  ],
  "a copy that shares an outage, and resumes first": [
    [
      ...[{}, slow].map((rate) => file(0, 100, gauge(10, rate))),
      file(201, 300, gauge(20)),
      file(200, 300, gauge(20, slow)),
    ],
    2,
    ["100-200 gauge_length", "100-201 gauge_length"],
  ],
  "raw data and a copy whose rates both double": [
    [
      file(0, 100),
      file(0, 100, slow),
      file(200, 300, { rate: 2000 }),
      file(210, 300, { rate: 20 }),
    ],
    2,
    ["100-200 step", "100-210 step"],
  ],
  "raw data that is deleted after a while": [
    [file(0, 100, gauge(10, slow)), file(200, 300, gauge(20)), file(200, 300, gauge(20, slow))],
    2,
    ["100-200 gauge_length"],
  ],
  "a copy that lags far behind the raw data": [[file(0, 1000, slow), file(900, 2000)], 2, []],
  "frequency bands": [
    [file(0, 10, band(10)), file(10, 20, band(50)), file(20, 30, band(10))],
    2,
    ["10-20 "],
  ],
  "another kind of data": [[file(0, 10), file(20, 30, { attrs: { data_type: "phase" } })], 2, []],
  "lone readings of two fibres in turn": [
    [lone(0, 50), lone(30, 80), lone(60, 50), lone(90, 80)],
    2,
    ["0-60 ", "30-90 "],
  ],
  "stations that are named by a coord": [[trace("X", 0), trace("Y", 20)], 2, []],
  "more streams at once than can be matched": [
    [...Array.from({ length: 101 }, (_, i) => file(0, 10, gauge(i))), file(20, 30, gauge(500))],
    102,
    [],
  ],
};

describe("lines, in the library and in SQL", async () => {
  const ask = await indexOf(
    Object.entries(CASES).flatMap(([station, [records]]) =>
      records.map((record) => ({ ...record, attrs: { ...record.attrs, station } })),
    ),
  );
  const sqlGaps = await sqlRows(ask.catalog, "FROM gaps");
  const sqlLines = await sqlRows(ask.catalog, "FROM line_status");
  const spell = (rows) =>
    rows.map((row) => `${seconds(row.start)}-${seconds(row.end)} ${row.changed ?? ""}`).sort();

  test.each(Object.keys(CASES))("%s", async (station) => {
    const [, lines, gaps] = CASES[station]!;
    const query = ask({ "attr.station": station });
    const own = (rows) => rows.filter((row) => row.station === station);
    expect(spell(await listGaps(query))).toEqual(gaps);
    expect(await listCoverage(query)).toHaveLength(lines);
    expect(await listStatus(query)).toHaveLength(lines);
    expect(spell(own(sqlGaps))).toEqual(gaps);
    expect(own(sqlLines)).toHaveLength(lines);
  });
});

describe("a setting that changes and changes back", async () => {
  const ask = await indexOf([
    patch("a", 0, 100, gauge(20)),
    patch("b", 100, 100, gauge(10)),
    patch("c", 230, 70, gauge(20)),
  ]);

  test("sessions come in time order, with the line's gaps", async () => {
    expect(await listSessions(ask())).toMatchObject([
      { stream: { id: 0, line: 0 }, gap_before: null, gap_after: 0n },
      { stream: { id: 1, line: 0 }, gap_before: 0n, gap_after: ns(30) },
      { stream: { id: 0, line: 0 }, gap_before: ns(30), gap_after: null },
    ]);
    expect(await pathsOf(ask("session.gap_before=1s.."))).toEqual(["c"]);
  });

  test("a maximum gap does not make the two seem side by side", async () => {
    expect(await listCoverage(ask(), { maxGap: "1h" })).toMatchObject([
      { fraction: 1, sessions: 3, changed: ["gauge_length"] },
    ]);
  });

  test("a bin has the settings of its own time", async () => {
    const bins = await listCoverage(ask(), { bins: 3 });
    expect(bins.map(({ stream }) => Number(stream.attrs.gauge_length.value))).toEqual([20, 10, 20]);
  });

  test("chunks come in time order", async () => {
    expect(spans(await chunksOf(ask(), { size: "60s", keepPartial: true }))).toEqual([
      [0, 60],
      [60, 100],
      [100, 160],
      [160, 200],
      [230, 290],
      [290, 300],
    ]);
  });

  test("an attr named in `by` parts lines", async () => {
    expect(spans(await listGaps(ask(), { by: ["gauge_length"] }))).toEqual([[100, 230]]);
  });
});

test("a set that follows another continues its line, and a copy in a set does not", async () => {
  const ask = await indexOf();
  const sets = { spring: [file(0, 10)], summer: [file(20, 30)], cleaned: [file(0, 30)] };
  for (const [set, records] of Object.entries(sets)) {
    await createSet(ask.catalog, { name: set });
    await writeBatch(ask.catalog, { records, set });
  }
  expect(await listGaps(ask())).toMatchObject([
    { stream: { attrs: { set: "spring" } }, next: { attrs: { set: "summer" } }, changed: ["set"] },
  ]);
  expect(await listStatus(ask())).toHaveLength(2);
});

test("acquisition ids part nothing, and a row keeps the one that it has", async () => {
  const id = (acquisition_id: string) => ({ attrs: { acquisition_id } });
  const ask = await indexOf([
    file(0, 10, id("z")),
    file(10, 20, id("y")),
    file(30, 40, id("y")),
    file(50, 60, id("x")),
    file(0, 10, { attrs: { station: "B", acquisition_id: "only" } }),
  ]);
  const ids = (rows) => rows.map((row) => row.acquisition_id);
  const sessions = await listSessions(ask());
  expect(ids(sessions)).toEqual([null, "y", "x", "only"]);
  expect(ids(sessions.map(({ stream }) => stream.attrs))).toEqual([...Array(3), "only"]);
  expect(ids(await sqlRows(ask.catalog, "FROM sessions"))).toEqual([null, "y", "x", "only"]);
  expect(await listGaps(ask())).toMatchObject([
    { acquisition_id: "y", changed: [] },
    { acquisition_id: null, changed: ["acquisition_id"] },
  ]);
  expect(ids(await chunksOf(ask("station=A"), { size: "10s" }))).toEqual(["z", "y", "y", "x"]);
  expect(await listSessions(ask("station=A"), { by: ["acquisition_id"] })).toHaveLength(4);
});

test.runIf(process.env.SPOOLHOUSE_CORPUS)("a restart in real files is a gap", async () => {
  const index = scratchFolder();
  await updateArchive(join(process.env.SPOOLHOUSE_CORPUS!, "awkward/restart"), { index });
  expect(spans(await listGaps(asking(await Catalog.open(index))()))).toEqual([[1, 3600]]);
});

describe("a line that has stopped", async () => {
  const ask = await indexOf([file(0, 100), file(0, 30, { attrs: { station: "B" } })]);

  test("has an open gap, however late the window", async () => {
    expect(await listGaps(ask())).toEqual([]);
    expect(await listGaps(ask(during(50, 60)))).toMatchObject([
      { start: at(30), end: at(60), open: true, next: null },
    ]);
    expect(await listGaps(ask(during(500, 600)), { clip: true })).toMatchObject(
      ["A", "B"].map((station) => ({ stream: { attrs: { station } }, start: at(500), open: true })),
    );
    expect(await listCoverage(ask(during(500, 500)))).toMatchObject([
      { fraction: 0 },
      { fraction: 0 },
    ]);
    expect(await listCoverage(ask(during(-20, -10)))).toEqual([]);
  });

  test("a window with no end runs to the latest sample of any line, or else to the present", async () => {
    expect(spans(await listGaps(ask("time=2024-01-01..")))).toEqual([[30, 100]]);
    const before = currentTime();
    const gaps = await listGaps(ask("time=2024-06-01.."));
    expect(gaps.map(({ end }) => end >= before)).toEqual([true, true]);
  });
});

describe("the present", async () => {
  const whole = Math.floor(seconds(currentTime()));
  const ask = await indexOf([
    patch("recent", whole - 960, 360, { rate: 1 }),
    patch("old", 0, 10, { attrs: { station: "B" } }),
  ]);

  test.each([
    ["time=now-1h..", "recent"],
    ["time=NOW - 1h..now", "recent"],
    ["time=..now-1h30m", "old"],
    ["time=now-15m", "recent"],
    ["time=now..now+1d", ""],
    ["time.max=now-1d..", "recent"],
    ["session.end=..now-1w", "old"],
    ["station=now", ""],
  ])("%s selects %j", async (selector, paths) => {
    expect((await pathsOf(ask(selector))).join(" ")).toBe(paths);
  });

  test("a window from now runs to now, so an arm that just died has its gap", async () => {
    const gaps = await listGaps(ask("time=now-1h.."));
    expect(gaps.map(({ start, open }) => [seconds(start), open])).toEqual([
      [whole - 600, true],
      [10, true],
    ]);
  });

  test("status gives ages, and no window hides a dead line", async () => {
    const rows = await listStatus(ask("time=now-1h.."), { maxAge: "1h" });
    expect(rows).toMatchObject([
      { last_sample: at(0) + BigInt(whole - 601) * 1_000_000_000n, stale: false },
      { last_sample: at(9.999), stale: true },
    ]);
    expect(rows[0]!.age).toBeGreaterThan(ns(600));
    await expect(listStatus(ask(), { maxAge: "5" })).rejects.toThrow("length of time");
  });

  test("a relative time on an index of dates is an error that suggests now", async () => {
    await expect(pathsOf(ask("time=-1m.."))).rejects.toThrow("time=now-1m..");
    await expect(listGaps(ask("time=-1m.."))).rejects.toThrow("time=now-1m..");
    await expect(pathsOf(ask("time=now-1.."))).rejects.toThrow("now-1h");
  });
});
