/** How text in a CSV file stays text, for spreadsheets and for `append`. */
import { kindOfText } from "./read/cells.js";

/** Such text is quoted in any case, so its quotes say nothing of its kind. */
export const needsQuotes = (text: string, delimiter: string): boolean =>
  text.includes(delimiter) || /["\r\n]|^\s|\s$/.test(text);

/** A spreadsheet would run it as a formula, or neither quotes nor its look show it to be text. */
function needsGuard(text: string): boolean {
  const bare = text.replace(/^'+/, "");
  if (/^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(bare)) return true;
  return needsQuotes(bare, ",") && kindOfText(bare) !== "str";
}

export const guard = (text: string): string => (needsGuard(text) ? `'${text}` : text);

/** Undefined if the text has no guard. */
export const unguard = (text: string): string | undefined =>
  text.startsWith("'") && needsGuard(text) ? text.slice(1) : undefined;
