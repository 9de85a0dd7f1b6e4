import { rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.js";
import { type Schedule, schedules } from "./schedule.js";
import { simulate } from "./simulate.js";

/** For the long mode: `SPOOLHOUSE_SCHEDULES=10000 npm run test:seeds -- test/simulation`. */
const numRuns = Number(process.env.SPOOLHOUSE_SCHEDULES ?? 30);

async function outcomesOf(schedule: Schedule): Promise<string[]> {
  const folder = scratchFolder();
  try {
    return await simulate(schedule, folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

test("racing, failing processes leave what a plain model would", { timeout: 0 }, async () => {
  const tally = new Map<string, number>();
  let runs = 0;
  await fc.assert(
    fc.asyncProperty(schedules, async (schedule) => {
      for (const outcome of await outcomesOf(schedule)) {
        tally.set(outcome, (tally.get(outcome) ?? 0) + 1);
      }
      if (++runs % 250 === 0) process.stderr.write(`${runs} schedules passed\n`);
    }),
    // A shrunken schedule interleaves differently, so shrinking is slow and seldom helps.
    { numRuns, endOnFailure: true },
  );
  if (process.env.SPOOLHOUSE_SCHEDULES) console.table(Object.fromEntries([...tally].sort()));
  const kinds =
    "append remove update reconcile set-pattern upgrade compact vacuum create-set invalidate-set";
  for (const kind of kinds.split(" ")) {
    expect(tally.get(`${kind} ok landed`), kind).toBeGreaterThan(0);
  }
});

test("a schedule runs the same way twice, so a failure can be replayed", async () => {
  for (const sample of fc.sample(schedules, 2)) {
    const schedule = { ...sample, faultPercent: 30 };
    expect(await outcomesOf(schedule)).toEqual(await outcomesOf(schedule));
  }
});
