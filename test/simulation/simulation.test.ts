import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { MUTATIONS, mutate } from "./mutations.js";
import { schedulesIn } from "./schedule.js";
import { outcomesOf } from "./simulate.js";

const schedules = schedulesIn();

const COMMON_KINDS =
  "append remove update reconcile compact vacuum create-set invalidate-set".split(" ");

test("racing, failing processes leave what a plain model would", { timeout: 0 }, async () => {
  const totals = new Map<string, number>();
  await fc.assert(
    fc.asyncProperty(schedules, async (schedule) => {
      for (const outcome of await outcomesOf(schedule)) {
        totals.set(outcome, (totals.get(outcome) ?? 0) + 1);
      }
    }),
    // A shrunken schedule interleaves differently, so shrinking is slow and seldom helps.
    { numRuns: 30, endOnFailure: true },
  );
  for (const kind of COMMON_KINDS) {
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
