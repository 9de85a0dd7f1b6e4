/** Finds the times at which a window may be due, so that no others need be planned. */

import type { Catalog } from "../catalog/catalog.js";
import type { Product } from "../catalog/features/products.js";
import { isRetained, outlineOf, type Snapshot } from "../catalog/snapshot.js";
import { queryRows } from "../engine/duckdb.js";
import { allOf } from "../engine/predicate.js";
import { unionAll } from "../engine/relation.js";
import { SQL, type Sql, sqlName } from "../engine/sql.js";
import { SpoolhouseError } from "../errors.js";
import { later, type Span } from "../model/interval.js";
import { coordKey, TIME_MAX_KEY, TIME_MIN_KEY } from "../model/keys.js";
import { NS_PER_SECOND, TIME_MAX, TIME_MIN } from "../model/time.js";
import { resolveQuery } from "../read/pin-query.js";
import { maskingQuery, type Query } from "../read/query.js";
import { filteredSql } from "../read/select.js";
import { narrowToSpans } from "../read/windows.js";
import type { Store } from "../store/store.js";
import { basisOf, geometryStateFor } from "./basis.js";
import { compareSnapshots } from "./changes.js";
import { IDENTITY, openDiffering, type Suspects, suspectRows, suspectsSql } from "./differences.js";
import { inputQuery, type PinnedQuery, withoutOffspring } from "./inputs.js";
import {
  HAS_FAILED,
  IS_WINDOW,
  nearSpans,
  type ProductRows,
  productRowsSql,
  rowsOfProduct,
} from "./stored-windows.js";
import { countWindows, startOfWindowSql, timeOfStampSql, wholeWindows } from "./windows.js";

const STEP_KEY = coordKey("time", "time", "step");
const EXTENT_KEYS = [TIME_MIN_KEY, TIME_MAX_KEY, STEP_KEY];
const [FIRST, LAST] = [sqlName(TIME_MIN_KEY), sqlName(TIME_MAX_KEY)];
const STEP = `coalesce(abs(${sqlName(STEP_KEY)}), 0)`;

export const ALL_TIME: Span = { start: TIME_MIN, end: TIME_MAX };

interface Occupied extends Span {
  rows: bigint;
}

/** Groups rows by the windows that they reach, given the SQL of their first and last time. */
const reachedSql = (rows: Sql, first: string, last: string, every: bigint): Sql =>
  SQL`SELECT ${startOfWindowSql(first, every)} AS start, ${startOfWindowSql(last, every)} + ${every} AS "end",
    count(*) AS rows FROM (${rows}) GROUP BY ALL HAVING start IS NOT NULL`;

async function reached(store: Store, selects: (Sql | undefined)[]): Promise<Occupied[]> {
  const given = selects.filter((sql) => sql !== undefined);
  if (given.length === 0) return [];
  return queryRows<Occupied>(store, SQL`FROM (${unionAll(given)}) ORDER BY start`);
}

/** A SELECT of these columns of the rows that only one side has. A changed patch gives one for each side. */
function differingSql(suspects: Suspects, columns: readonly string[]): Sql | undefined {
  if (suspects.before.length * suspects.after.length === 0) return suspectsSql(suspects, columns);
  const keys = [...IDENTITY, ...columns];
  return SQL`SELECT ${keys.map(sqlName).join(", ")}, content FROM (${suspectsSql(suspects, keys)!})
    GROUP BY ALL HAVING count(*) = 1`;
}

/** Whether one of these observations has no time, or reaches so far that windows cannot be counted to it. */
async function isAnyUnbounded(store: Store, observations: Sql): Promise<boolean> {
  const isBounded = `${FIRST} > ${TIME_MIN / 2n} AND ${LAST} < ${TIME_MAX / 2n}`;
  const unbounded = SQL`FROM (${observations}) WHERE (${isBounded}) IS NOT TRUE LIMIT 1`;
  return (await queryRows(store, unbounded)).length > 0;
}

/** The windows that meet an input or a mask, or have a row of their own, that differs between two snapshots. */
async function changedSpans(catalog: Catalog, before: Snapshot, after: Snapshot, product: Product) {
  const { name, recipe } = product;
  const { everyNs, padNs } = recipe;
  const pair = await openDiffering(catalog, before, after);
  const both = { ...pair[1], parts: pair.flatMap(({ parts }) => parts) };
  const sides = [withoutOffspring(pair[0], name), withoutOffspring(pair[1], name)] as const;
  const differing = async (query: Query) =>
    differingSql((await compareSnapshots(query, sides)).suspects, EXTENT_KEYS);
  const input = inputQuery(catalog, both, product);
  const inputs = await differing(input);
  const masks =
    recipe.masking && (await differing(maskingQuery({ ...input, masking: recipe.masking })));
  if (masks && (await isAnyUnbounded(catalog.store, masks))) return [ALL_TIME];
  // Another job may have committed a window from an older snapshot, or a user have removed a result.
  const own = differingSql(
    suspectRows(catalog.store, pair, () => rowsOfProduct(name)),
    ["window_id", "batch"],
  );
  const second = timeOfStampSql("window_id");
  return reached(catalog.store, [
    // A filled window may take a sample from up to a step outside it.
    inputs &&
      reachedSql(inputs, `${FIRST} - ${STEP} - ${padNs}`, `${LAST} + ${STEP} + ${padNs}`, everyNs),
    // An observation may blank the nearest sample, which may lie in the window next door.
    masks &&
      reachedSql(masks, `${FIRST} - ${everyNs + padNs}`, `${LAST} + ${everyNs + padNs}`, everyNs),
    own && reachedSql(own, second, `${second} + ${NS_PER_SECOND - 1n}`, everyNs),
  ]);
}

/** A job that watches asks again and again about the snapshot that it last checked. */
const lastChecked = new WeakMap<Catalog, Map<string, Snapshot>>();

export function rememberChecked(catalog: Catalog, name: string, snapshot: Snapshot): void {
  const byProduct = lastChecked.get(catalog) ?? new Map<string, Snapshot>();
  lastChecked.set(catalog, byProduct.set(name, outlineOf(snapshot)));
}

/** Where the index has changed since the product was last checked. That is everywhere, if that snapshot cannot be read. */
export async function spansChangedSinceCheck(
  catalog: Catalog,
  snapshot: Snapshot,
  product: Product,
): Promise<Span[]> {
  const { checked, name } = product;
  if (checked?.version === snapshot.version) return [];
  if (!checked) return [ALL_TIME];
  // Loading the earlier snapshot takes many requests, and vacuum may have removed it.
  if (checked.basis === (await basisOf(catalog, snapshot, product))) return [];
  if (!isRetained(checked.version, catalog.lastSeen)) return [ALL_TIME];
  const known = lastChecked.get(catalog)?.get(name);
  const isKnown =
    known?.version === checked.version && known.format.indexId === snapshot.format.indexId;
  try {
    const before = isKnown ? known : await catalog.outline(checked.version);
    rememberChecked(catalog, name, before);
    // A geometry changes the plans of patches whose rows stay as they were.
    if (geometryStateFor(product, before) !== geometryStateFor(product, snapshot))
      return [ALL_TIME];
    return await changedSpans(catalog, before, snapshot, product);
  } catch (error) {
    // A repair may have dropped a part of that snapshot, or a vacuum have just removed it.
    if (!(error instanceof SpoolhouseError) || error.code === "unavailable") throw error;
    return [ALL_TIME];
  }
}

export function failedSpans(rows: ProductRows, every: bigint): Promise<Span[]> {
  const failed = productRowsSql(rows, [TIME_MIN_KEY], HAS_FAILED);
  return reached(rows.store, [failed && reachedSql(failed, FIRST, FIRST, every)]);
}

/** So few windows are planned at once, without first asking which of them hold anything. */
const FEW_WINDOWS = 6;

/** A block is planned in memory. */
const BLOCK_PATCHES = 20_000;
const BLOCK_WINDOWS = 1000;

/** The suspect windows that may hold an input or a record, in blocks of bounded size, in time order. */
export async function blocksToPlan(
  input: PinnedQuery,
  own: ProductRows,
  suspect: readonly Span[],
  every: bigint,
): Promise<Span[][]> {
  const spans = wholeWindows(suspect, every);
  if (countWindows(spans, every) <= FEW_WINDOWS) return spans.length > 0 ? [spans] : [];
  const isAll = suspect.includes(ALL_TIME);
  const { perIndex } = await resolveQuery(input);
  const [near] = isAll ? perIndex : narrowToSpans(perIndex, spans);
  const records = productRowsSql(
    own,
    [TIME_MIN_KEY],
    isAll ? IS_WINDOW : allOf([IS_WINDOW, nearSpans(spans)]),
  );
  const occupied = await reached(own.store, [
    // Rounding may put a patch's last sample in the next window.
    reachedSql(filteredSql(near!, EXTENT_KEYS), FIRST, `${LAST} + ${STEP} // 2`, every),
    records && reachedSql(records, FIRST, FIRST, every),
  ]);
  return inBlocks(occupied, spans, every);
}

function inBlocks(occupied: readonly Occupied[], wanted: readonly Span[], every: bigint): Span[][] {
  const blocks: Span[][] = [[]];
  let [patches, windows, next, place] = [0, 0, wanted[0]!.start, 0];
  for (const { start, end, rows } of occupied) {
    patches += Number(rows);
    for (next = later(next, start); next < end; next += every) {
      while (place < wanted.length && wanted[place]!.end <= next) place++;
      next = later(next, wanted[place]?.start ?? end);
      if (next >= end) break;
      if (windows >= BLOCK_WINDOWS || (patches > BLOCK_PATCHES && windows > 0)) {
        blocks.push([]);
        [patches, windows] = [Number(rows), 0];
      }
      const block = blocks.at(-1)!;
      if (block.at(-1)?.end === next) block.at(-1)!.end += every;
      else block.push({ start: next, end: next + every });
      windows++;
    }
  }
  return blocks.filter((block) => block.length > 0);
}
