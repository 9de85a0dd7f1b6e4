import { expandOverflow, rarestKeys } from "../encode/overflow.js";
import { concatBatches, type RowBatch, rowRange, takeBatch } from "../encode/records/rows.js";
import { distinctSchemas, schemaOf } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
import { SORT_KEYS, TIME_MIN_KEY } from "../model/keys.js";
import { MAX_OWN_COLUMNS } from "../model/limits.js";
import type { Store } from "../store/store.js";
import { type Constants, constantFiller, constantsIn } from "./constants.js";
import { queryBatches } from "./duckdb.js";
import { allOf, lessAnswered, type Predicate, prune, testsIn } from "./predicate.js";
import { inTurn } from "./read-ahead.js";
import { type LiveRows, relationSql, relevantRows, unionAll } from "./relation.js";
import { joinSlices, type Slice, timeSlices } from "./slices.js";
import { SQL, type Sql, sqlName } from "./sql.js";

/** The rows of one index that meet a predicate. */
export interface FilteredParts extends LiveRows {
  store: Store;
  where: Predicate;
}

export interface SortedOptions {
  /** Keys; by default all. Batches may hold more columns, and leave out any that is all null. */
  columns?: readonly string[] | undefined;
  limit?: number | undefined;
}

/** With several indexes, the column that gives the position of each row's index. */
export const ORIGIN = "origin";

/** Rows times columns that one sort holds. */
const SLICE_CELLS = 4_000_000;

/** Each key that DuckDB takes out of the overflow column costs it megabytes. */
const MAX_EXTRACTED = 4;

/** The keys to select. Past a limit, the rarest travel in `overflow`, as they do in a part. */
function projection(parts: readonly PartEntry[], wanted: readonly string[] | undefined) {
  if (wanted && wanted.length <= MAX_OWN_COLUMNS) {
    const needsOverflow = distinctSchemas(parts).some(
      (schema) => wanted.filter((key) => schema.get(key)?.stored.overflow).length > MAX_EXTRACTED,
    );
    return { columns: needsOverflow ? [...wanted, "overflow"] : wanted, foldRest: false };
  }
  const counts = new Map<string, number>();
  for (const part of parts) {
    for (const [key, { stored, role, position }] of schemaOf(part)) {
      if (stored.overflow || role.type === "timestamp") continue;
      counts.set(key, (counts.get(key) ?? 0) + part.counts[position]!);
    }
  }
  const rare = rarestKeys(counts);
  for (const key of rare) counts.delete(key);
  if (rare.length > 0) counts.set("overflow", 0);
  return { columns: [...counts.keys()], foldRest: rare.length > 0 };
}

const orderSql = (keys: readonly string[]): string =>
  keys.map((key) => `${sqlName(key)} NULLS ${key === TIME_MIN_KEY ? "LAST" : "FIRST"}`).join(", ");

export const ROW_ORDER = orderSql(SORT_KEYS);

/** DuckDB turns a list of values into a join, and other SQL may hold one. */
const mayJoin = (predicate: Predicate): boolean =>
  testsIn(predicate).some((test) =>
    test.op === "sql" ? !test.isPlain : test.op === "in" && test.values.length > 1,
  );

/** A query, and the columns that it leaves out. */
interface SliceQuery {
  sql: Sql;
  constants: Constants;
  fitsMemory: boolean;
  /** How many rows its parts have. */
  rows: number;
}

function sliceQuery(
  perIndex: readonly FilteredParts[],
  slice: Slice<PartEntry>,
  options: SortedOptions,
): SliceQuery {
  const inSlice = new Set(slice.parts);
  const sources = perIndex.map((filtered) => ({
    ...filtered,
    ...relevantRows({ ...filtered, parts: filtered.parts.filter((part) => inSlice.has(part)) }),
  }));
  // DuckDB keeps the order of a file, which is sorted already, but not through a join.
  const sorts =
    slice.parts.length > 1 ||
    slice.parts.some((part) => schemaOf(part).get(TIME_MIN_KEY)?.stored.sql) ||
    sources.some(({ retractions, where }) => retractions.length > 0 || mayJoin(where));
  const { columns, foldRest } = projection(slice.parts, options.columns);
  const constants = constantsIn(slice.parts, foldRest ? [] : columns);
  const varying = columns.filter((key) => !constants.has(key));
  const unvarying = constantsIn(slice.parts, SORT_KEYS);
  const sortKeys = SORT_KEYS.filter((key) => key === TIME_MIN_KEY || !unvarying.has(key));
  // A query needs some column, if only to count the rows.
  const keys = sorts || varying.length === 0 ? [...new Set([...varying, ...sortKeys])] : varying;
  const selects = sources.flatMap((source, origin) => {
    if (source.parts.length === 0) return [];
    const where = allOf([source.where, slice.where]);
    const sql = relationSql(source.store, source, { columns: keys, where, foldRest });
    return [
      perIndex.length > 1 ? SQL`SELECT *, ${origin}::BIGINT AS ${ORIGIN} FROM (${sql})` : sql,
    ];
  });
  const order = sorts
    ? ` ORDER BY ${orderSql(sortKeys)}${perIndex.length > 1 ? `, ${ORIGIN}` : ""}`
    : "";
  const limit = options.limit === undefined ? "" : ` LIMIT ${options.limit}`;
  const sql = SQL`SELECT * FROM (${unionAll(selects)})${order}${limit}`;
  const rows = slice.parts.reduce((sum, part) => sum + part.rows, 0);
  return { sql, constants, rows, fitsMemory: rows * keys.length <= SLICE_CELLS };
}

/**
 * The queries that give the matching rows in order. Each is made only when it is asked for, and
 * takes in more parts if matches `areRare` just then.
 */
export function* sortedQueries(
  perIndex: readonly FilteredParts[],
  options: SortedOptions = {},
  areRare = (): boolean => false,
): Generator<SliceQuery> {
  const pruned = perIndex.map((filtered) => ({
    ...filtered,
    parts: prune(filtered.parts, filtered.where),
  }));
  const parts = pruned.flatMap((filtered) => filtered.parts);
  const width = projection(parts, options.columns).columns.length + SORT_KEYS.length;
  const mayBeRare = (slice: Slice<PartEntry>): boolean =>
    areRare() && pruned.every(({ where }) => lessAnswered(where, slice.parts) !== true);
  for (const slice of joinSlices(timeSlices(parts, SLICE_CELLS / width), mayBeRare))
    yield sliceQuery(pruned, slice, options);
}

const SHORT_ROWS = 512;

/** A rare value gives a few rows from each row group, and each batch has a cost of its own. */
async function* joinShort(batches: AsyncIterable<RowBatch>): AsyncIterable<RowBatch> {
  let held: RowBatch[] = [];
  let rows = 0;
  const take = (): RowBatch => {
    const joined = held.length === 1 ? held[0]! : concatBatches(held);
    [held, rows] = [[], 0];
    return joined;
  };
  for await (const batch of batches) {
    held.push(batch);
    rows += batch.rows;
    if (rows >= SHORT_ROWS) yield take();
  }
  if (rows > 0) yield take();
}

/** With a smaller share of the rows matching, starting a query for each part costs more than a sort. */
const RARE_SHARE = 1 / 64;

/** The rows of several indexes, merged in the sort order, in bounded memory. */
export async function* mergedBatches(
  perIndex: readonly FilteredParts[],
  options: SortedOptions = {},
): AsyncIterable<RowBatch> {
  const stores = perIndex.map((filtered) => filtered.store);
  let wanted = options.limit ?? Number.POSITIVE_INFINITY;
  if (wanted === 0) return;
  let areRare = false;
  async function* read({ sql, constants, fitsMemory, rows }: SliceQuery): AsyncGenerator<RowBatch> {
    let found = 0;
    const fill = constantFiller(constants);
    const batches = queryBatches(stores, sql, fitsMemory);
    for await (const batch of fitsMemory ? joinShort(batches) : batches) {
      found += batch.rows;
      yield fill(batch);
    }
    areRare = options.limit === undefined && found < rows * RARE_SHARE;
  }
  // With a limit, the next query may never be needed.
  const startsEarly = ({ fitsMemory }: SliceQuery) => options.limit === undefined && fitsMemory;
  const queries = sortedQueries(perIndex, options, () => areRare);
  for await (const batch of inTurn(queries, read, startsEarly)) {
    yield* expandOverflow(batch.rows > wanted ? takeBatch(batch, rowRange(0, wanted)) : batch);
    wanted -= batch.rows;
    if (wanted <= 0) return;
  }
}

/** The live rows in the sort order, in bounded memory. */
export function sortedBatches(
  store: Store,
  { parts, retractions }: LiveRows,
  options: SortedOptions & { where?: Predicate } = {},
): AsyncIterable<RowBatch> {
  return mergedBatches([{ store, parts, retractions, where: options.where ?? true }], options);
}
