/** A picture or a trace from the server, with its values decoded. */
import { parseTime } from "../../src/model/time.js";
import type { WaterfallView } from "../../src/serve/routes/views.js";
import { unitConverter } from "../../src/units/convert.js";
import { getJson } from "../api.js";
import { readableLength } from "../format.js";
import { type Range, shareOf } from "../state/range.js";
import { type Window, windowOf } from "../state/window.js";

export type Statistic = WaterfallView["statistic"];

export interface Grid extends Omit<WaterfallView, "values" | "pending"> {
  /** The outer edges. */
  window: Window;
  distance: Range;
  pending: Window[];
  /** One column after another. */
  values: Float32Array;
}

/** What a picture's numbers measure. */
export type Measures = Pick<Grid, "dim" | "dim_units" | "units">;

/** A position with no units is taken as it is. NaN if the units measure different things. */
export const converted = (position: number, from?: string | null, to?: string | null): number =>
  from && to ? (unitConverter(from, to)?.(position) ?? Number.NaN) : position;

export async function loadGrid(url: string, signal: AbortSignal): Promise<Grid> {
  const view = await getJson<WaterfallView>(url, signal);
  const text = atob(view.values);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return {
    ...view,
    window: windowOf(view),
    distance: [view.dim_start, view.dim_end],
    pending: view.pending.map(windowOf),
    values: new Float32Array(bytes.buffer),
  };
}

export interface Cell {
  /** Of its first sample. */
  time: bigint;
  /** Of its middle. */
  distance: number;
  value: number;
}

/** Undefined outside the grid. */
export function cellAt(grid: Grid, time: number, distance: number): Cell | undefined {
  const { columns, rows, dim_start, dim_end } = grid;
  const column = Math.floor(shareOf(grid.window, time) * columns);
  const row = Math.floor(shareOf(grid.distance, distance) * rows);
  if (!(column >= 0 && column < columns && row >= 0 && row < rows)) return undefined;
  return {
    time: parseTime(grid.start)! + BigInt(column) * BigInt(grid.step),
    distance: dim_start + ((row + 0.5) * (dim_end - dim_start)) / rows,
    value: grid.values[column * rows + row]!,
  };
}

/** What a value is: `standard deviation in 20s`. */
export function meaningOf({ statistic, step }: Grid): string {
  if (statistic === "samples") return "samples";
  const name = statistic === "std" ? "standard deviation" : "mean";
  return `${name} in ${readableLength(BigInt(step))}`;
}
