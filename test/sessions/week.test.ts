/** A week of PRODML files from three arms, with restarts, changed settings and one arm that dies. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { openIndex, type Server, updateArchive } from "../../src/index.js";
import { formatTime, parseTime } from "../../src/model/time.js";
import { writeProdml } from "../fixtures/hdf5/prodml.js";
import { jsonLines, spoolhouse } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";
import { holesIn, ms, timeAt } from "./observatory.js";

const HOUR = 3_600_000;
const FILE_HOURS = 6;

/** Each is a station, its hours from and to, its acquisition id, and its settings. */
const ACQUISITIONS = [
  ["ARM1", 0, 30, "f", {}],
  ["ARM1", 32, 80, "c", { gaugeLength: 20 }],
  ["ARM1", 85, 168, "a", {}],
  ["ARM2", 0, 50, "e", {}],
  ["ARM2", 51, 100, "d", {}],
  ["ARM2", 100, 120, "b", { rate: 0.2 }],
  ["ARM2", 125, 168, "g", { rate: 0.2, channels: 8 }],
  ["ARM3", 0, 60, "h", {}],
] as const;

const GAPS = [
  "ARM1 30 32 acquisition_id,gauge_length",
  "ARM1 80 85 acquisition_id,gauge_length",
  "ARM2 50 51 acquisition_id",
  "ARM2 120 125 acquisition_id,distance",
  "ARM3 60 168 open",
];
const FRACTIONS = [161 / 168, 162 / 168, 60 / 168];
const WEEK = "time=2024-01-01..2024-01-08";

const archive = scratchFolder();
const command = async (name: string, ...args: string[]) => {
  const { stdout, ...rest } = await spoolhouse([name, archive, ...args, "--format", "jsonl"]);
  return { rows: jsonLines(stdout), ...rest };
};

const hourOf = (time: bigint | string): number =>
  ms(parseTime(String(time)) ?? BigInt(time)) / HOUR;
const spelled = (rows): string[] =>
  rows.map(({ station, stream, start, end, open, changed }) =>
    [station ?? stream.attrs.station, hourOf(start), hourOf(end), open ? "open" : changed].join(
      " ",
    ),
  );
const fractionsOf = (rows): number[] => rows.map(({ fraction }) => fraction);

let index: Awaited<ReturnType<typeof openIndex>>;
let server: Server;
const get = (path: string) => fetch(`${server.url}/${path}`);
const api = async (path: string) => (await get(`api/v1/${path}`)).json();

beforeAll(async () => {
  for (const [station, from, to, acquisitionId, settings] of ACQUISITIONS) {
    mkdirSync(join(archive, `station=${station}`), { recursive: true });
    const options = { rate: 0.1, acquisitionId, ...settings };
    for (let hour: number = from; hour < to; hour += FILE_HOURS) {
      const samples = Math.round(Math.min(FILE_HOURS, to - hour) * 3600 * options.rate);
      const start = timeAt(hour * HOUR);
      writeProdml(join(archive, `station=${station}`, `${hour}.h5`), {
        ...options,
        start,
        samples,
      });
    }
  }
  await updateArchive(archive);
  index = await openIndex(archive);
  server = await index.serve();
  return async () => {
    await server.close();
    await index.close();
  };
});

test("the command, the library, the API and SQL list the same gaps", async () => {
  expect(spelled((await command("gaps", WEEK)).rows)).toEqual(GAPS);
  expect(spelled(await index.select(WEEK).gaps())).toEqual(GAPS);
  expect(spelled(await index.select(WEEK).gaps({ clip: true }))).toEqual(GAPS);
  expect(spelled((await api(`gaps?select=${WEEK}`)).rows)).toEqual(GAPS);
  expect(
    spelled(await index.sql("SET VARIABLE spoolhouse_until = '2024-01-08'; FROM gaps")),
  ).toEqual(GAPS);
  expect((await spoolhouse(["gaps", archive])).stdout).toContain("gauge_length 10→20");
});

test("so do the page's lanes, and FDSN", async () => {
  const times = GAPS.map((gap) => gap.split(" ").slice(0, 3).join(" "));
  const { lanes } = await api("timeline");
  const drawn = lanes.flatMap(({ label, gaps }) =>
    gaps.map(({ start, end }) => `${label.split(" ")[0]} ${hourOf(start)} ${hourOf(end)}`),
  );
  expect(drawn).toEqual(times);
  expect(lanes[2]).toMatchObject({
    spans: [{ end: formatTime(timeAt(60 * HOUR)) }],
    gaps: [{ open: true }],
  });
  const fdsn = await (await get("fdsnws/availability/1/query?format=json")).json();
  const holes = holesIn(fdsn, (station) => station);
  expect(holes.map(({ line, start, end }) => `${line} ${start / HOUR} ${end / HOUR}`)).toEqual(
    times.slice(0, -1),
  );
});

test("they all give the same coverage", async () => {
  expect(fractionsOf((await command("coverage", WEEK)).rows)).toEqual(FRACTIONS);
  expect(fractionsOf(await index.select(WEEK).coverage())).toEqual(FRACTIONS);
  expect(fractionsOf((await api(`coverage?select=${WEEK}`)).rows)).toEqual(FRACTIONS);
  expect(fractionsOf((await api("timeline")).lanes)).toEqual(FRACTIONS);
  const inSql =
    "SELECT sum(length) / 3600e9 / 168 AS fraction FROM sessions GROUP BY line_id ORDER BY line_id";
  expect(fractionsOf(await index.sql(inSql))).toEqual(FRACTIONS);
  const hoursADay = [72, 70, 59, 43, 48, 43, 48];
  expect(fractionsOf((await api("calendar")).days)).toEqual(hoursADay.map((hours) => hours / 72));
});

test("a window inside the dead arm's outage keeps its lane", async () => {
  const { lanes } = await api("timeline?select=time=2024-01-07..2024-01-08");
  expect(lanes[2]).toMatchObject({ fraction: 0, spans: [], gaps: [{ open: true }] });
});

test("status exits with 1 if a line is stale, or if none matches", async () => {
  const sinceFriday = `${Date.now() - Date.UTC(2024, 0, 5)}ms`;
  const all = await command("status", "--max-age", sinceFriday);
  expect(all).toMatchObject({ status: 1, stderr: expect.stringContaining("1 of 3 lines") });
  expect(all.rows).toMatchObject([
    { station: "ARM1", stale: false },
    { station: "ARM2", stale: false, distance_count: 8 },
    { station: "ARM3", stale: true, last_sample: "2024-01-03T11:59:50.000000000Z" },
  ]);
  expect((await command("status", "station!=ARM3", "--max-age", sinceFriday)).status).toBe(0);
  expect((await command("status", "station=ARM9")).status).toBe(1);
});

test("the server's ages, metrics and `now` follow the clock, though the index stays the same", async () => {
  const clock = vi.spyOn(Date, "now");
  const stale = async () => (await api("status?max_age=1m")).rows.map((row) => row.stale);
  const recent = async () => (await api("count?select=time=now-1m..")).count;
  try {
    clock.mockReturnValue(Date.UTC(2024, 0, 8));
    expect([await stale(), await recent()]).toEqual([[false, false, true], 2]);
    const first = await api("status?limit=2");
    clock.mockReturnValue(Date.UTC(2024, 0, 8, 0, 5));
    expect([await stale(), await recent()]).toEqual([[true, true, true], 0]);
    const { rows } = await api(`status?limit=2&cursor=${first.next}`);
    expect(rows).toMatchObject([{ station: "ARM3", age: String((108 * 3600 + 10) * 1e9) }]);
    const metrics = await (await get("metrics?max_age=1h")).text();
    expect(metrics).toMatch(/^spoolhouse_line_age_seconds\{.*station="ARM1".*\} 310$/m);
    expect(metrics).toMatch(/^spoolhouse_line_stale\{.*station="ARM3".*\} 1$/m);
    expect(metrics).toMatch(/^spoolhouse_lines 3$/m);
  } finally {
    clock.mockRestore();
  }
});
