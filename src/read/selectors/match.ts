import type { Value } from "../../encode/types.js";
import { allOf, type Condition, within } from "../../engine/condition.js";
import type { Target } from "./names.js";

/** Why a term means nothing for a column. It is an error only if no column can take the term. */
export class Mismatch {
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }
}

export type Match = Condition | Mismatch;

export const BACKWARDS = new Mismatch("the range is backwards; put the lower end first");

export function overlap({ low, high }: Target, min?: Value, max?: Value): Condition {
  if (low === high) return within(low, min, max);
  return allOf([within(high, min, undefined), within(low, undefined, max)]);
}
