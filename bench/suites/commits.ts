import { strictEqual } from "node:assert";
import pMap from "p-map";
import type { Index } from "spoolhouse";
import type { Suite } from "../bench.js";
import { task, timed, withIndex } from "../measure.js";
import { hasMinio, newPrefix } from "../minio.js";
import { patchAt } from "../workload.js";

const COMMITS = 320;
const AS_ONE_WRITER = { target: { atLeast: 1 } };

async function sharedRate(index: Index): Promise<number> {
  const append = (n: number) => index.append([patchAt(n)], { id: `${n}` });
  const ms = await timed(() => pMap(Array(COMMITS).keys(), append, { concurrency: 16 }));
  strictEqual(await index.select().count(), COMMITS);
  return COMMITS / (ms / 1000);
}

export const commits: Suite = async function* (bench) {
  const stores = { "a folder": () => bench.newPlace(), ...(hasMinio && { MinIO: newPrefix }) };
  for (const [store, newLocation] of Object.entries(stores)) {
    let alone: number | undefined;
    for (const writers of [1, 4, 16]) {
      const location = newLocation();
      await withIndex(location, async () => {});
      await Promise.all(
        Array.from({ length: writers }, (_, i) =>
          task("append-singly", location, COMMITS / writers, i),
        ),
      );
      // Timed by the log, which leaves out most of the time that the processes take to start.
      const times: bigint[] = [];
      await withIndex(location, async (index) => {
        strictEqual(await index.select().count(), COMMITS);
        for await (const commit of index.log({ limit: COMMITS })) times.push(commit.time);
      });
      const value = (COMMITS - 1) / (Number(times[0]! - times.at(-1)!) / 1e9);
      const baseline = alone === undefined ? undefined : { name: "one writer", value: alone };
      alone ??= value;
      const name = `${writers} writing to ${store}`;
      yield { name, value, unit: "a second", baseline, ...(writers === 16 && AS_ONE_WRITER) };
    }
    yield {
      name: `Appends to ${store} by one process, 16 at a time`,
      value: await withIndex(newLocation(), sharedRate),
      unit: "a second",
      baseline: { name: "one writer", value: alone },
      ...AS_ONE_WRITER,
    };
  }
};
