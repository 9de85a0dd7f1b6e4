/**
 * A coord's summary has only the ends of uneven values. Whatever makes such a summary notes here how
 * to get the values again, so that no format has to pass them along.
 */
import type { Coord } from "../../model/record.js";
import type { CoordValues } from "../../model/samples/samples.js";

const sources = new WeakMap<Coord, () => CoordValues>();

/** A copy of the coord does not have the note. */
export function withValues<Summary extends Coord>(coord: Summary, values: () => CoordValues) {
  if (!coord.step && coord.count !== 1) sources.set(coord, values);
  return coord;
}

export const notedValues = (coord: Coord): CoordValues | undefined => sources.get(coord)?.();
