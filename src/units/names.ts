import type { PREFIX_SIZES, UNIT_SIZES } from "./sizes.js";

type Prefix = keyof typeof PREFIX_SIZES;
type UnitName = keyof typeof UNIT_SIZES;

/** One unit with its prefix, such as a kilometre. */
export interface NamedUnit {
  /** pint's short spelling: `km`. */
  symbol: string;
  /** pint's long spelling is a prefix and a name: `kilo` and `meter`. */
  prefix: Prefix;
  name: UnitName;
}

/** pint's long name, its symbol, and other spellings. */
type Spellings<Name> = [name: Name, symbol: string, ...others: string[]];

const PREFIXES: Spellings<Prefix>[] = [
  ["peta", "P"],
  ["tera", "T"],
  ["giga", "G"],
  ["mega", "M"],
  ["kilo", "k"],
  ["hecto", "h"],
  ["deci", "d"],
  ["centi", "c"],
  ["milli", "m"],
  // The Greek letter, then the micro sign.
  ["micro", "\u03bc", "\u00b5", "u"],
  ["nano", "n"],
  ["pico", "p"],
  ["femto", "f"],
];

const PREFIXED_UNITS: Spellings<UnitName>[] = [
  ["meter", "m", "metre"],
  ["second", "s", "sec"],
  ["hertz", "Hz"],
  ["radian", "rad"],
  ["strain", "\u03f5", "\u03b5"],
  ["gram", "g"],
  ["kelvin", "K", "degK"],
  ["pascal", "Pa"],
  ["bar", "bar"],
  ["newton", "N"],
  ["joule", "J"],
  ["watt", "W"],
  ["volt", "V"],
  ["ampere", "A", "amp"],
  ["ohm", "Ω"],
  ["farad", "F"],
  ["liter", "l", "litre", "L"],
];

const PLAIN_UNITS: Spellings<UnitName>[] = [
  ["inch", "in", "inches"],
  ["foot", "ft", "feet"],
  ["yard", "yd"],
  ["mile", "mi"],
  ["minute", "min"],
  ["hour", "h", "hr"],
  ["day", "d"],
  ["week", "week"],
  ["degree", "deg", "°"],
  ["degree_Celsius", "°C", "degC", "celsius", "deg_C", "degreeC", "℃"],
  ["degree_Fahrenheit", "°F", "degF", "fahrenheit", "deg_F", "degreeF", "℉"],
  ["delta_degree_Celsius", "Δ°C", "delta_degC"],
  ["delta_degree_Fahrenheit", "Δ°F", "delta_degF"],
  ["pound_force_per_square_inch", "psi"],
  ["decibel", "dB"],
  ["percent", "%"],
  ["count", "count"],
];

/** Words match in any letter case and in the plural. Symbols must be exact: `mHz` is not `MHz`. */
const BY_SYMBOL = new Map<string, NamedUnit>();
const BY_WORD = new Map<string, NamedUnit>();

function define(
  [prefix, ...prefixSymbols]: Spellings<Prefix>,
  [name, ...spellings]: Spellings<UnitName>,
): void {
  const unit = { symbol: prefixSymbols[0] + spellings[0], prefix, name };
  for (const spelling of [name, ...spellings]) {
    for (const symbol of prefixSymbols) BY_SYMBOL.set(symbol + spelling, unit);
    if (spelling.length > 2) BY_WORD.set((prefix + spelling).toLowerCase(), unit);
  }
}

for (const prefix of PREFIXES) for (const unit of PREFIXED_UNITS) define(prefix, unit);
for (const unit of [...PREFIXED_UNITS, ...PLAIN_UNITS]) define(["", ""], unit);

export function namedUnit(spelling: string): NamedUnit | undefined {
  const word = spelling.toLowerCase();
  return BY_SYMBOL.get(spelling) ?? BY_WORD.get(word) ?? BY_WORD.get(word.replace(/s$/, ""));
}
