/** Takes a JSON object apart without converting its numbers, which `JSON.parse` would round. */

const HEX = "[0-9a-fA-F]";
const SURROGATES = String.raw`u[dD][89abAB]${HEX}{2}\\u[dD][c-fC-F]${HEX}{2}`;
const ESCAPE = String.raw`\\(?:["\\/bfnrt]|u(?![dD][89a-fA-F])${HEX}{4}|${SURROGATES})`;
const PLAIN = String.raw`[^"\\\0-\x1f]*`;

export const STRING = `"${PLAIN}(?:${ESCAPE}${PLAIN})*"`;

const NUMBER = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?`;
export const SCALAR = `${STRING}|${NUMBER}|true|false|null`;

/** No JSON, but DuckDB and Python write them. */
export const NOT_FINITE = "NaN|-?Infinity";

/** Any value with no more than this many levels of lists and objects. */
export function valuePattern(depth: number, space: string): string {
  if (depth === 0) return SCALAR;
  const inner = `(?:${valuePattern(depth - 1, space)})${space}`;
  const items = (item: string, end: string) =>
    `${space}(?:${item}(?:,${space}(?![\\s${end}])|(?=${end})))*${end}`;
  const member = `${STRING}${space}:${space}${inner}`;
  return `${SCALAR}|\\[${items(inner, "\\]")}|\\{${items(member, "\\}")}`;
}

const SPACE = String.raw`[ \t\r\n]*`;
/** Enough for a record's `array_address`. */
export const MAX_DEPTH = 4;

const MEMBER = new RegExp(
  `${SPACE}(${STRING})${SPACE}:${SPACE}(${valuePattern(MAX_DEPTH, SPACE)}|${NOT_FINITE})${SPACE}(,|\\}$)`,
  "y",
);

/** Each key with its value, both as the text has them. Undefined unless it is one sound object. */
export function membersOf(text: string): [key: string, value: string][] | undefined {
  if (!text.startsWith("{")) return undefined;
  const members: [string, string][] = [];
  MEMBER.lastIndex = 1;
  for (let match = MEMBER.exec(text); match; match = MEMBER.exec(text)) {
    members.push([match[1]!, match[2]!]);
    if (match[3] === "}") return members;
  }
  return /^\{\s*\}$/.test(text) ? [] : undefined;
}

export const unquoted = (string: string): string =>
  string.includes("\\") ? JSON.parse(string) : string.slice(1, -1);
