/** A geometry's table, as the index keeps it. */
import type { Along } from "../catalog/features/geometries.js";

/** The columns that are interpolated between rows, with their units. Any other is a label. */
export const MEASURE_UNITS: Readonly<Record<string, string | null>> = {
  distance: "m",
  channel: null,
  latitude: "degree",
  longitude: "degree",
  x: null,
  y: null,
  elevation: "m",
  depth: "m",
};

export const isMeasure = (name: string): boolean => Object.hasOwn(MEASURE_UNITS, name);

export type Label = string | number | boolean;

export interface GeometryTable {
  along: Along;
  /** Each row's distance or channel. They rise. */
  at: Float64Array;
  /** A column is NaN only before its first value and after its last. */
  measures: Map<string, Float64Array>;
  /** A column's values are all of one type. */
  labels: Map<string, (Label | null)[]>;
}

export const MAX_ROWS = 1_000_000;
export const MAX_COLUMNS = 100;

export const columnNames = ({ measures, labels }: GeometryTable): string[] => [
  ...measures.keys(),
  ...labels.keys(),
];

/** The type of a column of labels. */
export const labelType = (labels: readonly (Label | null)[]) =>
  typeof (labels.find((label) => label !== null) ?? "") as "string" | "number" | "boolean";

/** The first row that has a value, and the one after the last. */
export const knownRows = (values: Float64Array): [from: number, to: number] => [
  Math.max(0, values.findIndex(Number.isFinite)),
  values.findLastIndex(Number.isFinite) + 1,
];

/** The last row that lies at or before the position, or -1. */
export function rowAt(at: Float64Array, position: number): number {
  let [low, high] = [0, at.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (at[middle]! <= position) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** A column's value at a position. Outside its rows, it is that of the nearer end. */
export function interpolated(at: Float64Array, values: Float64Array, position: number): number {
  const row = rowAt(at, position);
  if (row < 0 || row === at.length - 1) return values[Math.max(row, 0)]!;
  const share = (position - at[row]!) / (at[row + 1]! - at[row]!);
  return values[row]! + share * (values[row + 1]! - values[row]!);
}
