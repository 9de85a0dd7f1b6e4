import { ROOT } from "../scan/archive.js";
import { type Recall, withFolderSources } from "../scan/folder-sources.js";
import { layoutWatcher, oncePerTopic } from "../scan/warnings.js";
import { isRemote } from "../store/store.js";
import { counted, quoted } from "../wording.js";
import { rowsOfArchive } from "./archive-rows.js";
import { Comparison, type ComparisonCounts, type Rules } from "./comparison.js";
import { checkEmptiedFolders } from "./emptied-folders.js";
import { type Job, type ReconcileOptions, type UpdateOptions, withJob } from "./job.js";
import { layoutsIn } from "./layouts.js";
import type { Listing } from "./named-files.js";
import { claimRoot } from "./root.js";
import { unknownZoneWarning, zonesIn } from "./time-zones.js";

export interface UpdateResult {
  /** The index's version afterwards. */
  version: number;
  /** Found in the archive. */
  sources: number;
  /** Opened this time, because they were new or had changed, or an older scanner had given their rows. */
  scanned: number;
  /** With `copied`: found to be as the index describes them, and given their new mtimes. */
  copied: number;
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
    const result = await runPass(job, () => listNamed(job, names));
    for (const name of Object.keys(found) as (keyof typeof found)[]) found[name] += result[name];
  }
  return { version: job.catalog.lastSeen.version, ...found, copied: 0, removed: 0, renamed: 0 };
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
  narrow?: () => Promise<Listing | undefined>,
): Promise<UpdateResult> {
  const { operation, catalog, baseUri } = job;
  const snapshot = await catalog.snapshot();
  // Between the passes of a watch, another index may have taken this one's place.
  const { dryRun } = job.options;
  if (baseUri === undefined) await claimRoot(catalog, job.archive.root, { dryRun });
  const listing = await narrow?.();
  const zones = zonesIn(snapshot, baseUri);
  const rows = listing?.rows ?? rowsOfArchive(baseUri, job.under);
  const comparison = new Comparison(
    catalog.store,
    snapshot,
    rows,
    zones,
    layoutsIn(snapshot, baseUri),
  );
  try {
    const unreadable = await listInto(comparison, job, listing);
    const compared = await comparison.decide(rulesOf(job, snapshot.invalidSets.size > 0));
    const { listed, failed, unknown, renamed } = compared;
    warnOfSetless(job, compared);
    const removed = operation === "update" ? 0 : compared.gone - renamed;
    const counts = {
      sources: listed,
      scanned: 0,
      copied: 0,
      patches: 0,
      failed,
      unknown,
      unreadable,
    };
    if (dryRun) {
      return { version: snapshot.version, ...counts, scanned: compared.toScan, removed, renamed };
    }
    // Loaded late, since an update that finds no change writes nothing.
    if (compared.toScan + removed + renamed > 0) {
      await (await import("./steps.js")).carryOut(job, comparison, compared, counts);
    }
    const warning = job.options.onWarning && (await unknownZoneWarning(catalog, rows));
    if (warning) job.options.onWarning!(warning);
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
  const isGuarded = operation !== "update" && !options.force && !isRemote(archive.root);
  // S3 has no rename: a copy gets a new mtime, so a match there could only be chance.
  const canRename = !isRemote(archive.root) && !options.shard;
  // A renamed file of an invalid set gets no row, so `update` would otherwise open it at every run.
  const findGone = operation !== "update" || (hasInvalidSets && canRename);
  return {
    rescan: operation === "rebuild" ? "all" : options.retry ? "failures" : undefined,
    findGone,
    findRenames: findGone && canRename,
    followRenames: operation === "reconcile",
    findCopies: operation !== "update",
    reopenInvalid: options.set !== undefined,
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
