import { deepStrictEqual, ok, strictEqual } from "node:assert";
import { cpSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { Index } from "spoolhouse";
import type { Bench, Suite } from "../bench.js";
import { cli, median, withIndex } from "../measure.js";
import { bodyOf, startServer } from "../server.js";
import { patchAt, patches, windowAt } from "../workload.js";

const CLIENTS = 32;
const DURATION_MS = 30_000;
/** One file from each arm. */
const BATCH = 4;
const WRITER_PAUSE_MS = 250;
const COMPACTOR_PAUSE_MS = 2000;

interface Answer {
  ms: number;
  shot: number;
  version: number;
  rows: number;
}

interface Row {
  source_path: string;
  mtime_ns: string;
  attrs: Record<string, unknown>;
}

/** Every field that differs between patches. The times are in the path. */
const varying = ({ source_path, mtime_ns, attrs }: Row | ReturnType<typeof patchAt>): string => {
  const values = ["station", "shot", "temperature", "triggered"].map((name) => {
    const attr = attrs[name];
    return (attr as { value?: unknown }).value ?? attr;
  });
  return [source_path, mtime_ns, ...values].join();
};

/** Checks the rows that came. How many should have come depends on the version: see `checkCounts`. */
async function askWindow(url: string, shot: number): Promise<Answer> {
  const { from, to, answer } = windowAt(shot);
  const ends = [from, to].map((time) => new Date(Number(time / 1_000_000n)).toISOString());
  const start = performance.now();
  const body = await bodyOf(`${url}/api/v1/patches?select=time=${ends.join("..")}&limit=1000`);
  const ms = performance.now() - start;
  const { version, rows } = JSON.parse(body) as { version: number; rows: Row[] };
  deepStrictEqual(rows.map(varying), answer.slice(0, rows.length).map(patchAt).map(varying));
  return { ms, shot, version, rows: rows.length };
}

/** `sizes` has the number of patches from each version on, in order. */
function checkCounts(answers: readonly Answer[], sizes: readonly [number, number][]): void {
  for (const { shot, version, rows } of answers) {
    const [, size] = sizes.findLast(([since]) => since <= version)!;
    strictEqual(rows, windowAt(shot).answer.filter((n) => n < size).length);
  }
}

async function compactions(index: Index): Promise<number> {
  let count = 0;
  for await (const { operation } of index.log()) if (operation === "compact") count++;
  return count;
}

async function underLoad(index: Index, location: string, total: number, flags: string[]) {
  const server = await startServer(location, flags);
  const start = performance.now();
  const repeat = async (pauseMs: number, job: () => Promise<unknown>): Promise<void> => {
    while (performance.now() - start < DURATION_MS) await job().then(() => setTimeout(pauseMs));
  };
  const answers: Answer[] = [];
  const errors: unknown[] = [];
  const memory: number[] = [];
  const sizes: [version: number, patches: number][] = [[0, total]];
  let asked = 0;
  let seconds = 0;

  const ask = async (): Promise<void> => {
    // One in four is for the newest minutes, which the writer and the compactor are changing.
    const newest = sizes.at(-1)![1] / BATCH - 30;
    const shot = ++asked % 4 === 0 ? newest : (asked * 7919) % (total / BATCH - 60);
    await askWindow(server.url, shot).then(
      (answer) => answers.push(answer),
      (error) => errors.push(error),
    );
    seconds = (performance.now() - start) / 1000;
  };
  const write = async (): Promise<void> => {
    const [, size] = sizes.at(-1)!;
    const { version } = await index.append(patches(size + BATCH, size));
    sizes.push([version, size + BATCH]);
  };
  await Promise.all([
    ...Array.from({ length: CLIENTS }, () => repeat(0, ask)),
    repeat(WRITER_PAUSE_MS, write),
    repeat(COMPACTOR_PAUSE_MS, () => cli(["compact", location])),
    repeat(500, async () => memory.push(server.memoryMiB())),
  ]).finally(server.stop);

  checkCounts(answers, sizes);
  const compacted = await compactions(index);
  ok(compacted > 0, "The compactor never committed.");
  return { answers, errors, memory, seconds, appended: sizes.length - 1, compacted };
}

async function onCopy(bench: Bench, ...flags: string[]) {
  const location = bench.newPlace();
  cpSync((await bench.index()).location, location, { recursive: true });
  return withIndex(location, (index) => underLoad(index, location, bench.total, flags));
}

export const load: Suite = async function* (bench) {
  const { answers, errors, memory, seconds, appended, compacted } = await onCopy(bench);
  if (errors.length > 0) console.error(errors[0]);
  const times = answers.map(({ ms }) => ms).sort((a, b) => a - b);
  const name = `Ten-minute windows, during ${appended} appends and ${compacted} compactions`;
  yield { name, value: answers.length / seconds, unit: "a second", target: { atLeast: 150 } };
  yield { name: "Median", value: median(times), unit: "ms" };
  yield { name: "p99", value: times[Math.ceil(times.length * 0.99) - 1]!, unit: "ms" };
  yield { name: "Failed or wrong", value: errors.length, unit: "requests", target: { atMost: 0 } };

  // The first third is left out, as the server is still warming up.
  const third = Math.floor(memory.length / 3);
  yield {
    name: "The server's memory, in the last 10 s",
    value: median(memory.slice(-third)),
    unit: "MiB",
    baseline: { name: "the 10 s before", value: median(memory.slice(third, -third)) },
    target: { atMost: 1.2 },
  };

  const uncached = await onCopy(bench, "--patch-cache-mib", "0");
  deepStrictEqual(uncached.errors, []);
  yield {
    name: "Windows with no parts in memory, as when they are spread over a far larger index",
    value: uncached.answers.length / uncached.seconds,
    unit: "a second",
  };
};
