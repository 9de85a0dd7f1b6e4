/** Tests on rows, as data: the same tree prunes parts and becomes SQL. */

import { boundsOf, countOf, type Schema, schemaOf } from "../encode/schema.js";
import type { PartSummary } from "../encode/summary.js";
import { compareValues } from "../model/text-order.js";
import type { Value } from "../model/types.js";
import type { Sql } from "./sql.js";

/** A test on a column is false where the column is null. */
export type Predicate =
  | boolean
  | { op: "and" | "or"; terms: readonly Predicate[] }
  | { op: "not"; term: Predicate }
  | { op: "present"; key: string }
  /** Both ends count, and NaN is in no range. */
  | { op: "range"; key: string; min?: Value | undefined; max?: Value | undefined }
  | { op: "in"; key: string; values: readonly Value[] }
  /** Anything else. `column` gives the SQL of a key's decoded value. It prunes nothing. */
  | {
      op: "sql";
      /** The test is false in a part that lacks this column. */
      key?: string;
      /** The keys that `sql` asks for, besides `key`. */
      reads?: readonly string[];
      sql(column: (key: string) => string): Sql;
      /** It holds no list or subquery, which DuckDB would run as a join. */
      isPlain?: boolean;
    };

function join(op: "and" | "or", given: readonly Predicate[]): Predicate {
  const neutral = op === "and";
  const terms = given
    .flatMap((term) => (typeof term === "object" && term.op === op ? term.terms : [term]))
    .filter((term) => term !== neutral);
  if (terms.includes(!neutral)) return !neutral;
  return terms.length > 1 ? { op, terms } : (terms[0] ?? neutral);
}

export const allOf = (terms: readonly Predicate[]): Predicate => join("and", terms);

export const anyOf = (terms: readonly Predicate[]): Predicate => join("or", terms);

export const not = (term: Predicate): Predicate =>
  typeof term === "boolean" ? !term : { op: "not", term };

export const present = (key: string): Predicate => ({ op: "present", key });

export const within = (key: string, min?: Value, max?: Value): Predicate => ({
  op: "range",
  key,
  min,
  max,
});

export const oneOf = (key: string, values: readonly Value[]): Predicate =>
  values.length > 0 && { op: "in", key, values };

export type Test = Exclude<Predicate, boolean | { op: "and" | "or" | "not" }>;

/** Tests a value that is not null, as DuckDB would. */
export function passesTest(test: Exclude<Test, { op: "sql" }>): (value: Value) => boolean {
  if (test.op === "present") return () => true;
  if (test.op === "in") {
    const passing = new Set(test.values);
    return (value) => passing.has(value);
  }
  const { min, max } = test;
  return (value) => !Number.isNaN(value) && overlaps([value, value], min, max);
}

export function testsIn(predicate: Predicate): Test[] {
  if (typeof predicate === "boolean") return [];
  if ("terms" in predicate) return predicate.terms.flatMap(testsIn);
  return predicate.op === "not" ? testsIn(predicate.term) : [predicate];
}

/** The keys of the columns that it reads. */
export const keysRead = (predicate: Predicate): string[] =>
  testsIn(predicate).flatMap((test) => [
    ...(test.key === undefined ? [] : [test.key]),
    ...((test.op === "sql" && test.reads) || []),
  ]);

/** Replaces each test, and takes out whatever that decides. */
export function replaceTests(predicate: Predicate, replace: (test: Test) => Predicate): Predicate {
  if (typeof predicate === "boolean") return predicate;
  if (predicate.op === "not") return not(replaceTests(predicate.term, replace));
  if (!("terms" in predicate)) return replace(predicate);
  return join(
    predicate.op,
    predicate.terms.map((term) => replaceTests(term, replace)),
  );
}

/** Removes from the predicate every test whose answer is known from a part's list of columns. */
export const simplify = (predicate: Predicate, schema: Schema): Predicate =>
  replaceTests(predicate, (test) => {
    if (test.key === undefined) return test;
    const column = schema.get(test.key);
    if (!column) return false;
    const listed = column.stored.units;
    if (test.op !== "in" || !listed) return test;
    const wanted = new Set(test.values);
    const values = listed.filter((value) => wanted.has(value));
    return values.length === listed.length ? present(test.key) : oneOf(test.key, values);
  });

function overlaps([low, high]: readonly [Value, Value], min?: Value, max?: Value): boolean {
  return (
    (min === undefined || compareValues(high, min) >= 0) &&
    (max === undefined || compareValues(low, max) <= 0)
  );
}

/** False only if the log shows that no row of the part meets the predicate. */
export function mayMatch(predicate: Predicate, part: PartSummary): boolean {
  if (typeof predicate === "boolean") return predicate;
  if (predicate.op === "and") return predicate.terms.every((term) => mayMatch(term, part));
  if (predicate.op === "or") return predicate.terms.some((term) => mayMatch(term, part));
  if (
    predicate.op === "not" &&
    typeof predicate.term === "object" &&
    predicate.term.op === "present"
  ) {
    return countOf(part, predicate.term.key) < part.rows;
  }
  if (predicate.op !== "range" && predicate.op !== "in") return true;
  const column = schemaOf(part).get(predicate.key);
  if (!column) return false;
  const bounds = boundsOf(part, column);
  const ranges = predicate.key === "source_path" ? part.paths : bounds && [bounds];
  if (!ranges) return true;
  return ranges.some((range) =>
    predicate.op === "range"
      ? overlaps(range, predicate.min, predicate.max)
      : predicate.values.some((value) => overlaps(range, value, value)),
  );
}

/** Whether all the part's rows pass the test, or none, if the log tells. `rows` should have its column. */
export function verdictOf(test: Test, part: PartSummary, rows = part.rows): boolean | undefined {
  if (!mayMatch(test, part)) return false;
  const column = test.op !== "sql" && schemaOf(part).get(test.key);
  if (!column || part.counts[column.position] !== rows) return undefined;
  if (test.op === "present") return true;
  // Bounds leave out NaN.
  const bounds = column.type.layout !== "float" && boundsOf(part, column);
  if (!bounds) return undefined;
  const holdsBounds = (min?: Value, max?: Value): boolean =>
    bounds.every((end) => overlaps([end, end], min, max));
  const passes =
    test.op === "in"
      ? test.values.some((value) => holdsBounds(value, value))
      : holdsBounds(test.min, test.max);
  return passes || undefined;
}

/** Removes each test that the log answers alike for all these parts, so that its column is not read. */
export const lessAnswered = (predicate: Predicate, parts: readonly PartSummary[]): Predicate =>
  replaceTests(predicate, (test) => {
    const verdict = parts[0] && verdictOf(test, parts[0]);
    const isShared =
      verdict !== undefined && parts.every((part) => verdictOf(test, part) === verdict);
    return isShared ? verdict : test;
  });

/** The parts that may hold a row that meets the predicate. */
export function prune<Part extends PartSummary>(parts: readonly Part[], where: Predicate): Part[] {
  const simplified = new Map<Schema, Predicate>();
  return parts.filter((part) => {
    const schema = schemaOf(part);
    if (!simplified.has(schema)) simplified.set(schema, simplify(where, schema));
    return mayMatch(simplified.get(schema)!, part);
  });
}

/** As `prune`, for one part or row group at a time. */
export const mayHold =
  (where: Predicate) =>
  (part: PartSummary): boolean =>
    prune([part], where).length > 0;
