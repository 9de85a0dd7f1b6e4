import type { Catalog, Plan } from "../catalog/catalog.js";
import { withoutManifests } from "../catalog/checkpoints/manifests.js";
import type { Counts } from "../catalog/commit.js";
import { countRuleChanges } from "../catalog/features/corrections.js";
import { type FeatureName, featuresOfColumns } from "../catalog/features/index.js";
import { isManifest } from "../catalog/layout.js";
import { checkName } from "../catalog/names.js";
import type { SetDefinition } from "../catalog/sets/definition.js";
import type { Snapshot } from "../catalog/snapshot.js";
import type { RemainingCache } from "../compaction/compact/remaining-runs.js";
import { type BatchRecords, encodeRecords } from "../encode/parts.js";
import { overlapping } from "../encode/paths.js";
import { schemaOf } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
import type { LiveRows } from "../engine/relation.js";
import { SpoolhouseError } from "../errors.js";
import type { Encodings } from "../model/types.js";
import { keepAttrForms } from "./attr-forms.js";
import { newBatchNumber } from "./batch-numbers.js";
import type { Replacement } from "./losses.js";
import { checkObservations } from "./observations.js";
import { type Removal, retractionFinder } from "./retract.js";
import { checkValidSet } from "./sets.js";
import { commitAppend } from "./shared-commit.js";
import { countPatches, StagedParts, setsOf } from "./staged-parts.js";

export interface Batch extends Removal {
  records?: BatchRecords;
  /** The records are a scan's `StoredRecord`s. */
  stored?: boolean;
  /** They come from a flat table, whose cells had to show their kinds. */
  isFlat?: boolean;
  /** For 30 days, a second batch with this key does nothing. */
  id?: string;
  /** A set, which must exist and be valid, for every record. */
  set?: string;
  encodings?: Encodings;
  /** Names the record at a position, for error messages. */
  locate?: (position: number) => string;
  /** Called with the number of patches stored so far. */
  onProgress?: (patches: number) => void;
  onWarning?: (message: string) => void;
  /** What the log calls this commit; "append" by default. */
  operation?: string;
  /** The snapshot that the records were worked out from, if any. They go into no other index. */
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

const NOTHING_WRITTEN = { patches: 0, replaced: 0, removed: 0, retractedSources: 0 };

/** Commits a batch, all or nothing, retracting whatever its sources held before. */
export async function writeBatch(catalog: Catalog, batch: Batch): Promise<BatchResult> {
  if (batch.id !== undefined) checkName("an id", batch.id);
  const start = await catalog.outline();
  const repeat = await repeatOf(catalog, start, batch);
  if (repeat) return repeat;
  await setsToRegister(catalog, start, batch, []);

  const staged = await stage(catalog, batch);
  const warn = batch.onWarning ?? catalog.runtime.warn;
  const correct = stagedCorrector(catalog, staged, warn);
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

  const plan: Plan = async (outline) => {
    // Only a manifest near the batch's paths can hold one of its sources.
    const near = overlapping(outline.parts.filter(isManifest), staged.entries);
    const withAllColumns = await catalog.withParts(outline, near);
    const snapshot = withoutManifests(withAllColumns);
    const repeat = await repeatOf(catalog, snapshot, batch);
    if (repeat) {
      outcome = repeat;
      return undefined;
    }
    const archiveRoot = newArchiveRoot(start, snapshot, batch);
    await staged.replaceCutOff(snapshot);
    await batch.revise?.(snapshot, staged);
    if (!hasForms)
      await keepAttrForms(catalog.store, withAllColumns, staged, batch.isFlat === true);
    hasForms = true;
    await correct(snapshot);
    const parts = staged.entries;
    const createSets = await setsToRegister(catalog, snapshot, batch, parts);
    await checkObservations(catalog.store, snapshot, parts);

    const { files, replaced, removed, sources } = await findRetractions(snapshot, parts);
    const counts = { patches: countPatches(parts), replaced, removed };
    replacement = { store: catalog.store, before: snapshot, written: parts };
    outcome = { ...counts, retractedSources: sources, skipped: false };
    if (parts.length + files.length === 0 && archiveRoot === undefined) return undefined;
    return {
      operation: batch.operation ?? "append",
      key: batch.id,
      features: [...(batch.features ?? []), ...featuresOfColumns(parts)],
      counts,
      archiveRoot,
      addParts: parts,
      addRetractions:
        files.length > 0 ? await withRemaining(snapshot, { parts, retractions: files }) : files,
      createSets,
    };
  };
  const isAppend = !batch.operation && !batch.retract && !batch.revise;
  const began = batch.start ?? start;
  const { version } = await (isAppend
    ? commitAppend(catalog, plan, began)
    : catalog.commit(plan, began));
  if (outcome!.replaced > 0) await warnOfLosses(replacement!, batch, warn);
  return { version, ...outcome! };
}

async function warnOfLosses(
  replacement: Replacement,
  { stored }: Batch,
  warn: (message: string) => void,
) {
  const { lossesOfAppend, lossesOfScan } = await import("./losses.js");
  // The commit has landed, so a failure to look back must not fail the batch.
  const warnings = await (stored ? lossesOfScan : lossesOfAppend)(replacement).catch((error) => {
    if (!(error instanceof SpoolhouseError)) throw error;
    return [];
  });
  for (const warning of warnings) warn(warning);
}

/** Stores each part as it is encoded, so that memory does not grow with the batch. */
async function stage(catalog: Catalog, batch: Batch): Promise<StagedParts> {
  const { records, stored, set, encodings, locate } = batch;
  const staged = new StagedParts(catalog);
  if (!records) return staged;
  const options = {
    batch: newBatchNumber(catalog.runtime, stored === true),
    indexedNs: catalog.runtime.now(),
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
function stagedCorrector(catalog: Catalog, staged: StagedParts, warn: (message: string) => void) {
  let done = { ruleChanges: 0, parts: new Set<PartEntry>() };
  return async (snapshot: Snapshot): Promise<void> => {
    const ruleChanges = countRuleChanges(snapshot);
    const isDue = (part: PartEntry) =>
      (ruleChanges !== done.ruleChanges || !done.parts.has(part)) &&
      (ruleChanges > 0 || schemaOf(part).has("correction_ids"));
    const parts = staged.entries.filter(isDue);
    if (parts.length === 0) return;
    const { correctStaged } = await import("./corrections/staged.js");
    await correctStaged(catalog, snapshot, staged, { parts, warn });
    done = { ruleChanges, parts: new Set(staged.entries) };
  };
}

async function repeatOf(catalog: Catalog, snapshot: Snapshot, { id }: Batch) {
  const version = id === undefined ? undefined : await catalog.versionOfKey(snapshot, id);
  return version === undefined ? undefined : { ...NOTHING_WRITTEN, version, skipped: true };
}

/** A set that only the records name, as when they come from another index, gets no inputs. */
async function setsToRegister(
  catalog: Catalog,
  snapshot: Snapshot,
  batch: Batch,
  parts: readonly PartEntry[],
): Promise<SetDefinition[]> {
  const named = new Set(parts.flatMap(setsOf));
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
