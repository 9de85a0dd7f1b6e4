/** Selectors as they are typed at a shell. See docs/selectors.md. */
import { invalidInput } from "../../errors.js";
import { counted, quoted } from "../../wording.js";
import type { Selector, Term } from "./selector.js";

const MAX_LENGTH = 1 << 20;

/** In these, `..` is a folder and not a range. */
export const PATH_NAMES = ["source_path", "base_uri"];

const unescaped = (text: string): string => text.replace(/\\(.)/gs, "$1");

/** The text with each escaped letter blanked, so that a search finds only what is syntax. */
const syntaxOf = (text: string): string => text.replace(/\\./gs, "__");

function split(text: string, separator: string): string[] {
  let at = 0;
  return syntaxOf(text)
    .split(separator)
    .map(({ length }) => {
      const fragment = text.slice(at, at + length);
      at += length + separator.length;
      return fragment;
    });
}

export function valueOrGlob(text: string): Term {
  if (/[*?[]/.test(syntaxOf(text))) return { type: "glob", pattern: text };
  return { type: "value", value: { text: unescaped(text) } };
}

function parseTerm(name: string, text: string): Term {
  const ends = PATH_NAMES.includes(name) ? [text] : split(text, "..");
  if (ends.length === 1) return valueOrGlob(text);
  if (ends.length > 2 || ends[1]!.startsWith(".")) {
    throw invalidInput(`${name}: ${quoted(text)} is not a range. Write LOW..HIGH, with two dots.`);
  }
  const [min, max] = ends.map((end) => (end.trim() ? { text: unescaped(end.trim()) } : undefined));
  return { type: "range", min, max };
}

export function parseSelector(text: string): Selector {
  if (text.length > MAX_LENGTH) {
    throw invalidInput(`A selector may have at most ${counted(MAX_LENGTH, "character")}.`);
  }
  const operator = /!?[=~]|[<>]/.exec(syntaxOf(text));
  if (!operator || /[<>]/.test(operator[0]) || text.startsWith("==", operator.index)) {
    throw invalidInput(
      `${quoted(text)} is not a selector. Write NAME=VALUE, NAME=LOW..HIGH (leave out either end ` +
        "for at least or at most), NAME!=VALUE or NAME~REGEX.",
    );
  }
  const before = text.slice(0, operator.index);
  const after = text.slice(operator.index + operator[0].length);
  const name = unescaped(trimmed(before));
  const terms: Term[] = operator[0].endsWith("~")
    ? [{ type: "regex", source: after, flags: "" }]
    : split(after, ",").map((term) => parseTerm(name, trimmed(term)));
  return { name, negated: operator[0].startsWith("!"), terms };
}

/** Without the spaces around it, unless they are escaped. */
const trimmed = (text: string): string =>
  text.slice(0, syntaxOf(text).trimEnd().length).trimStart();
