/** Matches numbers, times, durations and booleans. A single value is a range of one. */

import { allOf, anyOf, not, oneOf, type Predicate, present } from "../../engine/predicate.js";
import { currentTime, INT64_MAX, INT64_MIN, parseDuration, parseTime } from "../../model/time.js";
import { bareUnitFor, unitConverter } from "../../units/convert.js";
import { quoted } from "../../wording.js";
import { BACKWARDS, type Match, Mismatch, overlap } from "./match.js";
import type { Names, SelectorTarget } from "./names.js";
import { floatBound, intBound, type Measure, parseMeasure, type Side } from "./numbers.js";
import type { Operand, Term } from "./selector.js";
import { parseFromNow } from "./times.js";

export type Ends = readonly [min: Operand | undefined, max: Operand | undefined];

export function endsOf(term: Term): Ends | undefined {
  if (term.type === "pair") return endsOf(term.range);
  if (term.type === "value") return [term.value, term.value];
  return term.type === "range" ? [term.min, term.max] : undefined;
}

/** Undefined for an open end, and null for one that cannot be read. */
function readEnds<T>(ends: Ends, read: (end: Operand) => T | undefined): (T | undefined)[] | null {
  const values = ends.map((end) => end && (read(end) ?? null));
  return values.includes(null) ? null : (values as (T | undefined)[]);
}

function int64Overlap(
  target: SelectorTarget,
  min: bigint | undefined,
  max: bigint | undefined,
): Predicate {
  if ((min ?? 0n) > INT64_MAX || (max ?? 0n) < INT64_MIN) return false;
  const inside = (end: bigint | undefined): bigint | undefined =>
    end !== undefined && end >= INT64_MIN && end <= INT64_MAX ? end : undefined;
  return overlap(target, inside(min), inside(max));
}

/** In `3..7ft`, both ends are in feet. */
function shareUnits(ends: Ends): Ends {
  const measures = ends.map((end) =>
    end?.typed === "bigint" ? null : parseMeasure(end?.text ?? ""),
  );
  const units = measures.find((measure) => measure?.units)?.units;
  if (!units) return ends;
  const [min, max] = ends.map((end, i) =>
    end && measures[i] && !measures[i].units ? { ...end, text: `${end.text} ${units}` } : end,
  );
  return [min, max];
}

export function matchBool(target: SelectorTarget, [min, max]: Ends): Match {
  const text = min?.text.toLowerCase();
  if (min !== max || (text !== "true" && text !== "false")) {
    return new Mismatch("it is true or false");
  }
  return oneOf(target.low, [text === "true"]);
}

/** Null unless both ends are times, or both durations. With `takesDigits`, bare digits are nanoseconds. */
export function nanosecondEnds(ends: Ends, kind: "time" | "duration", takesDigits = false) {
  const now = currentTime();
  const parse = (text: string): bigint | undefined =>
    kind === "time" ? (parseTime(text) ?? parseFromNow(text, now)) : parseDuration(text);
  return readEnds(kind === "time" ? ends : shareUnits(ends), ({ text, typed }) => {
    const isCount = typed === "bigint" || (takesDigits && /^\d+$/.test(text));
    return isCount ? BigInt(text) : text.length < 100 ? parse(text) : undefined;
  });
}

export function matchNanoseconds(target: SelectorTarget, ends: Ends): Match {
  const times = nanosecondEnds(ends, "time", target.low === "mtime_ns");
  const durations = nanosecondEnds(ends, "duration", target.low === "mtime_ns");
  const [own, other] = target.type === "time" ? [times, durations] : [durations, times];
  const [min, max] = own ?? other ?? [];
  if (min !== undefined && max !== undefined && min > max) return BACKWARDS;
  if (own) return int64Overlap(target, min, max);
  // A coord may be absolute in one patch and relative in the next, so a value of the other kind is
  // not an error.
  if (other && target.low !== target.high) return false;
  return new Mismatch(
    target.type === "time"
      ? "it holds times, such as 2024-01-31T12:00:00, with the year first, or now-1h"
      : "it holds durations, such as 1.5s or 10m",
  );
}

function readMeasures(ends: Ends): (Measure | undefined)[] | null {
  return readEnds(shareUnits(ends), (end) => parseMeasure(end.text));
}

const NOT_NUMBERS = new Mismatch("it holds numbers");

function isBackwards(min: Measure | undefined, max: Measure | undefined): boolean {
  if (!min || !max || min.units !== max.units) return false;
  return min.value > max.value || intBound(min, "max") > intBound(max, "min");
}

export function matchInt(target: SelectorTarget, ends: Ends): Match {
  const measures = readMeasures(ends);
  if (!measures) return NOT_NUMBERS;
  const [min, max] = measures;
  if (min?.units ?? max?.units) return new Mismatch("it holds numbers with no units");
  if (measures.some((measure) => Number.isNaN(measure?.value))) return false;
  if (isBackwards(min, max)) return BACKWARDS;
  return int64Overlap(target, min && intBound(min, "min"), max && intBound(max, "max"));
}

/** Wide enough for a conversion's rounding, and too narrow to take in a neighbouring sample. */
const CONVERSION_SLACK = 1e-13;

function boundIn(stored: string, end: Measure, side: Side, isStep = false) {
  const from = end.units ?? bareUnitFor(stored);
  if (from === stored) return floatBound(end, side);
  let convert = unitConverter(from, stored);
  let { value } = end;
  const duration = convert ? undefined : parseDuration(`${end.digits}${from}`);
  // Against seconds, `5m` is five minutes.
  if (duration !== undefined) [convert, value] = [unitConverter("ns", stored), Number(duration)];
  if (!convert) return null;
  const converted = convert(value) - (isStep ? convert(0) : 0);
  if (!Number.isFinite(converted)) return converted;
  return converted + Math.abs(converted) * (side === "min" ? -CONVERSION_SLACK : CONVERSION_SLACK);
}

/** The ends in a coord's stored units. Null unless they are numbers that convert to those. */
export function floatEnds(ends: Ends, stored: string | null): (number | undefined)[] | null {
  const bounds = readMeasures(ends)?.map((end, i) => {
    const side = i === 0 ? "min" : "max";
    if (!end) return undefined;
    if (stored !== null) return boundIn(stored, end, side);
    return end.units ? null : floatBound(end, side);
  });
  const isSound = bounds?.every((bound) => bound !== null && !Number.isNaN(bound));
  return isSound ? (bounds as (number | undefined)[]) : null;
}

/**
 * Convert the range to each stored unit, and not the column, so that the parts' bounds can still
 * prune.
 */
export function matchFloat(target: SelectorTarget, ends: Ends, names: Names): Match {
  const measures = readMeasures(ends);
  if (!measures) return NOT_NUMBERS;
  const [min, max] = measures;
  const { low: key, unitsKey } = target;
  if (measures.some((measure) => Number.isNaN(measure?.value))) {
    if (ends[0] !== ends[1]) return new Mismatch("NaN cannot be the end of a range");
    return { op: "sql", key, sql: (column) => `isnan(${column(key)})` };
  }
  if (isBackwards(min, max)) return BACKWARDS;
  const given = min?.units ?? max?.units;
  const stored = [...(names.units.get(unitsKey ?? "") ?? [])];
  const choices: Predicate[] = [];
  const spans: [number, number][] = [];
  const choose = (guard: Predicate, from = -Infinity, to = Infinity): void => {
    choices.push(allOf([guard, overlap(target, from, to)]));
    spans.push([from, to]);
  };
  if (!given) {
    const guard = unitsKey === undefined || not(present(unitsKey));
    choose(guard, min && floatBound(min, "min"), max && floatBound(max, "max"));
  }
  for (const unit of stored) {
    const from = min && boundIn(unit, min, "min", key.endsWith(":step"));
    const to = max && boundIn(unit, max, "max", key.endsWith(":step"));
    if (from === null || to === null) continue;
    if (min?.units !== max?.units && from! > to!) return BACKWARDS;
    choose(oneOf(unitsKey!, [unit]), from, to);
  }
  if (spans.length === 0) {
    const isLength = unitConverter(given!, "m");
    if (target.role.name === "distance" && target.role.scope === "coord" && isLength) return false;
    if (stored.length === 0) return new Mismatch("it holds numbers with no units");
    return new Mismatch(`${quoted(given!)} does not convert to ${stored.map(quoted).join(" or ")}`);
  }
  // DuckDB prunes row groups by this plain range, though not by the choice among units.
  const from = Math.min(...spans.map(([from]) => from));
  const to = Math.max(...spans.map(([, to]) => to));
  return allOf([spans.length === 1 || overlap(target, from, to), anyOf(choices)]);
}
