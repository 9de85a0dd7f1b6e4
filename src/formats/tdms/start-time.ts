/** An iDAS file states its start up to three times, and programs that edit it update only one. */
import { statesZone } from "../../model/local-time.js";
import type { Nanoseconds } from "../../model/record.js";
import { NS_PER_MS, NS_PER_SECOND, parseTime } from "../../model/time.js";
import { trustedStart } from "../common/clocks.js";
import type { TdmsProperties } from "./segments.js";

export interface StartTime {
  time: Nanoseconds;
  /** The ISO stamp counts as GPS, from which it is written. */
  clock: "GPS" | "computer";
  isLocal?: boolean;
  /** The property that it overrules. */
  conflict?: string | false;
}

const [GPS, CPU, ISO] = ["GPSTimeStamp", "CPUTimeStamp", "ISO8601 Timestamp"] as const;
const QUARTER_HOUR = 900n * NS_PER_SECOND;
const MAX_ZONE_OFFSET = 56n * QUARTER_HOUR;

const magnitude = (value: bigint) => (value < 0n ? -value : value);

/** Undefined if these properties state none. */
export function startTimeIn(properties: TdmsProperties): StartTime | undefined {
  const [gps, cpu] = [GPS, CPU].map((name) => {
    const value = properties.get(name);
    return typeof value === "object" && value.kind === "time" ? value.value : undefined;
  });
  const text = properties.get(ISO);
  const iso = typeof text === "string" ? parseTime(text.trim()) : undefined;
  if (iso !== undefined) {
    const isLocal = !statesZone(String(text).trim());
    // The text is the GPS stamp truncated to milliseconds, unless the file has been trimmed since.
    if (gps !== undefined && isSameInstant(gps, iso, isLocal)) return { time: gps, clock: "GPS" };
    return { time: iso, clock: "GPS", isLocal, conflict: gps !== undefined && GPS };
  }
  const { time, conflict } = trustedStart({ field: GPS, time: gps }, { field: CPU, time: cpu });
  return time === undefined
    ? undefined
    : { time, conflict, clock: time === gps ? "GPS" : "computer" };
}

function isSameInstant(gps: Nanoseconds, iso: Nanoseconds, isLocal: boolean): boolean {
  const difference = magnitude(gps - iso);
  if (!isLocal || difference > MAX_ZONE_OFFSET + NS_PER_MS) return difference < NS_PER_MS;
  return (difference + NS_PER_MS) % QUARTER_HOUR < 2n * NS_PER_MS;
}
