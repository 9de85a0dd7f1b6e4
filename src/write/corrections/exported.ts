/** Appended records that name corrections hold corrected values. See "Appends" in spec/corrections.md. */

import { correctionsOf } from "../../catalog/features/corrections.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import { countRows, hasRows, rowsThat, without } from "../../encode/masks.js";
import {
  blend,
  columnOrNulls,
  differing,
  keysListedIn,
  rowsWhoseList,
  withOwnValues,
} from "../../encode/own-values.js";
import type { RowBatch, TextVector } from "../../encode/records/rows.js";
import type { PartEntry } from "../../encode/summary.js";
import { ownKey } from "../../model/keys.js";
import type { Store } from "../../store/store.js";
import { replacedRowFinder } from "../replaced-rows.js";
import { applyRule, rowsCorrectedBy } from "./apply.js";

/** Ids that this index has never had are another index's, and mean nothing here. */
function withKnownIds(batch: RowBatch, known: number): RowBatch {
  const { codes, dictionary } = columnOrNulls(batch, "correction_ids") as TextVector;
  const lists = dictionary.map((json) =>
    [...new Set<number>(JSON.parse(json))]
      .filter((id) => id >= 1 && id <= known)
      .sort((a, b) => a - b),
  );
  const ids: TextVector = {
    layout: "text",
    codes: codes.map((code) => (lists[code]?.length ? code : -1)),
    dictionary: lists.map((list) => JSON.stringify(list)),
  };
  return { ...batch, columns: new Map(batch.columns).set("correction_ids", ids) };
}

/** Undoes the corrections that the rows name, where they hold just what those made of `own`. */
async function undo(snapshot: Snapshot, batch: RowBatch, own: RowBatch): Promise<RowBatch> {
  let expected = own;
  for (const correction of correctionsOf(snapshot)) {
    const among = rowsCorrectedBy(batch, correction.id);
    if (hasRows(among)) expected = await applyRule(correction, expected, () => {}, among);
  }
  const keys = keysListedIn((columnOrNulls(expected, "own_keys") as TextVector).dictionary);
  const changedIn = (key: string) =>
    rowsWhoseList<string>(expected, "own_keys", (list) => list.includes(key));
  let isAsExported = changedIn("correction_ids");
  for (const key of keys) {
    const edited = differing(changedIn(key), batch.columns.get(key), expected.columns.get(key));
    isAsExported = without(isAsExported, edited);
  }
  const columns = new Map(batch.columns);
  for (const key of keys) {
    const mask = rowsThat(changedIn(key), (row) => isAsExported[row] === 1);
    columns.set(key, blend(mask, columnOrNulls(expected, ownKey(key)), columnOrNulls(batch, key)));
  }
  return { ...batch, columns };
}

/**
 * Makes an edit that gives a staged part's rows their own values back. `onKept` is told how many
 * rows have none to go back to. They keep their ids, so that those corrections pass them by.
 */
export async function exportUndoer(
  store: Store,
  snapshot: Snapshot,
  staged: PartEntry,
  onKept: (rows: number) => void,
): Promise<(batch: RowBatch) => Promise<RowBatch>> {
  const known = correctionsOf(snapshot).length;
  if (known === 0) return async (batch) => withKnownIds(batch, 0);
  const replacedBy = await replacedRowFinder(store, snapshot, staged);
  return async (given) => {
    const batch = withKnownIds(given, known);
    const undone = await undo(snapshot, batch, withOwnValues(replacedBy(batch)));
    onKept(countRows(rowsWhoseList(undone, "correction_ids", () => true)));
    return undone;
  };
}
