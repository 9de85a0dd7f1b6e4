/** Parsers for the values of options. */
import { InvalidArgumentError, Option } from "commander";
import type { Shard } from "../api/types.js";
import { parseDuration } from "../model/time.js";
import type { Encodings } from "../model/types.js";

export function wholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number, from 0.");
}

export function duration(text: string): bigint {
  const length = text === "0" ? 0n : parseDuration(text);
  if (length !== undefined && length >= 0n) return length;
  throw new InvalidArgumentError("Give a length of time, such as 30s, 10m, 12h or 7d.");
}

export const milliseconds = (text: string): number => Number(duration(text)) / 1e6;

/** `I/N`. The library checks the numbers, and says what is wrong with them. */
export function shard(text: string): Shard {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  return { index: Number(index), count: Number(count) };
}

/** For an option that may be given again. */
export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

/** `A,B`, which may be given again. A backslash escapes a comma. */
export const commaList = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(/(?<!\\),/).map((item) => item.trim().replaceAll("\\,", ",")),
];

/** `time=0,duration=0`, which may be given again. */
export function encodings(text: string, earlier: Encodings = {}): Encodings {
  const pairs = text.split(",").map((pair) => /^(\w+)=(\d+)$/.exec(pair.trim()));
  if (pairs.includes(null))
    throw new InvalidArgumentError("Give a type and a version, as in time=0.");
  return { ...earlier, ...Object.fromEntries(pairs.map((pair) => [pair![1], Number(pair![2])])) };
}

export const example = (...lines: string[]): string =>
  `\nExample${lines.length > 1 ? "s" : ""}:\n${lines.map((line) => `  ${line}`).join("\n")}`;

export const dateOrderOption = (): Option =>
  new Option("--date-order <order>", "for dates such as 01/02/2024").choices(["dmy", "mdy"]);

export const timeUnitOption = (): Option =>
  new Option("--time-unit <unit>", "for times and durations that are bare numbers").choices([
    "s",
    "ms",
    "us",
    "ns",
  ]);
