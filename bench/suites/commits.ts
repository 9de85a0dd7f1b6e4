import { strictEqual } from "node:assert";
import type { Suite } from "../bench.js";
import { task, withIndex } from "../measure.js";
import { hasMinio, newPrefix } from "../minio.js";

const COMMITS = 320;

export const commits: Suite = async function* (bench) {
  const stores = { "a folder": () => bench.newPlace(), ...(hasMinio && { MinIO: newPrefix }) };
  for (const [store, newLocation] of Object.entries(stores)) {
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
      yield { name: `${writers} writing to ${store}`, value, unit: "a second" };
    }
  }
};
