/** Deletes what no retained snapshot needs. See "Vacuum" in spec/log.md. */

import { versionAt } from "../../catalog/as-of.js";
import type { Catalog } from "../../catalog/catalog.js";
import {
  GEOMETRY_FOLDER,
  isManifest,
  PART_FOLDERS,
  PROBE_KEY,
  partCreatedNs,
  type SummaryFolder,
  summaryVersion,
} from "../../catalog/layout.js";
import type { Log } from "../../catalog/log/log.js";
import { storeTime } from "../../catalog/log/probe.js";
import { isSegmentNeeded, segmentStart } from "../../catalog/log/segments.js";
import { markReachable } from "../../catalog/retention.js";
import { latestOf } from "../../catalog/runtime.js";
import { isCutOff, type Snapshot } from "../../catalog/snapshot.js";
import { invalidInput } from "../../errors.js";
import type { Nanoseconds } from "../../model/record.js";
import { NS_PER_SECOND } from "../../model/time.js";
import { TEMPORARY_KEY } from "../../store/folder.js";
import type { Store, StoredObject } from "../../store/store.js";
import { behindFence } from "./fence.js";
import { makingRoom } from "./make-room.js";
import { ProductGarbage } from "./product-files.js";
import { surplusLog, trimLog, trimTarget } from "./trim.js";

export interface VacuumOptions {
  /** Every snapshot that was the latest within this time is kept; 7 days by default. */
  keepNs?: Nanoseconds;
  dryRun?: boolean;
}

export interface VacuumResult {
  version: number;
  /** Earlier snapshots can no longer be read, unless they are tagged. */
  oldestVersion: number;
  /** The keys deleted, or that would be in a dry run. */
  files: string[];
  bytes: number;
}

const MINUTE_NS = 60n * NS_PER_SECOND;
const DEFAULT_KEEP_NS = 7n * 24n * 60n * MINUTE_NS;
/** How far our clock may run ahead of the store's before we stop believing it. */
const CLOCK_TOLERANCE_NS = MINUTE_NS;
/** A probe in use must not vanish, whatever the retention. */
const PROBE_LIFE_NS = 60n * MINUTE_NS;
/** The newest summaries stay, so that one can stand in for another that is damaged. */
const NEWEST_SUMMARIES_KEPT = 3;
const VERSIONS_PER_OLD_CHECKPOINT = 100;

export async function vacuum(
  catalog: Catalog,
  { keepNs = DEFAULT_KEEP_NS, dryRun = false }: VacuumOptions = {},
): Promise<VacuumResult> {
  if (keepNs < 0n) throw invalidInput("The time to keep cannot be negative.");
  const { result, deleted } = await makingRoom(
    catalog,
    () => vacuumOnce(catalog, keepNs, dryRun),
    () => spendableFiles(catalog, keepNs),
  );
  return {
    ...result,
    files: [...deleted.map(({ key }) => key), ...result.files],
    bytes: deleted.reduce((sum, { size }) => sum + size, result.bytes),
  };
}

/**
 * The files that are safe to delete before vacuum has committed, oldest first. A part that no
 * commit lists may belong to a slow writer, so it is included only if it is older than an earlier
 * cut-off.
 */
async function spendableFiles({ store, log, runtime, lastSeen }: Catalog, keepNs: Nanoseconds) {
  const nowNs = runtime.now();
  const horizonNs = horizonOf(lastSeen, nowNs, keepNs);
  const garbage = await partsCreatedBy(store, horizonNs);
  const unlisted = new Set(garbage.keys());
  await markReachable(log, unlisted, lastSeen.oldestVersion)(lastSeen);
  await markReachable(log, garbage, await versionAt(log, lastSeen, horizonNs))(lastSeen);
  // The next attempt must still be able to open the manifests.
  const files = [...garbage.values()].filter(({ key }) => !isManifest({ file: key }));
  return [
    ...(await leftovers(store, horizonNs, nowNs)),
    ...files.filter(({ key }) => unlisted.has(key) && isCutOff(key, lastSeen)),
    ...files.filter(({ key }) => !unlisted.has(key)),
  ];
}

async function vacuumOnce(
  catalog: Catalog,
  keepNs: Nanoseconds,
  dryRun: boolean,
): Promise<VacuumResult> {
  const { store, log } = catalog;
  const start = await catalog.snapshot();
  const nowNs = dryRun ? catalog.runtime.now() : await cautiousNow(catalog);
  const horizonNs = horizonOf(start, nowNs, keepNs);
  const oldest = Math.max(start.oldestVersion, await versionAt(log, start, horizonNs));

  const garbage = await partsCreatedBy(store, horizonNs);
  const spare = markReachable(log, garbage, oldest);
  const results = new ProductGarbage(log, oldest);
  await results.list(start, horizonNs, catalog.runtime.warn);
  const snapshot = await catalog.commit(async (snapshot) => {
    await spare(snapshot);
    await results.spare(snapshot);
    // Keep the cut-off as early as possible, so that few running writers have to store their parts
    // again.
    let cutoffNs = snapshot.cutoffNs;
    for (const file of garbage.keys()) cutoffNs = latestOf(cutoffNs, partCreatedNs(file)!);
    for (const createdNs of results.creationTimes) cutoffNs = latestOf(cutoffNs, createdNs);
    const oldestVersion = Math.max(oldest, snapshot.oldestVersion);
    const isRecorded = cutoffNs === snapshot.cutoffNs && oldestVersion === snapshot.oldestVersion;
    if (dryRun || isRecorded) return undefined;
    return { operation: "vacuum", oldestVersion, cutoffNs, notBeforeNs: cutoffNs };
  }, start);

  // The cut-off is now in the log, so no later commit can refer to any of these files.
  if (!dryRun) await results.delete();
  const deleted = results.objects;
  const remove = async (objects: StoredObject[], from = store) => {
    if (!dryRun) await from.delete(objects.map(({ key }) => key));
    for (const object of objects) deleted.push(object);
  };
  // Trimming needs room, so these go first.
  await remove([...garbage.values(), ...(await leftovers(store, horizonNs, nowNs))]);

  const retained = { ...snapshot, oldestVersion: Math.max(oldest, snapshot.oldestVersion) };
  const trimmed = await behindFence(catalog, snapshot, async (fenced) => {
    const trimmed = dryRun
      ? { snapshot: retained, boundary: trimTarget(log, retained), latest: retained }
      : await trimLog(catalog, fenced, snapshot);
    await remove(
      [
        ...(await surplusSummaries(store, "checkpoints", checkpointsToKeep(log, trimmed.snapshot))),
        ...(await surplusSummaries(store, "ledgers")),
        ...(await surplusSummaries(store, "keys")),
        ...(await surplusLog(log, trimmed.snapshot, trimmed.boundary)),
      ],
      fenced.store,
    );
    return trimmed;
  });
  return {
    version: trimmed.latest.version,
    oldestVersion: trimmed.latest.oldestVersion,
    files: deleted.map(({ key }) => key),
    bytes: deleted.reduce((sum, object) => sum + object.size, 0),
  };
}

const horizonOf = (latest: Snapshot, nowNs: Nanoseconds, keepNs: Nanoseconds) =>
  keepNs === 0n ? latestOf(nowNs, latest.timeNs) : nowNs - keepNs;

/** A clock that runs ahead would throw away history that should be kept. */
async function cautiousNow({ store, runtime }: Catalog): Promise<Nanoseconds> {
  const storeNs = await storeTime(store, runtime);
  const nowNs = runtime.now();
  return nowNs > storeNs + CLOCK_TOLERANCE_NS ? storeNs : nowNs;
}

/** Only files with names that we generate. */
async function partsCreatedBy(store: Store, timeNs: Nanoseconds) {
  const parts = new Map<string, StoredObject>();
  for (const folder of [...PART_FOLDERS, GEOMETRY_FOLDER]) {
    for await (const object of store.list(`${folder}/`)) {
      const createdNs = partCreatedNs(object.key);
      if (createdNs !== undefined && createdNs <= timeNs) parts.set(object.key, object);
    }
  }
  return parts;
}

async function surplusSummaries(
  store: Store,
  folder: SummaryFolder,
  alsoKept: (versions: number[]) => (number | undefined)[] = () => [],
) {
  const summaries = new Map<number, StoredObject>();
  for await (const object of store.list(`${folder}/`)) {
    const version = summaryVersion(folder, object.key);
    if (version !== undefined) summaries.set(version, object);
  }
  const versions = [...summaries.keys()];
  const kept = new Set([...versions.slice(0, NEWEST_SUMMARIES_KEPT), ...alsoKept(versions)]);
  return [...summaries].filter(([version]) => !kept.has(version)).map(([, object]) => object);
}

/**
 * Of `versions`, newest first, keeps a checkpoint for each pinned snapshot and needed segment, and
 * a few of the others.
 */
const checkpointsToKeep = (log: Log, snapshot: Snapshot) => (versions: number[]) => {
  const { oldestVersion: oldest, tags } = snapshot;
  const stride = (version = -1) => Math.floor(version / VERSIONS_PER_OLD_CHECKPOINT);
  const startsSegment = (version: number) => version === segmentStart(log, version);
  return [
    ...[oldest, ...tags.values()].map((pin) => versions.find((version) => version <= pin)),
    ...versions.filter((first) => startsSegment(first) && isSegmentNeeded(log, first, snapshot)),
    ...versions.filter(
      (version, i) => version > oldest && stride(version) > stride(versions[i + 1]),
    ),
  ];
};

async function leftovers(store: Store, horizonNs: Nanoseconds, nowNs: Nanoseconds) {
  const found: StoredObject[] = [];
  for await (const object of store.list("tmp/")) {
    const { key, mtimeNs } = object;
    // A fence that a failed vacuum left goes as a probe does.
    const isSpentProbe = PROBE_KEY.test(key) && mtimeNs <= nowNs - PROBE_LIFE_NS;
    if (isSpentProbe || (TEMPORARY_KEY.test(key) && mtimeNs <= horizonNs)) found.push(object);
  }
  return found;
}
