/**
 * The lines of a file are mostly one text with a few values changed. A pattern of that text finds
 * those values several times as fast as `JSON.parse` builds the whole record.
 */
import { isDeepStrictEqual } from "node:util";

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const SCALAR = String.raw`${STRING}|[-+.\w]+`;
/** Keys match too, with their colons, so that no search starts inside one. */
const TOKENS = new RegExp(String.raw`${STRING}\s*:|(${SCALAR})`, "g");

type Holder = Record<string, unknown>;

/** A valid text as its scalars, and what lies between them. */
function tokensOf(text: string): { scalars: string[]; between: string[] } {
  const scalars: string[] = [];
  const between: string[] = [];
  let end = 0;
  for (const { 1: scalar, index } of text.matchAll(TOKENS)) {
    if (scalar === undefined) continue;
    scalars.push(scalar);
    between.push(text.slice(end, index));
    end = index + scalar.length;
  }
  return { scalars, between: [...between, text.slice(end)] };
}

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** The texts that differ in nothing but their scalars. */
class Shape {
  readonly between: readonly string[];
  /** Undefined for those that have been seen to vary. */
  readonly #scalars: (string | undefined)[];
  readonly #value: unknown;
  /** Where each scalar lies in the value, unless a later key of the same name hides it. */
  readonly #places: ([Holder, string] | undefined)[] = [];
  #varying: ([Holder, string] | undefined)[] = [];
  /** The text of what each of those now holds. */
  #last: string[] = [];
  #pattern!: RegExp;

  constructor(between: string[], scalars: string[]) {
    this.between = between;
    this.#scalars = scalars;
    const numbered = between.reduce((text, next, i) => `${text}${i - 1}${next}`);
    const places = this.#places;
    this.#value = JSON.parse(numbered, function (this: Holder, key, value: unknown) {
      if (typeof value !== "number") return value;
      places[value] = [this, key];
      return JSON.parse(scalars[value]!);
    });
    this.admit(scalars);
  }

  /** Makes the pattern fit a text with these scalars too. */
  admit(scalars: readonly string[]): void {
    const known = this.#scalars;
    scalars.forEach((scalar, i) => {
      if (scalar !== known[i]) known[i] = undefined;
    });
    const source = this.between.map(literal).reduce((text, next, i) => {
      const scalar = known[i - 1];
      return text + (scalar === undefined ? `(${SCALAR})` : literal(scalar)) + next;
    });
    this.#pattern = new RegExp(`^${source}$`);
    this.#last = [];
    this.#varying = known.flatMap((scalar, i) => (scalar === undefined ? [this.#places[i]] : []));
  }

  /** Undefined if the text does not fit. */
  read(text: string): unknown {
    const match = this.#pattern.exec(text);
    if (!match) return undefined;
    const varying = this.#varying;
    try {
      for (let i = 0; i < varying.length; i++) {
        const scalar = match[i + 1]!;
        if (scalar === this.#last[i]) continue;
        const value: unknown = JSON.parse(scalar);
        const place = varying[i];
        if (place) place[0][place[1]] = value;
        this.#last[i] = scalar;
      }
    } catch {
      return undefined;
    }
    return this.#value;
  }
}

const MAX_SHAPES = 4;
/** Of a text that is worth a pattern. */
const MAX_LENGTH = 4096;
/** A pattern takes about as long to make as this many texts take to parse. */
const PATTERN_COST = 500;

export class RepeatedJson {
  #shapes: Shape[] = [];
  /**
   * The time that patterns have saved, plus a small allowance. So a varied file loses little to
   * patterns that do not pay.
   */
  #credit = 4 * PATTERN_COST;

  /** As `JSON.parse`, but the next call may change the value that this one returns. */
  parse(text: string): unknown {
    if (text.length > MAX_LENGTH) return JSON.parse(text);
    for (const shape of this.#shapes) {
      const value = shape.read(text);
      if (value === undefined) continue;
      this.#credit = Math.min(this.#credit + 0.5, 10 * PATTERN_COST);
      return value;
    }
    const value: unknown = JSON.parse(text);
    this.#credit += 0.1;
    if (this.#credit >= PATTERN_COST && text.startsWith("{")) this.#learn(text);
    return value;
  }

  #learn(text: string): void {
    this.#credit -= PATTERN_COST;
    const { between, scalars } = tokensOf(text);
    const known = this.#shapes.find((shape) => isDeepStrictEqual(shape.between, between));
    if (known) known.admit(scalars);
    else this.#shapes = [new Shape(between, scalars), ...this.#shapes].slice(0, MAX_SHAPES);
  }
}
