import { correctionsInForce, countRuleChanges } from "../catalog/features/corrections.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { allRows } from "../encode/masks.js";
import { differing } from "../encode/own-values.js";
import { valueAt } from "../encode/records/rows.js";
import { schemaOf } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
import { sortedBatches } from "../engine/sorted.js";
import type { Store } from "../store/store.js";
import { quoted } from "../wording.js";
import { applyAfresh } from "./apply.js";
import { mayChange } from "./may-change.js";

/** How a part's live rows differ from what the snapshot's rules make of their own values, if they do. */
export async function faultInCorrections(
  store: Store,
  snapshot: Snapshot,
  part: PartEntry,
): Promise<string | undefined> {
  if (countRuleChanges(snapshot) === 0) {
    return schemaOf(part).has("own_keys")
      ? "is corrected, but the log has no correction"
      : undefined;
  }
  if (!(await mayChange(snapshot, part))) return undefined;
  for await (const batch of sortedBatches(store, { ...snapshot, parts: [part] })) {
    const expected = await applyAfresh(correctionsInForce(snapshot), batch, () => {});
    for (const key of new Set([...batch.columns.keys(), ...expected.columns.keys()])) {
      const [found, wanted] = [batch, expected].map(({ columns }) => columns.get(key));
      const row = differing(allRows(batch.rows), found, wanted).indexOf(1);
      if (row < 0) continue;
      const path = valueAt(batch.columns.get("source_path"), row) as string;
      return `has a value of ${quoted(key)} for ${quoted(path)} that the corrections do not give`;
    }
  }
  return undefined;
}
