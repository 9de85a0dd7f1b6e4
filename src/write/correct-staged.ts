/** Applies the rules to a batch's rows before they are committed. */
import type { Catalog } from "../catalog/catalog.js";
import {
  coordsMovedBy,
  correctionsInForce,
  correctionsOf,
  countRuleChanges,
  hasMendedRows,
} from "../catalog/features/corrections.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { firstOnly } from "../corrections/apply.js";
import { type Incoming, IncomingRows } from "../corrections/incoming.js";
import { mayChange } from "../corrections/may-change.js";
import { overlapping } from "../encode/paths.js";
import type { RowBatch } from "../encode/records/rows.js";
import { schemaOf } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
import { replacedRowFinder } from "./replaced-rows.js";
import type { StagedParts } from "./staged-parts.js";

const hasCorrectedRows = (part: PartEntry): boolean =>
  schemaOf(part).has("correction_ids") || hasMendedRows(part);

/**
 * Makes these staged parts agree with the snapshot's rules, whichever rules were applied to them
 * before.
 */
export async function correctStaged(
  { store }: Catalog,
  snapshot: Snapshot,
  staged: StagedParts,
  options: Incoming & { parts: readonly PartEntry[]; warn: (message: string) => void },
): Promise<void> {
  const { parts, warn, isScan } = options;
  const incoming = new IncomingRows(correctionsOf(snapshot), options, firstOnly(warn));
  const movesCoords = correctionsInForce(snapshot).some(
    ({ rule }) => coordsMovedBy(rule).length > 0,
  );
  for (const part of parts) {
    const namesRules = !isScan && schemaOf(part).has("correction_ids");
    const mayBeMoved =
      movesCoords &&
      (overlapping(snapshot.parts, [part]).some(hasCorrectedRows) ||
        (isScan && snapshot.parts.some(hasMendedRows)));
    const mayKeep =
      !isScan &&
      overlapping(snapshot.parts, [part]).some((near) => schemaOf(near).has("kept_corrections"));
    if (!mayBeMoved && !mayKeep && !(await mayChange(snapshot, part))) continue;
    const replacedBy =
      mayBeMoved || mayKeep || (namesRules && countRuleChanges(snapshot) > 0)
        ? await replacedRowFinder(store, snapshot, part)
        : ({ rows }: RowBatch) => ({ rows, columns: new Map() });
    await staged.edit(part, (batch) => incoming.correct(batch, replacedBy(batch)));
  }
  for (const warning of incoming.warnings()) warn(warning);
}
