import type { Catalog } from "./catalog.js";
import { FORMAT_VERSION } from "./format.js";

export interface UpgradeResult {
  /** The new version; the latest if the index was in the newest format already. */
  version: number;
  /** The index's format before, and now. */
  previousFormat: number;
  format: number;
}

/** Moves an index to the newest format now, as its next write would. It rewrites no part. */
export async function upgrade(catalog: Catalog): Promise<UpgradeResult> {
  const previousFormat = (await catalog.outline()).format.formatVersion;
  const { version } = await catalog.commitToOutline(({ format }) =>
    format.formatVersion < FORMAT_VERSION ? { operation: "upgrade" } : undefined,
  );
  return { version, previousFormat, format: FORMAT_VERSION };
}
