import { ok } from "node:assert";
import type { Suite } from "../bench.js";
import { medians, task, withIndex } from "../measure.js";
import { startOf } from "../workload.js";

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
};
