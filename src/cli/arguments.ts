/** Parsers for the values of options. */
import { InvalidArgumentError } from "commander";
import { parseDuration } from "../encode/time.js";

export function wholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number, from 0.");
}

export function duration(text: string): bigint {
  const length = text === "0" ? 0n : parseDuration(text);
  if (length !== undefined && length >= 0n) return length;
  throw new InvalidArgumentError("Give a length of time, such as 30s, 10m, 12h or 7d.");
}

/** For an option that may be given again. */
export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

/** `A,B`, which may be given again. A backslash escapes a comma. */
export const commaList = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(/(?<!\\),/).map((item) => item.trim().replaceAll("\\,", ",")),
];

export const example = (...lines: string[]): string =>
  `\nExample${lines.length > 1 ? "s" : ""}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
