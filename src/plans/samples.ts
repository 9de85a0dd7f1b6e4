/** Where a patch's samples lie along one coord. They are numbered upwards here, even if it descends. */
import { invalidInput } from "../errors.js";
import type { Position } from "../model/interval.js";
import type { Coord } from "../model/record.js";
import { STEP_SLACK } from "../sessions/rules.js";
import { advance, distanceTo } from "../sessions/streams/axis.js";
import { quoted } from "../wording.js";

/** A coord's values in the file's order. Times and durations are nanoseconds. */
export type CoordValues = Float64Array | BigInt64Array;

/** A coord's least and greatest values, and what else the index knows of its sampling. */
export interface Extent {
  first: Position;
  last: Position;
  /** Null if it is uneven, and negative if it descends. */
  step: Position | null;
  count: number | null;
}

/** The coarsest stamps in DAS files are whole milliseconds. */
const TIME_ROUNDING_NS = 500_000;
/** Some files keep numeric coords as float32. This is twice the spacing of those. */
const FLOAT_ROUNDING = 2 ** -22;

/** How far rounding may have moved a value. A sample this near a boundary lies on it. */
export function roundingOf({ first, last }: Pick<Extent, "first" | "last">, step: number): number {
  const most =
    typeof first === "bigint"
      ? TIME_ROUNDING_NS
      : Math.max(Math.abs(first), Math.abs(Number(last))) * FLOAT_ROUNDING;
  return Math.min(step * STEP_SLACK, most);
}

export abstract class Samples {
  readonly first: Position;
  readonly last: Position;
  readonly count: number;
  /** From the ends and the count, because a stored step is rounded and would drift. */
  readonly spacing: number;
  readonly rounding: number;
  readonly descends: boolean;

  constructor({ first, last, step }: Extent, count: number, descends: boolean) {
    this.first = first;
    this.last = last;
    this.count = count;
    this.spacing = count > 1 ? distanceTo(first, last) / (count - 1) : Math.abs(Number(step));
    this.rounding = roundingOf(this, this.spacing);
    this.descends = descends;
  }

  abstract at(index: number): Position;

  /** How many samples lie before the position, by more than rounding explains. */
  abstract before(position: Position): number;

  /** How many lie before the position, on it, or at most `slack` after it. */
  abstract upTo(position: Position, slack?: number): number;
}

class EvenSamples extends Samples {
  at(index: number): Position {
    if (index === 0) return this.first;
    return index === this.count - 1 ? this.last : advance(this.first, this.spacing, index);
  }

  before(position: Position): number {
    const distance = distanceTo(this.first, position) - this.rounding;
    return distance <= 0 ? 0 : this.clamped(Math.ceil(distance / this.spacing));
  }

  upTo(position: Position, slack = this.rounding): number {
    const distance = distanceTo(this.first, position) + slack;
    return distance < 0 ? 0 : this.clamped(Math.floor(distance / this.spacing) + 1);
  }

  protected clamped(index: number): number {
    // With one sample and no step, the index is infinite or NaN.
    return Number.isNaN(index) ? this.count : Math.min(index, this.count);
  }
}

/** Uneven samples of which only the ends are known. They can be taken or left only whole. */
class UnknownSamples extends EvenSamples {
  readonly #refuse: () => never;

  constructor(extent: Extent, count: number, refuse: () => never) {
    super(extent, count, false);
    this.#refuse = refuse;
  }

  protected override clamped(index: number): number {
    return index < this.count ? this.#refuse() : this.count;
  }
}

class ListedSamples extends Samples {
  readonly #rising: CoordValues;

  constructor(rising: CoordValues, descends: boolean) {
    const ends = { first: rising[0]!, last: rising.at(-1)!, step: null, count: null };
    super(ends, rising.length, descends);
    this.#rising = rising;
  }

  at(index: number): Position {
    return this.#rising[index]!;
  }

  before(position: Position): number {
    return this.#countWhile((value) => distanceTo(value, position) > this.rounding);
  }

  upTo(position: Position, slack = this.rounding): number {
    return this.#countWhile((value) => distanceTo(position, value) <= slack);
  }

  #countWhile(holds: (value: Position) => boolean): number {
    let [low, high] = [0, this.count];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      if (holds(this.at(middle))) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

export function countOf({ first, last, step, count }: Extent): number | undefined {
  if (count !== null) return count;
  if (first === last) return 1;
  return step ? Math.round(distanceTo(first, last) / Math.abs(Number(step))) + 1 : undefined;
}

/** Undefined for text, and for a coord with no values. `length` is that of its dim, if known. */
export function extentOf(coord: Coord | undefined, length?: number): Extent | undefined {
  if (coord?.min === undefined || coord.kind === "str") return undefined;
  const { min: first, max: last = first, step, count = length } = coord;
  return { first, last, step: step || null, count: count ?? null };
}

/** Undefined unless the index says where every sample lies. */
export function evenSamples(extent: Extent | undefined): Samples | undefined {
  const count = extent && countOf(extent);
  if (!extent || !count || !(extent.step || count === 1)) return undefined;
  if (!Number.isFinite(distanceTo(extent.first, extent.last))) return undefined;
  return new EvenSamples(extent, count, Number(extent.step) < 0);
}

/** Undefined unless the values only rise, or only fall. */
export function listedSamples(values: CoordValues): Samples | undefined {
  const descends = values.at(-1)! < values[0]!;
  const rising = descends ? values.toReversed() : values;
  for (let i = 1; i < rising.length; i++) if (!(rising[i]! >= rising[i - 1]!)) return undefined;
  return new ListedSamples(rising, descends);
}

export function cannotCut(sourcePath: string, dim: string, reason: string): never {
  throw invalidInput(`Cannot cut ${quoted(sourcePath)} along ${quoted(dim)}: ${reason}.`);
}

/** For a patch that `evenSamples` does not know. `values` are the coord's, if they have been read. */
export function unevenSamples(
  extent: Extent,
  values: CoordValues | undefined,
  refuse: (reason: string) => never,
): Samples {
  if (!Number.isFinite(distanceTo(extent.first, extent.last))) {
    refuse("its ends are not finite. Leave it out");
  }
  const listed = values && listedSamples(values);
  if (listed) return listed;
  const count =
    countOf(extent) ??
    refuse("the index has neither its step nor its count. Append it again with a count");
  const cause = values
    ? "its values are not in order"
    : "it is sampled unevenly, so the index does not know which samples lie where";
  return new UnknownSamples(extent, count, () =>
    refuse(`${cause}. Keep it whole, with no size or window, or select only patches with a step`),
  );
}
