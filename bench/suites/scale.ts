import { deepStrictEqual, strictEqual } from "node:assert";
import { cpSync } from "node:fs";
import { formatTime } from "spoolhouse";
import { handWritten } from "../baselines.js";
import type { Bench, Suite } from "../bench.js";
import { checkedQuery, cli, DUCKDB_START, medians, run, task, withIndex } from "../measure.js";
import { copyToMinio, hasMinio, metered } from "../minio.js";
import type { Result } from "../report.js";
import { middleShot, patches, pathsOf, startOf, windowAt } from "../workload.js";

const against = (
  name: string,
  value: number,
  baseline: [string, number],
  atMost: number,
): Result => {
  const [other, theirs] = baseline;
  return { name, value, unit: "ms", baseline: { name: other, value: theirs }, target: { atMost } };
};

const SMALLER = "the smaller size";

async function* windowQueries(bench: Bench, small: string, large: string): AsyncIterable<Result> {
  const window = windowAt(middleShot(bench.large!));
  const times = await medians(41, {
    small: await checkedQuery(small, windowAt(middleShot(bench.total))),
    large: await checkedQuery(large, window),
    sql: await handWritten(large, window),
  });
  yield against("The window", times.large, [SMALLER, times.small], 2);
  yield against("The same", times.large, ["hand-written SQL", times.sql], 3);

  const selector = `time=${formatTime(window.from)}..${formatTime(window.to)}`;
  async function select(location: string, env = {}): Promise<void> {
    const lines = (await cli(["select", location, selector, "--format", "jsonl"], env)).trim();
    const paths = lines.split("\n").map((line) => JSON.parse(line).source_path);
    deepStrictEqual(paths, pathsOf(window.answer));
  }
  const { command, floor } = await medians(15, {
    command: () => select(large),
    floor: () => run(process.execPath, ["-e", DUCKDB_START]),
  });
  yield against("The same, whole process", command, ["starting Node and DuckDB", floor], 2.5);

  if (!hasMinio) return;
  const remote = await copyToMinio(large);
  const { requests, bytes } = await metered(0, (env) => select(remote, env));
  yield {
    name: "The same on MinIO, cold",
    value: requests,
    unit: "requests",
    target: { atMost: 15 },
  };
  yield { name: "Fetched by those", value: bytes / 1024, unit: "KiB", target: { atMost: 2048 } };
  const { slow } = await medians(5, { slow: () => metered(20, (env) => select(remote, env)) });
  yield { name: "The same with 20 ms a request, whole process", value: slow, unit: "ms" };
}

/** Arm by arm, so that every part overlaps others and compaction has to merge them all. */
async function compaction(bench: Bench, total: number) {
  const location = bench.newPlace();
  for (const arm of [0, 1, 2, 3]) await task("append-arm", location, total, arm);
  return task("compact", location, total);
}

async function* longJobs(bench: Bench): AsyncIterable<Result> {
  const reading = (job: string) => async (total: number) =>
    task(job, (await bench.index(total)).location, total);
  for (const [name, job] of [
    ["Append", (total: number) => bench.index(total)],
    ["Full compaction", (total: number) => compaction(bench, total)],
    ["Stream every row", reading("stream")],
    ["Sessions", reading("sessions")],
    ["Plan 100,000 event windows", reading("windows")],
  ] as const) {
    const [small, large] = [await job(bench.total), await job(bench.large!)];
    yield against(name, large.ms, [SMALLER, small.ms], 15);
    yield {
      name: `${name}, peak memory`,
      value: large.peakMiB,
      unit: "MiB",
      target: { atMost: 1024 },
    };
  }
}

export const scale: Suite = async function* (bench) {
  const [small, large] = [
    (await bench.index()).location,
    (await bench.index(bench.large)).location,
  ];
  yield* windowQueries(bench, small, large);
  yield* longJobs(bench);

  const day = (location: string) => async () => {
    const time = [startOf(8640), startOf(2 * 8640)] as const;
    const rows = await withIndex(location, (index) => index.select({ time }).coverage());
    deepStrictEqual(
      rows.map((row) => row.fraction),
      [1, 1, 1, 1],
    );
  };
  const coverage = await medians(11, { small: day(small), large: day(large) });
  yield against("One day's coverage", coverage.large, [SMALLER, coverage.small], 2);

  const appendTo = (location: string, next: number) => async () => {
    next += 100;
    const { replaced } = await withIndex(location, (index) =>
      index.append(patches(next, next - 100)),
    );
    strictEqual(replaced, 0);
  };
  // A copy, since later suites check their answers against the shared index.
  const [tiny, grown] = [bench.newPlace(), bench.newPlace()];
  cpSync(large, grown, { recursive: true });
  await appendTo(tiny, 0)();
  const appends = await medians(21, {
    tiny: appendTo(tiny, 100),
    large: appendTo(grown, bench.large!),
  });
  yield against("Append 100 rows", appends.large, ["a tiny index", appends.tiny], 3);
};
