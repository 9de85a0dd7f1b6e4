/** A range of distances or of values, as the URL holds it and as gestures change it. */

export type Range = [low: number, high: number];

export function readRange(text: string | undefined): Range | undefined {
  const ends = text?.split("..").map((end) => (end.trim() ? Number(end) : Number.NaN)) ?? [];
  const isRange = ends.length === 2 && ends.every(Number.isFinite) && ends[0]! < ends[1]!;
  return isRange ? (ends as Range) : undefined;
}

export const writeRange = (range: Range | undefined): string | undefined => range?.join("..");

/** With no more digits than a thousandth of this length needs. */
export const roundedFor = (length: number, value: number): number =>
  Number(value.toFixed(Math.min(Math.max(3 - Math.floor(Math.log10(length)), 0), 20)));

/** A share of the whole below which a zoom goes no further. */
const NARROWEST = 1e-5;

/** Moved and shortened to lie within the whole. Undefined if it is all of that. */
export function within([low, high]: Range, [least, most]: Range): Range | undefined {
  const length = Math.max(high - low, (most - least) * NARROWEST);
  if (length >= most - least) return undefined;
  const from = Math.min(Math.max((low + high - length) / 2, least), most - length);
  return [roundedFor(length, from), roundedFor(length, from + length)];
}

/** The value at this share of the way from low to high. */
export const valueAt = ([low, high]: Range, share: number): number => low + (high - low) * share;

export const shareOf = ([low, high]: Range, value: number): number => (value - low) / (high - low);

/** The value at `anchor`, from 0 at the low end to 1 at the high, stays where it is. */
export const scaled = (range: Range, factor: number, anchor = 0.5): Range => [
  valueAt(range, anchor * (1 - factor)),
  valueAt(range, anchor * (1 - factor) + factor),
];

/** By this share of its length. */
export const shifted = (range: Range, share: number): Range => [
  valueAt(range, share),
  valueAt(range, 1 + share),
];
