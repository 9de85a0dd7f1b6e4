import { savedPattern } from "../catalog/saved-patterns.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { ALL_SCANNERS_VERSION, SCANNER_VERSIONS } from "../formats/versions.js";
import { inTimeZone } from "../model/local-time.js";
import type { StoredRecord } from "../model/record.js";
import { ROOT } from "../scan/archive.js";
import { type Recall, withFolderSources } from "../scan/folder-sources.js";
import { type Outcome, targetOf } from "../scan/target.js";
import { UnknownFiles } from "../scan/unknown-files.js";
import { layoutWatcher, oncePerTopic, warner } from "../scan/warnings.js";
import { isS3Url } from "../store/store.js";
import { counted, quoted } from "../wording.js";
import type { ScanBatch } from "./commit-scan.js";
import {
  Comparison,
  type ComparisonCounts,
  type Rules,
  rowsOfArchive,
  type SourceToScan,
} from "./comparison.js";
import { checkEmptiedFolders } from "./emptied-folders.js";
import { type Job, type ReconcileOptions, type UpdateOptions, withJob } from "./job.js";
import { layoutsIn } from "./layouts.js";
import type { Listing } from "./named-files.js";
import { claimRoot } from "./root.js";
import { zonesIn } from "./time-zones.js";

export interface UpdateResult {
  /** The index's version afterwards. */
  version: number;
  /** Found in the archive. */
  sources: number;
  /** Opened this time, because they were new or had changed. */
  scanned: number;
  /** Written for those. */
  patches: number;
  /** Sources that are broken, whether found so now or before. */
  failed: number;
  /** Files of no known format, whether found so now or before. */
  unknown: number;
  /** Files and folders that could not be read. Their rows stay, and they are tried again. */
  unreadable: number;
  removed: number;
  renamed: number;
}

/**
 * Early commits come often, so that a crash loses little. Later ones come less often, so that there
 * are few parts.
 */
const FIRST_COMMIT_MS = 2000;
const LONGEST_COMMIT_MS = 30_000;
const COMMIT_RECORDS = 50_000;

/** Indexes the sources that are new or have changed, committing as it goes. Never removes. */
export function updateArchive(archive: string, options: UpdateOptions = {}): Promise<UpdateResult> {
  const { files } = options;
  if (!files) return withJob("update", archive, options, runPass);
  const onWarning = oncePerTopic(options);
  return withJob("update", archive, { ...options, onWarning }, (job) => runPasses(job, files));
}

async function runPasses(job: Job, files: NonNullable<UpdateOptions["files"]>) {
  const { bursts, listNamed } = await import("./named-files.js");
  const found = { sources: 0, scanned: 0, patches: 0, failed: 0, unknown: 0, unreadable: 0 };
  for await (const names of bursts(files)) {
    const result = await runPass(job, (snapshot) => listNamed(job, snapshot, names));
    for (const name of Object.keys(found) as (keyof typeof found)[]) found[name] += result[name];
  }
  return { version: job.catalog.lastSeen.version, ...found, removed: 0, renamed: 0 };
}

/** As `updateArchive`, but also drops the sources that have gone, and follows renames. */
export function reconcileArchive(
  archive: string,
  options: ReconcileOptions = {},
): Promise<UpdateResult> {
  return withJob("reconcile", archive, options, runPass);
}

/** Scans every source afresh, and swaps the result in with one commit. */
export function rebuildArchive(
  archive: string,
  options: ReconcileOptions = {},
): Promise<UpdateResult> {
  return withJob("rebuild", archive, options, runPass);
}

/** Brings the index up to date with the archive, or with what `narrow` lists of it, once. */
export async function runPass(
  job: Job,
  narrow?: (snapshot: Snapshot) => Promise<Listing | undefined>,
): Promise<UpdateResult> {
  const { operation, catalog, baseUri } = job;
  const snapshot = await catalog.snapshot();
  // Between the passes of a watch, another index may have taken this one's place.
  const { dryRun } = job.options;
  if (baseUri === undefined) await claimRoot(catalog, job.archive.root, { dryRun });
  const listing = await narrow?.(snapshot);
  const zones = zonesIn(snapshot, baseUri);
  const comparison = new Comparison(
    catalog.store,
    snapshot,
    listing?.rows ?? rowsOfArchive(baseUri, job.under),
    zones,
    layoutsIn(snapshot, baseUri),
  );
  try {
    const unreadable = await listInto(comparison, job, listing);
    const compared = await comparison.decide(rulesOf(job, snapshot.invalidSets.size > 0));
    const { listed, failed, unknown, renamed } = compared;
    warnOfSetless(job, compared);
    const removed = operation === "update" ? 0 : compared.gone - renamed;
    const counts = { sources: listed, scanned: 0, patches: 0, failed, unknown, unreadable };
    if (dryRun) {
      return { version: snapshot.version, ...counts, scanned: compared.toScan, removed, renamed };
    }
    const records = scannedRecords(job, comparison, compared, counts);
    const commitScanned = async (batch: ScanBatch) => {
      const { patches } = await commit(job, comparison, batch);
      counts.patches += patches;
    };
    if (operation === "rebuild") {
      await commitScanned({ records, dropGone: true });
    } else {
      if (removed + renamed > 0) {
        const { renamedRecords } = await import("./renames.js");
        await commit(job, comparison, { records: renamedRecords(job, comparison), dropGone: true });
      }
      await commitAsItGoes(records, commitScanned);
    }
    return { version: catalog.lastSeen.version, ...counts, removed, renamed };
  } finally {
    await comparison.close();
  }
}

function warnOfSetless(
  { options: { set, onWarning }, under = ROOT }: Job,
  { inNoSet }: ComparisonCounts,
) {
  if (set === undefined || inNoSet === 0) return;
  const message =
    `--set takes only what is scanned, so it leaves out ${counted(inNoSet, "source")} that the index ` +
    `has already. To put those in ${quoted(set)}, run \`spoolhouse sets add INDEX NAME SELECTOR…\`.`;
  onWarning?.({ topic: "set", path: under, message });
}

function rulesOf(job: Job, hasInvalidSets: boolean): Rules {
  const { operation, archive, options } = job;
  const isGuarded = operation !== "update" && !options.force && !isS3Url(archive.root);
  // S3 has no rename: a copy gets a new mtime, so a match there could only be chance.
  const canRename = !isS3Url(archive.root) && !options.shard;
  // Even `update` must know a renamed file of an invalid set, or it would bring its patches back.
  const findGone = operation !== "update" || (hasInvalidSets && canRename);
  return {
    rescan: operation === "rebuild" ? "all" : options.retry ? "failures" : undefined,
    findGone,
    findRenames: findGone && canRename,
    followRenames: operation === "reconcile",
    onEmptied: isGuarded ? (folders) => checkEmptiedFolders(job, folders) : undefined,
  };
}

/** Returns how many files and folders could not be read. */
async function listInto(comparison: Comparison, job: Job, listing?: Listing): Promise<number> {
  const { operation, archive, pool, scope, options } = job;
  if (!scope) return 0;
  const isAfresh = operation === "rebuild" || options.retry;
  const recall: Recall | undefined = isAfresh ? undefined : (pages) => comparison.recall(pages);
  const context = { archive, pool, shard: scope.shard, recall };
  // A list of files may well name only others.
  const watcher = layoutWatcher(listing ? [] : job.layouts, options);
  let listed = 0;
  let unreadable = 0;
  await comparison.load(async (add) => {
    for await (const page of withFolderSources(listing?.pages ?? archive.list(scope), context)) {
      options.signal?.throwIfAborted();
      listed += page.files.length;
      unreadable += page.unreadable?.length ?? 0;
      for (const each of page.unreadable ?? [])
        options.onProblem?.({ ...each, kind: "unreadable" });
      options.onProgress?.({ listed, scanned: 0 });
      for (const { path } of page.files) watcher.see(path);
      add(page);
    }
  });
  watcher.end(job.under ?? ROOT);
  return unreadable;
}

type ScanCounts = Pick<UpdateResult, "scanned" | "failed" | "unknown" | "unreadable">;

/** Scans what the comparison asks for, adding to `counts` as it goes. */
async function* scannedRecords(
  job: Job,
  comparison: Comparison,
  compared: ComparisonCounts,
  counts: ScanCounts,
): AsyncIterable<StoredRecord[]> {
  const { archive, pool, options } = job;
  const sources = comparison.sourcesToScan(compared);
  const warnOf = warner(options, await rememberedPattern(job, comparison, compared));
  const { layouts } = comparison;
  const unknown = new UnknownFiles();
  const locate = (source: SourceToScan) =>
    targetOf(archive, source, layouts.of(source.path)?.layout);
  for await (const chunk of pool.scan(sources, locate)) {
    for (const [{ path }, outcome] of chunk) {
      counts.scanned++;
      if (!("reason" in outcome)) continue;
      const { status: kind, reason } = outcome;
      counts[kind]++;
      if (kind === "unknown") unknown.add(path, outcome.appearance);
      else options.onProblem?.({ path, kind, reason });
    }
    const records = chunk
      .flatMap(([source, outcome]) =>
        recordsOf(job, source, outcome, layouts.of(source.path)?.mark),
      )
      .map((record) => inTimeZone(record, comparison.zones.of(record.source_path)));
    for (const record of records) warnOf(record);
    yield records;
    options.onProgress?.({
      listed: compared.listed,
      toScan: compared.toScan,
      scanned: counts.scanned,
    });
  }
  const warning = unknown.warning(compared.listed);
  if (warning) options.onWarning?.(warning);
}

/** Empty if the user has just given the pattern, and so knows of it, or if nobody will be warned. */
async function rememberedPattern(job: Job, { snapshot }: Comparison, { toScan }: ComparisonCounts) {
  const { pathPattern, onWarning } = job.options;
  if (pathPattern !== undefined || !onWarning || toScan === 0) return "";
  return savedPattern(job.catalog.store, snapshot, job.baseUri);
}

/** The size and mtime are from before the scan, so a file that changed since is scanned again. */
function recordsOf(
  job: Job,
  source: SourceToScan,
  outcome: Outcome,
  layoutMark: string | undefined,
): StoredRecord[] {
  const stamp = {
    base_uri: job.baseUri,
    source_path: source.path,
    mtime_ns: source.mtimeNs,
    size_bytes: source.size,
    set: source.set ?? job.options.set,
  };
  const untaken = { ...stamp, scanner: layoutMark, scanner_version: ALL_SCANNERS_VERSION };
  switch (outcome.status) {
    case "scanned":
    case "empty":
      return outcome.records.map((record) => ({
        ...stamp,
        scanner: layoutMark ?? outcome.scanner,
        scanner_version: outcome.scanner
          ? undefined
          : (SCANNER_VERSIONS[record.source_format!] ?? 1),
        ...record,
      }));
    case "failed":
      return [{ ...untaken, source_status: "failed", source_error: outcome.reason }];
    case "unknown":
      // Keep the records that were appended for it: their writer could read a format that we
      // cannot.
      return source.wasAppended ? [] : [{ ...untaken, source_status: "unknown" }];
    case "unreadable":
      return [];
  }
}

async function commitAsItGoes(
  chunks: AsyncIterable<StoredRecord[]>,
  commitScanned: (batch: ScanBatch) => Promise<void>,
): Promise<void> {
  const pending: StoredRecord[] = [];
  const flush = async () => {
    if (pending.length > 0) await commitScanned({ records: [pending.splice(0)] });
  };
  let interval = FIRST_COMMIT_MS;
  let due = performance.now() + interval;
  try {
    for await (const records of chunks) {
      for (const record of records) pending.push(record);
      if (pending.length < COMMIT_RECORDS && performance.now() < due) continue;
      await flush();
      interval = Math.min(2 * interval, LONGEST_COMMIT_MS);
      due = performance.now() + interval;
    }
  } finally {
    // What was scanned before a stop or an outage is kept.
    await flush();
  }
}

/** Loaded late, since an update that finds no change writes nothing. */
const commit: typeof import("./commit-scan.js").commitScan = async (...args) =>
  (await import("./commit-scan.js")).commitScan(...args);
