import type { Damage, VerifyOptions, VerifyResult } from "../compaction/verify/verify.js";
import type { RepairOptions } from "../write/repair.js";
import type { DroppedFile } from "../write/repair-losses.js";
import { openingWith } from "./open-catalog.js";

/** Checks every object. It takes a location, since a damaged index may not open. */
export async function verifyIndex(
  location: string,
  options?: VerifyOptions,
): Promise<VerifyResult> {
  const { verify } = await import("../compaction/verify/verify.js");
  const { faultInCorrections } = await import("../corrections/verify.js");
  return verify(location, options, faultInCorrections);
}

/** What was done, or in a dry run what would be. */
export interface RepairResult {
  /** The new version; the latest if nothing was committed. */
  version: number;
  dropped: DroppedFile[];
  /** What a repair cannot mend. */
  damage: Damage[];
}

/**
 * Verifies an index, and drops its damaged parts in one commit. The next `update` then scans their
 * sources again. No file is deleted.
 */
export async function repairIndex(
  location: string,
  options: VerifyOptions & RepairOptions = {},
): Promise<RepairResult> {
  const { version, damage } = await verifyIndex(location, options);
  if (damage.length === 0) return { version, dropped: [], damage };
  const { dropDamaged } = await import("../write/repair.js");
  const catalog = await openingWith(options)(location);
  try {
    const done = await dropDamaged(catalog, new Set(damage.map(({ file }) => file)), options);
    const dropped = new Set(done.dropped.map(({ file }) => file));
    return { ...done, damage: damage.filter(({ file }) => !dropped.has(file)) };
  } finally {
    catalog.close();
  }
}
