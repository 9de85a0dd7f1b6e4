/** Reads the size of a piece, or of an overlap, as a length along a stream's axis. */

import { invalidInput } from "../errors.js";
import { parseDuration } from "../model/time.js";
import { describe } from "../model/values.js";
import { parseMeasure } from "../read/selectors/numbers.js";
import type { Stream } from "../sessions/streams/streams.js";
import { bareUnitFor, unitConverter } from "../units/convert.js";
import { quoted } from "../wording.js";

/** Text such as `10m`, `300ft` or `2GB`; nanoseconds; or a number for a numeric coord. */
export type Size = string | bigint | number;

/** Undefined unless the size is in bytes. */
export function bytesIn(size: Size | undefined): number | undefined {
  const measure = typeof size === "string" ? parseMeasure(size) : undefined;
  const [unit, prefix, binary] = /^(?:([kKMGT])(i)?)?B$/.exec(measure?.units ?? "") ?? [];
  if (!unit) return undefined;
  const power = prefix ? "KMGT".indexOf(prefix.toUpperCase()) + 1 : 0;
  return measure!.value * (binary ? 1024 : 1000) ** power;
}

function numericLength(size: Size, stored: string | null): number | undefined {
  const measure = typeof size === "bigint" ? undefined : parseMeasure(String(size));
  if (!measure || stored === null) return measure?.units ? undefined : measure?.value;
  const convert = unitConverter(measure.units ?? bareUnitFor(stored), stored);
  if (convert) return convert(measure.value) - convert(0);
  // Against seconds, `5m` is five minutes.
  const duration = parseDuration(String(size));
  return duration === undefined ? undefined : unitConverter("ns", stored)?.(Number(duration));
}

export function lengthOfSize(dim: string, { kind, units }: Stream, size: Size): number {
  let length: number | bigint | undefined;
  if (kind === "numeric") length = numericLength(size, units);
  else if (String(size) === "0") length = 0;
  else if (typeof size !== "number") length = typeof size === "string" ? parseDuration(size) : size;
  if (length !== undefined && length >= 0 && length < Infinity) return Number(length);
  const measure = units === null ? "a plain number" : `a number in units like ${quoted(units)}`;
  throw invalidInput(
    `${describe(size)} is not a length along ${quoted(dim)}. ` +
      `Give ${kind === "numeric" ? measure : "a duration such as 10m"}, or bytes such as 2GB.`,
  );
}
