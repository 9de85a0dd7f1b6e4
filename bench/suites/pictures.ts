import { deepStrictEqual, ok, strictEqual } from "node:assert";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { formatTime, updateArchive } from "spoolhouse";
import type { Bench, Suite } from "../bench.js";
import { CLI, cli, here, median, medians, run, timed, withIndex } from "../measure.js";
import { copyToMinio, hasMinio, metered } from "../minio.js";
import { CHANNELS, FILE_LENGTH, FIRST_SAMPLE, writeYear } from "../overview-year.js";
import { python } from "../python.js";
import type { Result } from "../report.js";
import { SECOND } from "../workload.js";

const [HOUR, DAY] = [3600n * SECOND, 86_400n * SECOND];

const PRINT_PEAK = `data:text/javascript,import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => console.log(process.resourceUsage().maxRSS / 1024))`;

async function job(...args: (string | number)[]): Promise<{ ms: number; seconds: number }> {
  const output = await python([here("python_overview.py"), ...args.map(String)]);
  return JSON.parse(output.trim().split("\n").at(-1)!);
}

async function* making(bench: Bench, dtype: string, gigabytes: number): AsyncIterable<Result> {
  const folder = bench.newPlace();
  const fileBytes = dtype === "int16" ? 1e7 : 2e7;
  const files = Math.max(
    2,
    Math.round((gigabytes * 1e9 * Math.min(1, bench.total / 1e6)) / fileBytes),
  );
  await job("write", folder, files, dtype);
  const [times, peaks] = [[] as number[], [] as number[]];
  for (let turn = 0; turn < 3; turn++) {
    const index = bench.newPlace();
    await updateArchive(folder, { index });
    const making = async () => {
      const output = await run(process.execPath, ["--import", PRINT_PEAK, CLI, "overview", index]);
      peaks.push(Number(output.trim().split("\n").at(-1)));
    };
    times.push(await timed(making));
    const width = 10 * files;
    const picture = await withIndex(index, (own) =>
      own.select().waterfall({ width, height: 1000 }),
    );
    deepStrictEqual([picture.level, picture.columns], ["1s", width]);
    ok(picture.values.every((value, at) => Math.abs(value / ((at % 1000) + 1) - 1) < 1e-4));
  }
  const name = `The overview of ${(files * fileBytes) / 1e9} GB of ${dtype}, whole process`;
  for (const [peer, title, faster] of [
    ["numpy", "NumPy's loop", 3],
    ["dascore", "DASCore 0.1.24", 6],
  ] as const) {
    const { ms, seconds } = await job(peer, folder);
    strictEqual(seconds, 10 * files);
    const target = dtype === "int16" && { target: { faster } };
    yield {
      name,
      value: median(times),
      unit: "ms",
      baseline: { name: title, value: ms },
      ...target,
    };
  }
  yield {
    name: "Its peak memory",
    value: Math.max(...peaks),
    unit: "MiB",
    target: { atMost: 1024 },
  };
  rmSync(folder, { recursive: true });
}

async function* drawing(bench: Bench): AsyncIterable<Result> {
  const days = Math.max(2, Math.round(365 * Math.min(1, bench.total / 1e6)));
  const span = (start: bigint, length: bigint) => ({ start, end: start + length });
  const year = span(FIRST_SAMPLE, BigInt(days) * DAY);
  const middle = FIRST_SAMPLE + BigInt(days >> 1) * DAY;
  const coarsest = days >= 150 ? "6h" : days >= 25 ? "1h" : days >= 5 ? "10m" : "1m";
  const pictures = [
    { title: "an hour", level: "1s", window: span(middle, HOUR) },
    { title: "a day", level: "1m", window: span(middle, DAY) },
    { title: `${days} days`, level: coarsest, window: year },
  ];
  const archive = bench.newPlace();
  mkdirSync(archive);
  const location = join(archive, ".spoolhouse");
  await writeYear(
    location,
    year,
    Object.fromEntries(pictures.map(({ level, window }) => [level, window])),
  );

  const draw =
    ({ level, window }: (typeof pictures)[number]) =>
    async () => {
      const time = [window.start, window.end] as const;
      const picture = await withIndex(location, (index) => index.select({ time }).waterfall());
      deepStrictEqual([picture.level, picture.rows, picture.pending], [level, 800, []]);
      // Each row is the root mean square of five channels.
      for (const cell of [0, picture.values.length - 1]) {
        const centre = (CHANNELS / 800) * (cell % 800) + 3;
        ok(Math.abs(picture.values[cell]! / Math.sqrt(centre ** 2 + 2) - 1) < 1e-5);
      }
    };
  async function select(): Promise<void> {
    const time = [middle, middle + 600n * SECOND - 1n] as const;
    const found = await withIndex(location, (index) => index.select({ time }).toArray());
    strictEqual(BigInt(found.length), (600n * SECOND) / FILE_LENGTH);
  }
  const times = await medians(11, {
    select,
    ...Object.fromEntries(pictures.map((one) => [one.title, draw(one)])),
  });
  const timeOf = (title: string) => times[title as "select"];
  const nameOf = (title: string) => `A picture 1,200 by 800, of ${title} of 4,000 channels`;
  for (const { title } of pictures) {
    const baseline = { name: "a ten-minute window", value: times.select };
    yield {
      name: nameOf(title),
      value: timeOf(title),
      unit: "ms",
      baseline,
      target: { atMost: 20 },
    };
  }
  const { title } = pictures[2]!;
  const baseline = { name: "of an hour", value: timeOf("an hour") };
  yield { name: nameOf(title), value: timeOf(title), unit: "ms", baseline, target: { atMost: 2 } };

  if (!hasMinio) return;
  const remote = await copyToMinio(archive);
  for (const { title, window } of pictures) {
    const time = `time=${formatTime(window.start)}..${formatTime(window.end)}`;
    const file = `${bench.newPlace()}.png`;
    // The raw files do not exist, so the command fails unless it can read the overview.
    const { requests } = await metered(0, (env) =>
      cli(["waterfall", remote, time, "-o", file], env),
    );
    yield {
      name: `A picture of ${title} from MinIO, cold`,
      value: requests,
      unit: "requests",
      target: { atMost: 30 },
    };
  }
}

export const pictures: Suite = async function* (bench) {
  yield* making(bench, "int16", 5);
  yield* making(bench, "float32", 1);
  yield* drawing(bench);
};
