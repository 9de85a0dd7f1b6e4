/** The answers here are written out from what `make-features.ts` put in. */

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { zonesIn } from "../../src/archive/time-zones.js";
import { Catalog } from "../../src/catalog/catalog.js";
import { savedPattern } from "../../src/catalog/saved-patterns.js";
import { openIndex, verifyIndex } from "../../src/index.js";
import { scratchFolder } from "../support/scratch.js";

const packed = readFileSync(new URL("features.json.gz", import.meta.url));
const entries: [string, string][] = JSON.parse(gunzipSync(packed).toString());

async function golden() {
  const location = scratchFolder();
  for (const [key, hex] of entries) {
    mkdirSync(dirname(join(location, key)), { recursive: true });
    writeFileSync(join(location, key), hex, "hex");
  }
  const index = await openIndex(location);
  onTestFinished(() => index.close());
  return { location, index };
}

const secondsIn2024 = (time) => Number(time / 1_000_000_000n) - Date.UTC(2024, 0) / 1000;
const startsOf = async (selection) =>
  (await selection.toArray()).map(({ coords }) => secondsIn2024(coords.time.min));

/** Minute 1 was removed, and minute 5 withdrawn. The clock was 18 s fast. */
const STARTS = [0, 2, 3, 4, 6, 7, 8].map((minute) => minute * 60 - 18);

test("it is sound, and uses every feature", async () => {
  const { location } = await golden();
  expect((await verifyIndex(location)).damage).toEqual([]);
  const { store, lastSeen } = await Catalog.open(location);
  expect([...lastSeen.format.readerFeatures, ...lastSeen.format.writerFeatures].sort()).toEqual([
    "array_addresses",
    "corrections",
    "key_tables",
    "manifests",
    "path_patterns",
    "run_summaries",
    "shared_commits",
    "time_zones",
    "trimmed_log",
  ]);
  const folders = entries.map(([key]) => key.split("/")[0]);
  expect(folders).toEqual(expect.arrayContaining(["history", "keys", "manifests", "packs"]));
  expect(await savedPattern(store, lastSeen)).toBe("arm={arm}");
  expect(zonesIn(lastSeen, undefined).of("dts/a.xml")?.name).toBe("Europe/Oslo");
});

test("its patches are corrected, and keep their own values and addresses", async () => {
  const { index } = await golden();
  expect(await startsOf(index.select("station=ARM1"))).toEqual(STARTS);
  expect(await startsOf(index.select().uncorrected())).toEqual(
    [0, 2, 3, 4, 5, 6, 7, 8].map((minute) => minute * 60),
  );
  for (const { array_address } of await index.select().toArray()) {
    expect(array_address).toEqual({ dtype: "<i2", offset: 4096, strides: [6, 2] });
  }
  const gaps = await index.select().gaps();
  expect(gaps.map(({ start, end }) => [start, end].map(secondsIn2024))).toEqual([
    [42, 102],
    [282, 342],
  ]);
  expect(await index.sql("SELECT count(*) AS patches FROM patches")).toEqual([{ patches: 7n }]);
});

test("its trimmed past still answers", async () => {
  const { index } = await golden();
  expect(await startsOf(index.select().asOf("paper"))).toEqual([0, 60, 120, 180]);
  const operations: string[] = [];
  for await (const { operation } of index.log()) operations.unshift(operation);
  expect(operations.slice(0, 3)).toEqual(["create", "append", "append"]);
  expect(operations.at(-1)).toBe("trim");
});

test("a copy can be compacted, and a correction reverted", async () => {
  const { index } = await golden();
  await index.compact({ full: true });
  await index.revertCorrection(2);
  expect(await startsOf(index.select())).toEqual(STARTS.map((start) => start + 18));
});

test("it remembers its append keys, those of a shared commit too", async () => {
  const { location } = await golden();
  const catalog = await Catalog.open(location);
  const versionOf = (minute) => catalog.versionOfKey(catalog.lastSeen, `minute-${minute}`);
  expect(await Promise.all([0, 3, 4, 5, 6, 7, 8].map(versionOf))).toEqual([1, 2, 9, 9, 9, 10, 11]);
});
