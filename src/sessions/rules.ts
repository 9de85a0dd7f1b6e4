import { invalidInput } from "../errors.js";
import { PROMOTED_ATTRS } from "../model/record.js";
import type { Duration, SessionRules } from "../model/session-rules.js";
import { INT64_MAX, parseDuration } from "../model/time.js";
import { describe } from "../model/values.js";

export type { Duration, SessionRules };

/** These say what a stream records. The others are settings, which may change within a line. */
export const PRODUCT_ATTRS: readonly string[] = [
  ...PROMOTED_ATTRS,
  "start_frequency",
  "end_frequency",
  "condition",
];

/** A clock that is set back at a restart overlaps old and new by up to the longer of these. */
export const RESTART_OVERLAP_NS = 60_000_000_000n;
export const RESTART_OVERLAP_STEPS = 10n;

/** A file that is whole may take as long again to reach the index, up to this. */
export const DELIVERY_NS = 60_000_000_000n;

/** A window that reaches the present reads this far before its start, to find each line's last file. */
export const LOOK_BACK_NS = 3_600_000_000_000n;

/** More streams of one product at once are an array of sensors, and each is a line of its own. */
export const MAX_SIDE_BY_SIDE = 100;

export const DEFAULT_TOLERANCE = 1.5;

/** Two steps, or two positions, count as the same if they differ by at most this share of a step. */
export const STEP_SLACK = 0.01;

/** The same for a numeric coord of one value, which has no step. */
export const LONE_VALUE_SLACK = 1e-8;

/** Instruments with a step of a second or more, such as DTS, have more jitter. */
export const SLOW_STEP_NS = 1e9;
export const SLOW_STEP_SLACK = 0.05;

const MAX_TOLERANCE = 1e9;

export function toleranceOf({ tolerance = DEFAULT_TOLERANCE }: SessionRules): number {
  if (tolerance >= 1 && tolerance <= MAX_TOLERANCE) return tolerance;
  throw invalidInput(
    `The tolerance is a number of steps from 1 to a billion, not ${describe(tolerance)}. ` +
      "Patches that touch are one step apart.",
  );
}

export function nanoseconds(what: string, given: Duration | undefined = 0n): bigint {
  const length = typeof given === "string" ? parseDuration(given === "0" ? "0s" : given) : given;
  if (typeof length === "bigint" && length >= 0n && length <= INT64_MAX) return length;
  throw invalidInput(`${what} must be a length of time, such as 30s, not ${describe(given)}.`);
}
