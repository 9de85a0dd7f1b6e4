/** A page of patches starts after the sort key of the last one, so late pages are as quick as the first. */
import { patchRecords } from "../encode/records/records-from-rows.js";
import { type RowBatch, rowRange, takeBatch, valueAt } from "../encode/records/rows.js";
import { schemaOf } from "../encode/schema.js";
import type { PartCache } from "../engine/part-cache.js";
import { allOf, anyOf, not, type Predicate, present, within } from "../engine/predicate.js";
import { type FilteredParts, mergedBatches, ORIGIN } from "../engine/sorted.js";
import { sqlText } from "../engine/sql.js";
import { invalidInput } from "../errors.js";
import { isSortKey, type SortKey } from "../model/answers/sort-key.js";
import { jsonRecord } from "../model/json.js";
import { SORT_KEYS, TIME_MIN_KEY } from "../model/keys.js";
import { flatten } from "../tables/flatten.js";
import { type JsonTable, jsonTexts, toJsonTable } from "../tables/write/json.js";
import { recordTexts } from "../tables/write/record-json.js";
import { chooseColumns, keysFor } from "./patch-table.js";
import type { Resolved } from "./query.js";

export interface PageOptions {
  /** How many patches. */
  size: number;
  /** The `next` of the page before. */
  after?: SortKey | undefined;
  /** Gives flat rows with these columns, in place of patch records. */
  columns?: readonly string[] | undefined;
}

/** Patches in their JSON form. */
export interface PatchPage {
  /** Absent if the rows are patch records. */
  columns?: JsonTable["columns"];
  rows: object[];
  /** Null on the last page. */
  next: SortKey | null;
}

/** Among patches of the same time. A null `base_uri` sorts first. */
function laterIdentity([, baseUri, path, id]: SortKey, column: (key: string) => string): string {
  const base = column("base_uri");
  const own = `${base} IS NOT NULL, coalesce(${base}, ''), ${column("source_path")}`;
  const given = [baseUri ?? "", path, id].map(sqlText);
  return `(${own}, ${column("source_patch_id")}) > (${baseUri !== null}, ${given.join(", ")})`;
}

/** Patches with a time, then those with none. They are read apart, so that each read prunes parts. */
function partsAfter(filtered: FilteredParts, key: SortKey): FilteredParts[] {
  const narrowed = (parts: FilteredParts["parts"], ...terms: Predicate[]): FilteredParts => ({
    ...filtered,
    parts,
    where: allOf([filtered.where, ...terms]),
  });
  const withUntimed = filtered.parts.filter((part) => {
    const times = schemaOf(part).get(TIME_MIN_KEY);
    return !times || part.counts[times.position]! < part.rows;
  });
  const untimed = not(present(TIME_MIN_KEY));
  const [time] = key;
  if (time === null) {
    return [
      narrowed(withUntimed, untimed, {
        op: "sql",
        reads: SORT_KEYS,
        sql: (c) => laterIdentity(key, c),
      }),
    ];
  }
  const isLater: Predicate = {
    op: "sql",
    reads: SORT_KEYS,
    sql: (column) => `${column(TIME_MIN_KEY)} > ${time} OR ${laterIdentity(key, column)}`,
  };
  return [
    narrowed(filtered.parts, within(TIME_MIN_KEY, BigInt(time)), isLater),
    narrowed(withUntimed, untimed),
  ];
}

function sortKeyAt({ columns }: RowBatch, row: number): SortKey {
  const values = SORT_KEYS.map((key) => valueAt(columns.get(key), row));
  return values.map((value) => (value === null ? null : String(value))) as SortKey;
}

/** The patch with this key, and all that sort before it. */
function upTo(key: SortKey): Predicate {
  const [time] = key;
  const isNotLater: Predicate = {
    op: "sql",
    reads: SORT_KEYS,
    sql: (column) => `NOT (${laterIdentity(key, column)})`,
  };
  if (time === null) return anyOf([present(TIME_MIN_KEY), isNotLater]);
  const isEarlier = within(TIME_MIN_KEY, undefined, BigInt(time) - 1n);
  return allOf([within(TIME_MIN_KEY, undefined, BigInt(time)), anyOf([isEarlier, isNotLater])]);
}

/** Turns a limit into a filter, for a query that does not read the patches in order. */
export async function withinLimit({
  perIndex,
  limit,
}: Resolved): Promise<readonly FilteredParts[]> {
  if (limit === undefined) return perIndex;
  const lastKeys = new Map<number, SortKey>();
  for await (const batch of mergedBatches(perIndex, { columns: SORT_KEYS, limit })) {
    const lastRows = new Map<number, number>();
    for (let row = 0; row < batch.rows; row++) {
      lastRows.set(Number(valueAt(batch.columns.get(ORIGIN), row) ?? 0), row);
    }
    for (const [origin, row] of lastRows) lastKeys.set(origin, sortKeyAt(batch, row));
  }
  return perIndex.map((filtered, origin) => {
    const last = lastKeys.get(origin);
    return { ...filtered, where: last ? allOf([filtered.where, upTo(last)]) : false };
  });
}

/** Reads one row more than it keeps, to learn whether there is another page. */
async function readPage(
  perIndex: readonly FilteredParts[],
  size: number,
  columns: string[] | undefined,
  cache: PartCache | undefined,
) {
  const batches: RowBatch[] = [];
  let wanted = size;
  for (const filtered of perIndex) {
    const limit = wanted + 1;
    const cached = await cache?.firstRows(filtered, limit);
    for await (const batch of cached ?? mergedBatches([filtered], { columns, limit })) {
      if (batch.rows > wanted) {
        if (wanted > 0) batches.push(takeBatch(batch, rowRange(0, wanted)));
        const last = batches.at(-1)!;
        return { batches, next: sortKeyAt(last, last.rows - 1) };
      }
      if (batch.rows > 0) batches.push(batch);
      wanted -= batch.rows;
    }
  }
  return { batches, next: null };
}

function checkPage({ perIndex, limit }: Resolved, { size, after }: PageOptions): void {
  if (perIndex.length > 1 || limit !== undefined) {
    throw invalidInput("Pages are of one index, with no limit. Leave out also() and limit().");
  }
  if (!Number.isSafeInteger(size) || size < 1) {
    throw invalidInput(`A page's size is a whole number from 1, not ${size}.`);
  }
  if (after !== undefined && !isSortKey(after)) {
    throw invalidInput("`after` must be the `next` of the page before.");
  }
}

/** The page's rows, and a flat table of them if columns are named. */
async function pageRows(resolved: Resolved, options: PageOptions, cache?: PartCache) {
  checkPage(resolved, options);
  const { size, after } = options;
  const perIndex = after ? partsAfter(resolved.perIndex[0]!, after) : resolved.perIndex;
  const columns = options.columns && chooseColumns(resolved, options.columns);
  const keys = columns && [...new Set([...keysFor(columns), ...SORT_KEYS])];
  const { batches, next } = await readPage(perIndex, size, keys, cache);
  async function* flat(): AsyncIterable<RowBatch> {
    for (const batch of batches) yield flatten(columns!, batch);
  }
  return { batches, next, table: columns && { columns, batches: flat() } };
}

export async function patchPage(resolved: Resolved, options: PageOptions): Promise<PatchPage> {
  const { batches, next, table } = await pageRows(resolved, options);
  if (table) return { ...(await toJsonTable(table)), next };
  return { rows: batches.flatMap(patchRecords).map(jsonRecord), next };
}

/** The same page with each row as its JSON, which is quicker to make than the object. */
export async function patchPageAsJson(
  resolved: Resolved,
  options: PageOptions,
  cache: PartCache,
): Promise<Omit<PatchPage, "rows"> & { rows: string[] }> {
  const { batches, next, table } = await pageRows(resolved, options, cache);
  if (!table) return { rows: batches.flatMap(recordTexts), next };
  const rows: string[][] = [];
  for await (const texts of jsonTexts(table)) rows.push(texts);
  const columns = table.columns.map(({ name, type }) => ({ name, type }));
  return { columns, rows: rows.flat(), next };
}
