/** Refuses a correction or a revert that would do more than its user is likely to mean. */
import {
  type CorrectionRecord,
  coordsMovedBy,
  type NumberedRule,
  type Rule,
  ruleSchema,
} from "../catalog/features/corrections.js";
import { allRows, hasRows, type RowMask } from "../encode/masks.js";
import { withOwnValues } from "../encode/own-values.js";
import { type RowBatch, valueAt } from "../encode/records/rows.js";
import { invalidInput } from "../errors.js";
import { quoted } from "../wording.js";
import { applyRule, rowsCorrectedBy } from "./apply.js";
import { rowsTakenBy } from "./matching.js";

const textOf = (rule: Rule): string => JSON.stringify(ruleSchema.toJson(rule));

const attrsChangedBy = ({ attrs, drop }: Rule): string[] => [
  ...attrs.map(({ name }) => name),
  ...drop,
];

export const selectAlike = (a: Rule, b: Rule): boolean =>
  JSON.stringify(a.selectors.toSorted()) === JSON.stringify(b.selectors.toSorted());

/** The id of the same correction, if a command is being run again, as after an unknown outcome. */
export function alreadyDone(
  inForce: readonly CorrectionRecord[],
  rule: Rule,
  reason: string,
): number | undefined {
  const same = inForce.findLast(
    (other) => other.made.reason === reason && textOf(other.rule) === textOf(rule),
  );
  if (!same || coordsMovedBy(rule).length > 0) return same?.id;
  // Setting an attr back to what it was two corrections ago is a new correction.
  const names = attrsChangedBy(rule);
  const isOverruled = inForce.some(
    (later) =>
      later.id > same.id && attrsChangedBy(later.rule).some((name) => names.includes(name)),
  );
  return isOverruled ? undefined : same.id;
}

export const movedTwice = ({ id, made }: CorrectionRecord, overlap: string): Error =>
  invalidInput(
    `Correction ${id} (${quoted(made.reason ?? "")}) ${overlap}, and shifts or scales by the same ` +
      "amount. To move the patches a second time, add --force. Nothing was changed.",
  );

export function checkNotMovedBy(
  alike: readonly CorrectionRecord[],
  batch: RowBatch,
  rows: RowMask,
) {
  for (const other of alike) {
    const row = rowsCorrectedBy(batch, other.id, rows).indexOf(1);
    if (row < 0) continue;
    const path = valueAt(batch.columns.get("source_path"), row) as string;
    throw movedTwice(other, `has taken ${quoted(path)} already`);
  }
}

/** Throws if a later rule takes other patches with the target than without it. */
export async function checkLaterRules(
  target: NumberedRule,
  others: readonly NumberedRule[],
  changedRows: () => AsyncIterable<RowBatch>,
): Promise<void> {
  const later = others.filter(({ id }) => id > target.id);
  // A withdrawal changes no value, so later rules select what comes back as they select the rest.
  if (later.length === 0 || target.rule.withdraw) return;
  const apply = (rule: NumberedRule, batch: RowBatch) => applyRule(rule, batch, () => {});
  const affected = new Set<number>();
  let example: string | undefined;
  for await (const batch of changedRows()) {
    let reverted = withOwnValues(batch);
    for (const rule of others) if (rule.id < target.id) reverted = await apply(rule, reverted);
    let kept = await apply(target, reverted);
    for (const next of later) {
      const now = await rowsTakenBy(next.rule, kept, allRows(batch.rows));
      const then = await rowsTakenBy(next.rule, reverted, allRows(batch.rows));
      const row = now.findIndex((isTaken, at) => isTaken !== then[at]);
      if (row >= 0) {
        affected.add(next.id);
        example ??= valueAt(batch.columns.get("source_path"), row) as string;
      }
      if (hasRows(now)) kept = await apply(next, kept);
      if (hasRows(then)) reverted = await apply(next, reverted);
    }
  }
  if (example === undefined) return;
  const ids = [...affected].sort((a, b) => a - b);
  throw invalidInput(
    `Without correction ${target.id}, ${ids.length > 1 ? "corrections" : "correction"} ${ids.join(", ")} ` +
      `would take other patches than now, such as ${quoted(example)}. Revert those first and make ` +
      "them again afterwards, or add --force. Nothing was changed.",
  );
}
