import { INDEX_FOLDER } from "../catalog/layout.js";
import { valueAt } from "../encode/records/rows.js";
import { queryBatches } from "../engine/duckdb.js";
import { unionAll } from "../engine/relation.js";
import { ROW_ORDER } from "../engine/sorted.js";
import { SQL, sqlName } from "../engine/sql.js";
import { SORT_KEYS, TIME_MIN_KEY } from "../model/keys.js";
import { locateSource, type SourcePath } from "../sources/locations.js";
import type { AccessOptions, Store } from "../store/store.js";
import type { Resolved, SnapshotParts } from "./query.js";
import { filteredSql } from "./select.js";

/** The archive that the index recorded; else the one that holds it, wherever that now is. */
export function archiveRootOf({ store, snapshot }: SnapshotParts): string | undefined {
  const suffix = `/${INDEX_FOLDER}`;
  const holder = store.location.endsWith(suffix) && store.location.slice(0, -suffix.length);
  // A folder on the publisher's machine is of no use to the public.
  if (holder && store.isPublic && !snapshot.archiveRoot?.includes("://")) return holder;
  return snapshot.archiveRoot ?? (holder === false ? undefined : holder);
}

/** Gives a function that says where a source is, and refuses a place that this index may not lead to. */
export function sourceLocator(filtered: SnapshotParts): (source: SourcePath) => string {
  const reach = { root: archiveRootOf(filtered), isPublic: filtered.store.isPublic === true };
  return (source) => locateSource(reach, source);
}

/** How to request this index's sources. One that anyone may have written gets no credentials. */
export const sourceAccess = (store: Store, asked: AccessOptions = {}): AccessOptions =>
  store.isPublic ? { anonymous: true, requesterPays: false } : asked;

/** Where the matching patches' sources are: each once, in the order of their first patches. */
export async function* selectPaths({ perIndex, limit }: Resolved): AsyncIterable<string[]> {
  const patches = unionAll(
    perIndex.map(
      (filtered, i) =>
        SQL`SELECT *, ${i}::BIGINT AS index_number FROM (${filteredSql(filtered, SORT_KEYS)})`,
    ),
  );
  const kept = limit === undefined ? "" : `ORDER BY ${ROW_ORDER}, index_number LIMIT ${limit}`;
  const sql = SQL`SELECT index_number, base_uri, source_path FROM (SELECT * FROM (${patches}) ${kept})
    GROUP BY index_number, base_uri, source_path
    ORDER BY min(${sqlName(TIME_MIN_KEY)}), base_uri NULLS FIRST, source_path, index_number`;
  const locators = perIndex.map(sourceLocator);
  const stores = perIndex.map((filtered) => filtered.store);
  for await (const { rows, columns } of queryBatches(stores, sql)) {
    yield Array.from({ length: rows }, (_, row) => {
      const [indexNumber, base, path] = [...columns.values()].map((vector) => valueAt(vector, row));
      return locators[Number(indexNumber)]!({
        base_uri: base as string | null,
        source_path: path as string,
      });
    });
  }
}
