import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import fc from "fast-check";
import { expect, test } from "vitest";
import { queryRows } from "../../src/engine/duckdb.js";
import { MUTATIONS, mutate } from "./mutations.js";
import { type MixName, type Schedule, schedulesIn } from "./schedule.js";
import { simulate } from "./simulate.js";

/** For the long mode: `SPOOLHOUSE_SCHEDULES=10000 npm run test:seeds -- test/simulation`. */
const numRuns = Number(process.env.SPOOLHOUSE_SCHEDULES ?? 30);
const mix = process.env.SPOOLHOUSE_MIX as MixName | undefined;
const schedules = schedulesIn(mix);

const COMMON_KINDS =
  "append remove update reconcile compact vacuum create-set invalidate-set".split(" ");

// With a few rows a query, a disk's syncs and DuckDB's threads only cost time.
const SCRATCH = realpathSync(existsSync("/dev/shm") ? "/dev/shm" : tmpdir());
await queryRows([], "SET threads = 1");

async function outcomesOf(schedule: Schedule): Promise<string[]> {
  const folder = mkdtempSync(`${SCRATCH}/spoolhouse-simulation-`);
  try {
    return await simulate(schedule, folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

test("racing, failing processes leave what a plain model would", { timeout: 0 }, async () => {
  const totals = new Map<string, number>();
  let runs = 0;
  await fc.assert(
    fc.asyncProperty(schedules, async (schedule) => {
      for (const outcome of await outcomesOf(schedule)) {
        totals.set(outcome, (totals.get(outcome) ?? 0) + 1);
      }
      if (++runs % 250 === 0) process.stderr.write(`${runs} schedules passed\n`);
    }),
    // A shrunken schedule interleaves differently, so shrinking is slow and seldom helps.
    { numRuns, endOnFailure: true },
  );
  if (process.env.SPOOLHOUSE_SCHEDULES) console.table(Object.fromEntries([...totals].sort()));
  for (const kind of mix ? [] : COMMON_KINDS) {
    expect(totals.get(`${kind} ok landed`), kind).toBeGreaterThan(0);
  }
});

test("a schedule runs the same way twice, so a failure can be replayed", async () => {
  for (const sample of fc.sample(schedules, 2)) {
    const schedule = { ...sample, faultPercent: 30 };
    expect(await outcomesOf(schedule)).toEqual(await outcomesOf(schedule));
  }
});

test("every mutation still finds the code that it takes out", () => {
  const read = (file: string) => readFileSync(new URL(`../../${file}`, import.meta.url), "utf8");
  for (const mutation of MUTATIONS) expect.soft(() => mutate(mutation, read)).not.toThrow();
});
