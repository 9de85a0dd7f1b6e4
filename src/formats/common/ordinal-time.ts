import type { Nanoseconds } from "../../model/record.js";
import { NS_PER_MS } from "../../model/time.js";

export const isOrdinalDate = (year: number, day: number): boolean =>
  year >= 1900 && year <= 2261 && day >= 1 && day <= 366;

/** A UTC time as seismic formats write it, with a day of the year from 1. Undefined if invalid. */
export function ordinalTime(
  year: number,
  day: number,
  hour: number,
  minute: number,
  second: number,
): Nanoseconds | undefined {
  // Second 60 is a leap second.
  if (!isOrdinalDate(year, day) || hour > 23 || minute > 59 || second > 60) return undefined;
  return BigInt(Date.UTC(year, 0, day, hour, minute, second)) * NS_PER_MS;
}
