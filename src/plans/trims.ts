/** Turns the ranges in a query's selectors into ranges of indices along a patch's dims. */
import type { Position, Window } from "../model/interval.js";
import type { Coord } from "../model/record.js";
import type { Selector } from "../read/selectors/selector.js";
import { isWindowOn, windowOn } from "../sessions/window.js";
import { evenSamples } from "./samples.js";

/** Indices `from` up to, but not including, `to`, in the order in which the file holds them. */
export interface IndexRange {
  from: number;
  to: number;
}

/** The dims and coords of a patch, or of a stream. */
export interface Grid {
  dims?: readonly string[] | null | undefined;
  shape?: readonly number[] | undefined;
  coords: Readonly<Record<string, Coord>>;
}

export interface Trim {
  /** For each evenly sampled dim that the selectors give a range. It may be empty. */
  ranges: Record<string, IndexRange>;
  /** The coords, with those dims cut to their ranges. */
  coords: Record<string, Coord>;
  /** The ranges, in stored units, on uneven coords and those that are not dims. Only the file knows their indices. */
  bounds: Record<string, Window<Position>>;
}

/** Samples are numbered upwards, but a file holds a descending coord from the top. */
export const inFileOrder = (
  { from, to }: IndexRange,
  count: number,
  step: Position | null,
): IndexRange => (Number(step) < 0 ? { from: count - to, to: count - from } : { from, to });

function trimEven(coord: Coord, stated: number | undefined, window: Window<Position>) {
  const {
    min: first,
    max: last,
    step = null,
  } = coord as { min: Position; max: Position; step?: Position | null };
  const samples = evenSamples({ first, last, step, count: coord.count ?? stated ?? null });
  if (!samples) return undefined;
  const from = window.start === undefined ? 0 : samples.before(window.start);
  const to = Math.max(from, window.end === undefined ? samples.count : samples.upTo(window.end));
  const { min, max, hash, ...rest } = coord;
  const ends = from < to && { min: samples.at(from), max: samples.at(to - 1) };
  const cut =
    to - from === samples.count ? coord : ({ ...rest, ...ends, count: to - from } as Coord);
  return { range: inFileOrder({ from, to }, samples.count, step), cut };
}

export async function trimOf(grid: Grid, selectors: readonly Selector[]): Promise<Trim> {
  const trim: Trim = { ranges: {}, coords: { ...grid.coords }, bounds: {} };
  for (const [name, coord] of Object.entries(grid.coords)) {
    if (coord.kind === "str" || coord.min === undefined || !selectors.some(isWindowOn(name)))
      continue;
    const window = await windowOn<Position>(
      { name, kind: coord.kind },
      selectors,
      coord.units ?? null,
    );
    const position = grid.dims?.indexOf(name);
    const trimmed =
      window && position !== -1 && trimEven(coord, grid.shape?.[position ?? -1], window);
    if (trimmed) [trim.ranges[name], trim.coords[name]] = [trimmed.range, trimmed.cut];
    else if (window) trim.bounds[name] = window;
    // Ranges that do not meet, such as `distance=..10 distance=20..`, leave nothing.
    else if (position !== -1) trim.ranges[name] = { from: 0, to: 0 };
  }
  return trim;
}
