/** Reads and writes the selectors that the page's controls stand for. See docs/selectors.md. */
import { parseSelector } from "../../src/read/selectors/parse.js";
import type { Term } from "../../src/read/selectors/selector.js";

const escaped = (text: string, special: RegExp): string =>
  text.replace(special, "\\$&").replace(/^\s|\s$/g, "\\$&");

export const escapeName = (name: string): string => escaped(name, /[\\=~!<>]/g);

export const escapeValue = (value: string): string => escaped(value, /[\\,*?[]|^=|(?<=\.)\./g);

/** Matches exactly these texts. */
export const equals = (name: string, ...values: string[]): string =>
  `${escapeName(name)}=${values.map(escapeValue).join(",")}`;

/** Matches the values that hold this text, in either letter case. */
export function contains(name: string, text: string): string {
  const either = (letter: string): string => `(?:${letter.toLowerCase()}|${letter.toUpperCase()})`;
  const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return `${escapeName(name)}~${literal.replace(/\p{L}/gu, either)}`;
}

function parsed(selectors: readonly string[]) {
  return selectors.flatMap((text) => {
    try {
      return { ...parseSelector(text), text };
    } catch {
      // One from a URL may be no selector at all. The panels say so.
      return [];
    }
  });
}

export const selectedNames = (selectors: readonly string[]): string[] => [
  ...new Set(parsed(selectors).map(({ name }) => name)),
];

/** The first `NAME=…` whose terms a control can show. It leaves the name's other selectors alone. */
export function findSelector(
  selectors: readonly string[],
  name: string,
  fits: (terms: readonly Term[]) => boolean,
): { text: string; terms: readonly Term[] } | undefined {
  return parsed(selectors).find(
    (each) =>
      each.name === name && !each.negated && each.terms[0]!.type !== "regex" && fits(each.terms),
  );
}

/** `added` takes the place of `old`, or else goes last. */
export function replaced(selectors: readonly string[], old: string | undefined, added: string[]) {
  const at = old === undefined ? -1 : selectors.indexOf(old);
  return [...new Set(at < 0 ? [...selectors, ...added] : selectors.toSpliced(at, 1, ...added))];
}
