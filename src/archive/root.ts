/** Relative paths mean nothing without a root, so an index must never mix two archives by accident. */
import { basename, dirname } from "node:path";
import type { Catalog } from "../catalog/catalog.js";
import { INDEX_FOLDER } from "../catalog/layout.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { invalidInput } from "../errors.js";
import { realLocation } from "../scan/walk.js";

export const isSamePlace = (a: string, b: string) => realLocation(a) === realLocation(b);

/** Records the root if the index needs it to find its archive. Refuses another archive's index. */
export async function claimRoot(
  catalog: Catalog,
  root: string,
  { moved, dryRun }: { moved?: boolean; dryRun?: boolean } = {},
): Promise<void> {
  const index = catalog.store.location;
  const host = basename(index) === INDEX_FOLDER ? dirname(index) : undefined;
  const isInside = isSamePlace(index, `${root}/${INDEX_FOLDER}`);

  function needsRecording({ archiveRoot, parts }: Snapshot): boolean {
    // An index inside its archive records nothing, so that the two can move together.
    if (archiveRoot === undefined && isInside) return false;
    const home = archiveRoot ?? (parts.length > 0 ? host : undefined);
    if (home === undefined) return true;
    if (moved) return home !== root;
    if (isSamePlace(home, root)) return false;
    throw invalidInput(
      `The index at ${index} is of the archive at ${home}, not ${root}. Add --moved if that ` +
        "archive is now here, or --base-uri if this is a second one.",
    );
  }

  if (!needsRecording(catalog.lastSeen) || dryRun) return;
  await catalog.commit((snapshot) =>
    needsRecording(snapshot) ? { operation: "locate", archiveRoot: root } : undefined,
  );
}
