import { deepStrictEqual, ok, strictEqual } from "node:assert";
import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { updateArchive } from "spoolhouse";
import { Catalog } from "../../dist/catalog/catalog.js";
import { Derivation, keepUp } from "../../dist/products/derivation.js";
import { sessionFilters } from "../../dist/sessions/filters.js";
import type { Bench, Suite } from "../bench.js";
import { checkedQuery, here, median, medians, withIndex } from "../measure.js";
import { python } from "../python.js";
import type { Result } from "../report.js";
import { ARMS, middleShot, patchAt, pathAt, windowAt } from "../workload.js";

const FILES_AN_HOUR = 360;
const LATE_FILES = 7;

/** The workload's files do not exist, so this is `derive` without the reading of samples. */
async function deriveHourly(location: string, onCall = () => {}) {
  const catalog = await Catalog.open(location);
  try {
    const query = { catalogs: [catalog], sessionFilters, selectors: [] };
    const derivation = await Derivation.open(query, "hourly", { name: "note" }, { every: "1h" });
    return await keepUp(derivation, async () => onCall() ?? {}, {});
  } finally {
    catalog.close();
  }
}

const bytesOfParts = (location: string): number =>
  readdirSync(join(location, "parts")).reduce(
    (sum, name) => sum + statSync(join(location, "parts", name)).size,
    0,
  );

async function* keepingUp(bench: Bench): AsyncIterable<Result> {
  const total = bench.large ?? bench.total;
  const location = bench.newPlace();
  cpSync((await bench.index(total)).location, location, { recursive: true });
  const late = Array.from({ length: LATE_FILES }, (_, n) => (100 + n) * ARMS);
  await withIndex(location, (index) =>
    index.select({ source_path: { anyOf: late.map(pathAt) } }).remove(),
  );
  const windows = ARMS * Math.ceil(total / ARMS / FILES_AN_HOUR);
  const before = bytesOfParts(location);
  strictEqual((await deriveHourly(location)).made, windows);
  await withIndex(location, (index) => index.vacuum({ keep: "1d" }));
  const size = `${total.toLocaleString("en-US")} patches`;
  yield {
    name: `The record of an hour of 360 files, among ${windows.toLocaleString("en-US")}`,
    value: (bytesOfParts(location) - before) / windows,
    unit: "bytes",
    target: { atMost: 200 },
  };

  const times = await medians(21, {
    window: await checkedQuery(location, windowAt(middleShot(total))),
    async nothing() {
      const { made, current } = await deriveHourly(location);
      deepStrictEqual([made, current], [0, windows]);
    },
  });
  const against = {
    unit: "ms",
    baseline: { name: "a ten-minute window", value: times.window },
  } as const;
  yield {
    name: `Find that nothing is due in ${size}`,
    value: times.nothing,
    ...against,
    target: { atMost: 3 },
  };

  const waits: number[] = [];
  for (const n of late) {
    await withIndex(location, (index) => index.append([patchAt(n)]));
    const began = performance.now();
    strictEqual(
      (await deriveHourly(location, () => void waits.push(performance.now() - began))).made,
      1,
    );
  }
  yield {
    name: "After one late file, plan its window",
    value: median(waits),
    ...against,
    target: { atMost: 10 },
  };
}

async function job(...args: (string | number)[]): Promise<number> {
  const output = await python([here("python_products.py"), ...args.map(String)]);
  const { ms } = JSON.parse(output.trim().split("\n").at(-1)!);
  ok(ms > 0);
  return ms;
}

export const products: Suite = async function* (bench) {
  yield* keepingUp(bench);

  const folder = bench.newPlace();
  const minutes = Math.min(40, Math.max(2, Math.round((40 * bench.total) / 1e6)));
  await python([here("python_samples.py"), "write", folder, String(minutes * 6)]);
  await updateArchive(folder);
  const timeOf = (way: string) => job(way, folder, minutes, bench.newPlace());
  const first = {
    name: `Derive ${minutes} one-minute windows`,
    value: await timeOf("derive"),
    unit: "ms",
  } as const;
  yield {
    ...first,
    baseline: { name: "reading and writing them", value: await timeOf("plain") },
    target: { atMost: 1.5 },
  };
  yield {
    ...first,
    baseline: { name: "a loop in DASCore 0.1.24", value: await timeOf("dascore") },
    target: { faster: 3 },
  };
  yield {
    name: "A heavy function on two Dask workers",
    value: await timeOf("two_workers"),
    unit: "ms",
    baseline: { name: "on one", value: await timeOf("one_worker") },
    target: { faster: 1.7 },
  };
};
