/** Reads the rows that record a product's windows. */
import { parseWindowRecord, type WindowRecord } from "../catalog/features/products.js";
import { damaged } from "../catalog/log/document.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { valueAt } from "../encode/records/rows.js";
import { queryBatches, queryRows } from "../engine/duckdb.js";
import {
  allOf,
  anyOf,
  oneOf,
  type Predicate,
  present,
  prune,
  within,
} from "../engine/predicate.js";
import { relationSql } from "../engine/relation.js";
import { SQL, sqlName } from "../engine/sql.js";
import type { Span } from "../model/interval.js";
import { attrKey, TIME_MAX_KEY, TIME_MIN_KEY } from "../model/keys.js";
import { PROMOTED_ATTRS } from "../model/record.js";
import { IS_DERIVED } from "../read/query.js";
import type { Store } from "../store/store.js";
import { coarsened, stampOf } from "./windows.js";

/** The promoted attrs of a line, by which people know it. */
export type LineCodes = Partial<Record<(typeof PROMOTED_ATTRS)[number], string>>;

export interface StoredWindow extends Span, WindowRecord {
  id: string;
  codes: LineCodes;
  error: string | undefined;
  /** How many of its files the index still lists. */
  liveFiles: number;
}

/** One product in one snapshot. */
export interface ProductRows {
  store: Store;
  snapshot: Snapshot;
  name: string;
}

export const rowsOfProduct = (name: string): Predicate => allOf([IS_DERIVED, oneOf("set", [name])]);

export const IS_WINDOW = present("window_record");

export const HAS_FAILED = allOf([IS_WINDOW, present("source_error")]);

const MOST_RANGES = 16;

/** Holds for every row of the windows that start in these spans, and for few others. */
export const nearSpans = (spans: readonly Span[]): Predicate =>
  anyOf(
    coarsened(spans, MOST_RANGES).map(({ start, end }) =>
      within("window_id", stampOf(start), `${stampOf(end - 1n)}~`),
    ),
  );

/** A SELECT of some of the product's rows. Undefined if the log shows that there are none. */
export function productRowsSql(rows: ProductRows, columns: readonly string[], filter: Predicate) {
  const where = allOf([rowsOfProduct(rows.name), filter]);
  if (prune(rows.snapshot.parts, where).length === 0) return undefined;
  return relationSql(rows.store, rows.snapshot, { columns, where });
}

const CODE_KEYS = PROMOTED_ATTRS.map((name) => attrKey(name, "str"));
const RECORD_KEYS = ["window_record", TIME_MIN_KEY, TIME_MAX_KEY, "source_error", ...CODE_KEYS];

/** In order of id. `filter` must hold for all the rows of a window, or for none. */
export async function readWindows(rows: ProductRows, filter: Predicate): Promise<StoredWindow[]> {
  const all = productRowsSql(rows, ["window_id", "source_path", ...RECORD_KEYS], filter);
  if (!all) return [];
  const ofRecord = RECORD_KEYS.map(
    (key) => `any_value(${sqlName(key)}) FILTER (window_record IS NOT NULL)`,
  );
  const sql = SQL`SELECT window_id, count(DISTINCT source_path) - 1, ${ofRecord.join(", ")}
    FROM (${all}) GROUP BY window_id HAVING count(window_record) > 0 ORDER BY window_id`;
  const windows: StoredWindow[] = [];
  for await (const batch of queryBatches(rows.store, sql)) {
    const vectors = [...batch.columns.values()];
    for (let row = 0; row < batch.rows; row++) {
      const [id, files, json, start, last, error, ...codes] = vectors.map((one) =>
        valueAt(one, row),
      );
      const record = parseWindowRecord(json as string);
      if (!record) throw damaged(rows.store.location, `has a malformed record of the window ${id}`);
      windows.push({
        ...record,
        id: id as string,
        start: start as bigint,
        end: (last as bigint) + 1n,
        codes: Object.fromEntries(
          PROMOTED_ATTRS.flatMap((name, at) => (codes[at] === null ? [] : [[name, codes[at]]])),
        ),
        error: (error as string | null) ?? undefined,
        liveFiles: Number(files),
      });
    }
  }
  return windows;
}

/** How many windows have a record, and how many of those failed. */
export async function countStored(rows: ProductRows): Promise<{ all: number; failed: number }> {
  // A record is the only row of a product that has a status, and that column is quicker to read.
  const records = productRowsSql(rows, ["source_error"], oneOf("source_status", ["window"]));
  if (!records) return { all: 0, failed: 0 };
  const [counts] = await queryRows(
    rows.store,
    SQL`SELECT count(*) AS "all", count(source_error) AS failed FROM (${records})`,
  );
  return { all: Number(counts!.all), failed: Number(counts!.failed) };
}
