import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { MUTATIONS, mutate } from "./mutations.js";
import { type Operation, type Schedule, schedulesIn } from "./schedule.js";
import { outcomesOf } from "./simulate.js";

const schedules = schedulesIn();

/** Thirty random schedules may draw a kind too seldom for it to land, so one schedule has each. */
const COMMON: Operation[] = [
  { kind: "append", paths: ["a", "b"], patches: 1, observes: false },
  { kind: "repair", part: 0 },
  {
    kind: "append-together",
    appends: ["a", "b"].map((path) => ({
      kind: "append",
      paths: [path],
      patches: 1,
      observes: false,
    })),
  },
  { kind: "remove", paths: ["a"] },
  { kind: "rebuild", files: { b: 1, e: 2 } },
  { kind: "update", files: { c: 1 } },
  { kind: "reconcile", files: { b: 2, d: 3 } },
  { kind: "set-zone", zone: "UTC" },
  { kind: "set-layout", description: "new" },
  { kind: "add-to-set", name: "raw", paths: ["d"] },
  { kind: "compact" },
  { kind: "vacuum", keepHours: 0 },
  { kind: "create-set", name: "picks", inputs: [] },
  { kind: "invalidate-set", name: "picks" },
];

const IN_TURN: Schedule = {
  seed: 0,
  faultPercent: 0,
  format: 2,
  intervals: { segment: 2 },
  processes: [{ skewHours: 0, operations: COMMON }],
};

test("racing, failing processes leave what a plain model would", { timeout: 0 }, async () => {
  const totals = new Map<string, number>();
  await fc.assert(
    fc.asyncProperty(schedules, async (schedule) => {
      for (const outcome of await outcomesOf(schedule)) {
        totals.set(outcome, (totals.get(outcome) ?? 0) + 1);
      }
    }),
    // A shrunken schedule interleaves differently, so shrinking is slow and seldom helps.
    { numRuns: 30, examples: [[IN_TURN]], endOnFailure: true },
  );
  for (const { kind } of COMMON) {
    const name = kind === "append-together" ? "shared-append" : kind;
    expect(totals.get(`${name} ok landed`), kind).toBeGreaterThan(0);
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
