/** Turns an array's stored times into its unbroken runs, each with its own time coord. */

import type { Dataset } from "../../hdf5/node.js";
import { type CoordAddress, ticksToNs } from "../../model/array-address.js";
import type { Nanoseconds } from "../../model/record.js";
import type { RunRows } from "../../model/runs.js";
import { evenValues } from "../../model/samples/even-values.js";
import {
  floatRounding,
  isStraight,
  NOT_A_TIME,
  regularTimeAxis,
  stepOver,
  storedTimeAxis,
  type TemporalCoord,
} from "./axis.js";
import { coordAddress, notedValues, withValues } from "./coord-values.js";
import {
  findRuns,
  isOnTime,
  JITTER,
  lateness,
  probesStraight,
  runsAmong,
  type TimeReader,
  timeAt,
  usualStep,
} from "./time-gaps.js";
import { withPageCache } from "./time-pages.js";

/** An array with more runs than this is indexed as one uneven patch. See spec/scanning.md. */
export const MAX_RUNS = 500;

/** Up to this many times are read at once, which is cheaper than searching them. */
const SMALL_ARRAY = 65_536;

/** The usual step of a larger array is measured over this many of its first times. */
const SAMPLE_ROWS = 1024;

/** A stated step within this share of the measured one is right. */
const SAME_STEP = 0.01;

export interface StoredTimes extends TimeReader {
  /** By default `time`. */
  kind?: TemporalCoord["kind"];
  /** The `rounding` of `storedTimeAxis`, for times of this size. By default that of floats. */
  rounding?(times: BigInt64Array): number;
  /** What they are read from, if that is one dataset. */
  dataset?: Dataset;
}

export interface TimeRun extends RunRows {
  time: TemporalCoord;
}

export interface TimeRuns {
  /** The length of the array along time. */
  count: number;
  runs: TimeRun[];
  /** How many gaps lie inside the only run, if there were too many to index. */
  hiddenGaps?: number;
  dataset?: Dataset | undefined;
}

/** The nanoseconds in each unit that files count time in, from a nanosecond to a day. */
const TICKS = [1, 1e3, 1e6, 1e9, 6e10, 3.6e12, 8.64e13];

/** Where an uneven run's times are, if what a reader makes of that gives every one of them exactly. */
export function timeAddress({ runs, dataset }: TimeRuns, run: number): CoordAddress | undefined {
  const { from, to, time } = runs[run]!;
  const address = dataset && to - from <= SMALL_ARRAY && coordAddress(dataset, ["time"]);
  const times = address ? (notedValues(time) as ArrayLike<Nanoseconds> | undefined) : undefined;
  if (!address || !times || to > dataset.count) return undefined;
  const stored = Array.from<number | bigint>(dataset.numbers(from, to));
  if (!stored.every((value) => Number.isFinite(Number(value)))) return undefined;
  const tick = TICKS.find((tick) => {
    const toNs = (value: number | bigint) => ticksToNs(value, tick, address.dtype[1] === "f");
    const origin = times[0]! - toNs(stored[0]!);
    return stored.every((value, row) => origin + BigInt.asIntN(64, toNs(value)) === times[row]);
  });
  return tick === undefined ? undefined : { ...address, tick };
}

export function singleRun(time: TemporalCoord): TimeRuns {
  return { count: time.count!, runs: [{ from: 0, to: time.count!, time }] };
}

/** The runs with their coords, or one uneven run that spans them all if there are too many. */
export function cappedRuns(
  count: number,
  rows: RunRows[],
  coordOf: (rows: RunRows) => TemporalCoord,
): TimeRuns {
  if (rows.length <= MAX_RUNS) {
    return { count, runs: rows.map((run) => ({ ...run, time: coordOf(run) })) };
  }
  const whole = { ...coordOf(rows[0]!), count, step: null };
  for (const run of rows) {
    const { min, max } = coordOf(run);
    if (min! < whole.min!) whole.min = min;
    if (max! > whole.max!) whole.max = max;
  }
  function allTimes(): BigInt64Array {
    const times = new BigInt64Array(count).fill(NOT_A_TIME);
    for (const run of rows) {
      const coord = coordOf(run);
      times.set((notedValues(coord) ?? evenValues(coord)) as BigInt64Array, run.from);
    }
    return times;
  }
  return { ...singleRun(withValues(whole, allTimes)), hiddenGaps: rows.length - 1 };
}

/**
 * For a format whose header states a step, in nanoseconds. The usual file costs two reads: its
 * first and last time. With `isNominal`, the step is only what the clock aims at, so the ends
 * refine it.
 */
export function runsAtStep(stored: StoredTimes, stated: number, isNominal = false): TimeRuns {
  return { ...runsNearStep(stored, stated, isNominal), dataset: stored.dataset };
}

function runsNearStep(stored: StoredTimes, stated: number, isNominal: boolean): TimeRuns {
  const { count } = stored;
  if (count === 0) return wholeAxis(stored);
  const endsAgree = isOnTime(
    lateness(timeAt(stored, 0), timeAt(stored, count - 1), count - 1, stated),
  );
  if (endsAgree) return singleRun(steadyAxis(stored, { from: 0, to: count }, stated, isNominal));
  const times = cached(stored);
  const measured = usualStep(sampleOf(times));
  // Jitter blurs the measured step, so two or three times are too few to overrule the header.
  const isStale = measured && count > 3 && Math.abs(measured / stated - 1) > 0.2;
  const step = isStale ? measured : stated;
  const rows = findRuns(times, { step });
  if (rows.length === 0) return wholeAxis(times);
  return cappedRuns(count, rows, (run) => steadyAxis(times, run, step, isNominal || !!isStale));
}

/**
 * For a format that states no step. Times with no usual step stay one uneven run. A run has a step
 * if `storedTimeAxis` finds one, or if its times are all within `slack` steps of a line.
 */
export function runsOfStoredTimes(stored: StoredTimes, slack = 0): TimeRuns {
  return { ...measuredRuns(stored, slack), dataset: stored.dataset };
}

function measuredRuns(stored: StoredTimes, slack: number): TimeRuns {
  const times = cached(stored);
  const sample = sampleOf(times);
  const step = usualStep(sample);
  if (step === undefined) return wholeAxis(times);
  const rows =
    sample.length === times.count ? runsAmong(sample, { step }) : findRuns(times, { step });
  if (rows.length === 0) return wholeAxis(times);
  const found = cappedRuns(times.count, rows, (run) => measuredAxis(times, run, slack));
  // A lone sample between two gaps belongs to the same stream as its neighbours.
  const shared = found.runs.find((run) => run.time.step)?.time.step ?? null;
  for (const { time } of found.runs) if (time.count === 1) time.step = shared;
  return found;
}

/** Whether the times proved a header's step, in nanoseconds, wrong. */
export function contradictsStep({ runs }: TimeRuns, stated: number | undefined): boolean {
  const differs = (step: Nanoseconds) =>
    Math.abs(Number(step) - stated!) > SAME_STEP * Math.abs(stated!) + 1;
  return stated !== undefined && runs.some(({ time }) => time.step && differs(time.step));
}

function cached(stored: StoredTimes): StoredTimes {
  if (stored.count > SMALL_ARRAY) return withPageCache(stored);
  const all = stored.read(0, stored.count);
  return { ...stored, read: (from, to) => all.subarray(from, to) };
}

function sampleOf(times: StoredTimes): BigInt64Array {
  return times.read(0, times.count > SMALL_ARRAY ? SAMPLE_ROWS : times.count);
}

function roundingOf(times: StoredTimes, values: BigInt64Array): number {
  return (times.rounding ?? floatRounding)(values);
}

function axisOf(times: StoredTimes, values: BigInt64Array): TemporalCoord {
  return storedTimeAxis("time", values, times.kind, roundingOf(times, values));
}

function wholeAxis(times: StoredTimes): TimeRuns {
  return singleRun(axisOf(times, times.read(0, times.count)));
}

function axisFromEnds(times: StoredTimes, { from, to }: RunRows): TemporalCoord {
  const [first, last, count] = [timeAt(times, from), timeAt(times, to - 1), to - from];
  const rounding = roundingOf(times, BigInt64Array.of(first, last));
  const step = count > 1 ? stepOver(last - first, count - 1, rounding) : null;
  return { ...regularTimeAxis("time", { kind: times.kind, first, last, count }), step };
}

function steadyAxis(times: StoredTimes, run: RunRows, step: number, isNominal: boolean) {
  const axis = axisFromEnds(times, run);
  const span = Number(axis.max! - axis.min!);
  const late = Math.abs(span / Math.abs(step) - (axis.count! - 1));
  if (late > JITTER) return probesStraight(times, run, JITTER) ? axis : uneven(axis, times, run);
  // In a short run, the jitter of the two ends is larger than the drift that they would measure.
  const isRefined = isNominal && axis.step && late <= 1e-3 * axis.count!;
  return isRefined ? axis : { ...axis, step: BigInt(Math.round(step)) || null };
}

function measuredAxis(times: StoredTimes, run: RunRows, slack: number): TemporalCoord {
  const isSmall = run.to - run.from <= SMALL_ARRAY;
  const values = times.read(run.from, isSmall ? run.to : run.from + SAMPLE_ROWS);
  const meanStep = Math.abs(Number(values.at(-1)! - values[0]!)) / (values.length - 1);
  const isLoose = slack > 0 && !values.includes(NOT_A_TIME) && isStraight(values, slack * meanStep);
  if (isSmall) return isLoose ? axisFromEnds(times, run) : axisOf(times, values);
  const isEven = (isLoose || axisOf(times, values).step) && probesStraight(times, run, 0.5);
  const axis = axisFromEnds(times, run);
  return isEven ? axis : uneven(axis, times, run);
}

const uneven = (axis: TemporalCoord, times: StoredTimes, { from, to }: RunRows): TemporalCoord =>
  withValues({ ...axis, step: null }, () => times.read(from, to));
