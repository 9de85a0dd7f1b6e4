import { INDEX_FOLDER } from "../catalog/layout.js";
import { valueAt } from "../encode/rows.js";
import { queryBatches } from "../engine/duckdb.js";
import { unionAll } from "../engine/relation.js";
import { ROW_ORDER } from "../engine/sorted.js";
import { sqlName } from "../engine/sql.js";
import { SORT_KEYS, TIME_MIN_KEY } from "../model/keys.js";
import type { Resolved, SnapshotParts } from "./query.js";
import { filteredSql } from "./select.js";

/** The archive that holds the index, wherever it now is; else the one that the index recorded. */
export function archiveRootOf({ store, snapshot }: SnapshotParts): string | undefined {
  const suffix = `/${INDEX_FOLDER}`;
  const holder = store.location.endsWith(suffix) && store.location.slice(0, -suffix.length);
  return snapshot.archiveRoot ?? (holder === false ? undefined : holder);
}

const ABSOLUTE = /^([/\\]|[a-z]:[/\\]|[a-z][a-z0-9+.-]*:\/\/)/i;

export function usablePath(root: string | undefined, sourcePath: string): string {
  if (root === undefined || ABSOLUTE.test(sourcePath)) return sourcePath;
  return `${root.replace(/\/$/, "")}/${sourcePath}`;
}

/** Where the matching patches' sources are: each once, in the order of their first patches. */
export async function* selectPaths({ perIndex, limit }: Resolved): AsyncIterable<string[]> {
  const patches = unionAll(
    perIndex.map(
      (filtered, i) =>
        `SELECT *, ${i}::BIGINT AS index_number FROM (${filteredSql(filtered, SORT_KEYS)})`,
    ),
  );
  const kept = limit === undefined ? "" : `ORDER BY ${ROW_ORDER}, index_number LIMIT ${limit}`;
  const sql = `SELECT index_number, base_uri, source_path FROM (SELECT * FROM (${patches}) ${kept})
    GROUP BY index_number, base_uri, source_path
    ORDER BY min(${sqlName(TIME_MIN_KEY)}), base_uri NULLS FIRST, source_path, index_number`;
  const roots = perIndex.map(archiveRootOf);
  const stores = perIndex.map((filtered) => filtered.store);
  for await (const { rows, columns } of queryBatches(stores, sql)) {
    yield Array.from({ length: rows }, (_, row) => {
      const [indexNumber, base, path] = [...columns.values()].map((vector) => valueAt(vector, row));
      return usablePath((base as string | null) ?? roots[Number(indexNumber)], path as string);
    });
  }
}
