/** A layout's patterns: globs for the files that it covers, and strftime for times. */
import type { Nanoseconds } from "../../model/record.js";
import { NS_PER_SECOND, parseTime } from "../../model/time.js";
import { quoted } from "../../wording.js";

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");

const DIRECTIVES: Record<string, string> = {
  Y: "\\d{4}",
  y: "\\d\\d",
  m: "\\d\\d",
  b: MONTHS.join("|"),
  d: "\\d\\d",
  j: "\\d{3}",
  H: "\\d\\d",
  M: "\\d\\d",
  S: "\\d\\d",
  f: "\\d{1,9}",
  z: "Z|[+-]\\d\\d(?::?\\d\\d)?",
  s: "\\d{9,10}",
};

/** At worst, the time to match grows as the path's length to the power of this number. */
const MAX_WILDCARDS = 6;

/** In the syntax that JavaScript and DuckDB share. `own` may claim a token for a group. */
function expressionOf(pattern: string, own = (_token: string): string | undefined => undefined) {
  if ((pattern.match(/\*+/g)?.length ?? 0) > MAX_WILDCARDS) {
    throw new Error(`${quoted(pattern)} has more than ${MAX_WILDCARDS} wildcards`);
  }
  return pattern.replace(/\*\*\/|\*+|\{\}|%.?|./gsu, (token) => {
    const claimed = own(token);
    if (claimed !== undefined) return claimed;
    if (token === "**/") return "(?:[^/]+/)*";
    if (token[0] === "*") return token === "*" ? "[^/]*?" : ".*?";
    return token === "?" ? "[^/]" : token.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  });
}

/** Patterns match whole names at the end of a path, so they hold wherever the archive's root is. */
const atEnd = (expression: string) => `(?:^|/)(?:${expression})$`;

/** To be matched in any letter case. */
export const coverageOf = (paths: string | readonly string[]): string =>
  atEnd(
    [paths]
      .flat()
      .map((glob) => expressionOf(glob))
      .join("|"),
  );

export function covers({
  paths,
}: {
  paths: string | readonly string[];
}): (path: string) => boolean {
  const regex = new RegExp(coverageOf(paths), "isu");
  return (path) => regex.test(path);
}

/** Gives what stands at the pattern's `{}`. */
export function valueReader(pattern: string): (path: string) => string | undefined {
  if (pattern.split("{}").length !== 2) throw new Error("needs one {}, where the value is");
  // The value is as short as it can be, so `*_{}Hz` takes what follows the last underscore.
  const own: Record<string, string> = { "{}": "([^/]+?)", "*": "[^/]*" };
  const expression = expressionOf(pattern, (token) => own[token]);
  const regex = new RegExp(atEnd(expression), "i");
  return (path) => regex.exec(path)?.[1];
}

/** Gives the time in a path or a text, as UTC unless the pattern has `%z`. */
export function timeReader(pattern: string): (text: string) => Nanoseconds | undefined {
  const letters: string[] = [];
  const expression = expressionOf(pattern, (token) => {
    if (token[0] !== "%") return undefined;
    if (token === "%%") return "%";
    const directive = DIRECTIVES[token.slice(1)];
    if (!directive) {
      const known = Object.keys(DIRECTIVES).map((letter) => `%${letter}`);
      throw new Error(`${token} is not one of ${known.join(" ")}`);
    }
    letters.push(token.slice(1));
    return `(${directive})`;
  });
  if (!/s|^(?=.*[Yy])(?=.*j|.*[mb].*d|.*d.*[mb])/.test(letters.join(""))) {
    throw new Error("needs a whole date, such as %Y%m%d or %Y%j");
  }
  const regex = new RegExp(atEnd(expression), "i");
  return (text) => {
    const found = regex.exec(text)?.slice(1);
    return found && timeFrom(Object.fromEntries(letters.map((letter, at) => [letter, found[at]])));
  };
}

function timeFrom(fields: Record<string, string | undefined>): Nanoseconds | undefined {
  const { Y, y, m = "01", b = "", d = "01", j = "1", H = "00", M = "00", S = "00" } = fields;
  const { f = "0", z = "", s } = fields;
  if (s !== undefined) return BigInt(s) * NS_PER_SECOND + BigInt(f.padEnd(9, "0"));
  const year = Y ?? `${Number(y) < 69 ? 20 : 19}${y}`;
  const month = MONTHS.indexOf(b.toLowerCase()) + 1 || m;
  const time = parseTime(`${year}-${month}-${d}T${H}:${M}:${S}.${f}${z}`);
  const isDay =
    Number(j) >= 1 && Number(j) <= (parseTime(`${year}-02-29`) === undefined ? 365 : 366);
  return time === undefined || !isDay
    ? undefined
    : time + (BigInt(j) - 1n) * 86_400n * NS_PER_SECOND;
}
