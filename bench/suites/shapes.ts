/** Indexes that are uncompacted, wide, or full of sets. */
import { deepStrictEqual } from "node:assert";
import { cpSync } from "node:fs";
import type { PatchRecord } from "spoolhouse";
import { Catalog } from "../../dist/catalog/catalog.js";
import { createSets } from "../../dist/write/sets.js";
import type { Suite } from "../bench.js";
import { checkedQuery, medians, withIndex } from "../measure.js";
import { middleShot, patches, pathsOf, windowAt } from "../workload.js";

function* widened(records: Iterable<PatchRecord>): Iterable<PatchRecord> {
  for (const record of records) {
    for (let i = 10; i < 100; i++) record.attrs[`extra_${i}`] = { kind: "float", value: i };
    yield record;
  }
}

const STREAMS = 2000;

function* shortAndLongSessions(): Iterable<PatchRecord> {
  const step = 100_000_000n;
  for (let i = 0; i < 2 * STREAMS; i++) {
    const [min, count] = [BigInt(i) * 200n * step, i % 2 ? 100 : 5];
    const time = { kind: "time", min, max: min + BigInt(count - 1) * step, step, count } as const;
    const [source_path, attrs] = [`${i}.h5`, { station: `S${i >> 1}` }];
    yield { source_path, source_patch_id: "", dims: ["time"], attrs, coords: { time } };
  }
}

export const shapes: Suite = async function* (bench) {
  const { total } = bench;
  const window = windowAt(middleShot(total));
  const { location: plain } = await bench.index();

  const [trickled, compacted] = [bench.newPlace(), bench.newPlace()];
  await withIndex(trickled, async (index) => {
    const rows = total / 1000;
    for (let from = 0; from < total; from += rows) await index.append(patches(from + rows, from));
  });
  cpSync(trickled, compacted, { recursive: true });
  await withIndex(compacted, (index) => index.compact({ full: true }));
  const { before, after } = await medians(21, {
    before: await checkedQuery(trickled, window),
    after: await checkedQuery(compacted, window),
  });
  yield {
    name: "The window, after 1,000 uncompacted appends",
    value: before,
    unit: "ms",
    baseline: { name: "compacted", value: after },
    target: { atMost: 2.4 },
  };

  const wide = bench.newPlace();
  await withIndex(wide, (index) => index.append(widened(patches(total))));
  const namingThree = async (location: string) => {
    const columns = ["source_path", "station", "shot", "temperature"];
    const job = () =>
      withIndex(location, (index) => index.select(window.selectors).toArrow({ columns }));
    deepStrictEqual([...(await job()).getChild("source_path")!], pathsOf(window.answer));
    return job;
  };
  const { ten, hundred } = await medians(41, {
    ten: await namingThree(plain),
    hundred: await namingThree(wide),
  });
  yield {
    name: "The window, naming 3 of 100 attrs",
    value: hundred,
    unit: "ms",
    baseline: { name: "3 of 10", value: ten },
    target: { atMost: 1.5 },
  };

  const derived = bench.newPlace();
  cpSync(plain, derived, { recursive: true });
  const catalog = await Catalog.open(derived);
  const chain = (_: unknown, i: number) => ({
    name: `set ${i}`,
    inputs: i ? [`set ${i - 1}`] : [],
  });
  const sets = Array.from({ length: 10_000 }, chain);
  for (let from = 0; from < sets.length; from += 10)
    await createSets(catalog, sets.slice(from, from + 10));
  catalog.close();
  const { none, many } = await medians(41, {
    none: await checkedQuery(plain, window),
    many: await checkedQuery(derived, window),
  });
  yield {
    name: "The window, with 10,000 sets",
    value: many,
    unit: "ms",
    baseline: { name: "none", value: none },
    target: { atMost: 2 },
  };

  const streams = bench.newPlace();
  await withIndex(streams, (index) => index.append(shortAndLongSessions()));
  const timelineOf =
    (...selectors: string[]) =>
    () =>
      withIndex(streams, async (index) => {
        deepStrictEqual((await index.select(...selectors).timeline()).view().streams, STREAMS);
      });
  const { all, long } = await medians(7, {
    all: timelineOf(),
    long: timelineOf("session.length=1s.."),
  });
  yield {
    name: "The timeline of long sessions, in 2,000 streams",
    value: long,
    unit: "ms",
    baseline: { name: "all sessions", value: all },
    target: { atMost: 4 },
  };
};
