/** Some files keep the time on the instrument's clock, and do not say which zone that is in. */
import { invalidInput } from "../errors.js";
import { quoted } from "../wording.js";
import type { Attr, Coord, Nanoseconds } from "./record.js";
import { NS_PER_MS, NS_PER_SECOND, parseTime } from "./time.js";

/** A scanner gives such times as if they were UTC, with these attrs. */
export const UNKNOWN_ZONE = { local_time_zone: "unknown" } as const;

export interface TimeZone {
  /** As it is stored in the attr `local_time_zone`. */
  name: string;
  /** How far its clocks are ahead of UTC at this instant. */
  offsetAt(instant: Nanoseconds): Nanoseconds;
}

const DAY = 86_400n * NS_PER_SECOND;
const FIXED_OFFSET = /^(?:UTC|GMT)? ?([+-])(\d\d?)(?::?(\d\d))?$/i;

/** Reads a name such as `Europe/Amsterdam` or `UTC`, or an offset such as `+01:00` or `UTC-8`. */
export function parseTimeZone(text: string): TimeZone {
  const zone = fixedZone(text.trim()) ?? namedZone(text.trim());
  if (zone) return zone;
  throw invalidInput(
    `${quoted(text)} is not a time zone. Give a name such as Europe/Amsterdam if the clock ` +
      "follows summer time, or else an offset such as +01:00, or UTC.",
  );
}

function fixedZone(text: string): TimeZone | undefined {
  const [, sign, hours = "", minutes = "00"] = FIXED_OFFSET.exec(text) ?? [];
  const name = `${sign}${hours.padStart(2, "0")}:${minutes}`;
  const epoch = parseTime(`1970-01-01T00:00${name}`);
  return epoch === undefined ? undefined : { name, offsetAt: () => -epoch };
}

function namedZone(text: string): TimeZone | undefined {
  // Abbreviations are refused: to Intl, BST is Bangladesh, and CET follows summer time.
  if (!/\/|^(UTC|GMT)$/i.test(text)) return undefined;
  let clock: Intl.DateTimeFormat;
  try {
    clock = new Intl.DateTimeFormat("en-US", { timeZone: text, timeZoneName: "longOffset" });
  } catch {
    return undefined;
  }
  const known = clock.resolvedOptions().timeZone;
  return {
    // Intl swaps some names for older ones, which users would not recognise.
    name: known.toLowerCase() === text.toLowerCase() || known === "UTC" ? known : text,
    offsetAt(instant) {
      const shown = clock.format(Number(instant / NS_PER_MS));
      const [, sign, hours = 0, minutes = 0] = /GMT([+\-−])(\d\d):(\d\d)/.exec(shown) ?? [];
      const seconds = (Number(hours) * 60 + Number(minutes)) * (sign === "+" ? 60 : -60);
      return BigInt(seconds) * NS_PER_SECOND;
    },
  };
}

/** Whether an ISO time ends in a zone or an offset. */
export const statesZone = (text: string): boolean =>
  /(Z|UTC|:\d\d.*[+-]\d\d(:?\d\d)?)$/i.test(text);

interface Timed {
  attrs?: Record<string, Attr>;
  coords?: Record<string, Coord>;
}

export const hasUnknownZone = ({ attrs }: Timed): boolean =>
  attrs?.local_time_zone === UNKNOWN_ZONE.local_time_zone;

/**
 * Moves a patch in local time to UTC, by the offset at its first sample. A time that a change of
 * the clocks repeats or skips takes the offset from before the change, and is marked as doubtful.
 */
export function inTimeZone<Patch extends Timed>(patch: Patch, zone?: TimeZone): Patch {
  if (!zone || !hasUnknownZone(patch)) return patch;
  const attrs: Record<string, Attr> = { ...patch.attrs, local_time_zone: zone.name };
  const coords = { ...patch.coords };
  for (const [name, coord] of Object.entries(coords)) {
    if (coord.kind !== "time" || coord.min === undefined) continue;
    const { min, max = min } = coord;
    const nearby = new Set([zone.offsetAt(min - DAY), zone.offsetAt(min + DAY)]);
    const possible = [...nearby].filter((offset) => zone.offsetAt(min - offset) === offset);
    const [offset] = [...possible, ...nearby];
    coords[name] = { ...coord, min: min - offset!, max: max - offset! };
    if (possible.length !== 1) attrs.time_is_ambiguous = true;
  }
  return { ...patch, attrs, coords };
}
