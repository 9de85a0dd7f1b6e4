/** Numbers as people and spreadsheets write them. */
import { ValueError } from "../../model/values.js";
import { quoted } from "../../wording.js";

export type DecimalMark = "." | ",";

export interface NumberStyle {
  /** Stated by the user. The other mark then groups thousands. */
  decimal?: DecimalMark | undefined;
  /** Shown by the rest of the file. */
  seenDecimal?: DecimalMark | undefined;
}

const spelling = (decimal: string, group: string): RegExp =>
  new RegExp(
    `^[+\\-−]?(?=[${decimal}]?\\d)(\\d*|[1-9]\\d{0,2}([${group} '’\u00a0\u202f]\\d{3})+)` +
      `([${decimal}]\\d*)?(e[+-]?\\d+)?$`,
    "i",
  );

const SPELLINGS = { ".": spelling(".", ","), ",": spelling(",", ".") };
const MARKS = [".", ","] as const;
/** Not with plain spaces, as `100 200` may be a list. */
export const WHOLE = /^[+\-−]?(\d+|[1-9]\d{0,2}(['’\u00a0\u202f]\d{3})+)$/;
const UNMARKED = /^[+\-−]?\d+e[+-]?\d+$/i;

/** The decimal marks under which this text is a number. */
export const marksOf = (text: string): DecimalMark[] =>
  MARKS.filter((mark) => SPELLINGS[mark].test(text));

/** The mark that this number proves its file to use: `0,5` does, but not `1,234`. */
export function provenMark(text: string): DecimalMark | undefined {
  const [mark, other] = marksOf(text);
  return mark && !other && text.includes(mark) ? mark : undefined;
}

function markFor(text: string, { decimal, seenDecimal }: NumberStyle): DecimalMark | undefined {
  if (WHOLE.test(text) || UNMARKED.test(text)) return ".";
  if (decimal) return SPELLINGS[decimal].test(text) ? decimal : undefined;
  if (seenDecimal && text.includes(seenDecimal) && SPELLINGS[seenDecimal].test(text)) {
    return seenDecimal;
  }
  const proven = provenMark(text);
  // Among numbers with points, `1,2` may be a list.
  if (proven && seenDecimal !== ".") return proven;
  if (marksOf(text).length === 0) return undefined;
  throw new ValueError(
    `${quoted(text)} is ambiguous; say which mark is the decimal, with --decimal . or --decimal ,`,
  );
}

/** The number as JavaScript spells it, with every digit kept. Undefined if it is no number. */
export function plainNumber(text: string, style: NumberStyle): string | undefined {
  const mark = markFor(text, style);
  if (!mark) return undefined;
  const others = mark === "." ? /[^\d.e+-]/gi : /[^\d,e+-]/gi;
  return text.replace("−", "-").replace(others, "").replace(",", ".");
}
