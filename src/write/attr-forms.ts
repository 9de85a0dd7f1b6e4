/**
 * An export does not say which attrs came from the path, and pandas loses kinds too. Appended
 * attrs get back the form that the index holds, so that a round trip splits no stream or column.
 */

import type { Snapshot } from "../catalog/snapshot.js";
import { allRows, hasRows, rowsThat } from "../encode/masks.js";
import { blend, columnOrNulls } from "../encode/own-values.js";
import { overlapping } from "../encode/paths.js";
import { type RowBatch, valueAt } from "../encode/records/rows.js";
import { distinctSchemas } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
import { attrKey, pathAttrKey, quantityUnitsKey } from "../model/keys.js";
import type { Value } from "../model/types.js";
import type { Store } from "../store/store.js";
import type { StagedParts } from "./staged-parts.js";

/** For each attr's name, the keys that hold its value, with one from the path first. */
function attrKeysIn(parts: readonly PartEntry[]): Map<string, string[]> {
  const keys = new Map<string, string[]>();
  for (const schema of distinctSchemas(parts)) {
    for (const { role } of schema.values()) {
      if ((role.scope !== "attr" && role.scope !== "path") || role.field) continue;
      keys.set(
        role.name,
        [...new Set([role.key, ...(keys.get(role.name) ?? [])])].sort().reverse(),
      );
    }
  }
  return keys;
}

/** A flat table's `NAME` and `NAME_units` were read as a quantity; a scan keeps them apart. */
function withUnitsApart(batch: RowBatch, name: string, unitsKey: string): RowBatch {
  const columns = new Map(batch.columns);
  const [quantity, units] = [attrKey(name, "quantity"), quantityUnitsKey(name)];
  const mask = rowsThat(allRows(batch.rows), (row) => valueAt(columns.get(quantity), row) !== null);
  for (const [from, to] of [
    [quantity, attrKey(name, "float")],
    [units, unitsKey],
  ] as const) {
    columns.set(to, blend(mask, columnOrNulls(batch, from), columnOrNulls(batch, to)));
    columns.delete(from);
  }
  return { ...batch, columns };
}

function shownAt({ columns }: RowBatch, keys: readonly string[], row: number): Value | null {
  for (const key of keys) {
    const value = valueAt(columns.get(key), row);
    const units = valueAt(columns.get(`${key}:units`), row);
    if (value !== null) return units === null ? value : `${value} ${units}`;
  }
  return null;
}

/** If a column of ints has a missing value, pandas turns them all into floats, and may round them. */
const saysTheSame = (given: Value, held: Value): boolean =>
  String(given) === String(held) || (typeof held === "bigint" && given === Number(held));

/** Takes the attr's columns from the replaced rows, wherever both show the same value. */
function withFormOf(replaced: RowBatch, batch: RowBatch, keys: readonly string[], isFlat: boolean) {
  const mask = rowsThat(allRows(batch.rows), (row) => {
    const [given, held] = [shownAt(batch, keys, row), shownAt(replaced, keys, row)];
    if (given === null || held === null) return false;
    const isFromPath =
      keys[0]!.startsWith("path:") && valueAt(replaced.columns.get(keys[0]!), row) === given;
    return isFlat ? saysTheSame(given, held) : isFromPath;
  });
  if (!hasRows(mask)) return batch;
  const columns = new Map(batch.columns);
  for (const key of keys.flatMap((key) =>
    key.endsWith(":quantity") ? [key, `${key}:units`] : key,
  )) {
    columns.set(key, blend(mask, columnOrNulls(replaced, key), columnOrNulls(batch, key)));
  }
  return { ...batch, columns };
}

/** `isFlat` says that the kinds were judged from a table's cells, and not stated. */
export async function keepAttrForms(
  store: Store,
  snapshot: Snapshot,
  staged: StagedParts,
  isFlat: boolean,
): Promise<void> {
  const held = isFlat ? attrKeysIn(snapshot.parts) : new Map<string, string[]>();
  for (const part of staged.entries) {
    const given = attrKeysIn([part]);
    const apart = [...given].flatMap(([name, keys]) => {
      const quantity = attrKey(name, "quantity");
      const unitsKey = held.get(`${name}_units`)?.find((key) => /^attr:.*:(str|unit)$/.test(key));
      const isBare = held.get(name)?.includes(quantity) === false;
      return keys.includes(quantity) && isBare && unitsKey ? [{ name, unitsKey }] : [];
    });
    const unlike = [...attrKeysIn(overlapping(snapshot.parts, [part]))].flatMap(([name, keys]) => {
      const own = given.get(name);
      const lost = keys.filter((key) => own && !own.includes(key));
      if (isFlat ? lost.length === 0 : !lost.includes(pathAttrKey(name))) return [];
      return [[...new Set([...keys, ...own!, attrKey(name, "float")])]];
    });
    if (apart.length + unlike.length === 0) continue;

    const { replacedRowFinder } = await import("./replaced-rows.js");
    const replacedBy = await replacedRowFinder(store, snapshot, part);
    await staged.edit(part, (rows) => {
      let batch = rows;
      for (const { name, unitsKey } of apart) batch = withUnitsApart(batch, name, unitsKey);
      const replaced = replacedBy(batch);
      for (const keys of unlike) batch = withFormOf(replaced, batch, keys, isFlat);
      return batch;
    });
  }
}
