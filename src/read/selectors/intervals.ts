/** The values that a selector on a coord asks for, in the coord's own units. */
import type { Position, Window } from "../../model/interval.js";
import type { CoordKind } from "../../model/record.js";
import { endsOf, floatEnds, nanosecondEnds } from "./match-values.js";
import type { Selector } from "./selector.js";

/** Both ends count. */
export interface Interval extends Window<Position> {
  /** It was given as one value, and not as a range. */
  isSingle?: boolean;
}

/** A negation only picks patches, so it does not count. */
export const namesCoord =
  (coord: string) =>
  ({ name, negated }: Selector): boolean =>
    (name === coord || name === `coord.${coord}`) && !negated;

/** One for each term that such a coord can match. Dates, for one, match no relative time. */
export function intervalsOf(
  { terms }: Selector,
  kind: Exclude<CoordKind, "str">,
  units: string | null,
): Interval[] {
  return terms.flatMap((term) => {
    const given = endsOf(term);
    const ends =
      given && (kind === "numeric" ? floatEnds(given, units) : nanosecondEnds(given, kind));
    if (!ends) return [];
    const [start, end] = ends;
    return { start, end, isSingle: term.type === "value" };
  });
}
