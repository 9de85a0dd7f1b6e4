/** Reads one cell of a table as a value of the type that its column wants. */
import type { Vector } from "../../encode/records/rows.js";
import { INT64_MAX, INT64_MIN, parseDuration } from "../../model/time.js";
import type { TypeName } from "../../model/types.js";
import { describe, expected, ValueError } from "../../model/values.js";
import { type DateOrder, looksLikeSpan, looksLikeTime, readDate, readSpan } from "./dates.js";
import { marksOf, type NumberStyle, plainNumber, WHOLE } from "./numbers.js";

export type CellKind = "str" | "bool" | "int" | "float" | "time" | "duration";

export interface TypedCell {
  kind: CellKind | "list";
  value: unknown;
}

export interface TypedVector {
  kind: CellKind;
  vector: Vector;
}

/** A bare string is text whose kind the file does not state. */
export type Cell = string | TypedCell;

export type TimeUnit = "s" | "ms" | "us" | "ns";

export interface CellStyle extends NumberStyle {
  dateOrder?: DateOrder | undefined;
  timeUnit?: TimeUnit | undefined;
}

/** Ways to write "no value". In a column of text they are text: NA is a network's code. */
const MISSING = /^(|-|NaT|nan|<NA>|#?N\/?A|null|none|\\N)$/i;
const INFINITY = /^[+-]?inf(inity)?$/i;
const BOOLEAN = /^(true|false)$/i;
/** Digits that would not survive as a number, such as `007`, and addresses such as 10.100.200.100. */
const CODE = /^[+-]?0\d|^\d+(\.\d{3}){3}$/;

export const contentOf = (cell: Cell): unknown => (typeof cell === "string" ? cell : cell.value);

export const kindOf = (cell: Cell): TypedCell["kind"] =>
  typeof cell === "string" ? "str" : cell.kind;

/** The kind that this text would have on its own. */
export function kindOfText(text: string): CellKind | "missing" {
  if (text.length > 400) return "str";
  if (MISSING.test(text)) return "missing";
  if (BOOLEAN.test(text)) return "bool";
  if (INFINITY.test(text)) return "float";
  if (marksOf(text).length === 0) {
    if (looksLikeTime(text)) return "time";
    return looksLikeSpan(text) ? "duration" : "str";
  }
  if (CODE.test(text)) return "str";
  if (!WHOLE.test(text) || text === "-0") return "float";
  const int = BigInt(plainNumber(text, {})!);
  return int < INT64_MIN || int > INT64_MAX ? "str" : "int";
}

function readNanoseconds(text: string, type: "time" | "duration", style: CellStyle): unknown {
  const spelt = type === "time" ? readDate(text, style.dateOrder) : readSpan(text);
  const number = spelt === undefined && text.length < 100 ? plainNumber(text, style) : undefined;
  if (number === undefined) return spelt;
  if (style.timeUnit) return parseDuration(number.toLowerCase() + style.timeUnit);
  throw new ValueError(
    `${describe(text)} has no unit; write a date or a length such as 1.5s, or give ` +
      `--time-unit s, ms, us or ns${type === "time" ? " to count from 1970" : ""}`,
  );
}

/** JSON, Python's `('time', 'distance')`, or `time,distance`. */
function readList(text: string): unknown {
  try {
    if (/^[[{]/.test(text)) return JSON.parse(text);
  } catch {
    // Python and NumPy print lists in square brackets too.
  }
  const items = text.replace(/^[[(]|[\])]$/g, "").split(/[,;]|(?<=['\d]) +(?=['\d])/);
  return items.map((item) => item.trim().replace(/^(['"])(.*)\1$/, "$2")).filter(Boolean);
}

const WANTED: Partial<Record<TypeName, string>> = {
  bool: "true or false",
  int: "a whole number",
  float: "a number",
  time: 'a time such as "2024-01-31T12:00:00Z"',
  duration: 'a duration such as "1.5s"',
};

function readText(text: string, type: TypeName, style: CellStyle): unknown {
  if (type === "json") return readList(text);
  if (type === "time" || type === "duration") return readNanoseconds(text, type, style);
  if (type === "bool") return /^(true|false|[01])$/i.test(text) ? /^[t1]/i.test(text) : undefined;
  if (type === "float" && INFINITY.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  const number = plainNumber(text, style);
  if (number === undefined) return undefined;
  if (type === "float") return Number(number);
  // Not `1.7E+18`, which is how a spreadsheet shows that it has lost digits.
  const digits = /^([+-]?\d{1,30})(\.0*)?$/.exec(number)?.[1];
  return digits === undefined ? undefined : BigInt(digits);
}

/** The value as a patch record takes it, or null if the cell says that there is none. */
export function readCell(cell: Cell, type: TypeName, style: CellStyle): unknown {
  const kind = kindOf(cell);
  const content = contentOf(cell);
  if (kind === type || (kind === "list" && type === "json")) return content;
  if (kind === "time" || kind === "duration" || kind === "list") {
    throw new ValueError(`expected ${WANTED[type] ?? "text"}, not a ${kind}`);
  }
  if (kind === "float" && Number.isInteger(content) && !Number.isSafeInteger(content)) {
    throw new ValueError(`the float ${content} is too large to be exact; save it as an integer`);
  }
  const text = String(content).trim();
  if (type === "float" && text === "NaN") return Number.NaN;
  if (MISSING.test(text)) return null;
  if (type === "str") return text;
  // Only text can be ambiguous.
  const value = readText(text, type, kind === "str" ? style : { ...style, decimal: "." });
  if (value === undefined) throw expected(WANTED[type]!, content);
  return value;
}
