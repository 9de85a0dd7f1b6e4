import { sourceIsIn } from "../catalog/retract.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { writeBatch } from "../catalog/writer.js";
import { queryRows } from "../engine/duckdb.js";
import { relationSql } from "../engine/relation.js";
import type { Scan } from "../engine/sorted.js";
import { invalidInput } from "../errors.js";
import { type Query, resolveQuery } from "./query.js";
import { scanSql } from "./select.js";

/** What was removed, or in a dry run what would be. */
export interface RemoveResult {
  /** The new version; the latest if nothing was committed. */
  version: number;
  sources: number;
  /** All those of the sources. */
  patches: number;
  /** Those of them that did not match, and went with a patch that did. */
  unmatchedPatches: number;
  /** The paths of the first ten sources, in order. */
  firstPaths: string[];
}

const PATHS_SHOWN = 10;
const SOURCE_KEYS = ["base_uri", "source_path", "batch"];

/** Retracts, in one commit, each whole source that has a matching patch. No data file is touched. */
export async function removeSources(
  query: Query,
  { dryRun = false }: { dryRun?: boolean } = {},
): Promise<RemoveResult> {
  checkQuery(query);
  const catalog = query.catalogs[0]!;
  const latestScan = async () => (await resolveQuery(query)).scans[0]!;
  if (dryRun) {
    const scan = await latestScan();
    return { version: scan.snapshot.version, ...(await measure(scan)) };
  }
  let measured: Omit<RemoveResult, "version">;
  async function retract({ parts, retractions }: Snapshot): Promise<string | undefined> {
    // If the latest snapshot is newer than this one, the commit will lose its race and ask again.
    const scan = { ...(await latestScan()), parts, retractions };
    measured = await measure(scan);
    return measured.sources > 0 ? scanSql(scan, SOURCE_KEYS) : undefined;
  }
  const { version } = await writeBatch(catalog, { operation: "remove", retract });
  return { version, ...measured! };
}

function checkQuery({ catalogs, selectors, asOf, limit }: Query): void {
  if (selectors.length === 0) {
    throw invalidInput("Give at least one selector. To remove every source, use 'source_path=*'.");
  }
  if (catalogs.length !== 1 || asOf !== undefined || limit !== undefined) {
    throw invalidInput("Sources are removed from the latest snapshot of one index, with no limit.");
  }
}

async function measure(scan: Scan): Promise<Omit<RemoveResult, "version">> {
  const { store } = scan;
  const matching = scanSql(scan, SOURCE_KEYS);
  const [totals] = await queryRows(
    store,
    `SELECT count(*) AS sources, sum(patches)::BIGINT AS patches,
       (SELECT count(*) FROM (${matching})) AS matched,
       min(source_path, ${PATHS_SHOWN}) AS paths
     FROM (
       SELECT source_path, count(*) AS patches
       FROM (${relationSql(store, scan, { columns: SOURCE_KEYS })}) AS live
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
