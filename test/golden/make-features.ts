/**
 * Made `features.json.gz`, which uses every feature of format 2 as it was first released:
 * `npx tsx test/golden/make-features.ts FOLDER`. A later feature gets a golden index of its own.
 */
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { Catalog } from "../../src/catalog/catalog.js";
import { writeCheckpoint } from "../../src/catalog/checkpoints/checkpoint.js";
import { type Runtime, systemRuntime } from "../../src/catalog/runtime.js";
import { vacuum } from "../../src/compaction/vacuum/vacuum.js";
import type { RecordInput } from "../../src/model/record.js";
import { NS_PER_SECOND, parseTime } from "../../src/model/time.js";
import { toSelectors } from "../../src/read/selectors/typed.js";
import { writeBatch } from "../../src/write/batch.js";
import { correct, revertCorrection } from "../../src/write/correct.js";
import { removeSources } from "../../src/write/remove.js";
import { createTag } from "../../src/write/tags.js";
import { padTo } from "../catalog/long-log.js";

const folder = process.argv[2];
if (!folder) throw new Error("Name an empty folder.");

// Version N is committed N minutes into 2025.
let opened: Catalog | undefined;
let draws = 0;
const runtime: Runtime = {
  ...systemRuntime,
  now: () =>
    parseTime("2025-01-01")! + BigInt((opened?.lastSeen.version ?? -1) + 1) * 60n * NS_PER_SECOND,
  randomBytes: (count) => createHash("sha256").update(`${draws++}`).digest().subarray(0, count),
};
// These only make the writer use manifests and key tables sooner.
const intervals = { manifest: 2, keyTable: 2, ledger: 1 };
const catalog = await Catalog.open(folder, { create: true, runtime, intervals });
opened = catalog;

/** The patch of minute `minute` of 2024. */
function raw(minute: number): RecordInput {
  const start = `2024-01-01T00:0${minute}`;
  return {
    source_path: `raw/${minute}.h5`,
    dims: ["time", "distance"],
    shape: [60, 3],
    array_address: { dtype: "<i2", offset: 4096, strides: [6, 2] },
    attrs: { station: "ARM1" },
    coords: { time: { kind: "time", min: start, max: `${start}:59`, step: NS_PER_SECOND } },
  };
}

const append = (minutes: number[]) =>
  writeBatch(catalog, { records: minutes.map(raw), id: `minute-${minutes[0]}` });
const query = (selector: string) => ({ catalogs: [catalog], selectors: toSelectors([selector]) });

await append([0, 1, 2]);
await append([3]);
await createTag(catalog, "paper", 2);
await correct(query("source_path=raw/3.h5"), { attrs: { station: "X" }, reason: "A slip" });
await revertCorrection(catalog, 1);
await correct(query("station=ARM1"), { shift: { time: "-18s" }, reason: "GPS time" });
await correct(query("source_path=raw/5.h5"), { withdraw: true, reason: "Noise" });
await catalog.commit(() => ({
  operation: "update",
  featureChanges: {
    path_patterns: new Map([["own", "arm={arm}"]]),
    time_zones: [{ archive: "own", under: "dts", zone: "Europe/Oslo" }],
  },
}));

// While the log is busy, appends wait, and then share a commit.
const busy = catalog.commit(() => new Promise((resolve) => setTimeout(resolve, 3000)));
await Promise.all([append([4]), append([5]), append([6]), busy]);
await append([7]);
await append([8]);
await removeSources(query("source_path=raw/1.h5"));

// Vacuum trims only the commits that are a thousand versions old.
await padTo(catalog, 2000);
await vacuum(catalog, { keepNs: 0n });
await writeCheckpoint(catalog.log, catalog.lastSeen);

// One file, since the log still has a thousand.
const entries: [key: string, hex: string][] = [];
for await (const { key } of catalog.store.list("")) {
  entries.push([key, Buffer.from((await catalog.store.get(key))!).toString("hex")]);
}
writeFileSync(new URL("features.json.gz", import.meta.url), gzipSync(JSON.stringify(entries)));
