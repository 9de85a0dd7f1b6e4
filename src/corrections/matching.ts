/** Which rows a rule takes. The answer for a row never depends on what else the index holds. */

import type { Rule } from "../catalog/features/corrections.js";
import type { RowMask } from "../encode/masks.js";
import type { RowBatch, TextVector } from "../encode/records/rows.js";
import type { PartSummary } from "../encode/summary.js";
import { matchingRows } from "../engine/matching-rows.js";
import { allOf, type Predicate, prune } from "../engine/predicate.js";
import { roleOf } from "../model/keys.js";
import { askedForBy, IS_PATCH } from "../read/query.js";
import { matchLeniently } from "../read/selectors/compile.js";
import { type Names, namesIn } from "../read/selectors/names.js";
import { parseSelector } from "../read/selectors/parse.js";

export async function rulePredicate(
  { selectors }: Pick<Rule, "selectors">,
  names: Names,
): Promise<Predicate> {
  const parsed = selectors.map(parseSelector);
  return allOf([IS_PATCH, askedForBy(parsed), await matchLeniently(parsed, names)]);
}

export async function partsThatMayMatch<Part extends PartSummary>(
  rule: Rule,
  parts: readonly Part[],
): Promise<Part[]> {
  return prune(parts, await rulePredicate(rule, namesIn(parts)));
}

export function namesInBatch({ columns }: RowBatch): Names {
  const listed = [...columns].map(([name, vector]) => ({
    name,
    type: `sh.${roleOf(name).type}.0`,
    units: vector.layout === "text" && name.endsWith(":units") ? vector.dictionary : undefined,
  }));
  const textsOf = async (key: string) => (columns.get(key) as TextVector).dictionary;
  return { ...namesIn([{ columns: listed }]), textsOf };
}

export async function rowsTakenBy(rule: Rule, batch: RowBatch, among: RowMask): Promise<RowMask> {
  return matchingRows(await rulePredicate(rule, namesInBatch(batch)), batch, among);
}
