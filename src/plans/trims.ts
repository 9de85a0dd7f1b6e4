/** Turns the selectors on coords into ranges of indices along a patch's dims. */
import { LRUCache } from "lru-cache";
import type { ColumnRole } from "../model/keys.js";
import type { Coord, PatchRecord } from "../model/record.js";
import { type Interval, intervalsOf, namesCoord } from "../read/selectors/intervals.js";
import type { Selector } from "../read/selectors/selector.js";
import { type AxisKind, distanceTo } from "../sessions/streams/axis.js";
import type { Patch } from "./patch.js";
import { type IndexRange, intersection, lengthOf, type Ranges, reversed, union } from "./ranges.js";
import {
  type CoordValues,
  cannotCut,
  countOf,
  evenSamples,
  extentOf,
  listedSamples,
  roundingOf,
  type Samples,
} from "./samples.js";

/** Reads an uneven coord from the patch's file. */
export type ReadCoord = (patch: Patch, name: string) => Promise<CoordValues>;

/** For each selector on a coord, the intervals of which a sample must lie in one. */
export type Wanted = readonly (readonly Interval[])[];

type Layout = Pick<PatchRecord, "dims" | "shape" | "coords">;

function nearest(samples: Samples, { start: value }: Interval): IndexRange {
  const next = samples.before(value!);
  if (next === samples.count || samples.upTo(value!) === 0) return { from: 0, to: 0 };
  const isEarlier =
    next > 0 && distanceTo(samples.at(next - 1), value!) <= distanceTo(value!, samples.at(next));
  const from = isEarlier ? next - 1 : next;
  return { from, to: from + 1 };
}

function inInterval(samples: Samples, interval: Interval): IndexRange {
  if (interval.isSingle) return nearest(samples, interval);
  const { start, end } = interval;
  return {
    from: start === undefined ? 0 : samples.before(start),
    to: end === undefined ? samples.count : samples.upTo(end),
  };
}

/** Numbered upwards, as the samples are. */
export function wantedRanges(samples: Samples, wanted: Wanted): IndexRange[] {
  let kept = [{ from: 0, to: samples.count }];
  for (const intervals of wanted) {
    kept = intersection(kept, union(intervals.map((interval) => inInterval(samples, interval))));
  }
  return kept;
}

/** Turns ranges that are numbered upwards into the file's order, or back. */
export const inFileOrder = (
  samples: Samples,
  ranges: readonly IndexRange[],
): readonly IndexRange[] => (samples.descends ? reversed(ranges, samples.count) : ranges);

/** For values in any order, such as the depths of a cable that goes down a well and up again. */
export function wantedAmong(values: CoordValues, wanted: Wanted): IndexRange[] {
  const order = [...values.keys()].filter((index) => !Number.isNaN(values[index]));
  order.sort((a, b) => distanceTo(values[b]!, values[a]!));
  const sorted = values.slice(0, order.length);
  for (const [rank, index] of order.entries()) sorted[rank] = values[index] as never;
  const samples = listedSamples(sorted)!;
  // Every sample that has the nearest value is kept.
  const exact = wanted.map((intervals) =>
    intervals.flatMap((interval): Interval[] => {
      if (!interval.isSingle) return [interval];
      const { from, to } = nearest(samples, interval);
      return from < to ? [{ start: samples.at(from), end: samples.at(from) }] : [];
    }),
  );
  const kept = wantedRanges(samples, exact).flatMap(({ from, to }) => order.slice(from, to));
  return union(kept.map((from) => ({ from, to: from + 1 })));
}

export function dimsOf({ dims, coords }: Layout, name: string): readonly string[] {
  return !dims || dims.includes(name) ? [name] : (coords[name]?.dims ?? []);
}

/** The patch's length along a dim, if the index has it. */
export function lengthAlong({ dims, shape, coords }: Layout, dim: string): number | undefined {
  const extent = extentOf(coords[dim]);
  return shape?.[dims?.indexOf(dim) ?? -1] ?? coords[dim]?.count ?? (extent && countOf(extent));
}

/** Undefined unless the coord runs along one dim, and the index says where each value lies. */
export function evenCoord(layout: Layout, name: string): Samples | undefined {
  const [dim, ...more] = dimsOf(layout, name);
  if (dim === undefined || more.length > 0) return undefined;
  return evenSamples(extentOf(layout.coords[name], lengthAlong(layout, dim)));
}

/** What the index would say of an even coord that held only these samples, in the file's order. */
export function trimmedCoord(coord: Coord, samples: Samples, ranges: readonly IndexRange[]): Coord {
  const count = lengthOf(ranges);
  if (count === samples.count) return coord;
  const { min, max, hash, ...rest } = coord;
  const kept = inFileOrder(samples, ranges);
  const ends = count > 0 && {
    min: samples.at(kept[0]!.from),
    max: samples.at(kept.at(-1)!.to - 1),
  };
  return { ...rest, ...ends, count, ...(kept.length > 1 && { step: null }) } as Coord;
}

/** The values of so many uneven coords are kept, since a stream's files repeat them. */
const COORDS_KEPT = 16;

export class Trimmer {
  readonly #selectors: readonly Selector[];
  readonly #readCoord: ReadCoord | undefined;
  readonly #wanted = new Map<string, Wanted>();
  readonly #valuesByHash = new LRUCache<string, CoordValues>({ max: COORDS_KEPT });
  /** The coords that the selectors name. */
  readonly coords: readonly string[];

  /** `roles` are of the patches' columns. With no `readCoord`, an uneven coord trims nothing. */
  constructor(selectors: readonly Selector[], roles: readonly ColumnRole[], readCoord?: ReadCoord) {
    const attrs = new Set(roles.flatMap(({ scope, name }) => (scope === "coord" ? [] : name)));
    const coords = new Set(roles.flatMap(({ scope, name }) => (scope === "coord" ? name : [])));
    // Where patches have an attr of a coord's name, the bare name means the attr.
    this.#selectors = selectors.filter(({ name }) => name === "time" || !attrs.has(name));
    this.coords = [...coords].filter((name) => this.#selectors.some(namesCoord(name)));
    this.#readCoord = readCoord;
  }

  get opensFiles(): boolean {
    return this.#readCoord !== undefined;
  }

  wanted(name: string, kind: AxisKind, units: string | null = null): Wanted {
    const key = JSON.stringify([name, kind, units]);
    if (!this.#wanted.has(key)) {
      const selectors = this.#selectors.filter(namesCoord(name));
      const each = selectors.map((selector) => intervalsOf(selector, kind, units));
      this.#wanted.set(key, each);
    }
    return this.#wanted.get(key)!;
  }

  /** Undefined if files may not be opened. */
  async values(patch: Patch, name: string): Promise<CoordValues | undefined> {
    if (!this.#readCoord) return undefined;
    const placed = patch.geometry?.coords?.values?.get(name);
    if (placed instanceof Float64Array) return placed;
    const { hash, min, max } = patch.record.coords[name]!;
    // A correction that reverses a coord leaves it with no hash of its own.
    const key = hash && hash !== "mirrored" && `${hash} ${min} ${max}`;
    const known = patch.coordValues?.get(name) ?? (key ? this.#valuesByHash.get(key) : undefined);
    const values = known ?? (await this.#readCoord(patch, name));
    if (key) this.#valuesByHash.set(key, values);
    patch.coordValues = (patch.coordValues ?? new Map()).set(name, values);
    return values;
  }

  /**
   * The samples that the selectors on these coords leave. Without `patch`, only even coords trim.
   */
  async ranges(layout: Layout, patch?: Patch, names = this.coords): Promise<Ranges> {
    const ranges: Record<string, readonly IndexRange[]> = {};
    for (const name of names) {
      const coord = layout.coords[name];
      const [dim, ...more] = dimsOf(layout, name);
      if (!coord || coord.kind === "str" || coord.min === undefined || dim === undefined) continue;
      const wanted = this.wanted(name, coord.kind, coord.units);
      const samples = evenCoord(layout, name);
      let kept = samples && inFileOrder(samples, wantedRanges(samples, wanted));
      if (!kept && patch && this.#readCoord && !holdsAll(wanted, coord)) {
        if (more.length > 0) cannotCut(patch.sourcePath, name, "that is not along one dim");
        kept = wantedAmong((await this.values(patch, name))!, wanted);
      }
      if (kept) ranges[dim] = intersection(ranges[dim] ?? kept, kept);
    }
    return ranges;
  }
}

/** Whether every value between the coord's ends is wanted, so that none need be read. */
function holdsAll(wanted: Wanted, coord: Coord): boolean {
  const extent = extentOf(coord)!;
  const slack = roundingOf(extent, distanceTo(extent.first, extent.last) / (extent.count ?? 1));
  const holds = ({ start, end }: Interval): boolean =>
    (start === undefined || distanceTo(extent.first, start) <= slack) &&
    (end === undefined || distanceTo(end, extent.last) <= slack);
  return wanted.every((intervals) => intervals.some(holds));
}
