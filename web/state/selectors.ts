/** Writes selectors that match exactly the text given. See docs/selectors.md. */

const escaped = (text: string, special: RegExp): string =>
  text.replace(special, "\\$&").replace(/^\s|\s$/g, "\\$&");

export const escapeName = (name: string): string => escaped(name, /[\\=~!<>]/g);

export const escapeValue = (value: string): string => escaped(value, /[\\,*?[]|^=|(?<=\.)\./g);

export const equals = (name: string, value: string): string =>
  `${escapeName(name)}=${escapeValue(value)}`;

const prefixOf = (name: string): string => `${escapeName(name)}=`;

export const without = (selectors: readonly string[], name: string): string[] =>
  selectors.filter((selector) => !selector.startsWith(prefixOf(name)));

/** The choices in the name's `=` selector, still escaped. */
export function termsOf(selectors: readonly string[], name: string): string[] {
  const own = selectors.find((selector) => selector.startsWith(prefixOf(name)));
  if (own === undefined) return [];
  const terms = `,${own.slice(prefixOf(name).length)}`.matchAll(/,((?:\\.|[^,])*)/gs);
  return [...terms].map(([, term]) => term!);
}

export const withTerms = (selectors: readonly string[], name: string, terms: string[]): string[] =>
  without(selectors, name).concat(terms.length > 0 ? prefixOf(name) + terms.join(",") : []);
