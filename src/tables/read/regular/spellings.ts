/**
 * The ways in which programs spell values. DuckDB reads every text of these patterns as `readCell`
 * does, and all the texts of one pattern say the same of a column's kind and of the decimal mark.
 */

/** With three decimals, the point might group thousands instead. */
const AMBIGUOUS = String.raw`-?[1-9]\d{0,2}\.\d{3}`;
const EXPONENT = String.raw`[eE][+-]?[0-2]?\d?\d`;

export const NUMBERS = {
  int: String.raw`-?[1-8]\d{0,18}|-?9\d{0,17}|0`,
  fraction: String.raw`(?!${AMBIGUOUS}(?!\d))-?(?:0|[1-9]\d{0,20})\.\d{1,40}(?:${EXPONENT})?`,
  ambiguous: AMBIGUOUS,
  scientific: String.raw`-?[1-9](?:\.\d{3})?${EXPONENT}`,
};

const MONTH_AND_DAY = [
  String.raw`(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])`,
  "(?:0[13-9]|1[0-2])-(?:29|30)",
  "(?:0[13578]|1[02])-31",
].join("|");
const LEAP_DAY = "20(?:[02468][048]|[13579][26])-02-29";
const DATE = String.raw`(?:19[7-9]\d|20\d\d)-(?:${MONTH_AND_DAY})|${LEAP_DAY}`;
const CLOCK = String.raw`(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?`;

/** A time that exists, in UTC. */
export const TIME = String.raw`(?:${DATE})[T ]${CLOCK}(?:Z|\+00(?::00)?)?`;

export type Spelling = keyof typeof NUMBERS | "time" | "null" | "digits" | "string";

export const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Some spellings as one format writes them. A text has the first that it matches. */
export class Spellings {
  readonly #tests: [Spelling, RegExp][];

  constructor(readonly patterns: Partial<Record<Spelling, string>>) {
    this.#tests = Object.entries(patterns).map(([name, pattern]) => [
      name as Spelling,
      new RegExp(`^(?:${pattern})$`),
    ]);
  }

  of(text: string): Spelling | undefined {
    return this.#tests.find(([, test]) => test.test(text))?.[0];
  }
}
