/** Text as people type and paste it into the page's boxes. */
import { marksOf, plainNumber } from "../../src/tables/read/numbers.js";

/** Quotes count only around a whole word, or all that follows its operator. */
const WORD = /(\s*)(?:([^\s'"`‘“]*[=~])??(?:'(.*?)'|"(.*?)"|`(.*?)`|[‘“](.*?)[’”])(?!\S)|(\S+))/gs;

const HAS_OPERATOR = /^(?:\\.|[^\\=~<>])*[=~<>]/s;
const IS_UNFINISHED = /(?:[=~<>,]|\.\.)$/;
const ENDS_IN_NUMBER = /(?:[=,\s]|\.\.)[+-]?\.?\d[\d.:+\-TeE]*$/;

/** Spaces may stand around an operator or a comma, before a unit, and within a time. */
function continues(selector: string, word: string): boolean {
  if (!HAS_OPERATOR.test(selector) || /^(?:[=~!<>,]|\.\.)/.test(word)) return true;
  if (HAS_OPERATOR.test(word)) return false;
  return IS_UNFINISHED.test(selector) || ENDS_IN_NUMBER.test(selector);
}

/**
 * Splits at spaces as a shell does, but keeps backslashes, which selectors need, and keeps together
 * `distance=1..9 ft` and `time=2024-01-01 12:00..`. A stray word stays apart, so that it is refused.
 */
export function splitSelectors(text: string): string[] {
  const selectors: string[] = [];
  for (const [, space, ...pieces] of text.matchAll(WORD)) {
    const word = pieces.join("");
    // A command of several lines has a backslash at the end of each.
    if (word === "\\") continue;
    const last = selectors.at(-1);
    selectors.push(
      last !== undefined && continues(last, word) ? selectors.pop() + space! + word : word,
    );
  }
  return selectors;
}

/** Quoted if it would otherwise be split, or lose quotes of its own. */
export function asTyped(selector: string): string {
  const readsBack = (text: string): boolean => splitSelectors(text.trim())[0] === selector;
  return ["", "'", '"', "`"].map((mark) => mark + selector + mark).find(readsBack) ?? selector;
}

/** `1,000` is a thousand, as the page itself writes it, and `0,5` and `.5` are a half. */
export function splitNumber(text: string): { number: string; units: string } | undefined {
  const [, digits = "", units = ""] =
    /^([+\-−]?[\d.,'’\s]*[\d.](?:e[+-]?\d+)?)\s*(.*)$/is.exec(text) ?? [];
  const [decimal] = marksOf(digits);
  const number = decimal && plainNumber(digits, { decimal });
  // Next to a range's two dots, a point needs a digit on each side.
  return number
    ? { number: number.replace(/(?<!\d)\./, "0.").replace(/\.$/, ""), units }
    : undefined;
}
