import { type Factors, MAX_UNIT_LENGTH, parseFactors } from "./factors.js";
import { PREFIX_SIZES, UNIT_SIZES, type UnitSize } from "./sizes.js";

type Converter = (value: number) => number;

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

/** Dropping the last digits' noise makes 300 ft exactly 91.44 m, so that the ends of ranges match. */
const rounded = (value: number): number => Number(value.toPrecision(15));

function converterBetween(source: Factors, target: Factors): Converter | undefined {
  const ratio = new Map(source);
  for (const [unit, power] of target) ratio.set(unit, (ratio.get(unit) ?? 0) - power);
  const dimension = new Map<string, number>();
  let scale = 1;
  for (const [{ prefix, name }, power] of ratio) {
    const unit: UnitSize = UNIT_SIZES[name];
    scale *= (PREFIX_SIZES[prefix] * unit.size) ** power;
    for (const [base, exponent] of Object.entries(unit.dimension)) {
      dimension.set(base, (dimension.get(base) ?? 0) + exponent * power);
    }
  }
  if ([...dimension.values()].some((power) => power !== 0)) return undefined;
  if ([...ratio.values()].every((power) => power === 0)) return unchanged;
  if (!(scale > 0 && scale < Infinity)) return undefined;

  const [from, to] = [zeroOf(source), zeroOf(target)];
  if (from === 0 && to === 0) return (value) => rounded(value * scale);
  // A temperature is not a difference of temperatures.
  if ([...ratio.keys()].some(({ name }) => name.startsWith("delta_"))) return undefined;
  // Adding zero turns -0 into 0.
  return (value) => Number(((value + from) * scale - to).toFixed(10)) + 0;
}

/** Only a temperature by itself has a zero of its own. In °C/km, a degree is a difference. */
function zeroOf(factors: Factors): number {
  const [first, ...others] = factors;
  if (first?.[1] !== 1 || others.length > 0) return 0;
  const { zero = 0 }: UnitSize = UNIT_SIZES[first[0].name];
  return zero;
}
