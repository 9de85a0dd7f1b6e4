/** Lays the channels of a line's streams on the even rows of a picture. */
import type { Window } from "../../model/interval.js";
import type { IndexRange } from "../../model/samples/samples.js";
import type { RowMap } from "../canvas.js";
import { median } from "../recordings.js";
import type { Channels } from "./line.js";

export interface RowGrid {
  /** The first row's lower edge. */
  start: number;
  step: number;
  count: number;
  /** The least and the greatest position of any channel. */
  extent: [number, number];
}

/** The kept channels in order of position. */
function inOrder({ positions, kept }: Channels): number[] {
  const indices = kept.flatMap(({ from, to }) =>
    Array.from({ length: to - from }, (_, at) => from + at),
  );
  return indices
    .filter((at) => Number.isFinite(positions[at]))
    .sort((a, b) => positions[a]! - positions[b]!);
}

/** The usual distance between channels. Undefined if there is only one. */
function spacingOf({ positions }: Channels): number | undefined {
  const steps = Array.from(positions.subarray(1), (next, at) => Math.abs(next - positions[at]!));
  return median(steps.filter((step) => step > 0));
}

const ROUNDING = 1e-6;

/** Each row takes the same number of the finest stream's channels. A range that lies between two channels gets the nearer. */
export function rowGridFor(all: readonly Channels[], range: Window<number>, most: number): RowGrid {
  const spacings = all.flatMap((channels) => spacingOf(channels) ?? []);
  const spacing = spacings.length > 0 ? Math.min(...spacings) : 1;
  const places = Float64Array.from(
    all.flatMap((one) => inOrder(one).map((at) => one.positions[at]!)),
  ).sort();
  const extent: [number, number] = [places[0] ?? 0, places.at(-1) ?? 0];
  const { start = -Infinity, end = Infinity } = range;
  const inside = places.filter(
    (at) => at >= start - spacing * ROUNDING && at <= end + spacing * ROUNDING,
  );
  const away = (at: number) => Math.max(start - at, at - end);
  const nearest = () => places.reduce((a, b) => (away(b) < away(a) ? b : a), extent[0]);
  const low = inside[0] ?? nearest();
  const channels = Math.round(((inside.at(-1) ?? low) - low) / spacing) + 1;
  const each = Math.ceil(channels / most);
  return {
    start: low - spacing / 2,
    step: each * spacing,
    count: Math.ceil(channels / each),
    extent,
  };
}

/** A row that holds no channel of a coarser stream shows the one that reaches it. */
export function rowMapOf(channels: Channels, grid: RowGrid): RowMap {
  const { positions } = channels;
  const order = inOrder(channels);
  const reach = ((spacingOf(channels) ?? 0) / 2) * (1 + ROUNDING);
  const starts = new Int32Array(grid.count + 1);
  const taken: number[] = [];
  const placeOf = (turn: number) => positions[order[turn]!]!;
  let next = 0;
  while (placeOf(next) < grid.start) next++;
  for (let row = 0; row < grid.count; row++) {
    const edge = grid.start + (row + 1) * grid.step;
    for (; placeOf(next) < edge; next++) taken.push(order[next]!);
    if (taken.length === starts[row]) {
      const near = [next - 1, next].find(
        (turn) => Math.abs(placeOf(turn) - edge + grid.step / 2) <= reach,
      );
      if (near !== undefined) taken.push(order[near]!);
    }
    starts[row + 1] = taken.length;
  }
  return { starts, channels: Int32Array.from(taken) };
}

/** The range of channels that a map takes, and the same map counted from its start. */
export function narrowed({ starts, channels }: RowMap): { range: IndexRange; map: RowMap } {
  const from = channels.reduce((a, b) => Math.min(a, b), channels[0] ?? 0);
  const to = channels.reduce((a, b) => Math.max(a, b + 1), from);
  return { range: { from, to }, map: { starts, channels: channels.map((at) => at - from) } };
}
