/** The range that a query's selectors ask for along an axis. */

import { boundsOf, schemaOf } from "../encode/schema.js";
import type { PartSummary } from "../encode/summary.js";
import { allOf, type Predicate, within } from "../engine/predicate.js";
import { earlier, later, meets, type Span, type Window } from "../model/interval.js";
import { attrKey, roleOf } from "../model/keys.js";
import { STAMP_INTERVAL_ATTR } from "../model/stream-attrs.js";
import { INT64_MAX, INT64_MIN } from "../model/time.js";
import { matchTargets } from "../read/selectors/compile.js";
import { intervalsOf, namesCoord } from "../read/selectors/intervals.js";
import { namesIn } from "../read/selectors/names.js";
import type { Selector } from "../read/selectors/selector.js";
import type { MaxJoinGap } from "./runs/session-break.js";
import { type Axis, axisKey, extentKeys } from "./streams/axis.js";

/** One range on the coord. A list or a negation picks patches, as any other selector does. */
export const isWindowOn =
  (coord: string) =>
  (selector: Selector): boolean =>
    namesCoord(coord)(selector) && selector.terms.length === 1;

/** Null if the selectors rule the axis out, as dates rule out relative time. */
export async function windowOn(axis: Axis, selectors: readonly Selector[]): Promise<Window | null> {
  const [low, high] = [axisKey(axis, "min"), axisKey(axis, "max")];
  const role = roleOf(low);
  const target = { role, type: role.type, low, high, guard: true };
  const window: Window = {};
  for (const selector of selectors.filter(isWindowOn(axis.name))) {
    // This refuses a selector that is backwards, or that holds no times.
    if ((await matchTargets(selector, [target], namesIn([]))) === false) return null;
    const { start, end } = intervalsOf(selector, axis.kind, null)[0] as Window;
    if (start !== undefined && start >= INT64_MIN) window.start = later(start, window.start);
    if (end !== undefined && end <= INT64_MAX) window.end = earlier(end, window.end);
  }
  return window.start! > window.end! ? null : window;
}

/** The part's span, and the longest step that a patch in it may have, from the log alone. */
function partExtent(part: PartSummary, axis: Axis): (Span & { step: bigint }) | undefined {
  const columns = extentKeys(axis).map((key) => schemaOf(part).get(key));
  const [firsts, lasts, steps] = columns.map((column) => column && boundsOf(part, column));
  if (!firsts || !lasts) return undefined;
  const [start, end] = [firsts[0] as bigint, lasts[1] as bigint];
  const [patches, , stepped] = columns.map((column) => column && part.counts[column.position]);
  const [least = 0n, most = 0n] = (steps ?? []) as bigint[];
  const isEven = patches === stepped && least * most !== 0n;
  return { start, end, step: later(later(-least, most), isEven ? 0n : end - start) };
}

/** The patches in the window, and those close enough to it to extend into it or to bridge a gap. */
export function nearWindow(
  parts: readonly PartSummary[],
  { axis, window, maxJoinGap }: { axis: Axis; window: Window; maxJoinGap: MaxJoinGap },
): Predicate {
  let margin = 0n;
  for (const part of parts) {
    const span = partExtent(part, axis);
    if (!span) continue;
    const stamps = schemaOf(part).get(attrKey(STAMP_INTERVAL_ATTR, "duration"));
    const [, interval = 0n] = ((stamps && boundsOf(part, stamps)) ?? []) as bigint[];
    const own = later(maxJoinGap(span.step), span.step + interval / 2n);
    if (meets({ start: span.start - own, end: span.end + own }, window))
      margin = later(margin, own);
  }
  const { start, end } = window;
  return allOf([
    start === undefined || within(axisKey(axis, "max"), later(start - margin, INT64_MIN)),
    end === undefined || within(axisKey(axis, "min"), undefined, earlier(end + margin, INT64_MAX)),
  ]);
}
