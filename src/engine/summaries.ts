/** Decides which parts can answer a query from the log's summaries of their runs. */
import { overflowType } from "../encode/overflow.js";
import { pathsOverlap } from "../encode/paths.js";
import {
  isAlongTime,
  type SummaryRun,
  TIME_STEP_KEY,
  unpackRuns,
} from "../encode/runs/run-summary.js";
import { boundsOf, countOf, isConstant, type Schema, schemaOf } from "../encode/schema.js";
import type { PartEntry, Remaining, RunGroup, RunSummary } from "../encode/summary.js";
import { roleOf, TIME_MAX_KEY, TIME_MIN_KEY } from "../model/keys.js";
import { type Value, valueFromText, valueToText } from "../model/types.js";
import { predicateSql, SQL_TYPES } from "./expressions.js";
import {
  keysRead,
  type Predicate,
  passesTest,
  prune,
  replaceTests,
  simplify,
  type Test,
  verdictOf,
} from "./predicate.js";
import { unionAll } from "./relation.js";
import type { FilteredParts } from "./sorted.js";
import { type Sql, sqlName, sqlText } from "./sql.js";

/** False only if the log shows that the retractions cancel no row of the part. */
export function mayCancel(retraction: PartEntry, part: PartEntry): boolean {
  const [cancelled, written] = [retraction, part].map((entry) => {
    const column = schemaOf(entry).get("batch");
    return column && boundsOf(entry, column);
  });
  if (cancelled && written && (cancelled[1] < written[0] || written[1] < cancelled[0]))
    return false;
  return pathsOverlap(retraction.paths, part.paths);
}

/** Gives the summary of each part's live rows, if the log has one. */
export function liveSummaries(retractions: readonly PartEntry[]) {
  const stated = new Map<string, { left: Remaining; place: number }>();
  for (const [place, { remaining = [] }] of retractions.entries()) {
    for (const left of remaining) stated.set(left.file, { left, place });
  }
  return (part: PartEntry): RunSummary | undefined => {
    if (!part.runSummary?.groups) return undefined;
    const { left, place = -1 } = stated.get(part.file) ?? {};
    const places = retractions.flatMap((retraction, at) => (mayCancel(retraction, part) ? at : []));
    if (places.length === 0) return part.runSummary;
    const isCurrent = left?.retractions === places.length && places.at(-1)! <= place;
    return isCurrent ? (left.runSummary ?? part.runSummary) : undefined;
  };
}

/** A summary is of the rows that have times, so only those count for a test of a time. */
const verdictOnTimed = (test: Test, part: PartEntry): boolean | undefined =>
  test.key === TIME_MIN_KEY || test.key === TIME_MAX_KEY
    ? verdictOf(test, part, countOf(part, test.key))
    : verdictOf(test, part);

/** The predicate in terms of the known keys alone, if the log decides the rest. */
function onKnownKeys(
  predicate: Predicate,
  part: PartEntry,
  isKnown: (key: string) => boolean,
): Predicate | undefined {
  const isAnswerable = (each: Predicate) => keysRead(each).every(isKnown);
  const left = replaceTests(predicate, (test) =>
    isAnswerable(test) ? test : (verdictOnTimed(test, part) ?? test),
  );
  return isAnswerable(left) ? left : undefined;
}

/** Reads a summarised group's values, which the log holds as text. */
export const cellsOf =
  ({ values }: Pick<SummarisedGroup, "values">) =>
  (key: string): Value | null =>
    values[key] == null ? null : valueFromText(values[key], overflowType(key));

/** Undefined if only DuckDB can tell, as of a pattern. */
function verdictOnValues(test: Test, values: SummarisedGroup["values"]): boolean | undefined {
  if (test.op === "sql") return undefined;
  const value = cellsOf({ values })(test.key);
  return value !== null && passesTest(test)(value);
}

const plainSchema = (keys: readonly string[]): Schema =>
  new Map(
    keys.map((key, position) => {
      const type = overflowType(key);
      return [key, { stored: { name: key, type: type.tag }, role: roleOf(key), type, position }];
    }),
  );

/** Patches of one part that agree in the keys asked for, but for jitter in their steps. */
export interface SummarisedGroup {
  part: PartEntry;
  /** As text. They include the keys that `where` reads, and the group's first step. */
  values: Record<string, string | null>;
  /** SQL on the values, which tells whether the patches match the query. */
  where: string;
  steps: (string | null)[];
  runs(): SummaryRun[];
}

export interface SummaryOptions {
  /** The columns whose values are needed. */
  keys: readonly string[];
  /** The fields of coords that run along time may be given as null. */
  ignoresAlongTime?: boolean;
  /** A part is read unless the log shows that all its timed rows meet this. */
  onlyIfAll?: Predicate;
}

function groupsOf(
  part: PartEntry,
  summary: { keys: readonly string[]; groups: readonly RunGroup[] },
  given: Predicate,
  { keys, ignoresAlongTime, onlyIfAll = true }: SummaryOptions,
): SummarisedGroup[] | undefined {
  const schema = schemaOf(part);
  const readerOf = (key: string): ((group: RunGroup) => string | null) | undefined => {
    const column = schema.get(key);
    if (!column) return () => null;
    if (key === TIME_STEP_KEY) return ({ steps }) => steps[0]!;
    const at = summary.keys.indexOf(key);
    if (at >= 0) return ({ values }) => values[at]!;
    if (!isConstant(part, column)) return undefined;
    const text = valueToText(boundsOf(part, column)![0], overflowType(key));
    return () => text;
  };
  const hasJitter = summary.groups.some(({ steps }) => steps.length > 1);
  const isKnown = (key: string): boolean => {
    if (key === TIME_MIN_KEY || key === TIME_MAX_KEY) return false;
    return key === TIME_STEP_KEY ? !hasJitter : readerOf(key) !== undefined;
  };
  const left = onKnownKeys(simplify(given, schema), part, isKnown);
  if (left === undefined) return undefined;
  if (left === false) return [];
  if (onKnownKeys(simplify(onlyIfAll, schema), part, () => false) !== true) return undefined;

  const tested = keysRead(left);
  const readers = [...new Set([...keys, ...tested])].map((key) => {
    const isMoot = () => ignoresAlongTime && isAlongTime(schema.get(key)!.role, part);
    return [key, readerOf(key) ?? (isMoot() ? () => null : undefined)] as const;
  });
  if (readers.some(([, read]) => !read)) return undefined;
  const where = predicateSql(left, plainSchema(tested));
  // The test itself reads parts.
  if (typeof where !== "string") return undefined;
  return summary.groups.flatMap((group) => {
    const values = Object.fromEntries(readers.map(([key, read]) => [key, read!(group)]));
    const verdict = replaceTests(left, (test) => verdictOnValues(test, values) ?? test);
    if (verdict === false) return [];
    const runs = () => unpackRuns(group);
    return { part, values, where: verdict === true ? "true" : where, steps: group.steps, runs };
  });
}

/** The groups of the parts that need not be read, and the other parts. Only timed rows count. */
export function splitBySummaries(
  perIndex: readonly FilteredParts[],
  options: SummaryOptions,
): { groups: SummarisedGroup[]; unsummarised: FilteredParts[] } {
  const groups: SummarisedGroup[] = [];
  const unsummarised = perIndex.map((filtered) => {
    const summaryOf = liveSummaries(filtered.retractions);
    const parts = prune(filtered.parts, filtered.where).filter((part) => {
      const { keys = [], groups: stored } = summaryOf(part) ?? {};
      const own = stored && groupsOf(part, { keys, groups: stored }, filtered.where, options);
      groups.push(...(own ?? []));
      return !own;
    });
    return { ...filtered, parts };
  });
  return { groups, unsummarised };
}

/** Values as text, by key or by the name of one more column. */
export type ValuesRow = Pick<SummarisedGroup, "values" | "where">;

/**
 * A SELECT of the rows that match, so that selectors mean here just what they do on a part.
 * `more` gives the SQL types of the columns that are not keys. There must be some row.
 */
export function matchingValuesSql(
  rows: readonly ValuesRow[],
  keys: readonly string[],
  more: Record<string, string>,
): Sql {
  const byWhere = new Map<string, ValuesRow["values"][]>();
  for (const { where, values } of rows) {
    if (!byWhere.has(where)) byWhere.set(where, []);
    byWhere.get(where)!.push(values);
  }
  const selected = [...keys, ...Object.keys(more)].map(sqlName).join(", ");
  const selects = [...byWhere].map(([where, own]) => {
    const names = Object.keys(own[0]!);
    const columns = names.map(
      (name, i) =>
        `cells[${i + 1}]::${more[name] ?? SQL_TYPES[roleOf(name).type]} AS ${sqlName(name)}`,
    );
    // DuckDB is slow to plan a long VALUES.
    const json = JSON.stringify(own.map((values) => names.map((name) => values[name])));
    return `SELECT ${selected} FROM (SELECT ${columns.join(", ")}
      FROM (SELECT unnest(from_json(${sqlText(json)}, '[["VARCHAR"]]')) AS cells)) WHERE ${where}`;
  });
  return unionAll(selects);
}

/** The same for groups that agree in their values and their test. */
export const identityOf = ({ where, values }: ValuesRow): string =>
  JSON.stringify(Object.values(values)) + where;
