import type { Catalog, Proposer } from "../catalog/catalog.js";
import { withoutManifests } from "../catalog/checkpoints/manifests.js";
import type { Counts } from "../catalog/commit.js";
import {
  correctionsInForce,
  countRuleChanges,
  hasMendedRows,
} from "../catalog/features/corrections.js";
import { type FeatureName, featuresOfColumns } from "../catalog/features/index.js";
import { isManifest } from "../catalog/layout.js";
import { readRecord } from "../catalog/log/log.js";
import { checkName } from "../catalog/names.js";
import type { SetDefinition } from "../catalog/sets/definition.js";
import type { Snapshot } from "../catalog/snapshot.js";
import type { RemainingCache } from "../compaction/compact/remaining-runs.js";
import { type BatchRecords, encodeRecords } from "../encode/parts.js";
import { overlapping } from "../encode/paths.js";
import { countOf, schemaOf } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
import type { LiveRows } from "../engine/relation.js";
import { SpoolhouseError } from "../errors.js";
import type { Encodings } from "../model/types.js";
import { keepAttrForms } from "./attr-forms.js";
import { newBatchNumber } from "./batch-numbers.js";
import type { Replacement } from "./losses.js";
import { checkObservations } from "./observations.js";
import { type Removal, retractionFinder } from "./retract.js";
import type { SetFiller } from "./sets/matching.js";
import { checkValidSet } from "./sets.js";
import { commitAppend } from "./shared-commit.js";
import { countPatches, StagedParts, setsOf } from "./staged-parts.js";

export interface Batch extends Removal {
  records?: BatchRecords;
  /** The records are a scan's `StoredRecord`s. */
  stored?: boolean;
  /** The records come from a flat table, so their kinds were inferred from its cells. */
  isFlat?: boolean;
  /** For 30 days, a second batch with this key does nothing. */
  id?: string;
  /** A set, which must exist and be valid, for every record. */
  set?: string;
  /** The records were exported from this index, so they hold the corrections that they name. */
  corrected?: boolean;
  encodings?: Encodings;
  /** Names the record at a position, for error messages. */
  locate?: (position: number) => string;
  /** Called with the number of patches stored so far. */
  onProgress?: (patches: number) => void;
  onWarning?: (message: string) => void;
  /** What the log calls this commit; "append" by default. */
  operation?: string;
  /**
   * The snapshot that the records were worked out from, if any. The batch fails if the index has
   * since been replaced.
   */
  start?: Snapshot;
  /** Called first on every attempt. It may edit the rows to suit the snapshot. */
  revise?: (snapshot: Snapshot, staged: StagedParts) => Promise<void>;
  archiveRoot?: string;
  /** Features of format 2 that its rows need. */
  features?: readonly FeatureName[];
}

export interface BatchResult extends Counts {
  /** The commit that holds the batch; the latest version if there was nothing to write. */
  version: number;
  /** Sources replaced or removed, including those that have no patches. */
  retractedSources: number;
  /** An earlier batch had the same `id`, so nothing was written. */
  skipped: boolean;
}

type Warn = (message: string) => void;

/** What every row of a batch has. */
interface Stamp {
  batch: bigint;
  indexedNs: bigint;
}

const skipped = (version: number): BatchResult => ({
  version,
  patches: 0,
  replaced: 0,
  removed: 0,
  retractedSources: 0,
  skipped: true,
});

/** Like the other steps that few batches need, it is loaded late, since it loads DuckDB. */
const afterRepair = () => import("./after-repair.js");

/** Commits a batch, all or nothing, retracting whatever its sources held before. */
export async function writeBatch(catalog: Catalog, batch: Batch): Promise<BatchResult> {
  if (batch.id !== undefined) checkName("an id", batch.id);
  const start = await catalog.outline();
  const repeat = await repeatOf(catalog, start, batch);
  if (repeat?.repairs.length === 0) return skipped(repeat.version);
  await setsToRegister(catalog, start, batch, []);

  const stamp = {
    batch: newBatchNumber(catalog.runtime, batch.stored === true),
    indexedNs: catalog.runtime.now(),
  };
  const staged = await stage(catalog, batch, stamp);
  const warn = batch.onWarning ?? catalog.runtime.warn;
  const correct = stagedCorrector(catalog, staged, batch, warn);
  const { joinSets, restoredSets } = setJoiner(catalog, staged, batch, warn);
  let hasForms = batch.stored;
  let replacement: Replacement | undefined;
  const findRetractions = retractionFinder(catalog, batch);
  const cache: RemainingCache = { checked: new Set(), byFiles: new Map() };
  const withRemaining = async (snapshot: Snapshot, added: LiveRows): Promise<PartEntry[]> =>
    (await import("../compaction/compact/remaining-runs.js")).withRemainingRuns(
      catalog.store,
      snapshot,
      added,
      cache,
    );
  let outcome: Omit<BatchResult, "version"> & { version?: number };

  const propose: Proposer = async (outline) => {
    // Only a manifest near the batch's paths can hold one of its sources, unless a mended file has moved.
    const near = outline.parts.filter(
      (part) =>
        isManifest(part) &&
        (overlapping([part], staged.entries).length > 0 || (batch.stored && hasMendedRows(part))),
    );
    const withAllColumns = await catalog.withParts(outline, near);
    const snapshot = withoutManifests(withAllColumns);
    const repeat = await repeatOf(catalog, snapshot, batch);
    if (repeat) outcome = skipped(repeat.version);
    if (repeat?.repairs.length === 0) return undefined;
    const archiveRoot = newArchiveRoot(start, snapshot, batch);
    await staged.replaceCutOff(snapshot);
    if (repeat) {
      const { timeNs } = await readRecord(catalog.log, repeat.version);
      await (await afterRepair()).keepOnlyDropped(
        catalog,
        snapshot,
        staged,
        repeat.repairs,
        timeNs,
      );
      if (staged.entries.length === 0) return undefined;
    }
    await batch.revise?.(snapshot, staged);
    if (!hasForms)
      await keepAttrForms(catalog.store, withAllColumns, staged, batch.isFlat === true);
    hasForms = true;
    await correct(snapshot);
    const parts = await joinSets(snapshot);
    const named = staged.entries.flatMap(setsOf).filter((set) => !restoredSets.has(set));
    const createSets = await setsToRegister(catalog, snapshot, batch, named);
    await checkObservations(catalog.store, snapshot, parts);

    const { files, replaced, removed, sources } = await findRetractions(snapshot, parts);
    const kept = batch.stored ? [] : await withdrawnLeftOut(catalog, snapshot, parts, stamp);
    const counts = {
      patches: countPatches(parts),
      replaced: replaced - countPatches(kept),
      removed,
    };
    const added = { parts: [...parts, ...kept], retractions: files };
    replacement = { store: catalog.store, before: snapshot, written: parts };
    outcome = { ...counts, retractedSources: sources, skipped: false };
    if (parts.length + files.length === 0 && archiveRoot === undefined) return undefined;
    return {
      operation: batch.operation ?? "append",
      key: repeat ? undefined : batch.id,
      features: [...(batch.features ?? []), ...featuresOfColumns(added.parts)],
      counts,
      archiveRoot,
      addParts: added.parts,
      addRetractions: files.length > 0 ? await withRemaining(snapshot, added) : files,
      ...(await lossesOfSets(catalog, snapshot, added)),
      createSets,
    };
  };
  const isAppend = !batch.operation && !batch.retract && !batch.revise;
  const began = batch.start ?? start;
  const { version } = await (isAppend
    ? commitAppend(catalog, propose, began)
    : catalog.commit(propose, began));
  if (outcome!.replaced > 0) await warnOfLosses(replacement!, batch, warn);
  return { version, ...outcome! };
}

async function warnOfLosses(replacement: Replacement, { stored }: Batch, warn: Warn) {
  const { lossesOfAppend, lossesOfScan } = await import("./losses.js");
  // The commit has landed, so a failure to work out the warnings must not fail the batch.
  const warnings = await (stored ? lossesOfScan : lossesOfAppend)(replacement).catch((error) => {
    if (!(error instanceof SpoolhouseError)) throw error;
    return [];
  });
  for (const warning of warnings) warn(warning);
}

/** Stores each part as it is encoded, so that memory does not grow with the batch. */
async function stage(catalog: Catalog, batch: Batch, stamp: Stamp): Promise<StagedParts> {
  const { records, stored, set, encodings, locate } = batch;
  const staged = new StagedParts(catalog);
  if (!records) return staged;
  const options = {
    ...stamp,
    stored,
    set,
    encodings,
    locate,
  };
  try {
    for await (const part of encodeRecords(records, options)) {
      await staged.add(part);
      batch.onProgress?.(countPatches(staged.entries));
    }
  } catch (error) {
    await staged.discard();
    throw error;
  }
  return staged;
}

/** Makes a function that applies each attempt's rules to the parts that have not yet met them. */
function stagedCorrector(
  catalog: Catalog,
  staged: StagedParts,
  { stored, corrected }: Batch,
  warn: Warn,
) {
  let done = { ruleChanges: 0, parts: new Set<PartEntry>() };
  return async (snapshot: Snapshot): Promise<void> => {
    const ruleChanges = countRuleChanges(snapshot);
    const isDue = (part: PartEntry) =>
      (ruleChanges !== done.ruleChanges || !done.parts.has(part)) &&
      (ruleChanges > 0 || schemaOf(part).has("correction_ids"));
    const parts = staged.entries.filter(isDue);
    if (parts.length === 0) return;
    const { correctStaged } = await import("./correct-staged.js");
    await correctStaged(catalog, snapshot, staged, {
      parts,
      warn,
      corrected,
      isScan: stored === true,
    });
    done = { ruleChanges, parts: new Set(staged.entries) };
  };
}

/** `joinSets` gives an attempt's parts, in which the sources that had no set may have one. */
function setJoiner(catalog: Catalog, staged: StagedParts, { stored }: Batch, warn: Warn) {
  // These are exempt from the rule that nothing joins an invalid set.
  const restoredSets = new Set<string>();
  let filler: SetFiller | undefined;
  async function joinSets(snapshot: Snapshot): Promise<PartEntry[]> {
    if (staged.entries.every((part) => countOf(part, "set") === part.rows)) return staged.entries;
    const { repairs, matching_sets } = snapshot.featureState ?? {};
    if (repairs) {
      const { restoreSets } = await afterRepair();
      for (const set of await restoreSets(catalog, snapshot, staged, warn)) restoredSets.add(set);
    }
    let parts = staged.entries;
    if (!stored && overlapping(snapshot.parts, parts).flatMap(setsOf).length > 0) {
      parts = await (await import("./sets/kept.js")).withKeptSets(catalog, snapshot, parts, warn);
    }
    if (!matching_sets) return parts;
    filler ??= new (await import("./sets/matching.js")).SetFiller(catalog);
    return filler.fill(snapshot, { parts, retractions: [] });
  }
  return { joinSets, restoredSets };
}

async function withdrawnLeftOut(
  catalog: Catalog,
  snapshot: Snapshot,
  parts: readonly PartEntry[],
  stamp: Stamp,
) {
  if (!correctionsInForce(snapshot).some(({ rule }) => rule.withdraw)) return [];
  return (await import("./replaced-rows.js")).keepWithdrawn(catalog, snapshot, parts, stamp);
}

async function lossesOfSets(catalog: Catalog, snapshot: Snapshot, added: LiveRows) {
  if (overlapping(snapshot.parts, added.retractions).flatMap(setsOf).length === 0) return undefined;
  const lost = await (await import("./sets/lost-sources.js")).lostSources(catalog, snapshot, added);
  return lost && { featureChanges: { set_contents: lost } };
}

/** The commit that has the batch's id, and the repairs since that may have dropped its rows. */
async function repeatOf(catalog: Catalog, snapshot: Snapshot, { id }: Batch) {
  const version = id === undefined ? undefined : await catalog.versionOfKey(snapshot, id);
  if (version === undefined) return undefined;
  const all = snapshot.featureState?.repairs ?? [];
  return {
    version,
    repairs: all.filter((repair) => repair.lostAppends && repair.version > version),
  };
}

/**
 * A set that is named only in the records, as when they come from another index, is created with no
 * inputs.
 */
async function setsToRegister(
  catalog: Catalog,
  snapshot: Snapshot,
  batch: Batch,
  names: readonly string[],
): Promise<SetDefinition[]> {
  const named = new Set(names);
  if (named.size === 0 && batch.set === undefined) return [];
  const { sets } = await catalog.ledger(snapshot);
  if (batch.set !== undefined) checkValidSet(sets, batch.set);
  const unknown: SetDefinition[] = [];
  for (const name of named) {
    if (sets.has(name)) checkValidSet(sets, name);
    else unknown.push({ name, inputs: [], sources: [] });
  }
  return unknown;
}

function newArchiveRoot(start: Snapshot, snapshot: Snapshot, { archiveRoot }: Batch) {
  if (archiveRoot === undefined || archiveRoot === snapshot.archiveRoot) return undefined;
  if (snapshot.archiveRoot === start.archiveRoot) return archiveRoot;
  throw new SpoolhouseError(
    "conflict",
    `Another writer has just tied this index to the archive at ${snapshot.archiveRoot}. ` +
      "Nothing was changed; try again.",
  );
}
