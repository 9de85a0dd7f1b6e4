/** Where one session ends and the next begins. */

import { later, type Position } from "../../model/interval.js";
import { nanoseconds, type SessionRules, toleranceOf } from "../rules.js";
import { stampJitter } from "../streams/stamps.js";
import type { Stream } from "../streams/streams.js";

/** How long after the last sample of a patch with this step the next patch may start. */
export type MaxJoinGap = <P extends Position>(step: P) => P;

export function maxJoinGapOf(rules: SessionRules): MaxJoinGap {
  const tolerance = toleranceOf(rules);
  const maxGap = nanoseconds("The maximum gap", rules.maxGap);
  return <P extends Position>(step: P): P => {
    const steps = Number(step) * tolerance;
    return (
      typeof step === "bigint" ? later(BigInt(Math.floor(steps)), step + maxGap) : steps
    ) as P;
  };
}

/** The same for a stream, whose stamps may jitter by more than the rules allow. */
export function withJitter(maxJoinGap: MaxJoinGap, stream: Stream): MaxJoinGap {
  const jitter = stream.kind === "time" ? stampJitter(stream) : 0n;
  if (jitter === 0n) return maxJoinGap;
  return <P extends Position>(step: P): P =>
    later(maxJoinGap(step), ((step as bigint) + jitter) as P);
}

/** Takes one stream's patches in order of first sample, and says whether each opens a session. */
export type OpensSession = (first: Position, last: Position, step: Position) => boolean;

export function sessionBreaks(maxJoinGap: MaxJoinGap): OpensSession {
  let latestStart: Position | undefined;
  // The gap is slow to work out, and the step seldom changes.
  let knownStep: Position | undefined;
  let gap: Position = 0;
  return (first, last, step) => {
    if (step !== knownStep) [knownStep, gap] = [step, maxJoinGap(step)];
    const opens = latestStart === undefined || first > latestStart;
    latestStart = later((last as number) + (gap as number), latestStart as number | undefined);
    return opens;
  };
}
