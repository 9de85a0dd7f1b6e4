/** Joins one channel's records as libmseed does. */
import type { Nanoseconds } from "../../model/record.js";
import { secondsToNs } from "../common/axis.js";
import { sampleTypeOfEncoding } from "./encodings.js";
import type { SeedRecord } from "./records.js";

/**
 * Records with no gap between them. `length` is that of the longest record, and the other fields
 * are the first record's.
 */
export interface Run extends SeedRecord {
  /**
   * The time of the last sample. It comes from the last record's own start, so that drift never
   * adds up.
   */
  last: Nanoseconds;
  /** Of each record: where it is in the file, and how many samples it holds. */
  offsets: number[];
  counts: number[];
  /** Whether `rowByTime` is right for every record. A clock that drifts makes it wrong. */
  isOnTime: boolean;
}

const RATE_TOLERANCE = 1e-4;
/** How many copies of the same times are told apart, when their records are interleaved. */
const MAX_OPEN_RUNS = 16;

export const runOf = (record: SeedRecord, offset: number): Run => ({
  ...record,
  last: record.start + secondsToNs((record.count - 1) / record.rate),
  offsets: [offset],
  counts: [record.count],
  isOnTime: true,
});

/** How many samples come before a record that starts then, in a run that starts with `first`. */
export const rowByTime = (first: SeedRecord, start: Nanoseconds): number =>
  Math.round((Number(start - first.start) * first.rate) / 1e9);

/** Extends one of the latest runs with `next`, or else adds it as a run of its own. */
export function append(runs: Run[], next: Run): void {
  for (let at = runs.length - 1; at >= Math.max(runs.length - MAX_OPEN_RUNS, 0); at--) {
    const run = runs[at]!;
    if (!continues(run, next)) continue;
    run.isOnTime &&= next.offsets.length === 1 && rowByTime(run, next.start) === run.count;
    for (const offset of next.offsets) run.offsets.push(offset);
    for (const count of next.counts) run.counts.push(count);
    run.count += next.count;
    run.last = next.last;
    run.length = Math.max(run.length, next.length);
    return;
  }
  runs.push(next);
}

/** Clocks jitter and headers round, so a miss of half a sample, or under one digit, is no gap. */
function continues(run: Run, next: Run): boolean {
  const isAlike =
    run.publication === next.publication &&
    sampleTypeOfEncoding(run.encoding) === sampleTypeOfEncoding(next.encoding);
  if (!isAlike || !(Math.abs(1 - next.rate / run.rate) < RATE_TOLERANCE)) return false;
  const period = 1e9 / next.rate;
  const miss = Math.abs(Number(next.start - run.last) - period);
  return miss <= period / 2 || miss < Number(next.resolution);
}

/** Records may be stored in any order. */
export function joinInTimeOrder(runs: Run[]): Run[] {
  const joined: Run[] = [];
  for (const run of runs.toSorted((a, b) => Number(a.start - b.start))) append(joined, run);
  return joined;
}
