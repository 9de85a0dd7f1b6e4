/**
 * Coordinates that are stored as a few tie points joined by straight lines, as CF 1.9 allows and
 * xdas writes. A scan never expands them, since a year of times is a few numbers.
 */
import { type Dataset, type Group, required } from "../../hdf5/node.js";
import type { Coord, Nanoseconds } from "../../model/record.js";
import type { RunRows } from "../../model/runs.js";
import {
  floatRounding,
  regularNumericAxis,
  stepOver,
  storedNumericAxis,
  storedTimeAxis,
  type TemporalCoord,
} from "../common/axis.js";
import { decodedNumbers, encodedTimes } from "../common/cf-coords.js";
import { timeEncodingOf, timeUnit } from "../common/cf-time.js";
import { withValues } from "../common/coord-values.js";
import { GapDetector, JITTER } from "../common/time-gaps.js";
import { cappedRuns, singleRun, type TimeRuns } from "../common/time-runs.js";

/** The variables that make up one coordinate. */
export interface TiedCoord {
  name: string;
  dim: string;
  values: Dataset;
  /** The row of each value; or, if there is a `sampling`, the length of the stretch that it starts. */
  positions: Dataset;
  sampling?: Dataset;
}

interface Ties<T> {
  rows: number[];
  values: T[];
}

/** xdas names them `time_values`, `time_indices` and so on, in each of its spellings of the rest. */
export function tiedCoordsOf(group: Group, dims: string[]): TiedCoord[] {
  return group.datasets(/_values$/).flatMap((values) => {
    const name = values.name.replace(/_values$/, "");
    const sampling = group.dataset(`${name}_sampling`);
    const positions = group.dataset(sampling ? `${name}_lengths` : `${name}_indices`);
    const mapping = (sampling ?? group.dataset(`${name}_interpolation`))?.text("tie_point_mapping");
    const dim = mapping?.split(":")[0] ?? name;
    return positions && dims.includes(dim) ? [{ name, dim, values, positions, sampling }] : [];
  });
}

/** The runs of a dimension of times. Undefined if it holds plain numbers. */
export function tiedRuns(tied: TiedCoord, count: number): TimeRuns | undefined {
  const ties = timeTies(tied, count);
  if (!ties) return undefined;
  const { rows, values } = ties;
  const lengths = rows.slice(1).map((row, i) => row - rows[i]!);
  const longest = lengths.indexOf(lengths.reduce((most, length) => Math.max(most, length), 0));
  const step =
    longest < 0 ? 0 : Number(values[longest + 1]! - values[longest]!) / lengths[longest]!;
  if (!step) return singleRun(timeAxis(tied.dim, ties, { from: 0, to: count }));
  // A gap lies between two tie points on neighbouring rows.
  const detector = new GapDetector(count, { step });
  for (const [i, length] of lengths.entries()) {
    if (length === 1) detector.add(rows[i + 1]!, values[i]!, values[i + 1]!);
  }
  return cappedRuns(count, detector.stretches(), (run) => timeAxis(tied.dim, ties, run, step));
}

/** Of the whole coordinate, or of one run's rows. */
export function tiedCoord(tied: TiedCoord, count: number): (run?: RunRows) => Coord {
  const whole = { from: 0, to: count };
  const times = timeTies(tied, count);
  if (times) return (run = whole) => timeAxis(tied.dim, times, run);
  const step = tied.sampling && samplingStep(tied.sampling);
  const ties = tiesOf(
    tied,
    count,
    [...decodedNumbers(tied.values)],
    (start, rows) => start + rows * step!,
  );
  const units = tied.values.text("units");
  return (run = whole) => {
    const { rows, values } = within(ties, run, betweenNumbers);
    const [first, count] = [values[0]!, run.to - run.from];
    const step = (values.at(-1)! - first) / (count - 1);
    const agrees = (row: number, i: number) =>
      i === 0 || Math.abs((values[i]! - values[i - 1]!) / (row - rows[i - 1]!) / step - 1) <= 0.001;
    return count > 1 && rows.every(agrees)
      ? regularNumericAxis(tied.dim, { first, step, count, units })
      : withValues({ ...storedNumericAxis(tied.dim, values, { units }), count, step: null }, () =>
          expanded({ rows, values }, betweenNumbers),
        );
  };
}

type TimeTies = Ties<Nanoseconds> & { kind: TemporalCoord["kind"] };

function timeTies(tied: TiedCoord, count: number): TimeTies | undefined {
  const encoding = timeEncodingOf(tied.values);
  if (!encoding) return undefined;
  const stored = encodedTimes(tied.values, encoding);
  const step = tied.sampling && samplingStep(tied.sampling);
  const advance = (start: Nanoseconds, rows: number) => start + BigInt(Math.round(rows * step!));
  return {
    kind: encoding.kind,
    ...tiesOf(tied, count, [...stored.read(0, stored.count)], advance),
  };
}

/** In nanoseconds if it has a unit of time. Older files keep it as the variable's own value. */
function samplingStep(sampling: Dataset): number {
  const name = ["sampling_numerator", "sampling_interval"].find((name) =>
    sampling.hasAttributes(name),
  );
  const value = name ? sampling.requiredNumber(name) : sampling.numberAt(0);
  const units = sampling.text(name ? `${name}_units` : "units");
  const unit = units ? required(timeUnit(units), `the unit of ${sampling.path}`) : 1n;
  return (value * Number(unit)) / (sampling.number("sampling_denominator") ?? 1);
}

/** A sampled stretch gives a tie point at each of its ends. */
function tiesOf<T>(
  { name, positions, sampling }: TiedCoord,
  count: number,
  stored: T[],
  advance: (start: T, rows: number) => T,
): Ties<T> {
  const numbers = [...positions.floats()];
  const ties: Ties<T> = sampling ? { rows: [], values: [] } : { rows: numbers, values: stored };
  if (sampling && numbers.length === stored.length) {
    for (const [i, length] of numbers.entries()) {
      const from = (ties.rows.at(-1) ?? -1) + 1;
      for (const rows of length > 0 ? new Set([0, length - 1]) : []) {
        ties.rows.push(from + rows);
        ties.values.push(advance(stored[i]!, rows));
      }
    }
  }
  const { rows, values } = ties;
  const rises = rows.every((row, i) => (i === 0 ? row === 0 : row > rows[i - 1]!));
  if (rows.length !== values.length || !rises || rows.at(-1) !== count - 1) {
    throw new Error(`the tie points of ${name} do not span it`);
  }
  return ties;
}

const betweenNumbers = (a: number, b: number, share: number) => a + (b - a) * share;
const betweenTimes = (a: Nanoseconds, b: Nanoseconds, share: number) =>
  a + BigInt(Math.round(Number(b - a) * share));

/** A value for every row, from the first tie point to the last. */
function expanded<T>({ rows, values }: Ties<T>, between: (a: T, b: T, share: number) => T): T[] {
  const all = values.slice(0, 1);
  for (let tie = 1; tie < rows.length; tie++) {
    const length = rows[tie]! - rows[tie - 1]!;
    for (let row = 1; row < length; row++)
      all.push(between(values[tie - 1]!, values[tie]!, row / length));
    all.push(values[tie]!);
  }
  return all;
}

/** The tie points of some rows, with one interpolated at each end that has none. */
function within<T>(
  { rows, values }: Ties<T>,
  { from, to }: RunRows,
  between: (a: T, b: T, share: number) => T,
): Ties<T> {
  const firstFrom = (row: number) => {
    let [low, high] = [0, rows.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (rows[middle]! < row) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  const kept = [...new Set([from, ...rows.slice(firstFrom(from), firstFrom(to - 1)), to - 1])];
  const valueAt = (row: number) => {
    const i = firstFrom(row);
    if (rows[i] === row) return values[i]!;
    return between(values[i - 1]!, values[i]!, (row - rows[i - 1]!) / (rows[i]! - rows[i - 1]!));
  };
  return { rows: kept, values: kept.map(valueAt) };
}

/** Joined files leave tie points that jitter around one line, which is still a step. */
function timeAxis(dim: string, ties: TimeTies, run: RunRows, usual = 0): TemporalCoord {
  const { rows, values } = within(ties, run, betweenTimes);
  const count = run.to - run.from;
  const axis = { ...storedTimeAxis(dim, values, ties.kind), count };
  if (count === 1) return { ...axis, step: BigInt(Math.round(usual)) || null };
  const span = values.at(-1)! - values[0]!;
  const step = Number(span) / (count - 1);
  const isNear = (row: number, i: number) =>
    Math.abs(Number(values[i]! - values[0]!) / step - (row - run.from)) <= JITTER / 2;
  const even = rows.every(isNear) ? stepOver(span, count - 1, floatRounding(values)) : null;
  return withValues({ ...axis, step: even }, () => expanded({ rows, values }, betweenTimes));
}
