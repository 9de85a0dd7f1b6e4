import { strictEqual } from "node:assert";
import { handWritten, normalised } from "../baselines.js";
import type { Suite } from "../bench.js";
import { checkedQuery, median, medians, task, withIndex } from "../measure.js";
import { middleShot, patchAt, questions, windowAt } from "../workload.js";

export const queries: Suite = async function* (bench) {
  const { total } = bench;
  const { location } = await bench.index();
  const asked = questions(total);
  for (const [key, name, faster] of [
    ["window", "Ten-minute window, all columns", 30],
    ["shot", "One shot number", 20],
    ["rare", "Boolean and glob", 5],
  ] as const) {
    const baseline = await bench.unreleased(key);
    const { ours } = await medians(41, { ours: await checkedQuery(location, asked[key]) });
    yield { name, value: ours, unit: "ms", baseline, target: { faster } };
  }

  const everything = () => withIndex(location, (index) => index.select().toArrow());
  const last = (await everything()).getChild("source_path")!.get(total - 1);
  strictEqual(last, patchAt(total - 1).source_path);
  yield {
    name: "Every row, as Arrow",
    value: (await medians(5, { everything })).everything,
    unit: "ms",
    baseline: await bench.unreleased("everything"),
    target: { faster: 25 },
  };

  const sessions: number[] = [];
  while (sessions.length < 5) sessions.push((await task("sessions", location, total)).ms);
  yield {
    name: "Sessions",
    value: median(sessions),
    unit: "ms",
    baseline: await bench.unreleased("sessions"),
    target: { faster: 50 },
  };

  const window = windowAt(middleShot(total));
  const { ours, sql, tables } = await medians(21, {
    ours: await checkedQuery(location, window),
    sql: await handWritten(location, window),
    tables: await normalised(location, bench.newPlace(), window),
  });
  const again = { name: "The window", value: ours, unit: "ms" } as const;
  yield { ...again, baseline: { name: "hand-written SQL", value: sql } };
  yield { ...again, baseline: { name: "normalised tables", value: tables } };
};
