import { allOf, not, type Predicate } from "../engine/predicate.js";
import type { Resolved } from "./query.js";
import { countPatches } from "./select.js";
import { matchTargets } from "./selectors/compile.js";
import { resolveName } from "./selectors/names.js";
import type { Selector } from "./selectors/selector.js";

/** How many of the matching patches reach outside a selector's range on a coord. */
export async function countCutPatches(
  resolved: Resolved,
  selectors: readonly Selector[],
): Promise<number> {
  const inside: Predicate[] = [];
  for (const selector of selectors.filter(({ negated }) => !negated)) {
    const targets = resolveName(resolved.names, selector.name);
    if (targets.every(({ low, high }) => low === high)) continue;
    // Swap each patch's ends. The test for overlap then holds only for a patch that lies wholly
    // within the range.
    const swapped = targets.map((target) => ({ ...target, low: target.high, high: target.low }));
    inside.push(await matchTargets(selector, swapped, resolved.names));
  }
  if (inside.length === 0) return 0;
  const perIndex = resolved.perIndex.map((filtered) => ({
    ...filtered,
    where: allOf([filtered.where, not(allOf(inside))]),
  }));
  return countPatches({ ...resolved, perIndex });
}
