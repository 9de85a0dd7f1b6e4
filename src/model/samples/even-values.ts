import type { Coord } from "../record.js";
import type { IndexRange } from "./samples.js";

/**
 * A coord's values, if its summary says where they all lie. They are spread between its ends, because
 * a step in whole nanoseconds would drift.
 */
export function evenValues(
  coord: Coord,
  count = coord.count,
  { from, to }: IndexRange = { from: 0, to: count ?? 0 },
): Float64Array | BigInt64Array | string[] | undefined {
  const { min, max = min, step } = coord;
  if (min === undefined || count === undefined || !(step || min === max)) return undefined;
  if (typeof min === "string") return Array.from({ length: to - from }, () => min);
  // Some of a constant coord's values may be missing, which its ends do not show.
  if (!step && count > 1) return undefined;
  const [first, last] = step && step < 0 ? [max, min] : [min, max];
  const steps = Math.max(count - 1, 1);
  if (typeof first === "number") {
    const spacing = ((last as number) - first) / steps;
    return new Float64Array(to - from).map((_, at) =>
      from + at === count - 1 ? (last as number) : first + spacing * (from + at),
    );
  }
  const span = (last as bigint) - (first as bigint);
  const gaps = BigInt(steps);
  const rest = ((span % gaps) + gaps) % gaps;
  const whole = (span - rest) / gaps;
  const values = new BigInt64Array(to - from);
  // Arithmetic that stays within 64 bits allocates no bigints.
  values[0] = (first as bigint) + whole * BigInt(from);
  for (let at = 1; at < values.length; at++)
    values[at] = BigInt.asIntN(64, values[at - 1]! + whole);
  for (let at = 0; rest && at < values.length; at++) {
    values[at]! += (2n * rest * BigInt(from + at) + gaps) / (2n * gaps);
  }
  return values;
}
