/** Makes a geometry's table of rows that each have a distance or a channel. */
import type { Along } from "../../catalog/features/geometries.js";
import { invalidInput } from "../../errors.js";
import { type GeometryTable, interpolated, MEASURE_UNITS } from "../table.js";
import { geodesicBetween } from "../track.js";
import { type Columns, takeRows } from "./columns.js";

/** In order along the fibre. A row that is given twice is kept once. */
export function inOrder(columns: Columns, along: Along): Columns {
  const at = columns.measures.get(along)!;
  const all = [...columns.measures.values(), ...columns.labels.values()];
  const isBlank = (row: number) =>
    all.every((values) => values[row] === null || Number.isNaN(values[row]));
  const rows = [...at.keys()].filter((row) => !isBlank(row));
  const lacking = rows.find((row) => Number.isNaN(at[row]));
  if (lacking !== undefined)
    throw invalidInput(`${columns.locate(lacking)}: the row has no ${along}.`);
  rows.sort((a, b) => at[a]! - at[b]!);
  const distinct = rows.filter((row, i) => {
    const before = rows[i - 1];
    if (before === undefined || at[before] !== at[row]) return true;
    if (all.every((values) => Object.is(values[before], values[row]))) return false;
    throw invalidInput(
      `${columns.locate(row)}: the ${along} ${at[row]} is given already, with other values, in ` +
        `${columns.locate(before).replace(`${columns.name}, `, "")}. A geometry is of one fibre, with one row for each ${along}.`,
    );
  });
  return takeRows(columns, distinct);
}

function fillNumbers(at: Float64Array, values: Float64Array): Float64Array {
  const isKnown = (_: number, row: number) => !Number.isNaN(values[row]);
  const [knownAt, known] = [at.filter(isKnown), values.filter(isKnown)];
  const isBetween = (row: number) => at[row]! > knownAt[0]! && at[row]! < knownAt.at(-1)!;
  return values.map((value, row) =>
    Number.isNaN(value) && isBetween(row) ? interpolated(knownAt, known, at[row]!) : value,
  );
}

function fillPositions(at: Float64Array, latitudes: Float64Array, longitudes: Float64Array): void {
  const pointOf = (row: number) => ({ latitude: latitudes[row]!, longitude: longitudes[row]! });
  const known = [...at.keys()].filter((row) => !Number.isNaN(latitudes[row]));
  for (const [i, to] of known.entries()) {
    const from = known[i - 1] ?? to;
    if (to - from < 2) continue;
    const [start, end] = [pointOf(from), pointOf(to)];
    const isStill = start.latitude === end.latitude && start.longitude === end.longitude;
    const between = isStill ? () => start : geodesicBetween(start, end);
    for (let row = from + 1; row < to; row++) {
      const point = between((at[row]! - at[from]!) / (at[to]! - at[from]!));
      [latitudes[row], longitudes[row]] = [point.latitude, point.longitude];
    }
  }
}

/** An empty cell of a position gets the value that lies between the rows above and below it. */
export function surveyTable(given: Columns, along: Along): GeometryTable {
  const { measures, labels } = inOrder(given, along);
  const at = measures.get(along)!;
  if (measures.has("latitude"))
    fillPositions(at, measures.get("latitude")!, measures.get("longitude")!);
  const names = Object.keys(MEASURE_UNITS).filter((name) => name !== along && measures.has(name));
  if (names.length + labels.size === 0) {
    throw invalidInput(
      `${given.name} has only the ${along}. Add latitude and longitude, or x and y.`,
    );
  }
  const filled = names.map((name) => [name, fillNumbers(at, measures.get(name)!)] as const);
  return { along, at, measures: new Map(filled), labels };
}
