/** A first pass over the patches, which finds their streams. */
import { patchRecords } from "../encode/records-from-rows.js";
import { valueAt } from "../encode/rows.js";
import { queryBatches } from "../engine/duckdb.js";
import { allOf, type Predicate, present, prune } from "../engine/predicate.js";
import { relationSql, unionAll } from "../engine/relation.js";
import type { FilteredParts } from "../engine/sorted.js";
import { sqlName } from "../engine/sql.js";
import { invalidInput } from "../errors.js";
import type { Names } from "../read/selectors/names.js";
import { counted } from "../wording.js";
import { type Axis, axisKey, extentKeys, extentSql, later, type Position } from "./axis.js";
import {
  attrTraits,
  gridTraits,
  samplingTraits,
  storedRoles,
  type Trait,
  variantSql,
} from "./grouping-columns.js";
import { sortByStream } from "./stream-columns.js";
import { groupIntoStreams, type Stream, type Variant, variantOf } from "./streams.js";

export interface Surveyed {
  stream: Stream;
  /** The numbers that `variantSql` gives its patches. */
  variants: bigint[];
  /** Its first sample, and its last plus one step. */
  start: Position;
  end: Position;
}

export interface Survey {
  axis: Axis;
  /** The patches that have the axis. */
  perIndex: FilteredParts[];
  traits: Trait[];
  streams: Surveyed[];
}

export interface SurveyOptions {
  axis: Axis;
  names: Names;
  by?: readonly string[] | undefined;
  /** Only the attrs and the sampling tell streams apart. */
  anyGrid?: boolean;
}

const MAX_VARIANTS = 250_000;

export const narrowed = (
  perIndex: readonly FilteredParts[],
  condition: Predicate,
): FilteredParts[] =>
  perIndex.map((filtered) => {
    const where = allOf([filtered.where, condition]);
    return { ...filtered, where, parts: prune(filtered.parts, where) };
  });

export const storesOf = (perIndex: readonly FilteredParts[]) => perIndex.map(({ store }) => store);

/** A SELECT of what the survey reads from each patch, and of any more keys. */
export function patchesSql(
  { axis, perIndex, traits }: Omit<Survey, "streams">,
  more: readonly string[] = [],
): string {
  const keys = [...extentKeys(axis), ...traits.flatMap(({ reads }) => reads), ...more];
  const columns = [...new Set(keys)];
  return unionAll(
    perIndex.map((filtered) =>
      relationSql(filtered.store, filtered, { columns, where: filtered.where }),
    ),
  );
}

async function readVariants(survey: Omit<Survey, "streams">) {
  const { axis, perIndex, traits } = survey;
  const { first, last, step } = extentSql(axis);
  const values = traits.map(({ key, sql, unrounded }) => {
    return `${unrounded ? `min(${unrounded(sqlName)})` : sql(sqlName)} AS ${sqlName(`=${key}`)}`;
  });
  const sql = `SELECT ${variantSql(traits, sqlName)} AS variant, min(${first}) AS start,
      max(${last} + ${step}) AS "end", ${values.join(", ")}
    FROM (${patchesSql(survey)}) GROUP BY ${traits.map(({ sql }) => sql(sqlName)).join(", ")}
    ORDER BY start, variant`;
  const found: { variant: Variant; number: bigint; start: Position; end: Position }[] = [];
  for await (const { rows, columns } of queryBatches(storesOf(perIndex), sql)) {
    const byKey = new Map(traits.map(({ key }) => [key, columns.get(`=${key}`)!]));
    patchRecords({ rows, columns: byKey }).forEach((record, row) => {
      const [number, start, end] = ["variant", "start", "end"].map(
        (name) => valueAt(columns.get(name), row) as bigint,
      );
      found.push({ variant: variantOf(record, axis), number: number!, start: start!, end: end! });
    });
    if (found.length > MAX_VARIANTS) {
      throw invalidInput(
        `The patches have more than ${counted(MAX_VARIANTS, "combination")} of attrs, sampling ` +
          "and other coords. Select fewer, or group by fewer attrs with --by.",
      );
    }
  }
  return found;
}

export async function surveyStreams(
  all: readonly FilteredParts[],
  options: SurveyOptions,
): Promise<Survey> {
  const { axis, names, by, anyGrid } = options;
  const perIndex = narrowed(all, present(axisKey(axis, "min")));
  const roles = storedRoles(perIndex.flatMap(({ parts }) => parts));
  const grid = anyGrid ? [] : gridTraits(roles, axis);
  const wanted = [...attrTraits(roles, names, by), ...samplingTraits(axis), ...grid];
  const traits = [...new Map(wanted.map((trait) => [trait.key, trait])).values()];
  const variants = roles.length > 0 ? await readVariants({ axis, perIndex, traits }) : [];
  const groups = groupIntoStreams(variants).map((group) => ({ ...group[0]!, group }));
  const streams = sortByStream(groups).map(({ variant, start, group }, id) => ({
    stream: { id, ...variant },
    variants: group.map(({ number }) => number),
    start,
    end: group.map(({ end }) => end).reduce((a, b) => later(a, b)),
  }));
  return { axis, perIndex, traits, streams };
}

/** Holds for the patches of these streams, among those surveyed. */
export function inStreams({ axis, traits }: Survey, streams: readonly Surveyed[]): Predicate {
  const numbers = streams.flatMap(({ variants }) => variants);
  const sql = (column: (key: string) => string): string =>
    `${variantSql(traits, column)} IN (${numbers.join(", ")})`;
  return numbers.length > 0 && { op: "sql", key: axisKey(axis, "min"), sql };
}
