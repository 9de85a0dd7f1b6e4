import { later } from "./axis.js";
import { nanoseconds, type SessionRules, toleranceOf } from "./rules.js";

/** How long after its last sample a patch with this step lets the next one start. */
export type Reach = (step: bigint) => bigint;

export function reachOf(rules: SessionRules): Reach {
  const tolerance = toleranceOf(rules);
  const maxGap = nanoseconds("The maximum gap", rules.maxGap);
  return (step) => later(BigInt(Math.floor(Number(step) * tolerance)), step + maxGap);
}
