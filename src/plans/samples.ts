/** Where a patch's samples lie. They are numbered upwards here, even if the coord descends. */
import { invalidInput } from "../errors.js";
import type { Position, Window } from "../model/interval.js";
import { STEP_SLACK } from "../sessions/rules.js";
import { advance, distanceTo } from "../sessions/streams/axis.js";
import type { Placed } from "../sessions/streams/patches.js";
import { quoted } from "../wording.js";

export interface Samples {
  count: number;
  /** From the ends and the count, because a stored step is rounded and would drift. */
  spacing: number;
  at(index: number): Position;
  /** The number of samples that lie before the position, and the number that lie on or before. */
  before(position: Position): number;
  upTo(position: Position): number;
}

interface Extent {
  first: Position;
  last: Position;
  step: Position | null;
  count: number | null;
}

function countOf({ first, last, step, count }: Extent): number | undefined {
  if (count !== null) return count;
  if (first === last) return 1;
  return step ? Math.round(distanceTo(first, last) / Math.abs(Number(step))) + 1 : undefined;
}

/** `inside` vets an index that falls between the first sample and the last. */
function spread(extent: Extent, count: number, inside = (index: number) => index): Samples {
  const { first, last, step } = extent;
  const spacing = count > 1 ? distanceTo(first, last) / (count - 1) : Math.abs(Number(step));
  const steps = (position: Position): number => {
    const distance = distanceTo(first, position);
    return distance && distance / spacing;
  };
  const clamped = (index: number): number => {
    if (index <= 0) return 0;
    return index >= count || spacing === 0 ? count : inside(index);
  };
  return {
    count,
    spacing,
    at: (index) => (index === count - 1 ? last : advance(first, spacing, index)),
    before: (position) => clamped(Math.ceil(steps(position) - STEP_SLACK)),
    upTo: (position) => clamped(Math.floor(steps(position) + STEP_SLACK) + 1),
  };
}

/** Undefined unless the summary says where every sample lies. */
export function evenSamples(extent: Extent): Samples | undefined {
  const count = countOf(extent);
  const isEven = Boolean(extent.step) || count === 1;
  const hasEnds = Number.isFinite(distanceTo(extent.first, extent.last));
  return isEven && hasEnds && count !== undefined ? spread(extent, count) : undefined;
}

/** An uneven patch can be taken or left whole, and any other cut of it is refused. */
export function samplesOf(patch: Placed, dim: string): Samples {
  const { stream, first, last } = patch;
  const refuse = (reason: string, advice: string): never => {
    const name = `${quoted(patch.source_path)} along ${quoted(dim)}`;
    throw invalidInput(`Cannot cut ${name}: ${reason}. ${advice}.`);
  };
  if (stream.dims?.includes(dim) === false) {
    refuse("that is a coord of the patch but not a dim", "Leave it out with a selector on dims");
  }
  if (!Number.isFinite(distanceTo(first, last))) refuse("its ends are not finite", "Leave it out");
  const count =
    countOf(stream.step ? patch : { ...patch, step: null }) ??
    refuse("the index has neither its step nor its count", "Append it again with a count");
  if (stream.step) return spread(patch, count);
  return spread(patch, count, () =>
    refuse(
      "it is sampled unevenly, so the index does not know which samples lie where",
      `Keep it whole, with no size or window, or leave it out with the selector ${dim}.step=..`,
    ),
  );
}

/** The samples in the window that lie after the latest one that a session already has. */
export function unusedSamples(
  { count, before, upTo }: Samples,
  { start, end }: Window<Position>,
  latest: Position | undefined,
): { from: number; to: number } {
  const first = latest !== undefined ? upTo(latest) : start !== undefined ? before(start) : 0;
  return { from: first, to: end === undefined ? count : upTo(end) };
}
