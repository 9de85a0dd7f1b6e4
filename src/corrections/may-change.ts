import { correctionsInForce } from "../catalog/features/corrections.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { schemaOf } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
import { partsThatMayMatch } from "./matching.js";

/**
 * If no rule matches a part's own values, then no rule changes the part, so none can come to match
 * it.
 */
export async function mayChange(snapshot: Snapshot, part: PartEntry): Promise<boolean> {
  if (["correction_ids", "kept_corrections"].some((key) => schemaOf(part).has(key))) return true;
  for (const { rule } of correctionsInForce(snapshot)) {
    if ((await partsThatMayMatch(rule, [part])).length > 0) return true;
  }
  return false;
}
