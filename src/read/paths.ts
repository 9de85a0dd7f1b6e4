import { INDEX_FOLDER } from "../catalog/layout.js";
import { valueAt } from "../encode/records/rows.js";
import { queryBatches } from "../engine/duckdb.js";
import { unionAll } from "../engine/relation.js";
import { ROW_ORDER } from "../engine/sorted.js";
import { SQL, sqlName } from "../engine/sql.js";
import { SORT_KEYS, TIME_MIN_KEY } from "../model/keys.js";
import { isHttpUrl } from "../store/store.js";
import type { Resolved, SnapshotParts } from "./query.js";
import { filteredSql } from "./select.js";

/** The archive that the index recorded; else the one that holds it, wherever that now is. */
export function archiveRootOf({ store, snapshot }: SnapshotParts): string | undefined {
  const suffix = `/${INDEX_FOLDER}`;
  const holder = store.location.endsWith(suffix) && store.location.slice(0, -suffix.length);
  // A folder on the publisher's machine is of no use to a reader on the web.
  if (holder && isHttpUrl(holder) && !snapshot.archiveRoot?.includes("://")) return holder;
  return snapshot.archiveRoot ?? (holder === false ? undefined : holder);
}

const ABSOLUTE = /^([/\\]|[a-z]:[/\\]|[a-z][a-z0-9+.-]*:\/\/)/i;

/** Where a source is, given the root of its index's own archive. */
export function usablePath(
  root: string | undefined,
  { base_uri, source_path }: { base_uri?: string | null | undefined; source_path: string },
): string {
  const base = base_uri ?? root;
  if (base === undefined || ABSOLUTE.test(source_path)) return source_path;
  // A base URI is joined as it was written, since its paths may be escaped already.
  const path = !base_uri && isHttpUrl(base) ? escapeUrlPath(source_path) : source_path;
  return `${base.replace(/\/$/, "")}/${path}`;
}

/** As DuckDB's `url_encode`, but `/` and `=` stay. */
const escapeUrlPath = (path: string) =>
  path.replace(/[^\w.~/=-]+/g, (text) =>
    Buffer.from(text).toString("hex").toUpperCase().replace(/../g, "%$&"),
  );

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
  const roots = perIndex.map(archiveRootOf);
  const stores = perIndex.map((filtered) => filtered.store);
  for await (const { rows, columns } of queryBatches(stores, sql)) {
    yield Array.from({ length: rows }, (_, row) => {
      const [indexNumber, base, path] = [...columns.values()].map((vector) => valueAt(vector, row));
      return usablePath(roots[Number(indexNumber)], {
        base_uri: base as string | null,
        source_path: path as string,
      });
    });
  }
}
