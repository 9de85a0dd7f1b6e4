import type { Catalog } from "../catalog/catalog.js";
import { FORMAT_VERSION, newestFormat } from "../catalog/format.js";
import { readRecord } from "../catalog/log/log.js";
import { patternsInFiles } from "../catalog/saved-patterns.js";

export interface UpgradeResult {
  /** The new version; the latest if the index was in the newest format already. */
  version: number;
  /** The index's format before, and now. */
  previousFormat: number;
  format: number;
}

/** Moves an index to the newest format, in one commit that rewrites no part. */
export async function upgrade(catalog: Catalog): Promise<UpgradeResult> {
  let previousFormat = FORMAT_VERSION;
  const { version } = await catalog.commit(async ({ format }) => {
    previousFormat = format.formatVersion;
    if (previousFormat === FORMAT_VERSION) return undefined;
    const patterns = await patternsInFiles(catalog.store);
    return {
      operation: "upgrade",
      format: newestFormat((await readRecord(catalog.log, 0)).id),
      featureChanges: patterns.size > 0 ? { path_patterns: patterns } : undefined,
    };
  });
  return { version, previousFormat, format: FORMAT_VERSION };
}
