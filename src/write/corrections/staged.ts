/** Applies the rules to a batch's rows before they are committed. */
import type { Catalog } from "../../catalog/catalog.js";
import { correctionsInForce } from "../../catalog/features/corrections.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import { schemaOf } from "../../encode/schema.js";
import type { PartEntry } from "../../encode/summary.js";
import { counted } from "../../wording.js";
import type { StagedParts } from "../staged-parts.js";
import { applyAfresh, firstOnly } from "./apply.js";
import { exportUndoer } from "./exported.js";
import { partsThatMayMatch } from "./matching.js";

/** A rule that takes none of a part's own values can take none of what other rules leave of them. */
export async function mayChange(snapshot: Snapshot, part: PartEntry): Promise<boolean> {
  if (schemaOf(part).has("correction_ids")) return true;
  for (const { rule } of correctionsInForce(snapshot)) {
    if ((await partsThatMayMatch(rule, [part])).length > 0) return true;
  }
  return false;
}

/** Leaves these staged parts as the snapshot's rules would have them, whatever rules they have met. */
export async function correctStaged(
  { store }: Catalog,
  snapshot: Snapshot,
  staged: StagedParts,
  { parts, warn }: { parts: readonly PartEntry[]; warn: (message: string) => void },
): Promise<void> {
  const rules = correctionsInForce(snapshot);
  const onProblem = firstOnly(warn);
  let kept = 0;
  for (const part of parts) {
    if (!(await mayChange(snapshot, part))) continue;
    const schema = schemaOf(part);
    const isExported = schema.has("correction_ids") && !schema.has("own_keys");
    const undo =
      isExported && (await exportUndoer(store, snapshot, part, (rows) => (kept += rows)));
    await staged.edit(part, async (batch) =>
      applyAfresh(rules, undo ? await undo(batch) : batch, onProblem),
    );
  }
  if (kept === 0) return;
  warn(
    `${counted(kept, "record")} with correction_ids cannot be traced to a file's own values. Those ` +
      "corrections will not change them again, and nor will a revert. If they are from another " +
      "index, leave that column out.",
  );
}
