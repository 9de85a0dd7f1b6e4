/** Times as the CF conventions and UDUNITS spell them: `milliseconds since 2024-1-1 0:0:0 +2`. */
import type { Dataset } from "../../hdf5/node.js";
import type { Nanoseconds } from "../../model/record.js";
import { INT64_MAX, NS_PER_SECOND, TIME_MAX, TIME_MIN } from "../../model/time.js";
import { quoted } from "../../wording.js";
import { floatSpacing, NOT_A_TIME, type TemporalCoord } from "./axis.js";
import { decoderOf, isPacked } from "./cf-values.js";

const DAY = 86_400n * NS_PER_SECOND;

/** Months and years have no fixed length, so times in them stay numbers. */
const UNITS: [RegExp, Nanoseconds][] = [
  [/^(n|nano)(s|secs?|seconds?)$/, 1n],
  [/^(u|µ|μ|micro)(s|secs?|seconds?)$/, 1000n],
  [/^(m|milli)(s|secs?|seconds?)$/, 1_000_000n],
  [/^(s|secs?|seconds?)$/, NS_PER_SECOND],
  [/^(mins?|minutes?)$/, 60n * NS_PER_SECOND],
  [/^(h|hrs?|hours?)$/, 3600n * NS_PER_SECOND],
  [/^(d|days?)$/, DAY],
  [/^weeks?$/, 7n * DAY],
];

const SINCE = /\s+(?:since|after|from|ref)\s+|\s*@\s*/i;
const DATE = /^(?:(\d{4})(\d\d)(\d\d)|([+-]?\d{1,4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?)(?!\d)/;
const CLOCK = /^(?:T|\s+)(?:(\d\d)(\d\d)(\d\d)?|(\d\d?)(?::(\d\d?)(?::(\d\d?))?)?)(?:\.(\d*))?/i;
const ZONE = /^\s*(?:Z|UTC?|GMT)?\s*(?:([+-]?)(\d\d?)(?::?(\d\d))?)?$/i;

/** The calendars whose dates are real days. Those of climate models are not. */
const REAL_CALENDAR = /^(standard|gregorian|proleptic_gregorian|julian)$/;

/** The standard calendar is Julian before this day, 1582-10-15. */
const FIRST_GREGORIAN_DAY = -141_427;

const MANTISSA_BITS: Record<string, number> = { float16: 10, float32: 23 };

/** How a variable's numbers stand for times. */
export interface TimeEncoding {
  kind: TemporalCoord["kind"];
  toTime(stored: number | bigint): Nanoseconds;
  /** As in `StoredTimes`. Undefined for whole numbers. */
  rounding?(times: ArrayLike<Nanoseconds>): number;
}

/** The length of a unit of time, in any spelling and letter case. */
export function timeUnit(name: string): Nanoseconds | undefined {
  return UNITS.find(([pattern]) => pattern.test(name.trim().toLowerCase()))?.[1];
}

/** Undefined unless it counts from a date in a real calendar, or xarray marked it a duration. */
export function timeEncodingOf(variable: Dataset): TimeEncoding | undefined {
  const [name = "", date] = variable.text("units")?.split(SINCE) ?? [];
  const unit = timeUnit(name);
  if (unit === undefined || !variable.dtype) return undefined;
  if (date === undefined) {
    const isDuration = variable.text("dtype")?.startsWith("timedelta64");
    return isDuration ? countingIn(variable, unit, 0n, "duration") : undefined;
  }
  const calendar = variable.text("calendar")?.trim().toLowerCase() ?? "standard";
  if (!REAL_CALENDAR.test(calendar)) return undefined;
  const origin = parseOrigin(date.trim(), calendar);
  if (origin === undefined) {
    throw new Error(`the origin of ${variable.path} is not a time: ${quoted(date)}`);
  }
  return countingIn(variable, unit, origin, "time");
}

export function countingIn(
  variable: Dataset,
  unit: Nanoseconds,
  origin: Nanoseconds,
  kind: TemporalCoord["kind"],
): TimeEncoding {
  const decode = decoderOf(variable);
  const [least, most] = kind === "time" ? [TIME_MIN, TIME_MAX] : [-INT64_MAX, INT64_MAX];
  function toTime(stored: number | bigint): Nanoseconds {
    const value = decode(stored);
    if (value === undefined || value === NOT_A_TIME || !Number.isFinite(Number(value))) {
      return NOT_A_TIME;
    }
    const time = origin + exactProduct(value, unit);
    if (time >= least && time <= most) return time;
    throw new Error(`${variable.path} holds ${value}, which is outside the years 1678 to 2261`);
  }
  function rounding(times: ArrayLike<Nanoseconds>): number {
    const ends = [times[0], times[times.length - 1]].map((time) =>
      Number((time ?? origin) - origin),
    );
    const largest = Math.max(...ends.map(Math.abs)) / Number(unit);
    // The writer's own arithmetic may have rounded once more.
    return 1 + 1.5 * floatSpacing(largest, MANTISSA_BITS[variable.dtype!]) * Number(unit);
  }
  const isFloat = variable.dtype!.startsWith("float") || isPacked(variable);
  return { kind, toTime, rounding: isFloat ? rounding : undefined };
}

/** The whole part is multiplied as an integer, so that no digit is lost. */
function exactProduct(value: number | bigint, unit: Nanoseconds): Nanoseconds {
  if (typeof value === "bigint") return value * unit;
  const whole = Math.floor(value);
  return BigInt(whole) * unit + BigInt(Math.round((value - whole) * Number(unit)));
}

/** It may be far outside the range of 64-bit nanoseconds. */
function parseOrigin(text: string, calendar: string): Nanoseconds | undefined {
  const date = DATE.exec(text);
  if (!date) return undefined;
  const rest = text.slice(date[0].length);
  const clock = CLOCK.exec(rest);
  const zone = ZONE.exec(rest.slice(clock?.[0].length));
  const numbers = (match: RegExpExecArray | null, fallback: number) =>
    [1, 2, 3].map((at) => Number(match?.[at] ?? match?.[at + 3] ?? fallback)) as Triple;
  const day = dayNumber(numbers(date, 1), calendar);
  const [hour, minute, second] = numbers(clock, 0);
  if (!zone || day === undefined || hour > 23 || minute > 59 || second > 60) return undefined;
  const [zoneHours, zoneMinutes] = [Number(zone[2] ?? 0), Number(zone[3] ?? 0)];
  if (zoneHours > 23 || zoneMinutes > 59) return undefined;
  const offset = (zoneHours * 60 + zoneMinutes) * (zone[1] === "-" ? -60 : 60);
  const seconds = hour * 3600 + minute * 60 + second - offset;
  const fraction = BigInt((clock?.[7] ?? "").padEnd(9, "0").slice(0, 9));
  return BigInt(day) * DAY + BigInt(seconds) * NS_PER_SECOND + fraction;
}

type Triple = [number, number, number];

/** Days since 1970-01-01. Undefined for a date that the calendar does not have. */
function dayNumber([year, month, day]: Triple, calendar: string): number | undefined {
  const gregorian = gregorianDay(year, month, day);
  if (calendar === "proleptic_gregorian") return gregorian;
  const isReformed = calendar !== "julian";
  if (isReformed && (gregorian ?? -Infinity) >= FIRST_GREGORIAN_DAY) return gregorian;
  // These calendars have no year 0: the year before 1 is -1.
  const julian = year === 0 ? undefined : julianDay(year < 0 ? year + 1 : year, month, day);
  return isReformed && (julian ?? 0) >= FIRST_GREGORIAN_DAY ? undefined : julian;
}

function gregorianDay(year: number, month: number, day: number): number | undefined {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  return date.getUTCMonth() === month - 1 ? date.getTime() / 86_400_000 : undefined;
}

/** Julian years repeat every four, or 1,461 days. Around 2000 they run 13 days behind. */
function julianDay(year: number, month: number, day: number): number | undefined {
  const cycles = Math.floor((year - 2000) / 4);
  const near2000 = gregorianDay(year - 4 * cycles, month, day);
  return near2000 === undefined ? undefined : near2000 + 13 + 1461 * cycles;
}
