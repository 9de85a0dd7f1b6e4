/** Questions about all of an archive's time, beside one about ten minutes of it. */
import { deepStrictEqual, strictEqual } from "node:assert";
import { createHash } from "node:crypto";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { formatTime, type PatchRecord } from "spoolhouse";
import type { Bench, Suite } from "../bench.js";
import { cli, medians, timed, withIndex } from "../measure.js";
import { copyToMinio, hasMinio, metered } from "../minio.js";
import type { Result } from "../report.js";
import { bodyOf, startServer } from "../server.js";
import { middleShot, patches, startOf, windowAt } from "../workload.js";

async function rowsOf(args: string[], env = {}): Promise<Record<string, unknown>[]> {
  return JSON.parse(await cli([...args, "--format", "json"], env));
}

/** Each checks its answer. The arms that are left have no gap. */
function commands(location: string, total: number, arms: number) {
  const each = (name: string, field: string, value: unknown, ...more: string[]) =>
    async function check(env = {}): Promise<void> {
      const rows = await rowsOf([name, location, ...more], env);
      deepStrictEqual(
        rows.map((row) => row[field]),
        Array(arms).fill(value),
      );
    };
  const end = formatTime(startOf(total / 4));
  return {
    gaps: each("gaps", "start", end, "time=2024-01-01..2100-01-01"),
    sessions: each("sessions", "patches", total / 4),
    coverage: each("coverage", "fraction", 1),
    status: each("status", "end", end),
  };
}

async function* wholeProcess(location: string, total: number, arms: number, note: string) {
  const { from, to } = windowAt(middleShot(total));
  const selector = `time=${formatTime(from)}..${formatTime(to)}`;
  const { window, ...times } = await medians(9, {
    window: async () =>
      strictEqual((await rowsOf(["select", location, selector])).length, 61 * arms),
    ...commands(location, total, arms),
  });
  for (const [name, value] of Object.entries(times)) {
    const baseline = { name: "a ten-minute window", value: window };
    const target = { atMost: 1.5 };
    yield {
      name: `\`${name}\`${note}, whole process`,
      value,
      unit: "ms",
      baseline,
      target,
    } as const;
  }
  if (!hasMinio) return;
  const { requests } = await metered(0, commands(await copyToMinio(location), total, arms).gaps);
  const name = `\`gaps\`${note} on MinIO, cold`;
  yield { name, value: requests, unit: "requests", target: { atMost: 20 } } as const;
}

async function* served(location: string): AsyncIterable<Result> {
  const server = await startServer(location);
  const first = async (path: string, list: string): Promise<number> =>
    timed(async () => strictEqual(JSON.parse(await bodyOf(server.url + path))[list].length, 4));
  try {
    // With a selector, since the server works out the unfiltered timeline as it starts.
    await bodyOf(`${server.url}/api/v1/timeline`);
    const timeline = await first("/api/v1/timeline?select=tag=raw", "lanes");
    yield { name: "The page's first timeline for a filter", value: timeline, unit: "ms" };
    const fdsn = await first("/fdsnws/availability/1/query?format=json", "datasources");
    yield { name: "FDSN's first query", value: fdsn, unit: "ms" };
  } finally {
    await server.stop();
  }
}

function* withOwnIds(total: number): Iterable<PatchRecord> {
  for (const record of patches(total)) {
    record.attrs.acquisition_id = createHash("md5").update(record.source_path).digest("hex");
    yield record;
  }
}

/** Random ids take their own 16 bytes in a part, whatever the log does. */
async function* sizeWithOwnIds(bench: Bench): AsyncIterable<Result> {
  const location = bench.newPlace();
  await withIndex(location, (index) => index.append(withOwnIds(bench.total)));
  const sizeOf = (place: string): number => {
    const commit = JSON.parse(readFileSync(join(place, "log/000000000/000000000001.json"), "utf8"));
    const parts: { run_summary: { groups: object[] } }[] = commit.add_parts;
    for (const { run_summary } of parts) strictEqual(run_summary.groups.length, 4);
    return JSON.stringify(parts.map(({ run_summary }) => run_summary)).length / bench.total;
  };
  yield {
    name: "Summaries of runs, for each patch, if each has its own acquisition id",
    value: sizeOf(location),
    unit: "bytes",
    baseline: { name: "with none", value: sizeOf((await bench.index()).location) },
  };
}

export const gaps: Suite = async function* (bench) {
  const total = bench.large ?? bench.total;
  const { location } = await bench.index(total);
  yield* wholeProcess(location, total, 4, "");
  yield* served(location);

  const cut = bench.newPlace();
  cpSync(location, cut, { recursive: true });
  const value = await timed(async () => {
    const removed = await withIndex(cut, (index) => index.select({ station: "ARM3" }).remove());
    strictEqual(removed.patches, total / 4);
  });
  yield { name: "Remove one arm of four, and summarise what is left", value, unit: "ms" };
  yield* wholeProcess(cut, total, 3, " with those retractions pending");
  yield* sizeWithOwnIds(bench);
};
