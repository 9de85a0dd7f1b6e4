import { pathKeyOver } from "../encode/path-attrs.js";
import type { RowBatch } from "../encode/records/rows.js";
import { distinctSchemas } from "../encode/schema.js";
import { prune, testsIn } from "../engine/predicate.js";
import { mergedBatches } from "../engine/sorted.js";
import { type FlatColumn, flatColumns } from "../tables/flat-columns.js";
import { flatten } from "../tables/flatten.js";
import type { Table } from "../tables/table.js";
import type { Resolved } from "./query.js";
import { resolveName } from "./selectors/names.js";
import type { WindowQuery } from "./windows.js";

/** By flat name or, failing that, as a selector would name them: `time` is its min and max. */
export function chooseColumns(
  { perIndex, names }: Resolved,
  wanted?: readonly string[],
): FlatColumn[] {
  const all = flatColumns(perIndex.flatMap((filtered) => filtered.parts));
  const chosen = wanted?.flatMap((name) => {
    const exact = all.find((column) => column.name === name || column.key === name);
    if (exact) return [exact];
    const keys = resolveName(names, name).flatMap(({ low, high }) => [low, high]);
    return keys.flatMap((key) => all.filter((column) => column.key && column.keys.includes(key)));
  });
  return [...new Set(chosen ?? all)];
}

/** The stored columns that these flat ones need. */
export const keysFor = (columns: readonly FlatColumn[]): string[] => [
  ...new Set(columns.flatMap(({ keys }) => [...keys, pathKeyOver(keys[0]!) ?? keys[0]!])),
];

function flatTable(columns: readonly FlatColumn[], stored: AsyncIterable<RowBatch>): Table {
  async function* batches(): AsyncIterable<RowBatch> {
    for await (const batch of stored) yield flatten(columns, batch);
  }
  return { columns, batches: batches() };
}

/** The matching patches in time order, one column for each attr and coord field. */
export function patchTable(resolved: Resolved, wanted?: readonly string[]): Table {
  const columns = chooseColumns(resolved, wanted);
  const options = { columns: keysFor(columns), limit: resolved.limit };
  return flatTable(columns, mergedBatches(resolved.perIndex, options));
}

/** The same with a row for each window that a patch serves, named in a first column. */
export async function windowTable(
  resolved: Resolved,
  asked: WindowQuery,
  wanted?: readonly string[],
): Promise<Table> {
  const { WINDOW, windowBatches } = await import("./windows.js");
  const patchColumns = chooseColumns(resolved, wanted);
  const columns: FlatColumn[] = [
    { name: WINDOW, type: "str", keys: [WINDOW] },
    ...patchColumns.map((column) =>
      column.name.toLowerCase() === WINDOW ? { ...column, name: column.keys[0]! } : column,
    ),
  ];
  return flatTable(columns, windowBatches(resolved, asked, keysFor(patchColumns)));
}

/** What fits a terminal: the path, the time span, and the names that the selectors tested. */
export function briefColumns(resolved: Resolved): string[] {
  const { perIndex, selected } = resolved;
  const parts = perIndex.flatMap((filtered) => prune(filtered.parts, filtered.where));
  const stored = new Set(distinctSchemas(parts).flatMap((schema) => [...schema.keys()]));
  const used = flatColumns(parts).filter(({ keys }) => keys.some((key) => stored.has(key)));
  const usual = ["station", "tag", "time_min", "time_max", "dims", "shape"];
  const present = usual.filter((name) => used.some((column) => column.name === name));
  // A name may have columns of several kinds, and a selector tests only some. A date, for one,
  // tests only absolute times.
  const stemOf = (key: string): string => key.split(":", 3).join(":");
  const tested = new Set(
    perIndex.flatMap(({ where }) => testsIn(where)).map(({ key = "" }) => stemOf(key)),
  );
  const named = chooseColumns(resolved, selected).filter(({ keys }) =>
    keys.some((key) => tested.has(stemOf(key))),
  );
  return ["source_path", ...present, ...named.map(({ name }) => name)];
}
