import { deepStrictEqual } from "node:assert";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { type Index, openIndex } from "spoolhouse";
import { patchAt, type Question } from "./workload.js";

export const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export const CLI = here("../dist/cli/main.js");

export const median = (values: readonly number[]): number =>
  values.toSorted((a, b) => a - b)[values.length >> 1]!;

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Median milliseconds of each job. They take turns, so that a busy moment slows them alike. */
export async function medians<Name extends string>(
  runs: number,
  jobs: Record<Name, () => unknown>,
): Promise<Record<Name, number>> {
  const entries = Object.entries<() => unknown>(jobs);
  const times = entries.map((): number[] => []);
  for (let run = 0; run < runs; run++) {
    for (const [i, [, job]] of entries.entries()) times[i]!.push(await timed(job));
  }
  return Object.fromEntries(entries.map(([name], i) => [name, median(times[i]!)])) as never;
}

export async function run(command: string, args: string[], env = {}): Promise<string> {
  const child = spawn(command, args, { env: { ...process.env, ...env } });
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  if (status !== 0) throw new Error(`${command} ${args.join(" ")} failed:\n${stderr}`);
  return stdout;
}

export const cli = (args: string[], env = {}): Promise<string> =>
  run(process.execPath, [CLI, ...args], env);

export interface TaskResult {
  ms: number;
  peakMiB: number;
}

/** Runs a job of `task.ts` in a process of its own, so that its peak memory is its own. */
export async function task(...args: (string | number)[]): Promise<TaskResult> {
  const node = ["--import", "tsx", here("task.ts"), ...args.map(String)];
  return JSON.parse(await run(process.execPath, node));
}

export async function withIndex<T>(location: string, work: (index: Index) => Promise<T>) {
  const index = await openIndex(location, { create: true });
  try {
    return await work(index);
  } finally {
    await index.close();
  }
}

/** Checks the answer against the generator, and returns the job to time: open, then ask. */
export async function checkedQuery(location: string, { selectors, answer }: Question) {
  const job = () => withIndex(location, (index) => index.select(selectors).toArray());
  deepStrictEqual(await job(), answer.map(patchAt));
  return job;
}

/** A script that only opens DuckDB, in the quickest way there is. */
export const DUCKDB_START = `require("@duckdb/node-api").DuckDBInstance.create()
  .then((instance) => instance.connect()).then((connection) => connection.run("SELECT 1"))`;

/** Runs a statement in a process that does nothing else. */
export const duckdb = (sql: string): Promise<string> =>
  run(process.execPath, ["-e", DUCKDB_START.replace('"SELECT 1"', "process.argv[1]"), sql]);
