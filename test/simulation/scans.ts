/** Runs the real `update` and `reconcile` on a listing that a schedule gives, with no files or threads. */

import { dirname } from "node:path";
import { adoptPattern } from "../../src/archive/adopt-pattern.js";
import type { Job } from "../../src/archive/job.js";
import { saveLayouts } from "../../src/archive/layouts.js";
import { saveZone } from "../../src/archive/time-zones.js";
import { runPass } from "../../src/archive/update.js";
import type { Catalog } from "../../src/catalog/catalog.js";
import { fingerprintOf } from "../../src/model/fingerprint.js";
import type { ScanPool } from "../../src/scan/scan-pool.js";
import { OWN_COORDS } from "./correction-model.js";
import type { Call } from "./model.js";
import type { Scan } from "./schedule.js";

/** Every scanned row has these, which each need a feature. */
const ADDRESSED = {
  dims: [],
  shape: [],
  array_address: { dtype: "<i2", offset: 8, strides: [] },
};

function jobOf(catalog: Catalog, scan: Scan, call: Call): Job {
  const files = Object.entries(scan.files).map(([path, id]) => ({
    path,
    size: 1,
    mtimeNs: BigInt(id),
  }));
  const archive = {
    root: dirname(catalog.store.location),
    async *list() {
      call.version = catalog.lastSeen.version;
      yield { files };
    },
    async close() {},
  };
  /** Every scan finds new content, so no file is taken for a copy of another. */
  function outcomeOf({ path }: { path: string }) {
    const fingerprint = fingerprintOf("", [{ size: 1, bytes: [Buffer.from(call.mark + path)] }]);
    const record = {
      source_patch_id: "0",
      source_format: call.mark,
      coords: OWN_COORDS,
      fingerprint,
    };
    return { status: "scanned", records: [{ ...record, ...ADDRESSED }] };
  }
  const pool = {
    scannerNames: [],
    async *scan(pages) {
      call.isScanning = true;
      for await (const page of pages) yield page.map((source) => [source, outcomeOf(source)]);
    },
  } as ScanPool;
  const options = { set: scan.set, shard: scan.shard };
  return {
    operation: scan.kind,
    options,
    archive,
    pool,
    catalog,
    scope: { shard: scan.shard },
    layouts: [],
    onDropping() {
      call.isScanning = false;
    },
    under: undefined,
    baseUri: undefined,
  };
}

export const runScan = (catalog: Catalog, scan: Scan, call: Call) =>
  runPass(jobOf(catalog, scan, call));

export const setPattern = (catalog: Catalog, pattern: string, call: Call) =>
  adoptPattern(jobOf(catalog, { kind: "update", files: {} }, call), pattern);

export function setLayout(catalog: Catalog, description: string, call: Call) {
  const layouts = description ? [{ name: "only", description, paths: "*.raw" }] : [];
  return saveLayouts(jobOf(catalog, { kind: "update", files: {} }, call), layouts, !description);
}

export const setZone = (catalog: Catalog, zone: string, call: Call) =>
  saveZone(jobOf(catalog, { kind: "update", files: {} }, call), zone);
