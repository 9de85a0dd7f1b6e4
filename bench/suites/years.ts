/** What years of a commit every 10 s cost. Figures for years are worked out from a shorter log. */
import { ok, strictEqual } from "node:assert";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Index } from "spoolhouse";
import type { Bench, Suite } from "../bench.js";
import { writeLongLog } from "../long-log.js";
import { medians, withIndex } from "../measure.js";
import { patchAt } from "../workload.js";

const A_DAY = 8640;
const THREE_YEARS = 3 * 365 * A_DAY;
const A_WEEK = 7 * A_DAY;

function sizesIn(index: string, folder: string): number[] {
  const stats = readdirSync(join(index, folder), { recursive: true, encoding: "utf8" }).map(
    (name) => statSync(join(index, folder, name)),
  );
  return stats.filter((each) => each.isFile()).map(({ size }) => size);
}

const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
const mean = (values: number[]) => sum(values) / values.length;

async function* trimming(bench: Bench): ReturnType<Suite> {
  const [location, count] = [bench.newPlace(), 3000];
  await writeLongLog(location, count);
  const commitBytes = mean(sizesIn(location, "log/000000001"));
  await withIndex(location, async (index) => {
    // The oldest version is then in the second segment.
    await index.vacuum({ keep: "15000s" });
    let commits = 0;
    for await (const { operation } of index.log()) if (operation === "append") commits++;
    strictEqual(commits, count);
  });
  strictEqual(sizesIn(location, "log").length, 1 + 1003);
  // With the default --keep: every history, a week of packs and checkpoints, and at most 2,000 slots.
  const kept = {
    histories: THREE_YEARS / 1000,
    packs: A_WEEK / 1000,
    checkpoints: A_WEEK / 100,
    slots: 2000,
  };
  const bytes =
    kept.histories * mean(sizesIn(location, "history")) +
    kept.packs * mean(sizesIn(location, "packs")) +
    kept.slots * commitBytes;
  yield {
    name: "Three years' log after a vacuum, less checkpoints, projected from 3,000 synthetic commits",
    value: bytes / 2 ** 20,
    unit: "MiB",
    target: { atMost: 2e9 / 2 ** 20 },
  };
  yield {
    name: "Its objects, with checkpoints",
    value: Math.ceil(sum(Object.values(kept))),
    unit: "objects",
    target: { atMost: 50_000 },
  };
}

async function* keys(bench: Bench): ReturnType<Suite> {
  const [young, old] = [bench.newPlace(), bench.newPlace()];
  await writeLongLog(young, 10, true);
  await writeLongLog(old, 35 * A_DAY, true);
  let n = 0;
  const append = async (index: Index) =>
    strictEqual((await index.append([patchAt(++n)], { id: `new-${n}` })).patches, 1);
  const afresh = (location: string) => () => withIndex(location, append);
  const cold = await medians(25, { young: afresh(young), old: afresh(old) });
  const warm = await withIndex(young, (a) =>
    withIndex(old, (b) => medians(1000, { young: () => append(a), old: () => append(b) })),
  );
  for (const [how, times] of Object.entries({ "Open, and append": cold, Append: warm })) {
    yield {
      name: `${how} with an id, after 35 days of keys (synthetic)`,
      value: times.old,
      unit: "ms",
      baseline: { name: "a new index", value: times.young },
      target: { atMost: 1.3 },
    };
  }
  const tables = sizesIn(old, "keys");
  ok(tables.length > 1, "the appends wrote a table");
  const bytes = sum(sizesIn(old, "ledgers")) / 1025 + mean(tables) / 1000;
  yield {
    name: "Ledgers and key tables written in a day",
    value: (bytes * A_DAY) / 2 ** 20,
    unit: "MiB",
    target: { atMost: 100e6 / 2 ** 20 },
  };
}

export const years: Suite = async function* (bench) {
  yield* trimming(bench);
  yield* keys(bench);
};
