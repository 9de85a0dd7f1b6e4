import { ok, strictEqual } from "node:assert";
import { fork } from "node:child_process";
import { once } from "node:events";
import pMap from "p-map";
import type { Index } from "spoolhouse";
import type { Suite } from "../bench.js";
import { here, task, timed, withIndex } from "../measure.js";
import { hasMinio, newPrefix } from "../minio.js";
import { patchAt } from "../workload.js";

const COMMITS = 320;
const WARM_UP_COMMITS = 20;
const AS_ONE_WRITER = { target: { atLeast: 1 } };

async function sharedRate(index: Index): Promise<number> {
  const append = (n: number) => index.append([patchAt(n)], { id: `${n}` });
  const ms = await timed(() => pMap(Array(COMMITS).keys(), append, { concurrency: 16 }));
  strictEqual(await index.select().count(), COMMITS);
  return COMMITS / (ms / 1000);
}

/** Milliseconds of the writers' own CPU. They start together, once all have warmed up. */
async function cpuPerCommit(location: string, count: number): Promise<number> {
  await withIndex(location, async () => {});
  const writers = Array.from({ length: count }, () =>
    fork(here("warm-writer.ts"), [location], { execArgv: ["--import", "tsx"] }),
  );
  let written = 0;
  async function round(each: number): Promise<number> {
    const used = writers.map(async (writer) => {
      writer.send([written, written + each]);
      written += each;
      const [ms] = await Promise.race([once(writer, "message"), once(writer, "exit")]);
      ok(writer.connected, "A writer failed.");
      return ms as number;
    });
    return (await Promise.all(used)).reduce((sum, ms) => sum + ms);
  }
  try {
    await round(WARM_UP_COMMITS);
    const ms = await round(COMMITS / count);
    strictEqual(await withIndex(location, (index) => index.select().count()), written);
    return ms / COMMITS;
  } finally {
    for (const writer of writers) writer.kill();
  }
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
      yield { name, value, unit: "a second", baseline };
    }
    const one = await cpuPerCommit(newLocation(), 1);
    yield { name: `CPU for a commit to ${store}, with 1 warm writer`, value: one, unit: "ms" };
    yield {
      name: "The same with 16",
      value: await cpuPerCommit(newLocation(), 16),
      unit: "ms",
      baseline: { name: "one writer", value: one },
    };
    yield {
      name: `Appends to ${store} by one process, 16 at a time`,
      value: await withIndex(newLocation(), sharedRate),
      unit: "a second",
      baseline: { name: "one writer", value: alone },
      ...AS_ONE_WRITER,
    };
  }
};
