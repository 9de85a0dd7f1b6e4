import { parseFactors } from "./factors.js";
import { namedUnit } from "./names.js";

/** An archive repeats a few units in every file. */
const spellings = new Map<string, string>();
const MAX_SPELLINGS = 256;
const MAX_NAME_LENGTH = 200;

/**
 * pint's short spelling: `1 meter / second` is `m/s`, and `dimensionless` is empty.
 * A unit with any unknown part is kept as written, and so is a ratio such as `m/m`.
 */
export function canonicalUnit(text: string): string {
  let spelling = spellings.get(text);
  if (spelling === undefined) {
    spelling = respelt(text);
    if (spellings.size === MAX_SPELLINGS) spellings.clear();
    if (text.length <= MAX_NAME_LENGTH) spellings.set(text, spelling);
  }
  return spelling;
}

function respelt(text: string): string {
  const factors = parseFactors(text);
  if (!factors || (factors.size === 0 && text.includes("/"))) return text.trim();
  return unitFromExponents([...factors].map(([unit, power]) => [unit.prefix + unit.name, power]));
}

/** The same spelling from long names and their exponents: meter 1, second -1. */
export function unitFromExponents(exponents: Iterable<readonly [string, number]>): string {
  const sorted = [...exponents].sort(([a], [b]) => (a < b ? -1 : 1));
  const side = (sign: number) =>
    sorted
      .filter(([, power]) => power * sign > 0)
      .map(([name, power]) => {
        const symbol = namedUnit(name)?.symbol ?? name;
        return power === sign ? symbol : `${symbol}**${power * sign}`;
      });
  const [above, below] = [side(1), side(-1)];
  return below.length === 0 ? above.join("*") : [above.join("*") || "1", ...below].join("/");
}
