import { jsonValue } from "../../model/json.js";
import { formatDuration, formatTime, INT64_MAX, INT64_MIN } from "../../model/time.js";
import type { Value } from "../../model/types.js";
import { type ColumnType, type Table, tableOf } from "../../tables/table.js";
import type { Stat } from "./aggregate.js";
import { BUCKET } from "./groups.js";
import { groupNames, type StatsOptions } from "./stats.js";

interface Cell {
  value: unknown;
  type: ColumnType;
}

function cellOf(value: Value | null, kind?: Stat["kind"]): Cell {
  if (typeof value === "string") return { value, type: "str" };
  if (typeof value === "boolean") return { value, type: "bool" };
  if (typeof value === "bigint") {
    const fits = value >= INT64_MIN && value <= INT64_MAX;
    if (fits) return { value, type: kind ?? "int" };
    return { value: kind === "duration" ? formatDuration(value) : String(value), type: "str" };
  }
  return { value, type: !kind && Number.isSafeInteger(value) ? "int" : "float" };
}

/** The one type that holds all these cells: their own, else float, else text. */
function sharedType(cells: readonly Cell[]): ColumnType {
  const present = cells.filter(({ value }) => value !== null);
  const types = new Set(present.map(({ type }) => type));
  if (types.size === 1) return [...types][0]!;
  const isFloat = ({ value, type }: Cell): boolean =>
    type === "float" || (type === "int" && Number.isSafeInteger(Number(value)));
  return present.length > 0 && present.every(isFloat) ? "float" : "str";
}

function convert({ value, type }: Cell, to: ColumnType): unknown {
  if (value === null || type === to) return value;
  if (to === "float") return Number(value);
  if (type === "time") return formatTime(value as bigint);
  return type === "duration" ? formatDuration(value as bigint) : String(value);
}

function histogramCell({ histogram, kind }: Stat): Cell {
  const edge = (value: unknown): unknown =>
    jsonValue(
      kind === "int" && Number.isSafeInteger(Number(value)) ? Number(value) : value,
      kind === "time",
    );
  const value = histogram?.map(({ from, to, count }) => ({
    from: edge(from),
    to: edge(to),
    count,
  }));
  return { value: value ?? null, type: "json" };
}

/** One column for each name grouped by, then the measures. */
export function statsTable(stats: readonly Stat[], options: StatsOptions): Table {
  const measures: Record<string, (stat: Stat) => Cell> = options.of?.length
    ? {
        name: (stat) => cellOf(stat.name),
        units: (stat) => cellOf(stat.units),
        count: (stat) => cellOf(stat.count),
        sum: (stat) => cellOf(stat.kind === "time" ? null : stat.sum, stat.kind),
        min: (stat) => cellOf(stat.min, stat.kind),
        max: (stat) => cellOf(stat.max, stat.kind),
        mean: (stat) => cellOf(stat.mean, stat.kind),
        ...(options.histogram !== undefined && { histogram: histogramCell }),
      }
    : { count: (stat) => cellOf(stat.count) };
  const groups = groupNames(options).map((name): [string, (stat: Stat) => Cell] => [
    Object.hasOwn(measures, name.toLowerCase()) ? `by_${name}` : name,
    (stat) => cellOf(stat.group[name]!, options.bucket && name === BUCKET ? "time" : undefined),
  ]);
  const columns = [...groups, ...Object.entries(measures)].map(([name, read]) => {
    const cells = stats.map(read);
    return { name, cells, type: sharedType(cells) };
  });
  const rows = stats.map((_, row) =>
    Object.fromEntries(columns.map(({ name, cells, type }) => [name, convert(cells[row]!, type)])),
  );
  return tableOf(Object.fromEntries(columns.map(({ name, type }) => [name, type])), rows);
}
