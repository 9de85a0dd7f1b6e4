import { allOf, type Predicate, within } from "../../engine/predicate.js";
import type { Value } from "../../model/types.js";
import type { SelectorTarget } from "./names.js";

/** Why a term means nothing for a column. It is an error only if no column can take the term. */
export class Mismatch {
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }
}

export type Match = Predicate | Mismatch;

export const BACKWARDS = new Mismatch("the range is backwards; put the lower end first");

export function overlap({ low, high }: SelectorTarget, min?: Value, max?: Value): Predicate {
  if (low === high) return within(low, min, max);
  return allOf([within(high, min, undefined), within(low, undefined, max)]);
}
