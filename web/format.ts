/** Values as people read them. All times are UTC. */
import { formatDuration, parseTime } from "../src/model/time.js";

export const millisecondsOf = (time: string): number => Number(parseTime(time)) / 1e6;

/** With no zeros at the end that say nothing, in a form that selectors read. */
export const shortTime = (time: string | number): string =>
  (typeof time === "number" ? new Date(time).toISOString() : time).replace(/(\.|)(000)*Z$/, "");

export const readableTime = (time: string | number): string => shortTime(time).replace("T", " ");

export const toTheSecond = (time: string): string => readableTime(time.slice(0, 19));

/** Exact: `1d 23h 59m`. */
export const readableLength = (nanoseconds: bigint): string =>
  formatDuration(nanoseconds).replace(/[a-z](?=\d)/g, "$& ");

/** Rounding never hides a gap, nor the little that was recorded. */
export function percentage(fraction: number): string {
  if (fraction === 0 || fraction === 1) return `${fraction * 100}%`;
  if (fraction < 0.001) return "<0.1%";
  return fraction > 0.999 ? ">99.9%" : `${(fraction * 100).toFixed(1)}%`;
}

export const grouped = (count: number): string => count.toLocaleString("en-US");

/** To so many significant digits, and with an exponent only if it is very small or very large. */
export function readableNumber(value: number, digits = 3): string {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  const isPlain = size === 0 || (size >= 1e-3 && size < 1e7);
  return isPlain ? String(rounded) : rounded.toExponential().replace("e+", "e");
}

export const measureText = (value: number, units: string | null, digits = 4): string =>
  `${readableNumber(value, digits)} ${units ?? ""}`.trim();
