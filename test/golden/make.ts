/**
 * Made `format-2`: `npx tsx test/golden/make.ts FOLDER`. The first release made `index`, in format 1,
 * from the first fifteen commits here. Neither is ever made again.
 */
import { createHash } from "node:crypto";
import { Catalog } from "../../src/catalog/catalog.js";
import { writeCheckpoint } from "../../src/catalog/checkpoints/checkpoint.js";
import { type Runtime, systemRuntime } from "../../src/catalog/runtime.js";
import { compact } from "../../src/compaction/compact/compact.js";
import type { RecordInput, StoredRecord } from "../../src/model/record.js";
import { NS_PER_SECOND, parseTime } from "../../src/model/time.js";
import { toSelectors } from "../../src/read/selectors/typed.js";
import { writeBatch } from "../../src/write/batch.js";
import { removeSources } from "../../src/write/remove.js";
import { createSet, invalidateSet } from "../../src/write/sets.js";
import { createTag } from "../../src/write/tags.js";

const folder = process.argv[2];
if (!folder) throw new Error("Name an empty folder.");

// Version N is committed N minutes into 2025, except the invalidation, which no clock can backdate.
let opened: Catalog | undefined;
let draws = 0;
const runtime: Runtime = {
  ...systemRuntime,
  now: () =>
    parseTime("2025-01-01")! + BigInt((opened?.lastSeen.version ?? -1) + 1) * 60n * NS_PER_SECOND,
  randomBytes: (count) => createHash("sha256").update(`${draws++}`).digest().subarray(0, count),
};
const catalog = await Catalog.open(folder, { create: true, runtime });
opened = catalog;

/** The patch of minute `minute` of 2024. */
function raw(minute: number, attrs: RecordInput["attrs"] = {}): RecordInput {
  const start = `2024-01-01T00:0${minute}`;
  return {
    source_path: `raw/${minute}.h5`,
    attrs: { station: "ARM1", ...attrs },
    coords: { time: { kind: "time", min: start, max: `${start}:59.999`, step: "1000000" } },
  };
}

const everyKind: RecordInput = {
  base_uri: "s3://das/field",
  source_path: "every kind/é.h5",
  source_format: "DASDAE",
  format_version: "1",
  source_patch_id: "first",
  mtime_ns: "1704067210000000001",
  size_bytes: 163840000,
  dims: ["lag", "distance"],
  shape: [201, 4096],
  attrs: {
    Station: "Å",
    triggered: true,
    shot: { kind: "int", value: "-9007199254740993" },
    gain: { kind: "float", value: "NaN" },
    origin: { kind: "time", value: "1969-12-31T23:59:59.999999999Z" },
    window: { kind: "duration", value: "-1500000000" },
    data_units: { kind: "unit", value: "1/s" },
    pulse: { kind: "quantity", value: 20, units: "ns" },
  },
  coords: {
    lag: { kind: "duration", count: 201, min: "-100", max: "100", step: "1" },
    distance: { kind: "numeric", dtype: "float64", min: 0, max: 4095, step: -1, units: "m" },
    label: { kind: "str", dims: ["distance"], min: "a", max: "z", hash: "0f" },
  },
};

const wide = Object.fromEntries(Array.from({ length: 310 }, (_, i) => [`wide_${100 + i}`, i]));

const scanned: StoredRecord[] = [
  { source_path: "arm=2/a.h5", path_attrs: { arm: "2" } },
  { source_path: "cut.h5", source_status: "failed", source_error: "cut short" },
];

const old = { time: 0, duration: 0 };
const observations = ["qc.noise.high", "qc.ok"].map((condition, i) => ({
  ...raw(i),
  source_path: "qc.jsonl",
  source_patch_id: String(i),
  condition,
}));

await createSet(catalog, { name: "raw" });
await writeBatch(catalog, { records: [raw(0), raw(1)], set: "raw", id: "night-1", encodings: old });
await writeBatch(catalog, { records: [raw(2), raw(3)], set: "raw", id: "night-2" });
await compact(catalog);
await createSet(catalog, {
  name: "xcorr",
  analyser: { name: "correlate", version: "1.2", parameters: { max_lag: 5 } },
  sources: [{ sourcePath: "raw/1.h5" }],
});
await writeBatch(catalog, { records: [everyKind], set: "xcorr", id: "new" });
const inOldTypes = { ...everyKind, source_path: "every kind/old.h5" };
await writeBatch(catalog, { records: [inOldTypes], set: "xcorr", id: "old", encodings: old });
await createSet(catalog, { name: "qc", inputs: ["raw"] });
await writeBatch(catalog, { records: observations, set: "qc", id: "qc" });
await writeBatch(catalog, {
  records: [raw(1, { redone: true })],
  set: "raw",
  id: "redo",
  encodings: old,
});
await createTag(catalog, "paper", 9);
await writeBatch(catalog, { records: [{ source_path: "wide.h5", attrs: wide }], id: "wide" });
await writeBatch(catalog, { records: scanned, stored: true, operation: "update" });
await removeSources({ catalogs: [catalog], selectors: toSelectors(["source_path=raw/3.h5"]) });
await invalidateSet(catalog, "qc", { reason: "wrong threshold" });

const featureChanges = { path_patterns: new Map([["own", "arm={arm}"]]) };
await catalog.commit(() => ({ operation: "update", featureChanges }));
await writeCheckpoint(catalog.log, catalog.lastSeen);
