/**
 * Aggregates that can be merged, because those of some of the data have the same shape as those of
 * all of it.
 */
import { compareValues } from "../../model/text-order.js";
import type { Value } from "../../model/types.js";

/** Ints, times and durations are exact, as `bigint`. */
export type Amount = number | bigint;

export interface HistogramBin {
  from: Amount;
  /** Exclusive. */
  to: Amount;
  count: number;
}

export interface Stat {
  /** The value of each name that the rows were grouped by; null where they lack it. */
  group: Record<string, Value | null>;
  /** What was measured. Null for a plain count of patches. */
  name: string | null;
  kind: "int" | "float" | "time" | "duration" | null;
  units: string | null;
  /** How many patches have a value, NaN aside. */
  count: number;
  sum: Amount | null;
  min: Amount | null;
  max: Amount | null;
  mean: Amount | null;
  /** The bins that are not empty, in order. */
  histogram: HistogramBin[] | null;
}

function compareKeys(a: Value | null, b: Value | null): number {
  if (a === null || b === null) return +(a === null) - +(b === null);
  const rank = (value: Value): string => (typeof value === "bigint" ? "number" : typeof value);
  if (rank(a) !== rank(b)) return compareValues(rank(a), rank(b));
  return compareValues(a, b) || +Number.isNaN(a) - +Number.isNaN(b);
}

/** Ints and floats of one name are measured together. */
const identityOf = ({ group, name, kind, units }: Stat): (Value | null)[] => [
  ...Object.values(group),
  name,
  kind === "int" ? "float" : kind,
  units,
];

function compareStats(a: Stat, b: Stat): number {
  const others = identityOf(b);
  return identityOf(a).reduce<number>((order, key, i) => order || compareKeys(key, others[i]!), 0);
}

function mergeBins(bins: readonly HistogramBin[], as: (amount: Amount) => Amount): HistogramBin[] {
  const byStart = new Map<Amount, HistogramBin>();
  for (const { from, to, count } of bins) {
    const total = count + (byStart.get(as(from))?.count ?? 0);
    byStart.set(as(from), { from: as(from), to: as(to), count: total });
  }
  return [...byStart.values()].sort((a, b) => compareValues(a.from, b.from));
}

function combine(stats: readonly Stat[]): Stat {
  const first = stats[0]!;
  const count = stats.reduce((total, stat) => total + stat.count, 0);
  if (first.kind === null) return { ...first, count };
  const kind = stats.some((stat) => stat.kind === "float") ? "float" : first.kind;
  const as = (amount: Amount): Amount => (kind === "float" ? Number(amount) : amount);
  const all = (field: "sum" | "min" | "max"): Amount[] => stats.map((stat) => as(stat[field]!));
  const sum = all("sum").reduce((a, b) => (a as number) + (b as number));
  const isExact = kind === "time" || kind === "duration";
  const bins = first.histogram && stats.flatMap((stat) => stat.histogram ?? []);
  return {
    ...first,
    kind,
    count,
    sum,
    min: all("min").sort(compareValues)[0]!,
    max: all("max").sort(compareValues).at(-1)!,
    mean: isExact ? (sum as bigint) / BigInt(count) : Number(sum) / count,
    histogram: bins && mergeBins(bins, as),
  };
}

/** Merges the results of one question, asked of different indexes, and sorts them by group. */
export function mergeStats(results: readonly (readonly Stat[])[]): Stat[] {
  const runs: Stat[][] = [];
  for (const stat of results.flat().sort(compareStats)) {
    const run = runs.at(-1);
    if (run && compareStats(run[0]!, stat) === 0) run.push(stat);
    else runs.push([stat]);
  }
  return runs.map(combine);
}
