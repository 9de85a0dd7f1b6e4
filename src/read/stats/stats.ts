import { queryAll } from "../../engine/duckdb.js";
import { allOf } from "../../engine/predicate.js";
import type { FilteredParts } from "../../engine/sorted.js";
import { SQL } from "../../engine/sql.js";
import { invalidInput } from "../../errors.js";
import type { Value } from "../../model/types.js";
import { counted } from "../../wording.js";
import { withinLimit } from "../page.js";
import type { Resolved } from "../query.js";
import { filteredSql } from "../select.js";
import { type Amount, mergeStats, type Stat } from "./aggregate.js";
import { BUCKET, type Grouping, groupByName, groupByTime } from "./groups.js";
import { type Measure, measuresOf, PATCH_COUNT } from "./measures.js";

export interface StatsOptions {
  /** Names to measure. With none, patches are counted. */
  of?: readonly string[] | undefined;
  /** Names to group by, after `set`. */
  by?: readonly string[] | undefined;
  /** Also group by time: `hour`, `day`, `week`, `month`, `year`, or a length such as `10m`. */
  bucket?: string | undefined;
  /** The width of a bin: a number, or for times and durations a length such as `10m`. */
  histogram?: string | number | undefined;
  /** Do not group by set, although an average over raw data and its products seldom means much. */
  acrossSets?: boolean | undefined;
}

const MAX_ROWS = 500_000;

/** The names that `stats` groups by, in order. */
export function groupNames({ by = [], bucket, acrossSets }: StatsOptions): string[] {
  return [...new Set([...(acrossSets ? [] : ["set"]), ...by, ...(bucket ? [BUCKET] : [])])];
}

async function aggregate(
  filtered: FilteredParts,
  groups: Grouping[],
  measure: Measure,
): Promise<Stat[]> {
  const { name, kind, units, valueSql: value, bins } = measure;
  const keys = [...new Set([...groups.flatMap((group) => group.keys), ...measure.keys])];
  const rows = filteredSql({ ...filtered, where: allOf([filtered.where, measure.where]) }, keys);
  const totals = `count(*), sum(${value}), min(${value}), max(${value})`;
  const by = [bins?.sql ?? "NULL::DOUBLE", ...groups.flatMap((group) => group.expressions)];
  const sql = SQL`SELECT ${totals}, ${by.join(", ")} FROM (${rows})
    GROUP BY ${by.map((_, i) => i + 5).join(", ")} LIMIT ${MAX_ROWS + 1}`;
  const found = (await queryAll(filtered.store, sql)).getRowsJS();
  if (found.length > MAX_ROWS) {
    throw invalidInput(
      `That makes more than ${counted(MAX_ROWS, "group")} and bins. Group by less, or widen the bins.`,
    );
  }
  return (found as Amount[][]).map(
    ([patches, sum = null, min = null, max = null, bin, ...rest]) => {
      const cells: (Value | null)[] = rest;
      const group = Object.fromEntries(
        groups.map(({ name, read, expressions }) => [
          name,
          read(cells.splice(0, expressions.length)),
        ]),
      );
      const count = Number(patches);
      const histogram = bins ? [{ ...bins.edges(bin!), count }] : null;
      return { group, name, kind, units, count, sum, min, max, mean: null, histogram };
    },
  );
}

/** Aggregates each index by itself, and merges the results. */
export async function stats(resolved: Resolved, options: StatsOptions = {}): Promise<Stat[]> {
  const { names } = resolved;
  const { of = [], bucket, histogram } = options;
  if (histogram !== undefined && of.length === 0) {
    throw invalidInput("A histogram needs something to measure. Name it with --of.");
  }
  const groups = groupNames(options).map((name) =>
    bucket && name === BUCKET ? groupByTime(bucket) : groupByName(names, name),
  );
  const named = [...new Set(of)].map((name) => measuresOf(names, name, histogram?.toString()));
  const measures = of.length === 0 ? [PATCH_COUNT] : (await Promise.all(named)).flat();
  const results: Stat[][] = [];
  for (const filtered of await withinLimit(resolved)) {
    for (const measure of measures) results.push(await aggregate(filtered, groups, measure));
  }
  return mergeStats(results);
}
