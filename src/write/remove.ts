import type { Snapshot } from "../catalog/snapshot.js";
import { queryRows } from "../engine/duckdb.js";
import { prune } from "../engine/predicate.js";
import { relationSql } from "../engine/relation.js";
import type { FilteredParts } from "../engine/sorted.js";
import { RETRACTION_KEYS, sourceIsIn } from "../engine/sources.js";
import { SQL } from "../engine/sql.js";
import { invalidInput } from "../errors.js";
import { compareText } from "../model/text-order.js";
import { isSessionField, resolveQuery } from "../read/pin-query.js";
import type { Query } from "../read/query.js";
import { filteredSql } from "../read/select.js";
import { writeBatch } from "./batch.js";

/** What was removed, or in a dry run what would be. */
export interface RemoveResult {
  /** The new version; the latest if nothing was committed. */
  version: number;
  sources: number;
  /** All those of the sources. */
  patches: number;
  /** The patches that did not match, and were removed because another patch of their source did. */
  unmatchedPatches: number;
  /** The paths of the first ten sources, in order. */
  firstPaths: string[];
}

type Measured = Omit<RemoveResult, "version">;

const NOTHING: Measured = { sources: 0, patches: 0, unmatchedPatches: 0, firstPaths: [] };
const PATHS_SHOWN = 10;

/** Retracts, in one commit, each whole source that has a matching patch. No data file is touched. */
export async function removeSources(
  query: Query,
  { dryRun = false }: { dryRun?: boolean } = {},
): Promise<RemoveResult> {
  checkQuery(query);
  const catalog = query.catalogs[0]!;
  let resolved = await resolveQuery(query);
  if (dryRun) {
    const filtered = resolved.perIndex[0]!;
    return { version: filtered.snapshot.version, ...(await measure(filtered)) };
  }
  const dependsOnAllRows =
    query.maxSamples !== undefined ||
    query.selectors.some((selector) => isSessionField(selector, resolved.names));
  let measured = NOTHING;
  async function retract({ id, parts, retractions }: Snapshot, isAddition: boolean) {
    // If the latest snapshot is newer than this one, the commit will lose its race and ask again.
    if (resolved.perIndex[0]!.snapshot.id !== id) resolved = await resolveQuery(query);
    const filtered = { ...resolved.perIndex[0]!, parts, retractions };
    const found = await measure(filtered);
    measured = isAddition ? sum(measured, found) : found;
    return found.sources > 0 ? filteredSql(filtered, RETRACTION_KEYS) : undefined;
  }
  const { version } = await writeBatch(catalog, { operation: "remove", retract, dependsOnAllRows });
  return { version, ...measured };
}

const sum = (a: Measured, b: Measured): Measured => ({
  sources: a.sources + b.sources,
  patches: a.patches + b.patches,
  unmatchedPatches: a.unmatchedPatches + b.unmatchedPatches,
  firstPaths: [...a.firstPaths, ...b.firstPaths].sort(compareText).slice(0, PATHS_SHOWN),
});

function checkQuery({ catalogs, selectors, asOf, limit, uncorrected }: Query): void {
  if (selectors.length === 0) {
    throw invalidInput("Give at least one selector. To remove every source, use 'source_path=*'.");
  }
  if (uncorrected) throw invalidInput("Sources are removed by their corrected values.");
  if (catalogs.length !== 1 || asOf !== undefined || limit !== undefined) {
    throw invalidInput("Sources are removed from the latest snapshot of one index, with no limit.");
  }
}

async function measure(filtered: FilteredParts): Promise<Measured> {
  if (prune(filtered.parts, filtered.where).length === 0) return { ...NOTHING, firstPaths: [] };
  const { store } = filtered;
  const matching = filteredSql(filtered, RETRACTION_KEYS);
  const [totals] = await queryRows(
    store,
    SQL`SELECT count(*) AS sources, sum(patches)::BIGINT AS patches,
       (SELECT count(*) FROM (${matching})) AS matched,
       min(source_path, ${PATHS_SHOWN}) AS paths
     FROM (
       SELECT source_path, count(*) AS patches
       FROM (${relationSql(store, filtered, { columns: RETRACTION_KEYS })}) AS live
       WHERE ${sourceIsIn(matching)}
       GROUP BY base_uri, source_path)`,
  );
  const patches = Number(totals!.patches);
  return {
    sources: Number(totals!.sources),
    patches,
    unmatchedPatches: patches - Number(totals!.matched),
    firstPaths: (totals!.paths ?? []) as string[],
  };
}
