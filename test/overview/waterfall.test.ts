import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { formatTime, type ServeOptions } from "../../src/index.js";
import { afterEachFile } from "../support/after-each-file.js";
import { spoolhouse } from "../support/cli.js";
import { SECOND } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";
import {
  archiveWith,
  at,
  CHANNELS,
  deviation,
  differences,
  dueDeviations,
  RATE,
  secondsOf,
  usual,
  writeSeconds,
} from "./recording.js";

const { archive, index } = await archiveWith((archive) => {
  writeSeconds(archive, 0, 20);
  writeSeconds(archive, 30, 3600);
  writeSeconds(archive, 0, 10, { station: "B", rate: 100, spacing: 2 });
  writeSeconds(archive, 10, 20, { station: "B", rate: 50, channels: 11 });
});
const during = (station: string, from: number, to: number) =>
  index.select({ station, time: [at(from), at(to)] });

test("the closest zoom has the signed samples at their own times, and gaps keep their width", async () => {
  const picture = await during("A", 18.1, 32).select("distance=1..3").waterfall();
  expect(picture).toMatchObject({
    ...{ statistic: "samples", level: "raw", start: at(18.25), end: at(32), step: SECOND / 4n },
    ...{
      rows: 3,
      dim: "distance",
      dim_units: "m",
      dim_start: 0.5,
      dim_end: 3.5,
      units: "1/s",
      pending: [],
    },
  });
  const due = picture.values.map((_, cell) => {
    const row = 73 + Math.floor(cell / 3);
    return row >= 20 * RATE && row < 30 * RATE ? Number.NaN : usual(row, 1 + (cell % 3));
  });
  expect(picture.values).toEqual(due);
  expect((await during("A", 22, 28).waterfall()).values.every(Number.isNaN)).toBe(true);
});

test("between samples and seconds, a column has the deviation of its samples", async () => {
  const picture = await during("B", 2, 4).waterfall({ width: 10, height: 3 });
  expect(picture).toMatchObject({
    statistic: "std",
    columns: 10,
    rows: 3,
    dim_start: -1,
    dim_end: 11,
  });
  const of = (column: number, channel: number) =>
    deviation(Array.from({ length: 20 }, (_, row) => usual(200 + 20 * column + row, channel)));
  const due = picture.values.map((_, cell) => {
    const [column, row] = [Math.floor(cell / 3), cell % 3];
    return Math.hypot(of(column, 2 * row), of(column, 2 * row + 1)) / Math.SQRT2;
  });
  expect(differences(picture.values, due)).toEqual([]);
});

test("a change of rate and spacing leaves no stripes", async () => {
  const picture = await during("B", 9.9, 10.1).waterfall();
  expect(picture).toMatchObject({ columns: 20, rows: 11 });
  expect(picture.values.some(Number.isNaN)).toBe(false);
  expect([0, 10, 11].map((column) => picture.values[column * 11 + 4])).toEqual([
    usual(990, 2),
    usual(500, 4),
    usual(500, 4),
  ]);
});

test("what lies beyond the budget is pending, and the newest is drawn", async () => {
  const warnings: string[] = [];
  const maxBytes = 1000 * RATE * CHANNELS * 2;
  const picture = await index
    .select("station=A")
    .waterfall({ width: 360, maxBytes, onWarning: (text) => warnings.push(text) });
  expect(
    picture.pending.map(({ start, end }) => [secondsOf(start), Math.ceil(secondsOf(end))]),
  ).toEqual([
    [0, 20],
    [30, 2600],
  ]);
  expect(differences(picture.values, dueDeviations(picture, [[2600, 3600]]))).toEqual([]);
  expect(warnings).toEqual([
    expect.stringMatching(/^43m\d+.*s of the picture is not drawn.*Run `overview`/),
  ]);
});

test("it says what to change", async () => {
  await expect(index.select().waterfall()).rejects.toThrow(/2 lines match: "A .*", "B /);
  await expect(index.select().waterfall({ lane: "C" })).rejects.toThrow(
    /No line has the label "C"/,
  );
  await expect(index.select("station=C").waterfall()).rejects.toThrow(/nothing to draw/);
  await expect(index.select("station=A").waterfall({ width: 0 })).rejects.toThrow(
    /width is a whole number from 1/,
  );
  await expect(index.select("station=A").inUnits("m").waterfall()).rejects.toThrow(
    /cannot be given in m/,
  );
});

test("the command writes a PNG in which a gap is blank", async () => {
  const file = join(scratchFolder(), "a.png");
  const window = `time=${formatTime(at(0))}..${formatTime(at(50))}`;
  expect(await spoolhouse(["waterfall", archive, "station=A", window, "-o", file])).toMatchObject({
    stderr: "",
  });
  const { width, height, data } = PNG.sync.read(readFileSync(file));
  const isWhite = (x: number) => data.readUInt32BE(4 * ((height >> 1) * width + x)) === 0xffffffff;
  // The plot starts 80 pixels in, and has 12 for each second.
  expect([19, 21, 29, 31].map((second) => isWhite(80 + 12 * second))).toEqual([
    false,
    true,
    true,
    false,
  ]);
});

async function served(options: ServeOptions, own = index) {
  const server = await own.serve(options);
  afterEachFile(() => server.close());
  return async (route: string, headers = {}) => {
    const response = await fetch(`${server.url}/api/v1/${route}`, { headers });
    const isJson = response.headers.get("content-type")?.includes("json");
    return {
      status: response.status,
      body: isJson ? await response.json() : await response.arrayBuffer(),
    };
  };
}

const floatsIn = (text: string) =>
  new Float32Array(new Uint8Array(Buffer.from(text, "base64")).buffer);

test("the API gives a lane's picture and a channel's trace, behind the token", async () => {
  const get = await served({ samples: true, token: "secret" });
  const ask = (route: string) => get(route, { authorization: "Bearer secret" });
  const { label } = (await ask("timeline")).body.lanes[0];
  const view = `lane=${encodeURIComponent(label)}&start=${formatTime(at(1))}&end=${formatTime(at(3))}`;
  expect((await get(`waterfall?${view}`)).status).toBe(401);
  expect((await ask("totals")).body.samples).toBe(true);
  const { body } = await ask(`waterfall?${view}&distance_min=2`);
  expect(body).toMatchObject({ columns: 8, rows: 4, step: "250000000", dim_extent: [0, 5] });
  expect(floatsIn(body.values)).toEqual(
    (await during("A", 1, 3).select("distance=2..").waterfall()).values,
  );
  const trace = (await ask(`trace?${view}&distance=3.4`)).body;
  expect([...floatsIn(trace.values)]).toEqual(
    Array.from({ length: 8 }, (_, row) => usual(4 + row, 3)),
  );
  expect(
    PNG.sync.read(Buffer.from((await ask(`waterfall?${view}&format=png`)).body)).width,
  ).toBeGreaterThan(600);
  for (const bad of ["trace?", "waterfall?width=9000&", "waterfall?max_bytes=1e12&"])
    expect((await ask(bad + view)).status).toBe(400);
});

test("a server reads only when told to, under its roots, and within its budget", async () => {
  const off = await served({});
  expect(await off("waterfall?select=station=A")).toMatchObject({
    status: 403,
    body: { message: expect.stringContaining("--samples") },
  });
  expect((await off("totals")).body.samples).toBe(false);

  const onlyB = await served({ samples: [join(archive, "station=B")] });
  expect((await onlyB("waterfall?select=station=B")).status).toBe(200);
  for (const zoom of ["", `&end=${formatTime(at(2))}`]) {
    const { status, body } = await onlyB(`waterfall?select=station=A${zoom}`);
    expect([
      status,
      body.message.includes("outside the roots"),
      body.message.includes(archive),
    ]).toEqual([500, true, false]);
  }

  const linked = await archiveWith((folder) =>
    symlinkSync(join(archive, "station=A/0.h5"), join(folder, "link.h5")),
  );
  expect((await (await served({ samples: true }, linked.index))("waterfall")).status).toBe(500);

  const { body } = await (await served({ samples: true, maxSampleBytes: 0 }))(
    "waterfall?select=station=A",
  );
  expect([body.pending.length, floatsIn(body.values).every(Number.isNaN)]).toEqual([2, true]);
});
