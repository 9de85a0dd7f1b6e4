/** Gives exported records their own values back. See "Appends" in spec/corrections.md. */

import type { NumberedRule } from "../catalog/features/corrections.js";
import { hasRows, rowsThat, without } from "../encode/masks.js";
import {
  blend,
  columnOrNulls,
  differing,
  keysListedIn,
  rowsWhoseJson,
} from "../encode/own-values.js";
import type { RowBatch, TextVector } from "../encode/records/rows.js";
import { ownKey } from "../model/keys.js";
import { applyRule, rowsCorrectedBy } from "./apply.js";

/** Ids that this index has never had are another index's, and mean nothing here. */
export function withKnownIds(batch: RowBatch, known: number): RowBatch {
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

/**
 * Undoes the corrections that the rows name, wherever a row holds exactly what those corrections
 * make of `own`.
 */
export async function undoNamed(
  all: readonly NumberedRule[],
  batch: RowBatch,
  own: RowBatch,
): Promise<RowBatch> {
  let expected = own;
  for (const correction of all) {
    const among = rowsCorrectedBy(batch, correction.id);
    if (hasRows(among)) expected = await applyRule(correction, expected, () => {}, among);
  }
  const keys = keysListedIn((columnOrNulls(expected, "own_keys") as TextVector).dictionary);
  const changedIn = (key: string) =>
    rowsWhoseJson<string[]>(expected, "own_keys", (list) => list.includes(key));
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
