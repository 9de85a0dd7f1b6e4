import type { Nanoseconds } from "../../model/record.js";
import { NS_PER_SECOND } from "../../model/time.js";

/** A computer's clock can be minutes out, or hours if its zone is wrong, but rarely a day. */
const MAX_CLOCK_ERROR = 86_400n * NS_PER_SECOND;

/** A time from a header, and the name of its field. */
export interface Stamp {
  field: string;
  time: Nanoseconds | undefined;
}

/**
 * The start, from the instrument's GPS receiver unless that is unset or stale. A receiver without a
 * fix keeps an old time, and a computer that lost power goes back to an old time. So when the two
 * clocks are far apart, the later one is right. `conflict` names the field that was overruled.
 */
export function trustedStart(
  gps: Stamp,
  computer: Stamp,
): { time?: Nanoseconds; conflict?: string } {
  if (gps.time === undefined || computer.time === undefined) {
    return { time: gps.time ?? computer.time };
  }
  const lead = gps.time - computer.time;
  if (lead < -MAX_CLOCK_ERROR) return { time: computer.time, conflict: gps.field };
  return { time: gps.time, conflict: lead > MAX_CLOCK_ERROR ? computer.field : undefined };
}
