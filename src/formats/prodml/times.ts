/** A PRODML array states its times three ways: a time for each row, stamps of its ends, and a rate. */
import { type Dataset, type Group, required } from "../../hdf5/node.js";
import type { Nanoseconds } from "../../model/record.js";
import { NS_PER_SECOND } from "../../model/time.js";
import { NOT_A_TIME, regularTimeAxis, secondsToNs, storedTimeAxis } from "../common/axis.js";
import { microsecondsToNs, timeAttribute, timesIn, withoutZeros } from "../common/hdf5-times.js";
import { timeAt } from "../common/time-gaps.js";
import {
  contradictsStep,
  runsAtStep,
  runsOfStoredTimes,
  type StoredTimes,
  singleRun,
  type TimeRuns,
} from "../common/time-runs.js";

/** PRODML keeps times to the microsecond, and writers differ in how they round. */
const MICROSECOND = 1000n;
const CHEAP_CHUNK_BYTES = 64 * 1024;

/** Stored times that start before this, under a later stamp, count from the start of a recording. */
const END_OF_1970 = 365n * 86_400n * NS_PER_SECOND;

const QUARTER_HOUR = 900n * NS_PER_SECOND;

/** Stored times that advance this many times too fast or too slowly are not microseconds. */
const WRONG_UNIT = 500;

export interface ProdmlArray {
  group: Group;
  data: Dataset;
  times: Dataset | undefined;
  /** The length of `data` along time. */
  rows: number;
  /** The nanoseconds a row by which its writer lets the stored times stray from the rate. */
  drift?: number;
  /** The sample code of PRODML's drafts passed the stored times through the computer's time zone. */
  isDraft?: boolean;
}

export interface ProdmlTimes {
  time: TimeRuns;
  /** For `headerConflicts`. */
  conflicts: (string | false)[];
}

interface Header {
  first: Nanoseconds | undefined;
  last: Nanoseconds | undefined;
  rate: number | undefined;
}

/** The stored times overrule the stamps and the rate, unless they cannot be the times of these rows. */
export function prodmlTimes(array: ProdmlArray): ProdmlTimes {
  const { group, data, times, rows } = array;
  if (rows === 0) return { time: singleRun(storedTimeAxis("time", [])), conflicts: [] };
  const stamp = (name: string) =>
    (times && timeAttribute(times, name)) ?? timeAttribute(data, name);
  const rate = group.number("OutputDataRate") || undefined;
  const header = { first: stamp("PartStartTime"), last: stamp("PartEndTime"), rate };
  const agreed = agreedTimes(array, header);
  if (agreed) return { time: agreed, conflicts: [] };

  const stored = times && usableTimes(times, header, array);
  const time = stored ? fromStored(array, stored, header) : fromHeader(array, header);
  const [first, last] = [time.runs[0]!.time.min!, time.runs.at(-1)!.time.max!];
  const differs = (stamp: Nanoseconds | undefined, time: Nanoseconds) =>
    stamp !== undefined && !isNear(stamp, time);
  const conflicts = [
    differs(header.first, first) && "PartStartTime",
    differs(header.last, last) && "PartEndTime",
    contradictsStep(time, rate && 1e9 / rate) && "OutputDataRate",
    !!times && (!stored || stored.isShifted || times.count !== rows) && times.name,
  ];
  return { time, conflicts };
}

/** The usual file, whose stamps, rate and last stored time all agree. */
function agreedTimes({ times, rows }: ProdmlArray, { first, last, rate }: Header) {
  if (times?.count !== rows || first === undefined || last === undefined) return undefined;
  if (!rate || !fitsRate(first, last, rows, rate)) return undefined;
  const isCheap = times.packedBytes <= CHEAP_CHUNK_BYTES;
  if (isCheap && !isNear(microsecondsToNs(times.numbers(rows - 1)[0]!), last)) return undefined;
  return runAtRate(times, first, rate, rows);
}

interface UsableTimes extends StoredTimes {
  /** They counted from another origin, and were moved to start at the stamp. */
  isShifted: boolean;
}

/** Undefined for times that were never filled in, or are in another unit. */
function usableTimes(
  dataset: Dataset,
  header: Header,
  { rows, isDraft }: ProdmlArray,
): UsableTimes | undefined {
  const count = Math.min(dataset.count, rows);
  if (count === 0) return undefined;
  const stored = withoutZeros(timesIn(dataset, microsecondsToNs));
  const opening = stored.read(0, Math.min(count, 3));
  const start = opening[0]!;
  if (start === NOT_A_TIME) return undefined;
  const step = statedStep(header, rows);
  const steps = Array.from(opening.subarray(1), (time, i) => Math.abs(Number(time - opening[i]!)));
  const isPlausible = (found: number) =>
    step ? found > step / WRONG_UNIT && found < step * WRONG_UNIT : found > 0;
  if (steps.length > 1 && !steps.some(isPlausible)) return undefined;

  const lead = start - (header.first ?? start);
  const isZoneOut = !!isDraft && lead !== 0n && lead % QUARTER_HOUR === 0n;
  const isShifted = isZoneOut || (start < END_OF_1970 && (header.first ?? 0n) > END_OF_1970);
  const shift = isShifted ? header.first! - start : 0n;
  const read = (from: number, to: number) =>
    stored.read(from, to).map((time) => (time === NOT_A_TIME ? time : time + shift));
  return { ...stored, count, read, rounding: () => Number(MICROSECOND), isShifted };
}

function statedStep({ first, last, rate }: Header, rows: number): number | undefined {
  if (rate) return 1e9 / rate;
  const hasSpan = first !== undefined && last !== undefined && last > first && rows > 1;
  return hasSpan ? Number(last - first) / (rows - 1) : undefined;
}

function fromStored(
  { data, times, rows, drift }: ProdmlArray,
  stored: StoredTimes,
  { rate }: Header,
) {
  const [first, last] = [timeAt(stored, 0), timeAt(stored, stored.count - 1)];
  if (rate && fitsRate(first, last, stored.count, rate, drift))
    return runAtRate(times!, first, rate, rows);
  const time = rate ? runsAtStep(stored, 1e9 / rate) : runsOfStoredTimes(stored, 0.25);
  // Spare times can be dropped only if the rate shows that the rest are those of these rows.
  const fits = times!.count > rows && rate && !contradictsStep(time, 1e9 / rate);
  if (times!.count !== rows && !fits) {
    throw new Error(
      `${data.path} has ${rows} samples, but ${times!.name} has ${times!.count} times`,
    );
  }
  return time;
}

/** With no stored times, the rate and the array's length overrule `PartEndTime`. */
function fromHeader({ data, rows }: ProdmlArray, { first, last, rate }: Header): TimeRuns {
  // DASPy restamps the data of a file that it trims, but not the times.
  const start = required(
    timeAttribute(data, "PartStartTime") ?? first,
    `the start time of ${data.path}`,
  );
  const sampling = rate ? { rate } : { last: required(last, `the sampling rate of ${data.path}`) };
  return singleRun(regularTimeAxis("time", { first: start, count: rows, ...sampling }));
}

function fitsRate(first: Nanoseconds, last: Nanoseconds, count: number, rate: number, drift = 0) {
  const error = ((count - 1) / rate) * 1e9 - Number(last - first);
  return Math.abs(error) <= Number(MICROSECOND) + drift * count;
}

/** The rate restores what rounding the times to microseconds lost. */
function runAtRate(times: Dataset, rounded: Nanoseconds, rate: number, count: number): TimeRuns {
  const first = Number.isInteger(1e6 / rate) ? rounded : exactStart(times, rate, rounded);
  return singleRun(regularTimeAxis("time", { first, rate, count }));
}

/** At 30 kHz a file may start between two microseconds; its place in the recording says where. */
function exactStart(times: Dataset, rate: number, rounded: Nanoseconds): Nanoseconds {
  const origin = timeAttribute(times, "StartTime");
  const index = times.number("StartIndex");
  if (origin === undefined || index === undefined) return rounded;
  const exact = origin + secondsToNs(index / rate);
  return Math.abs(Number(exact - rounded)) < MICROSECOND ? exact : rounded;
}

function isNear(a: Nanoseconds, b: Nanoseconds): boolean {
  return Math.abs(Number(a - b)) <= MICROSECOND;
}
