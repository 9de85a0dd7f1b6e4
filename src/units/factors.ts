import { type NamedUnit, namedUnit } from "./names.js";

/** A product of units, each with its exponent. Empty for a plain number. */
export type Factors = Map<NamedUnit, number>;

/** Longer text is not parsed, which also bounds the depth of brackets. */
export const MAX_UNIT_LENGTH = 200;
const MAX_EXPONENT = 12;

const POWER = /^(?:\*\*|\^) *\(?([+-]?\d+(?:\.\d\d?)?)\)?$/;
const TOKEN = /(?:\*\*|\^) *(?:\([+-]?[\d.]+\)|[+-]?[\d.]+)|[\p{L}_°℃℉%]+|[\d.]+|\S/gu;

/** Reads pint's expressions, such as `(nm/m)/s * Hz`. Undefined if any part is unknown. */
export function parseFactors(text: string): Factors | undefined {
  if (text.length > MAX_UNIT_LENGTH) return undefined;
  const tokens = text
    .replace(/\b(milli|micro|nano|pico)[- ]/gi, "$1")
    .replace(/\bdeg(?:rees?)? (C|F)(?:elsius|ahrenheit)?\b/gi, (_, c) => `°${c.toUpperCase()}`)
    .replaceAll(" per ", "/")
    .replaceAll("²", "**2")
    .replaceAll("³", "**3")
    .match(TOKEN);
  if (!tokens) return new Map();
  const factors = takeProduct(tokens);
  return tokens.length === 0 ? factors : undefined;
}

function takeProduct(tokens: string[]): Factors | undefined {
  const product: Factors = new Map();
  let sign = 1;
  for (;;) {
    const term = takeTerm(tokens);
    if (!term) return undefined;
    const power = POWER.exec(tokens[0] ?? "");
    if (power) tokens.shift();
    for (const [unit, exponent] of term) {
      const total = (product.get(unit) ?? 0) + sign * exponent * Number(power?.[1] ?? 1);
      if (Math.abs(total) > MAX_EXPONENT) return undefined;
      if (total === 0) product.delete(unit);
      else product.set(unit, total);
    }
    const next = tokens[0];
    if (next === undefined || next === ")") return product;
    sign = next === "/" ? -1 : 1;
    if ("*/·".includes(next)) tokens.shift();
  }
}

function takeTerm(tokens: string[]): Factors | undefined {
  const token = tokens.shift() ?? "";
  if (token === "(") {
    const inner = takeProduct(tokens);
    return tokens.shift() === ")" ? inner : undefined;
  }
  if (token === "dimensionless" || Number(token) === 1) return new Map();
  const unit = namedUnit(token);
  return unit && new Map([[unit, 1]]);
}
