import { equal, ok } from "node:assert";
import { openIndex } from "spoolhouse";
import type { Suite } from "../bench.js";
import { medians, task, withIndex } from "../measure.js";
import { startOf } from "../workload.js";

/** The milliseconds to revert one of so many one-file corrections, which applies all the others afresh. */
async function revertAmong(rules: number, location: string): Promise<number> {
  const index = await openIndex(location, { create: true });
  const record = (source_path: string) => ({ source_path, attrs: { station: "A" } });
  await index.append([record("first")]);
  for (let file = 0; file < rules; file++) {
    await index
      .select(`source_path=${file}.h5`)
      .correct({ attrs: { station: "B" }, reason: "Log" });
  }
  await index.append(Array.from({ length: 2000 }, (_, file) => record(`${file}.h5`)));
  const started = performance.now();
  await index.revertCorrection(1);
  const ms = performance.now() - started;
  equal(await index.select("station=B").count(), rules - 1);
  await index.close();
  return ms;
}

export const corrections: Suite = async function* (bench) {
  const { total } = bench;
  const location = bench.newPlace();
  // Arm by arm, so that the compaction has every row to write, as the correction has.
  for (const arm of [0, 1, 2, 3]) await task("append-arm", location, total, arm);
  const compaction = {
    name: "full compaction",
    value: (await task("compact", location, total)).ms,
  };
  const against = { unit: "ms", baseline: compaction } as const;

  const { ms, peakMiB } = await task("correct", location, total);
  yield { name: "Shift and relabel every patch", value: ms, ...against, target: { atMost: 1 } };
  yield { name: "The same, peak memory", value: peakMiB, unit: "MiB", target: { atMost: 1024 } };

  const plain = (await bench.index()).location;
  const minutes = (index: string) => () =>
    withIndex(index, async (opened) => {
      const time = [startOf(100), startOf(160)] as const;
      ok((await opened.select({ time }).toArray()).length >= 240);
    });
  const times = await medians(41, { plain: minutes(plain), corrected: minutes(location) });
  yield {
    name: "A ten-minute window of corrected patches",
    value: times.corrected,
    unit: "ms",
    baseline: { name: "with no corrections", value: times.plain },
  };
  yield { name: "Revert it", value: (await task("revert", location, total)).ms, ...against };

  const few = await revertAmong(100, bench.newPlace());
  yield {
    name: "Revert one of 1,000 corrections",
    value: await revertAmong(1000, bench.newPlace()),
    unit: "ms",
    baseline: { name: "one of 100", value: few },
    target: { atMost: 10 },
  };
};
