/** Finds the gaps in an array of times, reading as few of them as it can. */
import type { Nanoseconds } from "../../model/record.js";
import type { RunRows } from "../../model/runs.js";
import { NOT_A_TIME } from "./axis.js";

/** The times of an array's rows, read on demand. A row that has none holds `NOT_A_TIME`. */
export interface TimeReader {
  count: number;
  read(from: number, to: number): BigInt64Array;
  /** How many rows must be unpacked to read one, if they are stored in packed chunks. */
  chunkRows?: number;
}

/** How times are expected to advance. */
export interface Pace {
  /** Nanoseconds from row to row. */
  step: number;
  /** The most, in steps, that a time may jump without a gap. By default `JITTER`. */
  jitter?: number;
}

/** If two neighbouring times are each about a sample out, they can be this many steps too far apart. */
export const JITTER = 2.5;

/** A time that is less than this many steps out is still nearest to its own row. */
const ON_TIME = 0.5;

/** A clock that keeps within this share of a step is steady enough to show one lost sample. */
const STEADY = 0.15;

/** Stretches of up to this many rows are read whole. Longer ones are bisected. */
const WINDOW_ROWS = 4096;

/** A clock may run this much fast or slow. */
const MAX_DRIFT = 1e-3;

/** Unevenly placed, so that gaps at regular intervals do not hide between them. */
const PROBES = [0.21, 0.5, 0.83];

export const timeAt = (times: TimeReader, row: number): Nanoseconds => times.read(row, row + 1)[0]!;

/** How many steps later than expected `later` is. Infinite if either time is missing. */
export function lateness(first: Nanoseconds, later: Nanoseconds, rows: number, step: number) {
  if (first === NOT_A_TIME || later === NOT_A_TIME) return Infinity;
  return Number(later - first) / step - rows;
}

export const isOnTime = (late: number): boolean => Math.abs(late) <= ON_TIME;

const isWholeSamples = (late: number) =>
  late > ON_TIME && Math.abs(late - Math.round(late)) <= STEADY;

/** The mean of the steps that are near the median, if most are. Undefined for irregular times. */
export function usualStep(times: BigInt64Array): number | undefined {
  const steps: number[] = [];
  for (let row = 1; row < times.length; row++) {
    const [before, time] = [times[row - 1]!, times[row]!];
    if (before !== NOT_A_TIME && time !== NOT_A_TIME) steps.push(Number(time - before));
  }
  const median = Float64Array.from(steps).sort()[(steps.length - 1) >> 1];
  if (!median) return undefined;
  const usual = steps.filter((step) => Math.abs(step / median - 1) <= 0.25);
  if (2 * usual.length <= steps.length) return undefined;
  return usual.reduce((sum, step) => sum + step, 0) / usual.length;
}

/** Whether a few rows inside are within `steps` of the line through the stretch's two ends. */
export function probesStraight(times: TimeReader, { from, to }: RunRows, steps: number): boolean {
  const first = timeAt(times, from);
  const step = Number(timeAt(times, to - 1) - first) / (to - 1 - from);
  return PROBES.map((share) => Math.floor(share * (to - from))).every(
    (rows) => Math.abs(lateness(first, timeAt(times, from + rows), rows, step)) <= steps,
  );
}

/** Tells gaps from jitter. It is given pairs of neighbouring times, in order of row. */
export class GapDetector {
  readonly #gaps: number[] = [];
  /** Rows after a jump small enough to be jitter. They are gaps only if the clock is steady. */
  readonly #lostSamples: number[] = [];
  #isSteady = true;

  constructor(
    readonly count: number,
    readonly pace: Pace,
  ) {}

  add(row: number, before: Nanoseconds, time: Nanoseconds): void {
    if (before === NOT_A_TIME && time === NOT_A_TIME) return;
    const late = lateness(before, time, 1, this.pace.step);
    // A first or last time that is one sample out cannot be told from jitter.
    const isInside = row > 1 && row < this.count - 1;
    if (Math.abs(late) > (this.pace.jitter ?? JITTER)) this.#gaps.push(row);
    else if (this.#isSteady && isInside && isWholeSamples(late)) this.#lostSamples.push(row);
    else if (Math.abs(late) > STEADY) this.#isSteady = false;
  }

  /** `times` are those of consecutive rows, starting at `from`. */
  addAll(from: number, times: BigInt64Array): void {
    for (let at = 1; at < times.length; at++) this.add(from + at, times[at - 1]!, times[at]!);
  }

  /** The stretches between the gaps, in order. Rows without a time form stretches of their own. */
  stretches(): RunRows[] {
    // If a sample seems lost every few rows, the rate has really changed.
    const lostSamples = this.#isSteady && 4 * this.#lostSamples.length <= this.count;
    const starts = [0, ...this.#gaps, ...(lostSamples ? this.#lostSamples : [])];
    return starts
      .sort((a, b) => a - b)
      .map((from, i) => ({ from, to: starts[i + 1] ?? this.count }));
  }
}

/** The rows of each unbroken run, from a look at every time. */
export function runsAmong(times: BigInt64Array, pace: Pace): RunRows[] {
  const detector = new GapDetector(times.length, pace);
  detector.addAll(0, times);
  return detector.stretches().filter(({ from }) => times[from] !== NOT_A_TIME);
}

/** As `runsAmong`, by bisection. A stretch whose two ends agree with the pace is not read. */
export function findRuns(times: TimeReader, pace: Pace): RunRows[] {
  const detector = new GapDetector(times.count, pace);

  function search(low: number, first: Nanoseconds, high: number, last: Nanoseconds): void {
    const rows = high - low;
    const late = lateness(first, last, rows, pace.step);
    if (isOnTime(late)) return;
    if (rows <= WINDOW_ROWS) {
      detector.addAll(low, times.read(low, high + 1));
      return;
    }
    const mayDrift = Math.abs(late) <= MAX_DRIFT * rows && !isWholeSamples(late);
    const driftTolerance = (pace.jitter ?? JITTER) / 2;
    if (mayDrift && probesStraight(times, { from: low, to: high + 1 }, driftTolerance)) return;
    const middle = low + Math.floor(rows / 2);
    const time = timeAt(times, middle);
    search(low, first, middle, time);
    search(middle, time, high, last);
  }

  search(0, timeAt(times, 0), times.count - 1, timeAt(times, times.count - 1));
  return detector.stretches().filter(({ from }) => timeAt(times, from) !== NOT_A_TIME);
}
