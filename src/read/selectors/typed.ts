/** Selectors as the library takes them. */

import { invalidInput } from "../../errors.js";
import type { Attr } from "../../model/record.js";
import { formatTime } from "../../model/time.js";
import { describe } from "../../model/values.js";
import { parseSelector, valueOrGlob } from "./parse.js";
import type { Operand, Selector, Term } from "./selector.js";

/** A string may be a number with units, a date or a duration. A `bigint` may be nanoseconds. */
export type SelectorScalar = Attr | number | bigint | Date;

type End = SelectorScalar | null | undefined;

export type SelectorValue =
  /** A string with `*`, `?` or `[` is a glob. */
  | SelectorScalar
  | RegExp
  /** A range. For a name that holds text, a list of strings means any of them. */
  | readonly [min: End, max: End]
  | readonly string[]
  | { min?: End; max?: End }
  /** Never a glob. */
  | { equals: SelectorScalar }
  | { anyOf: readonly SelectorValue[] }
  | { not: SelectorValue };

/** A selector as typed at a shell, or values by name. Names set to `undefined` are ignored. */
export type Selectors = string | { readonly [name: string]: SelectorValue | undefined };

function toOperand(name: string, value: SelectorScalar): Operand {
  if (typeof value === "string") return { text: value };
  if (typeof value === "bigint") return { text: String(value), typed: "bigint" };
  const typed = (text: string): Operand => ({ text, typed: "other" });
  // A large number prints rounded, and would then miss the int that equals it.
  if (Number.isInteger(value)) return typed(String(BigInt(value as number)));
  if (typeof value === "number" || typeof value === "boolean") return typed(String(value));
  if (value instanceof Date) return typed(value.toJSON() ?? "Invalid Date");
  switch (value?.kind) {
    case "time":
      return typed(formatTime(value.value));
    case "duration":
      return typed(`${value.value}ns`);
    case "quantity":
      return typed(`${value.value} ${value.units}`);
    case "int":
    case "float":
    case "unit":
      return toOperand(name, value.value);
    default:
      throw invalidInput(`${name}: cannot select by ${describe(value)}.`);
  }
}

function toRange(name: string, ...ends: [End, End]): Term {
  const [min, max] = ends.map((end) => (end == null ? undefined : toOperand(name, end)));
  return { type: "range", min, max };
}

function listTerms(name: string, list: readonly End[]): Term[] {
  const [first, second] = list;
  if (list.every((item) => typeof item === "string")) {
    const terms = list.map(valueOrGlob);
    if (list.length !== 2) return terms;
    return [{ type: "pair", terms: terms as [Term, Term], range: toRange(name, first, second) }];
  }
  if (list.length === 2) return [toRange(name, first, second)];
  throw invalidInput(`${name}: a range has two ends. For a list of values write { anyOf: […] }.`);
}

function toTerms(name: string, value: SelectorValue): Term[] {
  if (typeof value === "string") return [valueOrGlob(value)];
  if (value instanceof RegExp) return [{ type: "regex", source: value.source, flags: value.flags }];
  if (Array.isArray(value)) return listTerms(name, value);
  if (typeof value === "object" && value !== null) {
    if ("anyOf" in value) return value.anyOf.flatMap((item) => toTerms(name, item));
    if ("equals" in value) return [{ type: "value", value: toOperand(name, value.equals) }];
    if ("min" in value || "max" in value) return [toRange(name, value.min, value.max)];
  }
  return [{ type: "value", value: toOperand(name, value as SelectorScalar) }];
}

function toSelector(name: string, value: SelectorValue): Selector {
  if (typeof value === "object" && value !== null && "not" in value) {
    return { name, negated: true, terms: toTerms(name, value.not) };
  }
  return { name, negated: false, terms: toTerms(name, value) };
}

export function toSelectors(given: readonly Selectors[]): Selector[] {
  return given.flatMap((selectors) =>
    typeof selectors === "string"
      ? [parseSelector(selectors)]
      : Object.entries(selectors).flatMap(([name, value]) =>
          value === undefined ? [] : [toSelector(name, value)],
        ),
  );
}
