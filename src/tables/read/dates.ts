/** Times and durations as people, spreadsheets and pandas write them. */
import { parseDuration, parseTime } from "../../model/time.js";
import { ValueError } from "../../model/values.js";
import { quoted } from "../../wording.js";

export type DateOrder = "dmy" | "mdy";

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const MONTH = `(?<month>${MONTHS.join("|")})[a-z]{0,6}\\.?`;
const DAY = "(?<day>\\d\\d?)(?:st|nd|rd|th|\\.)?";
const YEAR = "(?<year>\\d{4})";
const WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?";
const CLOCK = "(?:(?:T|,? +)(?<clock>\\d[\\d:.,]*)\\s?(?<half>[ap]m)?)?";
const ZONE = "(?<zone> ?(?:Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d)?))?";

const DATES = [
  `${YEAR}[-/.](?<month>\\d\\d?)[-/.]${DAY}`,
  `${YEAR}(?<month>\\d\\d)(?<day>\\d\\d)(?=T)`,
  `${DAY}\\.(?<month>\\d\\d?)\\.${YEAR}`,
  `(?<first>\\d\\d?)[-/](?<second>\\d\\d?)[-/]${YEAR}`,
  `${WEEKDAY}${DAY}[- ]${MONTH}[- ]${YEAR}`,
  `${WEEKDAY}${MONTH} ${DAY},? ${YEAR}`,
].map((date) => new RegExp(`^${date}${CLOCK}${ZONE}$`, "i"));

function dateParts(text: string): Partial<Record<string, string>> | undefined {
  return DATES.find((date) => date.test(text))?.exec(text)?.groups;
}

export const looksLikeTime = (text: string): boolean => dateParts(text) !== undefined;

/** The order that this date proves its file to use: `31/01/2024` does, but not `01/02/2024`. */
export function provenOrder(text: string): DateOrder | undefined {
  const { first, second } = dateParts(text) ?? {};
  if (Number(first) > 12) return "dmy";
  return Number(second) > 12 ? "mdy" : undefined;
}

/** `01/02/2024` is, but neither `31/01/2024` nor `02/02/2024`. */
export function isAmbiguousDate(text: string): boolean {
  const { first = 0, second = 0 } = dateParts(text) ?? {};
  return Number(first) !== Number(second) && !provenOrder(text);
}

function clockOf(clock: string, half: string | undefined): string {
  const spaced = clock.replace(/^(\d\d)(\d\d)(\d\d)/, "$1:$2:$3");
  if (!half) return spaced;
  const afternoon = half.toLowerCase() === "pm" ? 12 : 0;
  return spaced.replace(/^(0?\d|1[0-2])\b/, (hour) => String((Number(hour) % 12) + afternoon));
}

/** Undefined if the text is no time. With no zone, it is in UTC. */
export function readDate(text: string, order: DateOrder | undefined): bigint | undefined {
  const iso = parseTime(text);
  const parts = iso === undefined && dateParts(text);
  if (!parts) return iso;
  const { year, first, second, clock = "0", half, zone = "" } = parts;
  if (!order && isAmbiguousDate(text)) {
    const advice = "say which comes first, with --date-order dmy or --date-order mdy";
    throw new ValueError(`${quoted(text)} is ambiguous; ${advice}`);
  }
  const dayFirst = (order ?? provenOrder(text)) === "dmy";
  const { day = dayFirst ? first : second, month = dayFirst ? second : first } = parts;
  const number = MONTHS.indexOf(month!.toLowerCase()) + 1 || month;
  return parseTime(`${year}-${number}-${day}T${clockOf(clock, half)}${zone.replace(/GMT/i, "Z")}`);
}

/** pandas writes -5 s as `-1 days +23:59:55`. */
const DAYS_AND_CLOCK = /^(?:(-?\d{1,9}) days?,? ?\+?|(-))?(?:(\d{1,9}):(\d\d):(\d\d(?:\.\d+)?))?$/;
const ISO_DURATION = /^-?P(\d+D)?(T(\d+H)?(\d+M)?([\d.]+S)?)?$/;

/** Undefined if the text is no duration, as a bare number is not. */
export function readSpan(spelt: string): bigint | undefined {
  if (spelt.length > 100 || !/\d/.test(spelt)) return undefined;
  const text = spelt.replace(/(?<=\d),(?=\d)/, ".").replace("−", "-");
  const match = DAYS_AND_CLOCK.exec(text);
  if (match) {
    const [, days = 0, sign = "", hours = 0, minutes = 0, seconds = 0] = match;
    return parseDuration(`${days}d`)! + parseDuration(`${sign}${hours}h${minutes}m${seconds}s`)!;
  }
  if (ISO_DURATION.test(text)) return parseDuration(text.replace(/[PT]/g, "").toLowerCase());
  return parseDuration(
    text
      .replace(/nanoseconds?$/, "ns")
      .replace(/microseconds?$/, "us")
      .replace(/milliseconds?$/, "ms"),
  );
}

/** `10m` may be metres, `2d` a label and `12:30:00` a time of day, so they do not count. */
export const looksLikeSpan = (text: string): boolean =>
  /\d days?\b|\d ?([mnuµμ]?s|[a-z]*seconds?)$|^-?P\d+DT\d+H\d+M[\d.]+S$/.test(text) &&
  readSpan(text) !== undefined;
