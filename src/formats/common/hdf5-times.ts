/** The ways in which vendors store times in HDF5. NetCDF's is in cf-time.ts. */
import { type Dataset, type Group, required } from "../../hdf5/node.js";
import type { Nanoseconds } from "../../model/record.js";
import { INT64_MAX, parseTime } from "../../model/time.js";
import { quoted } from "../../wording.js";
import { NOT_A_TIME, secondsToNs } from "./axis.js";
import type { StoredTimes } from "./time-runs.js";

type Stored = number | bigint;

const MAX_MICROSECONDS = Number(INT64_MAX / 1000n);

/** The times in a dataset that is one line of numbers, in whichever shape. */
export function timesIn(dataset: Dataset, toTime: (value: Stored) => Nanoseconds): StoredTimes {
  const { count, shape } = dataset;
  if (shape.filter((length) => length > 1).length > 1) {
    throw new Error(`${dataset.path} has shape (${shape.join(", ")}), and is no list of times`);
  }
  function read(from: number, to: number): BigInt64Array {
    const numbers = dataset.numbers(from, to);
    const times = new BigInt64Array(numbers.length);
    for (let at = 0; at < times.length; at++) times[at] = toTime(numbers[at]!);
    return times;
  }
  return { count, read, dataset, chunkRows: Math.ceil(dataset.packedBytes / 8) };
}

/** From float seconds since 1970. */
export function secondsIn(dataset: Dataset): StoredTimes {
  return timesIn(dataset, (value) =>
    Number.isNaN(value) ? NOT_A_TIME : secondsToNs(Number(value)),
  );
}

/** `NOT_A_TIME` for a number that no time can be. */
export function microsecondsToNs(microseconds: Stored): Nanoseconds {
  const rounded = Math.round(Number(microseconds));
  return Math.abs(rounded) < MAX_MICROSECONDS ? BigInt(rounded) * 1000n : NOT_A_TIME;
}

/**
 * Recorders fill their array of times with zeros in advance. So a zero is a missing time, unless
 * the first time is zero too.
 */
export function withoutZeros(times: StoredTimes): StoredTimes {
  if (times.count === 0 || times.read(0, 1)[0]! <= 0n) return times;
  return { ...times, read: (from, to) => times.read(from, to).map((time) => time || NOT_A_TIME) };
}

export function requiredTime(text: string | undefined, what: string): Nanoseconds {
  const time = parseTime(required(text, what).trim());
  if (time === undefined) throw new Error(`${what} is not a time: ${quoted(text!)}`);
  return time;
}

/** An attribute that is a time as text. `toIso` respells it, if the vendor has its own spelling. */
export function timeAttribute(
  node: Group | Dataset,
  name: string,
  toIso = (text: string) => text,
): Nanoseconds | undefined {
  const text = node.text(name);
  return text === undefined ? undefined : requiredTime(toIso(text), `${name} of ${node.path}`);
}
