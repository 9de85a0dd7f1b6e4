/** Nanoseconds: since 1970-01-01T00:00:00Z for a time, or the length of a duration. */
export type Nanoseconds = bigint;

export const NS_PER_SECOND = 1_000_000_000n;
export const NS_PER_MS = 1_000_000n;
export const INT64_MIN = -(2n ** 63n);
export const INT64_MAX = 2n ** 63n - 1n;

/** The whole years that fit in 64-bit nanoseconds: 1678 to 2261. */
export const TIME_MIN = BigInt(Date.UTC(1678, 0)) * NS_PER_MS;
export const TIME_MAX = BigInt(Date.UTC(2262, 0)) * NS_PER_MS - 1n;

export const currentTime = (): Nanoseconds => BigInt(Date.now()) * NS_PER_MS;

const ISO_TIME =
  /^(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ](\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d{1,9})0*)?)?)?)? ?(?:Z|UTC|([+-])(\d\d)(?::?(\d\d))?)?$/i;

/**
 * Reads a year-first date with an optional time and zone; no zone means UTC.
 * Undefined for any other text, and for a date that does not exist. The range is not checked.
 */
export function parseTime(text: string): Nanoseconds | undefined {
  const match = ISO_TIME.exec(text);
  if (!match) return undefined;
  const year = Number(match[1]);
  const month = Number(match[2]);
  const day = Number(match[3]);
  const hour = Number(match[4] ?? 0);
  const minute = Number(match[5] ?? 0);
  const second = Number(match[6] ?? 0);
  const zoneHours = Number(match[9] ?? 0);
  const zoneMinutes = Number(match[10] ?? 0);
  if (year < 100 || month < 1 || month > 12 || day < 1) return undefined;
  if (hour > 23 || minute > 59 || second > 59 || zoneHours > 23 || zoneMinutes > 59) {
    return undefined;
  }
  const midnight = Date.UTC(year, month - 1, day);
  if (day > 28 && midnight >= Date.UTC(year, month)) return undefined;
  const offset = (zoneHours * 60 + zoneMinutes) * (match[8] === "-" ? -60 : 60);
  const seconds = midnight / 1000 + hour * 3600 + minute * 60 + second - offset;
  const fraction = match[7] ? Number(match[7]) * 10 ** (9 - match[7].length) : 0;
  return BigInt(seconds) * NS_PER_SECOND + BigInt(fraction);
}

const NS_PER_MINUTE = 60n * NS_PER_SECOND;

/** Times are mostly formatted in order, and a `Date` is slow. */
let lastMinute = { start: 0n, text: "1970-01-01T00:00:" };

/** ISO 8601 in UTC, always with nine decimals. */
export function formatTime(time: Nanoseconds): string {
  let within = Number(time - lastMinute.start);
  if (within < 0 || within >= 60e9) {
    const start = time - (((time % NS_PER_MINUTE) + NS_PER_MINUTE) % NS_PER_MINUTE);
    lastMinute = { start, text: new Date(Number(start / NS_PER_MS)).toISOString().slice(0, 17) };
    within = Number(time - start);
  }
  const seconds = Math.floor(within / 1e9);
  const fraction = String(within - seconds * 1e9).padStart(9, "0");
  return `${lastMinute.text}${seconds < 10 ? "0" : ""}${seconds}.${fraction}Z`;
}

const DURATION_UNITS: [length: Nanoseconds, ...names: string[]][] = [
  [604_800n * NS_PER_SECOND, "w", "week", "weeks"],
  [86_400n * NS_PER_SECOND, "d", "day", "days"],
  [3600n * NS_PER_SECOND, "h", "hr", "hour", "hours"],
  [60n * NS_PER_SECOND, "m", "min", "minute", "minutes"],
  [NS_PER_SECOND, "s", "sec", "second", "seconds"],
  [NS_PER_MS, "ms"],
  [1000n, "us", "µs", "μs"],
  [1n, "ns"],
];

const DURATION_TERM = /(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d\d?))? ?([a-zµμ]+) ?/gy;

/** Reads `10m`, `-1.5s` or `1h30m` exactly, rounding to the nanosecond. Undefined for other text. */
export function parseDuration(text: string): Nanoseconds | undefined {
  const unsigned = text.replace(/^[+-]/, "");
  let total = 0n;
  let consumed = 0;
  for (const [term, whole, decimals = "", exponent, unit] of unsigned.matchAll(DURATION_TERM)) {
    const length = DURATION_UNITS.find((names) => names.includes(unit!))?.[0];
    if (length === undefined) return undefined;
    const power = Number(exponent ?? 0) - decimals.length;
    const scaled = BigInt(whole + decimals) * length * 10n ** BigInt(Math.max(power, 0));
    const divisor = 10n ** BigInt(Math.max(-power, 0));
    total += (scaled + divisor / 2n) / divisor;
    consumed += term.length;
  }
  if (consumed === 0 || consumed < unsigned.length) return undefined;
  return text.startsWith("-") ? -total : total;
}

/** For people, and exact: `1h30m`, `2.5s`, `33.333us`. `parseDuration` reads it back. */
export function formatDuration(duration: Nanoseconds): string {
  if (duration < 0n) return `-${formatDuration(-duration)}`;
  let text = "";
  let rest = duration;
  for (const [length, unit] of DURATION_UNITS.slice(1)) {
    if (length > NS_PER_SECOND) {
      if (rest >= length) text += `${rest / length}${unit}`;
      rest %= length;
    } else if (rest >= length || (text && rest > 0n)) {
      const decimals = String(length + (rest % length)).slice(1);
      return `${text}${rest / length}${`.${decimals}`.replace(/\.?0*$/, "")}${unit}`;
    }
  }
  return text || "0s";
}
