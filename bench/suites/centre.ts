/** The sizes of a data centre: 100 million real patches, and a billion of which only the log is real. */
import { deepStrictEqual, strictEqual } from "node:assert";
import { randomUUID } from "node:crypto";
import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { Catalog } from "../../dist/catalog/catalog.js";
import { pathRanges } from "../../dist/encode/paths.js";
import { boundsOf, schemaOf } from "../../dist/encode/schema.js";
import type { PartEntry } from "../../dist/encode/summary.js";
import { valueToText } from "../../dist/model/types.js";
import type { Bench, Suite } from "../bench.js";
import { checkedQuery, medians, task, withIndex } from "../measure.js";
import type { Result } from "../report.js";
import { ARMS, middleShot, patchAt, patches, pathAt, startOf, windowAt } from "../workload.js";

const BILLION = 1e9;

/** The entry that a part like `model`, which holds the first patches, would have from patch `first` on. */
function entryFrom(model: PartEntry, first: number): PartEntry {
  const [min, max] = [[...model.min], [...model.max]];
  const later = startOf(first / ARMS) - startOf(0);
  for (const [key, column] of schemaOf(model)) {
    const isTime = /time_m|:time:time:m/.test(key);
    const shift = key === "attr:shot:int" ? BigInt(first / ARMS) : isTime ? later : 0n;
    if (shift === 0n) continue;
    const ends = boundsOf(model, column) as [bigint, bigint];
    [min[column.position], max[column.position]] = ends.map((end) =>
      valueToText(end + shift, column.type),
    ) as [string, string];
  }
  const sample = Array.from({ length: 8192 }, (_, i) => {
    return pathAt(
      first + Math.floor(((i >> 2) * (model.rows / ARMS - 1)) / 2047) * ARMS + (i % ARMS),
    );
  });
  const paths = pathRanges(sample);
  const at = schemaOf(model).get("source_path")!.position;
  [min[at], max[at]] = [paths[0]![0], paths.at(-1)![1]];
  const file = model.file.replace(/[\da-f]{32}/, randomUUID().replaceAll("-", ""));
  return { ...model, file, min, max, paths };
}

/** Adds entries for parts that do not exist, up to a billion patches. */
async function extendLog(location: string, total: number): Promise<void> {
  const catalog = await Catalog.open(location);
  const model = (await catalog.snapshot()).parts[0]!;
  const count = Math.ceil((BILLION - total) / model.rows);
  const addParts = Array.from({ length: count }, (_, i) =>
    entryFrom(model, total + i * model.rows),
  );
  await catalog.commit(() => ({ operation: "append", addParts }));
  catalog.close();
}

function appender(location: string, first: number) {
  let next = first;
  return async () => {
    next += 100;
    const { patches: written, replaced } = await withIndex(location, (index) =>
      index.append(patches(next, next - 100)),
    );
    deepStrictEqual([written, replaced], [100, 0]);
  };
}

async function copyOfIndex(bench: Bench): Promise<string> {
  const copy = bench.newPlace();
  cpSync((await bench.index()).location, copy, { recursive: true });
  return copy;
}

function against(name: string, times: { small: number; large: number }, atMost?: number): Result {
  const baseline = { name: "the smaller size", value: times.small };
  return { name, value: times.large, unit: "ms", baseline, ...(atMost && { target: { atMost } }) };
}

export const billion: Suite = async function* (bench) {
  const { total } = bench;
  const [small, large] = [await copyOfIndex(bench), await copyOfIndex(bench)];
  await extendLog(large, total);

  const window = windowAt(middleShot(total));
  const windows = await medians(41, {
    small: await checkedQuery(small, window),
    large: await checkedQuery(large, window),
  });
  yield against("Open, and read the window", windows, 3);

  const first = (location: string) => async () => {
    const found = await withIndex(location, (index) => index.select().limit(1).toArray());
    deepStrictEqual(found, [patchAt(0)]);
  };
  yield against(
    "The first patch of all",
    await medians(5, { small: first(small), large: first(large) }),
  );

  // Under another root, since a search of parts that do not exist would fail.
  const append = (location: string) => () =>
    withIndex(location, (index) =>
      index.append([{ ...patchAt(0), source_path: `new/${randomUUID()}.h5` }]),
    );
  yield against(
    "Append a patch",
    await medians(11, { small: append(small), large: append(large) }),
  );

  const [newest] = readdirSync(join(large, "checkpoints")).sort();
  const value = statSync(join(large, "checkpoints", newest!)).size / 1024;
  yield { name: "A checkpoint", value, unit: "KiB" };
};

export const huge: Suite = async function* (bench) {
  const total = bench.huge!;
  const [small, large] = [await copyOfIndex(bench), bench.newPlace()];
  async function* job(name: string, taskName: string): AsyncIterable<Result> {
    const { ms, peakMiB } = await task(taskName, large, total);
    yield { name, value: ms, unit: "ms" };
    yield { name: `${name}, peak memory`, value: peakMiB, unit: "MiB", target: { atMost: 1024 } };
  }
  yield* job("Append as Arrow tables of 524,000", "append-tables");
  strictEqual(await withIndex(large, (index) => index.select().count()), total);

  const windows = await medians(41, {
    small: await checkedQuery(small, windowAt(middleShot(bench.total))),
    large: await checkedQuery(large, windowAt(middleShot(total))),
  });
  yield against("The window", windows, 2);
  yield* job("Sessions", "sessions");
  yield* job("Stream every row", "stream");

  const appends = await medians(21, {
    small: appender(small, bench.total),
    large: appender(large, total),
  });
  yield against("Append 100 rows", appends, 2);
  yield* job("Replace a patch, and compact", "replace");
};
