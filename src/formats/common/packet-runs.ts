/** The runs of a recording that is stored in packets, each stamped with the time of its first row. */
import type { Nanoseconds } from "../../model/record.js";
import { regularTimeAxis, secondsToNs } from "./axis.js";
import { JITTER, lateness } from "./time-gaps.js";
import { cappedRuns, type TimeRuns } from "./time-runs.js";

export interface Packet {
  /** The rows that come before it. */
  row: number;
  time: Nanoseconds;
}

export interface Packets {
  count: number;
  /** Of all the packets together. */
  rows: number;
  rate: number;
  at(index: number): Packet;
  /** The packets before which samples are known to be lost, whatever the stamps say. */
  losses?: number[];
}

/** Finds the gaps by bisection, so a recording with none costs its first and last packet. */
export function runsOfPackets({ count, rows, rate, at, losses = [] }: Packets): TimeRuns {
  const nominal = regularTimeAxis("time", { first: at(0).time, rate, count: rows });
  const starts = new Set([0, ...losses]);

  function search(low: number, high: number): void {
    const [first, last] = [at(low), at(high)];
    const late = lateness(first.time, last.time, last.row - first.row, 1e9 / rate);
    if (Math.abs(late) <= JITTER) return;
    if (high === low + 1) starts.add(high);
    else {
      const middle = Math.floor((low + high) / 2);
      search(low, middle);
      search(middle, high);
    }
  }
  search(0, count - 1);

  const firstPackets = [...starts].sort((a, b) => a - b);
  const runs = firstPackets.map((index, run) => {
    const next = firstPackets[run + 1] ?? count;
    const [first, last] = [at(index), at(next - 1)];
    const to = next < count ? at(next).row : rows;
    const max = last.time + secondsToNs((to - 1 - last.row) / rate);
    const ends = regularTimeAxis("time", { first: first.time, last: max, count: to - first.row });
    return { from: first.row, to, time: { ...ends, step: nominal.step } };
  });
  const times = new Map(runs.map(({ from, time }) => [from, time]));
  return cappedRuns(rows, runs, ({ from }) => times.get(from)!);
}
