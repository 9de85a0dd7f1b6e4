import type { Catalog } from "../catalog/catalog.js";
import type { Counts } from "../catalog/commit.js";
import type { FeatureName } from "../catalog/features/index.js";
import { checkName } from "../catalog/names.js";
import type { SetDefinition } from "../catalog/set-definition.js";
import { isCutOff, type Snapshot } from "../catalog/snapshot.js";
import { encodeRecords, type Records } from "../encode/parts.js";
import type { PartEntry } from "../encode/summary.js";
import { SpoolhouseError } from "../errors.js";
import type { Encodings } from "../model/types.js";
import { checkObservations } from "./observations.js";
import { type Retracted, retractSources, touchedBetween } from "./retract.js";
import { checkValidSet } from "./sets.js";

export interface Batch {
  records?: Records;
  /** The records are a scan's `StoredRecord`s. */
  stored?: boolean;
  /** For 30 days, a second batch with this key does nothing. */
  id?: string;
  /** A set, which must exist and be valid, for every record. */
  set?: string;
  encodings?: Encodings;
  /** Names the record at a position, for error messages. */
  locate?: (position: number) => string;
  /** Called with the number of patches stored so far. */
  onProgress?: (patches: number) => void;
  /** What the log calls this commit; "append" by default. */
  operation?: string;
  /**
   * SQL that gives the (base_uri, source_path, batch) of more sources to retract. It is asked again
   * after each lost race.
   */
  retract?: (snapshot: Snapshot) => string | undefined | Promise<string | undefined>;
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

/** A batch up to this size stays in memory, to be stored again if a vacuum overtakes it. */
const HELD_BYTES = 16 * 2 ** 20;

const NOTHING_WRITTEN = { patches: 0, replaced: 0, removed: 0, retractedSources: 0 };

interface StagedPart {
  entry: PartEntry;
  held?: Uint8Array;
}

/** Commits a batch, all or nothing, retracting whatever its sources held before. */
export async function writeBatch(catalog: Catalog, batch: Batch): Promise<BatchResult> {
  if (batch.id !== undefined) checkName("an id", batch.id);
  const start = await catalog.snapshot();
  const repeat = await repeatOf(catalog, start, batch);
  if (repeat) return repeat;
  await setsToRegister(catalog, start, batch, []);

  const staged = await stage(catalog, batch);
  let found: { snapshot: Snapshot; retracted: Retracted; asked: boolean } | undefined;
  let outcome: Omit<BatchResult, "version"> & { version?: number };

  const { version } = await catalog.commit(async (snapshot) => {
    const repeat = await repeatOf(catalog, snapshot, batch);
    if (repeat) {
      outcome = repeat;
      return undefined;
    }
    const archiveRoot = newArchiveRoot(start, snapshot, batch);
    const parts = await outliveVacuum(catalog, snapshot, staged);
    const createSets = await setsToRegister(catalog, snapshot, batch, parts);
    await checkObservations(catalog.store, snapshot, parts);

    const alsoSql = await batch.retract?.(snapshot);
    const retracted =
      found &&
      !(found.asked || alsoSql) &&
      !found.retracted.files.some(({ file }) => isCutOff(file, snapshot)) &&
      !(await touchedBetween(catalog.store, found.snapshot, snapshot, parts))
        ? found.retracted
        : await retractSources(catalog, snapshot, parts, alsoSql);
    found = { snapshot, retracted, asked: Boolean(alsoSql) };

    const { files, replaced, removed, sources } = retracted;
    const counts = { patches: countPatches(parts), replaced, removed };
    outcome = { ...counts, retractedSources: sources, skipped: false };
    if (parts.length + files.length === 0 && archiveRoot === undefined) return undefined;
    return {
      operation: batch.operation ?? "append",
      key: batch.id,
      features: batch.features,
      counts,
      archiveRoot,
      addParts: parts,
      addRetractions: files,
      createSets,
    };
  }, start);
  return { version, ...outcome! };
}

/** Stores each part as it is encoded, so that memory does not grow with the batch. */
async function stage(catalog: Catalog, batch: Batch): Promise<StagedPart[]> {
  const { records, stored, set, encodings, locate } = batch;
  if (!records) return [];
  const options = {
    batch: catalog.runtime.randomBytes(8).readBigUInt64BE() >> 1n || 1n,
    indexedNs: catalog.runtime.now(),
    stored,
    set,
    encodings,
    locate,
  };
  const staged: StagedPart[] = [];
  let bytes = 0;
  try {
    for await (const part of encodeRecords(records, options)) {
      bytes += part.bytes.length;
      const entry = await catalog.storePart(part);
      staged.push({ entry, held: bytes <= HELD_BYTES ? part.bytes : undefined });
      batch.onProgress?.(countPatches(staged.map(({ entry }) => entry)));
    }
  } catch (error) {
    // No commit has been tried, so nothing can refer to these. If this fails, vacuum deletes them.
    await catalog.store.delete(staged.map(({ entry }) => entry.file)).catch(() => {});
    throw error;
  }
  return staged;
}

/** Stores again, under a new name, each held part that vacuum may have deleted. */
async function outliveVacuum(catalog: Catalog, snapshot: Snapshot, staged: StagedPart[]) {
  for (const part of staged) {
    const { file, bytes, sha256, ...summary } = part.entry;
    if (!isCutOff(file, snapshot)) continue;
    if (!part.held) {
      throw new SpoolhouseError(
        "conflict",
        "A vacuum took this batch's parts for leftovers. Nothing was changed; try again, " +
          "and give vacuum a --keep that is longer than the slowest batch.",
      );
    }
    part.entry = await catalog.storePart({ bytes: part.held, summary });
  }
  return staged.map(({ entry }) => entry);
}

async function repeatOf(catalog: Catalog, snapshot: Snapshot, { id }: Batch) {
  const first = id === undefined ? undefined : (await catalog.ledger(snapshot)).keys.get(id);
  return first && { ...NOTHING_WRITTEN, version: first.version, skipped: true };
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

const setsOf = (part: PartEntry) =>
  part.columns.find((column) => column.name === "set")?.units ?? [];

function countPatches(parts: readonly PartEntry[]): number {
  const patchesOf = ({ columns, counts }: PartEntry) =>
    counts[columns.findIndex((column) => column.name === "source_patch_id")] ?? 0;
  return parts.reduce((sum, part) => sum + patchesOf(part), 0);
}
