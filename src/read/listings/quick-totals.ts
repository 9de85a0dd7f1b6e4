import { oneOf } from "../../engine/predicate.js";
import { archiveRootOf } from "../paths.js";
import type { Resolved } from "../query.js";
import { countPatches } from "../select.js";
import type { IndexInfo } from "./info.js";

/** The totals that are quick to find. `info` also counts distinct sources, which is far slower. */
export type QuickTotals = Pick<
  IndexInfo,
  "location" | "archive" | "version" | "patches" | "failed_sources" | "parts"
>;

export async function quickTotals(resolved: Resolved): Promise<QuickTotals> {
  const filtered = resolved.perIndex[0]!;
  const failed = { ...filtered, where: oneOf("source_status", ["failed"]) };
  return {
    location: filtered.store.location,
    archive: archiveRootOf(filtered) ?? null,
    version: filtered.snapshot.version,
    patches: await countPatches(resolved),
    failed_sources: await countPatches({ ...resolved, perIndex: [failed] }),
    parts: filtered.snapshot.parts.length,
  };
}
