/**
 * A geometry selects corrected patches, and is in corrected distances. So a correction gives channels
 * other places if it moves them, or if it changes a name that a geometry selects by.
 */
import { geometriesInForce } from "../catalog/features/geometries.js";
import type { Snapshot } from "../catalog/snapshot.js";
import type { RowMask } from "../encode/masks.js";
import { differing } from "../encode/own-values.js";
import type { RowBatch } from "../encode/records/rows.js";
import { coordKey } from "../model/keys.js";
import { GeometryRules } from "../read/places/rules.js";
import { namesInBatch } from "./matching.js";

/** The ids of the geometries under which, or out of which, these rows' channels have moved. */
export async function geometriesMovedUnder(
  snapshot: Snapshot,
  { before, after, changed }: { before: RowBatch; after: RowBatch; changed: RowMask },
): Promise<number[]> {
  const inForce = geometriesInForce(snapshot);
  if (inForce.length === 0 || !changed.includes(1)) return [];
  const ofRows = async (batch: RowBatch) =>
    (await GeometryRules.of(inForce, namesInBatch(batch))).ofRows(batch);
  const [had, has] = [await ofRows(before), await ofRows(after)];
  const ids = new Set<number>();
  for (const [row, own] of had.entries()) {
    if (own && own.id !== has[row]?.id) ids.add(own.id);
  }
  for (const along of new Set(inForce.map(({ definition }) => definition.along))) {
    for (const key of [coordKey(along, "numeric", "min"), coordKey(along, "numeric", "max")]) {
      const moved = differing(changed, before.columns.get(key), after.columns.get(key));
      for (const [row, own] of had.entries()) {
        if (moved[row] && own?.definition.along === along) ids.add(own.id);
      }
    }
  }
  return [...ids];
}
