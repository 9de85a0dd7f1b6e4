/** Finds the live sources that a batch replaces or removes, and writes the retractions for them. */

import type { Catalog } from "../catalog/catalog.js";
import { filesOf, type Snapshot } from "../catalog/snapshot.js";
import { overlapping } from "../encode/paths.js";
import type { PartEntry } from "../encode/summary.js";
import { relationSql } from "../engine/relation.js";
import { sameWriteSql, sourceIsIn } from "../engine/sources.js";
import type { Store } from "../store/store.js";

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

/** `alsoSql` gives the (base_uri, source_path, batch) of more sources to retract. */
export async function retractSources(
  catalog: Catalog,
  snapshot: Snapshot,
  written: readonly PartEntry[],
  alsoSql: string | undefined,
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
  const doomed = `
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
    `SELECT count(*) AS sources,
       coalesce(sum(patches) FILTER (is_replaced), 0)::BIGINT AS replaced,
       coalesce(sum(patches) FILTER (NOT is_replaced), 0)::BIGINT AS removed
     FROM (${doomed})`,
  );
  const sources = Number(totals!.sources);
  if (sources === 0) return NOTHING;

  const { encodeRows } = await import("../encode/parts.js");
  const sorted = `SELECT base_uri, source_path, batch FROM (${doomed}) ORDER BY source_path`;
  const files: PartEntry[] = [];
  for await (const file of encodeRows(queryBatches(store, sorted))) {
    files.push(await catalog.storePart(file, "retractions"));
  }
  return { files, sources, replaced: Number(totals!.replaced), removed: Number(totals!.removed) };
}

/**
 * Whether the commits between two snapshots wrote or retracted any source of `written`. If not, the
 * retractions found at the first still hold: they name batches, which compaction preserves.
 */
export async function touchedBetween(
  store: Store,
  before: Snapshot,
  after: Snapshot,
  written: readonly PartEntry[],
): Promise<boolean> {
  const seen = new Set(filesOf(before));
  const missed = [...after.parts, ...after.retractions].filter((part) => !seen.has(part.file));
  const suspects = overlapping(missed, written);
  if (suspects.length === 0) return false;
  const sql = `
    SELECT 1 FROM (${sourcesSql(store, overlapping(written, suspects))}) AS live
    WHERE ${sourceIsIn(sourcesSql(store, suspects))} LIMIT 1`;
  return (await (await engine()).queryRows(store, sql)).length > 0;
}
