/** What the overview and its pictures are made of: one value for each channel in each bin of time. */

/** Fast data keep each bin's standard deviation, and slow data its mean. */
export type Statistic = "std" | "mean";

/** With fewer than two samples in a second, there is no deviation to measure. */
export const statisticFor = (stepNs: number): Statistic =>
  stepNs > 0 && stepNs < 0.505e9 ? "std" : "mean";

/** Even bins of time. The first starts at `start`. */
export interface TimeGrid {
  start: bigint;
  step: bigint;
  count: number;
}

export interface Bins extends TimeGrid {
  channels: number;
  /**
   * Each bin has a value for each channel, and then its weight: the seconds of samples in it, or for
   * slow data their number. A bin with no samples has NaN values and no weight.
   */
  values: Float32Array;
}

export function emptyBins(grid: TimeGrid, channels: number): Bins {
  const values = new Float32Array(grid.count * (channels + 1)).fill(Number.NaN);
  for (let at = channels; at < values.length; at += channels + 1) values[at] = 0;
  return { ...grid, channels, values };
}

export const weightOf = ({ channels, values }: Bins, bin: number): number =>
  values[bin * (channels + 1) + channels]!;

export const startOfBin = ({ start, step }: TimeGrid, bin: number): bigint =>
  start + BigInt(bin) * step;

/** It may lie outside the grid. */
export function binAt({ start, step }: TimeGrid, time: bigint): number {
  const offset = time - start;
  return Number((offset < 0n ? offset - step + 1n : offset) / step);
}

/** What may be wrong with a channel in a bin. Each is one bit of the bin's flags, in this order. */
export const CONDITIONS = ["qc.dead", "qc.clipped", "qc.nan"] as const;
export const [DEAD, CLIPPED, HAS_NAN] = [1, 2, 4];
