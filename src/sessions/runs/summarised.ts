/** Takes streams and runs from the log's summaries, for the parts whose rows need not be read. */
import { valueAt } from "../../encode/records/rows.js";
import {
  paceOf,
  RUN_TOLERANCES,
  type SummaryRun,
  TIME_STEP_KEY,
} from "../../encode/runs/run-summary.js";
import { matchingGroups } from "../../engine/matching-groups.js";
import { within } from "../../engine/predicate.js";
import type { FilteredParts } from "../../engine/sorted.js";
import { type Sql, sqlName } from "../../engine/sql.js";
import {
  identityOf,
  matchingValuesSql,
  type SummarisedGroup,
  splitBySummaries,
  type ValuesRow,
} from "../../engine/summaries.js";
import { groupBy } from "../../model/group-by.js";
import { earlier, later, type Window } from "../../model/interval.js";
import { TIME_MIN_KEY } from "../../model/keys.js";
import { compareValues } from "../../model/text-order.js";
import { type SessionRules, toleranceOf } from "../rules.js";
import type { Axis } from "../streams/axis.js";
import { type GroupingColumn, groupingKeys } from "../streams/grouping-columns.js";
import { allMatch, type Signatures, signatureSql } from "../streams/logged-signatures.js";

interface Source {
  axis: Axis;
  perIndex: FilteredParts[];
  grouping: GroupingColumn[];
}

interface Split {
  groups: SummarisedGroup[];
  unsummarised: FilteredParts[];
}

/** With `counted`, a part is summarised only if all its patches start in that window. */
export function splitParts(
  { axis, perIndex, grouping }: Source,
  rules: SessionRules = {},
  counted: Window = {},
): Split {
  const tolerance = toleranceOf(rules);
  const holds = tolerance >= RUN_TOLERANCES.least && tolerance <= RUN_TOLERANCES.most;
  if (!holds || axis.name !== "time" || axis.kind !== "time") {
    return { groups: [], unsummarised: perIndex };
  }
  const { start, end } = counted;
  return splitBySummaries(perIndex, {
    keys: groupingKeys(grouping),
    ignoresAlongTime: true,
    onlyIfAll: within(TIME_MIN_KEY, start, end === undefined ? undefined : end - 1n),
  });
}

export interface Extent extends ValuesRow {
  start: bigint;
  last: bigint;
  end: bigint;
  acquisition: string | null;
  hasRestarts: boolean;
}

/** The columns that the first pass needs of each patch or run, besides the grouping columns. */
const EXTENT_COLUMNS = {
  start_ns: "BIGINT",
  last_ns: "BIGINT",
  end_ns: "BIGINT",
  acquisition: "VARCHAR",
  has_restarts: "BOOLEAN",
};

function* extentsOf({ values, where, steps, runs }: SummarisedGroup): Iterable<Extent> {
  const all = runs();
  const { first, last } = all[0]!;
  yield {
    values,
    where,
    start: first.min,
    last: all.reduce((time, run) => later(time, run.last.max), last.max),
    end: all.reduce((time, run) => later(time, run.last.max + paceOf(run.last)), last.max),
    acquisition: first.acquisition,
    hasRestarts: all.some((run) => run.hasRestarts || run.first.acquisition !== first.acquisition),
  };
  // Each step is a signature of the same stream. It only has to come after the group's first.
  for (const step of steps.slice(1)) {
    const times = { start: first.min + 1n, last: first.max, end: first.max };
    const ids = { acquisition: first.acquisition, hasRestarts: false };
    yield { values: { ...values, [TIME_STEP_KEY]: step }, where, ...times, ...ids };
  }
}

/** One for all the groups that agree in their values and their test. */
export function mergedExtents(groups: readonly SummarisedGroup[]): Extent[] {
  const merged = new Map<string, Extent>();
  for (const extent of groups.flatMap((group) => [...extentsOf(group)])) {
    const identity = identityOf(extent);
    const known = merged.get(identity) ?? extent;
    merged.set(identity, known);
    known.start = earlier(known.start, extent.start);
    known.last = later(known.last, extent.last);
    known.end = later(known.end, extent.end);
    known.hasRestarts ||= extent.hasRestarts || extent.acquisition !== known.acquisition;
  }
  return [...merged.values()];
}

/** A SELECT of the grouping columns and `EXTENT_COLUMNS` of the matching groups. */
export function groupExtentsSql(
  groups: readonly SummarisedGroup[],
  grouping: readonly GroupingColumn[],
): Sql {
  const rows = mergedExtents(groups).map(({ where, values, ...extent }) => ({
    where,
    values: {
      ...values,
      start_ns: String(extent.start),
      last_ns: String(extent.last),
      end_ns: String(extent.end),
      acquisition: extent.acquisition,
      has_restarts: String(extent.hasRestarts),
    },
  }));
  return matchingValuesSql(rows, groupingKeys(grouping), EXTENT_COLUMNS);
}

async function withHashes(groups: readonly SummarisedGroup[], signatures: Signatures) {
  const { grouping, logged } = signatures;
  if (logged && groups.every(allMatch)) {
    return groupBy(groups, identityOf).map((alike) => ({
      groups: alike,
      hash: logged.numberOf(alike[0]!)!,
    }));
  }
  const select = `${signatureSql(signatures, sqlName)} AS hash`;
  const matching = await matchingGroups(groups, groupingKeys(grouping), [select]);
  return matching.map(({ groups, batch, row }) => ({
    groups,
    hash: valueAt(batch.columns.get("hash"), row) as bigint,
  }));
}

/** The matching groups' runs, each with the hash of a signature of its stream, in time order. */
export async function runsInOrder(
  groups: readonly SummarisedGroup[],
  signatures: Signatures,
): Promise<{ hash: bigint; run: SummaryRun }[]> {
  return (await withHashes(groups, signatures))
    .flatMap(({ groups, hash }) =>
      groups.flatMap((group) => group.runs().map((run) => ({ hash, run }))),
    )
    .sort(
      ({ run: a }, { run: b }) =>
        compareValues(a.first.min, b.first.min) || compareValues(a.first.max, b.first.max),
    );
}
