import { createRequire } from "node:module";
import { type Factors, MAX_UNIT_LENGTH, parseFactors } from "./factors.js";

type Converter = (value: number) => number;

/** The little that we use of unitmath, which has no usable types of its own. */
interface UnitMath {
  (value: number, unit: string): Quantity;
  config(options: object): UnitMath;
}

interface Quantity {
  value: number;
  to(unit: string): Quantity;
  equalQuantity(other: Quantity): boolean;
}

// The package's main entry goes through the `esm` loader, which is slow.
const unitmath: UnitMath = createRequire(import.meta.url)("unitmath/dist/UnitMath.js");

/** Adds this field's units, and pint's names for some of the library's. */
const quantity = unitmath.config({
  definitions: {
    baseQuantities: ["STRAIN", "LEVEL", "COUNT"],
    units: {
      strain: { quantity: "STRAIN", value: 1, prefixes: "LONG" },
      decibel: { quantity: "LEVEL", value: 1 },
      count: { quantity: "COUNT", value: 1 },
      percent: { quantity: "UNITLESS", value: 0.01 },
      pascal: { value: "1 Pa", prefixes: "LONG" },
      poundforcepersquareinch: "1 psi",
      degreeCelsius: { value: "1 K", offset: 273.15 },
      degreeFahrenheit: { value: "1 rankine", offset: 459.67 },
      deltadegreeCelsius: "1 K",
      deltadegreeFahrenheit: "1 rankine",
    },
  },
});

const MEMO_SIZE = 1000;
const converters = new Map<string, Converter | undefined>();
const unchanged: Converter = (value) => value;

/**
 * Converts values, keeping their order. Undefined if the dimensions differ: angles, strains,
 * decibels and plain numbers are all distinct. An unknown unit converts only to itself, as written.
 */
export function unitConverter(from: string, to: string): Converter | undefined {
  if (from === to) return unchanged;
  if (from.length > MAX_UNIT_LENGTH || to.length > MAX_UNIT_LENGTH) return undefined;
  const key = JSON.stringify([from, to]);
  if (!converters.has(key)) {
    if (converters.size === MEMO_SIZE) converters.clear();
    const [source, target] = [parseFactors(from), parseFactors(to)];
    converters.set(key, source && target && converterBetween(source, target));
  }
  return converters.get(key);
}

/** The unit that a bare number means against values stored in `stored`. */
export function bareUnitFor(stored: string): string {
  // A strain rate in nm/m/s has the dimension of a frequency, but is not one.
  if (parseFactors(stored)?.size !== 1) return stored;
  return ["m", "Hz"].find((bare) => unitConverter(stored, bare)) ?? stored;
}

function converterBetween(source: Factors, target: Factors): Converter | undefined {
  const [from, to] = [expression(source), expression(target)];
  if (from === to) return unchanged;
  if (!quantity(1, from).equalQuantity(quantity(1, to))) return undefined;
  const offset = quantity(0, from).to(to).value;
  if (offset === 0) {
    const scale = quantity(1, from).to(to).value;
    if (!(scale > 0 && scale < Infinity)) return undefined;
    // Dropping the last digits' noise makes 300 ft exactly 91.44 m, so that range ends match.
    return (value) => Number((value * scale).toPrecision(15));
  }
  if (`${from}${to}`.includes("delta")) return undefined;
  return (value) => Number(quantity(value, from).to(to).value.toFixed(10)) + 0;
}

/** In unitmath's syntax, whose names have no underscores. */
function expression(factors: Factors): string {
  const terms = [...factors].map(([{ prefix, name }, power]) => {
    return `${prefix}${name.replaceAll("_", "")}^${power}`;
  });
  return terms.sort().join(" ");
}
