import type { Nanoseconds } from "../../model/record.js";
import { NS_PER_MS } from "../../model/time.js";

/** A UTC time as seismic formats write it, with a day of the year from 1. Undefined if invalid. */
export function ordinalTime(
  year: number,
  day: number,
  hour: number,
  minute: number,
  second: number,
): Nanoseconds | undefined {
  const isDate = year >= 1900 && year <= 2261 && day >= 1 && day <= 366;
  // Second 60 is a leap second.
  if (!isDate || hour > 23 || minute > 59 || second > 60) return undefined;
  return BigInt(Date.UTC(year, 0, day, hour, minute, second)) * NS_PER_MS;
}
