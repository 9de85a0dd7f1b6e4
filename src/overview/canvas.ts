/** Combines bins into coarser ones: deviations by their squares, and means as they are. */
import type { IndexRange } from "../model/samples/samples.js";
import { type Bins, binAt, type Statistic, startOfBin, type TimeGrid, weightOf } from "./bins.js";

/** Row `r` is made of the channels `channels[starts[r]]` up to `channels[starts[r + 1]]`. */
export interface RowMap {
  starts: Int32Array;
  channels: Int32Array;
}

export function rowForEachChannel(count: number): RowMap {
  const starts = new Int32Array(count + 1).map((_, at) => at);
  return { starts, channels: starts.subarray(0, count) };
}

export class Canvas {
  readonly #grid: TimeGrid;
  readonly #rows: number;
  readonly #isSquared: boolean;
  readonly #sums: Float64Array;
  readonly #weights: Float32Array;
  /** Of each column's bins, whatever their channels hold. */
  readonly columnWeights: Float64Array;

  constructor(grid: TimeGrid, rows: number, statistic: Statistic) {
    this.#grid = grid;
    this.#rows = rows;
    this.#isSquared = statistic === "std";
    this.#sums = new Float64Array(grid.count * rows);
    this.#weights = new Float32Array(grid.count * rows);
    this.columnWeights = new Float64Array(grid.count);
  }

  /** Adds some of the bins, each of which lies within one column. Their values are multiplied by `factor`. */
  add(bins: Bins, { from, to }: IndexRange, map: RowMap, factor = 1): void {
    for (let bin = from; bin < to; bin++) {
      const weight = weightOf(bins, bin);
      const column = binAt(this.#grid, startOfBin(bins, bin));
      if (!(weight > 0) || column < 0 || column >= this.#grid.count) continue;
      this.columnWeights[column]! += weight;
      const values = bins.values.subarray(bin * (bins.channels + 1));
      this.#addBin(values, weight, column * this.#rows, map, factor);
    }
  }

  #addBin(values: Float32Array, weight: number, first: number, map: RowMap, factor: number): void {
    const [sums, weights, rows, isSquared] = [
      this.#sums,
      this.#weights,
      this.#rows,
      this.#isSquared,
    ];
    const { starts, channels } = map;
    const scale = weight * (isSquared ? factor ** 2 : factor);
    for (let row = 0, at = 0; row < rows; row++) {
      let sum = 0;
      let count = 0;
      for (const end = starts[row + 1]!; at < end; at++) {
        const value = values[channels[at]!]!;
        if (Number.isNaN(value)) continue;
        sum += isSquared ? value * value : value;
        count++;
      }
      sums[first + row]! += sum * scale;
      weights[first + row]! += count * weight;
    }
  }

  /** One column after another, `stride` apart. A cell with nothing in it is NaN. */
  values(stride = this.#rows): Float32Array {
    const [sums, weights, rows, isSquared] = [
      this.#sums,
      this.#weights,
      this.#rows,
      this.#isSquared,
    ];
    const values = new Float32Array(this.#grid.count * stride);
    for (let column = 0, at = 0; column < this.#grid.count; column++) {
      for (let row = 0; row < rows; row++, at++) {
        const mean = sums[at]! / weights[at]!;
        values[column * stride + row] = isSquared ? Math.sqrt(mean) : mean;
      }
    }
    return values;
  }

  toBins(): Bins {
    const stride = this.#rows + 1;
    const values = this.values(stride);
    for (const [column, weight] of this.columnWeights.entries())
      values[(column + 1) * stride - 1] = weight;
    return { ...this.#grid, channels: this.#rows, values };
  }
}
