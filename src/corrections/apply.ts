/** Applies corrections to rows. See spec/corrections.md. */

import type { NumberedRule, Rule } from "../catalog/features/corrections.js";
import {
  allRows,
  either,
  hasRows,
  noRows,
  type RowMask,
  rowsThat,
  without,
} from "../encode/masks.js";
import {
  columnOrNulls,
  differing,
  keepingOwn,
  rowsWhoseJson,
  withItem,
  withOwnValues,
} from "../encode/own-values.js";
import { nullVector, type RowBatch, repeated, valueAt } from "../encode/records/rows.js";
import { ATTR_TYPES, attrKey, pathAttrKey, quantityUnitsKey, roleOf } from "../model/keys.js";
import { parseTag, valueFromText } from "../model/types.js";
import { quoted } from "../wording.js";
import { type ColumnEdit, movedCoords } from "./coords.js";
import { rowsTakenBy } from "./matching.js";

/** Told of a patch that a rule takes but cannot wholly change. */
export type OnProblem = (message: string) => void;

function clearedAttr(name: string, batch: RowBatch, mask: RowMask): ColumnEdit[] {
  return [...batch.columns].flatMap(([key, { layout }]): ColumnEdit[] => {
    const role = roleOf(key);
    const isIt = (role.scope === "attr" || role.scope === "path") && role.name === name;
    return isIt ? [[key, nullVector(layout, batch.rows), mask]] : [];
  });
}

function setAttr(attr: Rule["attrs"][number], batch: RowBatch, mask: RowMask): ColumnEdit[] {
  const { name, kind, units } = attr;
  const value = valueFromText(attr.value, parseTag(`sh.${ATTR_TYPES[kind]}.0`));
  const fromPath = kind === "str" ? batch.columns.get(pathAttrKey(name)) : undefined;
  const rows = fromPath ? rowsThat(mask, (row) => valueAt(fromPath, row) !== value) : mask;
  const values = new Map([[attrKey(name, kind), value]]);
  if (units !== undefined) values.set(quantityUnitsKey(name), units);
  return [
    ...clearedAttr(name, batch, rows).filter(([key]) => !values.has(key)),
    ...[...values].map(([key, each]): ColumnEdit => [key, repeated(key, each, batch.rows), rows]),
  ];
}

function editsOf({ id, rule }: NumberedRule, batch: RowBatch, mask: RowMask, tell: OnProblem) {
  const refuse = (row: number, reason: string) => {
    const path = valueAt(batch.columns.get("source_path"), row) as string;
    tell(`Correction ${id} takes ${quoted(path)}, but ${reason}.`);
  };
  const edits: ColumnEdit[] = [
    ...rule.drop.flatMap((name) => clearedAttr(name, batch, mask)),
    ...rule.attrs.flatMap((attr) => setAttr(attr, batch, mask)),
    ...movedCoords({ id, rule }, batch, mask, refuse),
  ];
  if (!rule.withdraw) return edits;
  return [
    ["source_status", repeated("source_status", "withdrawn", batch.rows), mask] as ColumnEdit,
  ];
}

/** The rows that this correction has changed. */
export const rowsCorrectedBy = (batch: RowBatch, id: number, among?: RowMask): RowMask =>
  rowsWhoseJson<number[]>(batch, "correction_ids", (ids) => ids.includes(id), among);

/** Applies one more rule, to the rows `among` if given. The same batch if it changes nothing. */
export async function applyRule(
  correction: NumberedRule,
  batch: RowBatch,
  onProblem: OnProblem,
  among?: RowMask,
): Promise<RowBatch> {
  let taken = await rowsTakenBy(correction.rule, batch, among ?? allRows(batch.rows));
  if (batch.columns.has("kept_corrections")) {
    const keeps = (ids: number[]) => ids.includes(correction.id);
    taken = either(taken, rowsWhoseJson(batch, "kept_corrections", keeps, among));
  }
  if (!hasRows(taken)) return batch;
  const mask = without(taken, rowsCorrectedBy(batch, correction.id, taken));
  let corrected = batch;
  let changed = noRows(batch.rows);
  for (const [key, values, rows] of editsOf(correction, batch, mask, onProblem)) {
    const differs = differing(rows, batch.columns.get(key), values);
    if (!hasRows(differs)) continue;
    corrected = keepingOwn(corrected, key, values, differs);
    changed = either(changed, differs);
  }
  if (corrected === batch) return batch;
  const ids = withItem(columnOrNulls(batch, "correction_ids"), changed, correction.id);
  return keepingOwn(corrected, "correction_ids", ids, changed);
}

/** Starts from the rows' own values, and applies exactly these rules. */
export async function applyAfresh(
  corrections: readonly NumberedRule[],
  batch: RowBatch,
  onProblem: OnProblem,
): Promise<RowBatch> {
  let corrected = withOwnValues(batch);
  for (const correction of corrections)
    corrected = await applyRule(correction, corrected, onProblem);
  return corrected;
}

/** Reports only the first problem, since a million patches may have the same one. */
export function firstOnly(onProblem: OnProblem): OnProblem {
  let isTold = false;
  return (message) => {
    if (!isTold) onProblem(message);
    isTold = true;
  };
}
