/** A patch's channels on a cable: what the geometry says of each, and which lie in some stretches. */
import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { GeometryRecord } from "../../catalog/features/geometries.js";
import { type Cable, type Stretches, unitsOfColumn } from "../../geometry/cable.js";
import { type Coord, type PatchRecord, PROMOTED_ATTRS } from "../../model/record.js";
import { compareValues } from "../../model/text-order.js";
import { type IndexRange, union } from "../ranges.js";

type Values = Float64Array | string[];

/** The coords that a geometry adds to a patch. */
export interface PlaceCoords {
  /** Equal for equal values. It is also the `hash` of each coord. */
  key: string;
  /** The record with those coords. Equal records give the same object. */
  addTo(record: PatchRecord): PatchRecord;
  /** By coord, for all the patch's channels. Python has them already if it has sent the patch back. */
  readonly values?: ReadonlyMap<string, Values>;
}

/** Arrays use these names for something else. */
const TAKEN: readonly string[] = [
  "time",
  "data",
  "window",
  "whole",
  "fraction",
  "units",
  ...PROMOTED_ATTRS,
];

function summaryOf(values: Values): Pick<Coord, "kind" | "min" | "max"> | undefined {
  let [min, max] = [] as (string | number)[];
  for (const value of values) {
    if (value === min || value === max || Number.isNaN(value)) continue;
    if (min === undefined || compareValues(value, min) < 0) min = value;
    if (max === undefined || compareValues(value, max) > 0) max = value;
  }
  if (max === undefined || max === "") return undefined;
  return { kind: typeof max === "string" ? "str" : "numeric", min, max };
}

export class Channels implements PlaceCoords {
  readonly key: string;
  readonly cable: Cable;
  /** The dim that they run along. */
  readonly dim: string;
  /** In the file's order, as the geometry's table counts them. */
  readonly #positions: Float64Array;
  readonly #rise: boolean;
  readonly #dims: readonly string[];
  readonly #records = new WeakMap<PatchRecord, PatchRecord>();
  readonly #ranges = new WeakMap<Stretches, IndexRange[]>();
  #found: { values: Map<string, Values>; coords: Record<string, Coord> } | undefined;

  constructor(
    key: string,
    cable: Cable,
    positions: Float64Array,
    dim: string,
    dims: readonly string[],
  ) {
    this.key = key;
    this.cable = cable;
    this.dim = dim;
    this.#positions = positions;
    this.#rise = positions.every((position, i) => i === 0 || position >= positions[i - 1]!);
    this.#dims = dims;
  }

  get count(): number {
    return this.#positions.length;
  }

  /** A column that has no value for any of the channels gives no coord. */
  #columns() {
    if (this.#found) return this.#found;
    this.#found = { values: new Map(), coords: {} };
    for (const column of this.cable.names) {
      const values = this.cable.valuesAt(column, this.#positions);
      const summary = summaryOf(values);
      if (!summary) continue;
      const name =
        TAKEN.includes(column) || this.#dims.includes(column) ? `geometry_${column}` : column;
      const units = unitsOfColumn(column);
      const about = {
        dims: [this.dim],
        count: this.count,
        hash: this.key,
        ...(units && { units }),
      };
      this.#found.values.set(name, values);
      this.#found.coords[name] = {
        ...summary,
        ...about,
        ...(summary.kind !== "str" && { step: null }),
      } as Coord;
    }
    return this.#found;
  }

  get values(): ReadonlyMap<string, Values> {
    return this.#columns().values;
  }

  /** They take the place of any coords of the same names that the file has. */
  addTo(record: PatchRecord): PatchRecord {
    if (!this.#records.has(record)) {
      this.#records.set(record, {
        ...record,
        coords: { ...record.coords, ...this.#columns().coords },
      });
    }
    return this.#records.get(record)!;
  }

  /** The channels that lie in the stretches, in the file's order. */
  rangesIn(stretches: Stretches): IndexRange[] {
    if (!this.#ranges.has(stretches)) this.#ranges.set(stretches, this.#findRanges(stretches));
    return this.#ranges.get(stretches)!;
  }

  #findRanges(stretches: Stretches): IndexRange[] {
    const positions = this.#positions;
    if (this.#rise) {
      const before = (edge: number) => countWhile(positions.length, (i) => positions[i]! < edge);
      return union(stretches.map(({ start, end }) => ({ from: before(start), to: before(end) })));
    }
    const ranges: IndexRange[] = [];
    for (const [i, position] of positions.entries()) {
      const next = stretches[countWhile(stretches.length, (at) => stretches[at]!.end <= position)];
      if (!(next && next.start <= position)) continue;
      if (ranges.at(-1)?.to === i) ranges.at(-1)!.to++;
      else ranges.push({ from: i, to: i + 1 });
    }
    return ranges;
  }
}

/** How many items hold, if those that do come first. */
function countWhile(length: number, holds: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

const CELLS_KEPT = 20_000_000;

/** A line's files have the same channels, and so does the next query's. */
const kept = new LRUCache<string, Channels>({
  maxSize: CELLS_KEPT,
  sizeCalculation: ({ count, cable }) => 100 + count * (cable.names.length + 1),
});

export interface ChannelAxis {
  /** Equal for equal positions. */
  identity: string;
  positions(): Float64Array;
  dim: string;
  dims: readonly string[];
}

export function channelsOn(
  { definition }: GeometryRecord,
  cable: Cable,
  axis: ChannelAxis,
): Channels {
  const { identity, dim, dims } = axis;
  const name = JSON.stringify([definition.table.sha256, identity, dim, dims]);
  const known = kept.get(name);
  if (known) return known;
  const key = `geometry:${createHash("sha256").update(name).digest("hex").slice(0, 24)}`;
  const channels = new Channels(key, cable, axis.positions(), dim, dims);
  kept.set(name, channels);
  return channels;
}
