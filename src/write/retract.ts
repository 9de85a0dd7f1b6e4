/** Finds the live sources that a batch replaces or removes, and writes the retractions for them. */

import type { Catalog } from "../catalog/catalog.js";
import { filesOf, isCutOff, type Snapshot } from "../catalog/snapshot.js";
import { overlapping } from "../encode/paths.js";
import type { PartEntry } from "../encode/summary.js";
import { type LiveRows, relationSql } from "../engine/relation.js";
import { sameWriteSql, sourceIsIn } from "../engine/sources.js";
import { SQL, type Sql } from "../engine/sql.js";
import type { Store } from "../store/store.js";

/** Sources to retract besides those that a batch writes again. */
export interface Removal {
  /**
   * SQL that gives their (base_uri, source_path, batch). After a lost race it is asked again: about
   * the whole snapshot or, as an addition to its earlier answers, about only the parts that are new.
   */
  retract?: (snapshot: Snapshot, isAddition: boolean) => Sql | undefined | Promise<Sql | undefined>;
  /**
   * Set this if whether a source goes depends on other sources' rows. `retract` is then always
   * asked about the whole snapshot.
   */
  dependsOnAllRows?: boolean;
}

export interface Retracted {
  files: PartEntry[];
  /** Patches whose source the batch writes again. */
  replaced: number;
  /** Patches that it retracts for any other reason. */
  removed: number;
  /** Of both kinds, and including sources that have no patches. */
  sources: number;
}

const NOTHING: Retracted = { files: [], replaced: 0, removed: 0, sources: 0 };

/** Most appends overlap nothing, and never load DuckDB. */
const engine = () => import("../engine/duckdb.js");

const sourcesSql = (store: Store, parts: readonly PartEntry[]) =>
  relationSql(store, { parts, retractions: [] }, { columns: ["base_uri", "source_path"] });

/**
 * Makes a function that gives the retractions for each attempt. Those of an earlier attempt name
 * batches, so they still hold unless a commit since then has touched one of their sources.
 */
export function retractionFinder(catalog: Catalog, { retract, dependsOnAllRows }: Removal) {
  let last: { snapshot: Snapshot; batchRows: number; found: Retracted } | undefined;

  async function stillHolding(snapshot: Snapshot, batchRows: number) {
    if (!last || dependsOnAllRows || batchRows !== last.batchRows) return undefined;
    const { found } = last;
    if (retract && hasNewInvalidSets(last.snapshot, snapshot)) return undefined;
    if (found.files.some(({ file }) => isCutOff(file, snapshot))) return undefined;
    const missed = addedBetween(last.snapshot, snapshot);
    const isTouched = await shareSource(
      catalog.store,
      [...missed.parts, ...missed.retractions],
      found.files,
    );
    return isTouched ? undefined : { found, missed };
  }

  return async (snapshot: Snapshot, written: readonly PartEntry[]): Promise<Retracted> => {
    // Revising a batch can drop sources, but never add any.
    const batchRows = written.reduce((rows, part) => rows + part.rows, 0);
    const earlier = await stillHolding(snapshot, batchRows);
    // If this attempt fails part-way, `retract` may have been asked already, so the next starts afresh.
    last = undefined;
    const unseen = earlier ? { ...snapshot, parts: earlier.missed.parts } : snapshot;
    const alsoSql = await retract?.(unseen, earlier !== undefined);
    const found = sum(
      earlier?.found ?? NOTHING,
      await retractSources(catalog, unseen, written, alsoSql),
    );
    last = { snapshot, batchRows, found };
    return found;
  };
}

const sum = (a: Retracted, b: Retracted): Retracted => ({
  files: [...a.files, ...b.files],
  replaced: a.replaced + b.replaced,
  removed: a.removed + b.removed,
  sources: a.sources + b.sources,
});

/** A set never becomes valid again, so comparing the counts is enough. */
export const hasNewInvalidSets = (before: Snapshot, after: Snapshot) =>
  after.invalidSets.size > before.invalidSets.size;

export function addedBetween(before: Snapshot, after: Snapshot): LiveRows {
  const seen = new Set(filesOf(before));
  const isNew = ({ file }: PartEntry) => !seen.has(file);
  return { parts: after.parts.filter(isNew), retractions: after.retractions.filter(isNew) };
}

/** `alsoSql` gives the (base_uri, source_path, batch) of more sources to retract. */
async function retractSources(
  catalog: Catalog,
  snapshot: Snapshot,
  written: readonly PartEntry[],
  alsoSql: Sql | undefined,
): Promise<Retracted> {
  const { store } = catalog;
  const parts = alsoSql ? snapshot.parts : overlapping(snapshot.parts, written);
  if (parts.length === 0) return NOTHING;

  const rivals = overlapping(written, parts);
  const live = relationSql(
    store,
    { parts, retractions: overlapping(snapshot.retractions, alsoSql ? parts : rivals) },
    { columns: ["base_uri", "source_path", "batch", "source_patch_id"] },
  );
  const retracted = SQL`
    SELECT base_uri, source_path, batch, is_replaced, count(source_patch_id) AS patches
    FROM (
      SELECT *,
        ${rivals.length > 0 ? sourceIsIn(sourcesSql(store, rivals)) : false} AS is_replaced,
        ${alsoSql ? sourceIsIn(alsoSql, sameWriteSql) : false} AS is_removed
      FROM (${live}) AS live)
    WHERE is_replaced OR is_removed
    GROUP BY ALL`;

  const { queryBatches, queryRows } = await engine();
  const [totals] = await queryRows(
    store,
    SQL`SELECT count(*) AS sources,
       coalesce(sum(patches) FILTER (is_replaced), 0)::BIGINT AS replaced,
       coalesce(sum(patches) FILTER (NOT is_replaced), 0)::BIGINT AS removed
     FROM (${retracted})`,
  );
  const sources = Number(totals!.sources);
  if (sources === 0) return NOTHING;

  const { encodeRows } = await import("../encode/parts.js");
  const sorted = SQL`SELECT base_uri, source_path, batch FROM (${retracted}) ORDER BY source_path`;
  const files: PartEntry[] = [];
  for await (const file of encodeRows(queryBatches(store, sorted))) {
    files.push(await catalog.storePart(file, "retractions"));
  }
  return { files, sources, replaced: Number(totals!.replaced), removed: Number(totals!.removed) };
}

async function shareSource(
  store: Store,
  some: readonly PartEntry[],
  others: readonly PartEntry[],
): Promise<boolean> {
  const suspects = overlapping(some, others);
  if (suspects.length === 0) return false;
  const sql = SQL`
    SELECT 1 FROM (${sourcesSql(store, overlapping(others, suspects))}) AS live
    WHERE ${sourceIsIn(sourcesSql(store, suspects))} LIMIT 1`;
  return (await (await engine()).queryRows(store, sql)).length > 0;
}
