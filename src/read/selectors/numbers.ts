/** Numbers in selectors, compared exactly with ints and with floats. */

export interface Measure {
  /** The digits as typed, since a float may not hold them. */
  digits: string;
  value: number;
  units: string | undefined;
}

const MEASURE =
  /^([+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,3})?|inf(?:inity)?$|nan$)) ?(.*)$/is;

/** `12`, `-1.5e3`, `300ft`, `2 1/s`, `inf` or `NaN`. */
export function parseMeasure(text: string): Measure | undefined {
  const [, digits, units] = (text.length < 600 && MEASURE.exec(text)) || [];
  if (digits === undefined || /^[-+.:,]/.test(units!)) return undefined;
  const value = Number(digits.replace(/inf\w*/i, "Infinity"));
  return { digits, value, units: units || undefined };
}

export type Side = "min" | "max";

/** The nearest integer that lies within the bound. */
export function intBound({ digits, value }: Measure, side: Side): bigint {
  if (!Number.isFinite(value)) return value > 0 ? 2n ** 64n : -(2n ** 64n);
  const [mantissa, exponent = "0"] = digits.toLowerCase().split("e");
  const [whole, decimals = ""] = mantissa!.split(".");
  const power = Number(exponent) - decimals.length;
  const scaled = BigInt(whole + decimals) * 10n ** BigInt(Math.max(power, 0));
  const divisor = 10n ** BigInt(Math.max(-power, 0));
  const rest = scaled % divisor;
  if (side === "min") return scaled / divisor + (rest > 0n ? 1n : 0n);
  return scaled / divisor - (rest < 0n ? 1n : 0n);
}

/** The nearest float, except that an integer which no float equals is not rounded outwards. */
export function floatBound({ digits, value }: Measure, side: Side): number {
  if (!/^[+-]?\d+$/.test(digits) || !Number.isFinite(value)) return value;
  const outside = side === "min" ? value < BigInt(digits) : value > BigInt(digits);
  if (!outside) return value;
  const float = Float64Array.of(value);
  new BigInt64Array(float.buffer)[0]! += (side === "min") === value > 0 ? 1n : -1n;
  return float[0]!;
}
