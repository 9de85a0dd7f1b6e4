import { INDEX_FOLDER } from "../catalog/layout.js";
import { SORT_KEYS, TIME_MIN_KEY } from "../encode/keys.js";
import { valueAt } from "../encode/rows.js";
import { queryBatches } from "../engine/duckdb.js";
import { unionAll } from "../engine/relation.js";
import { ROW_ORDER } from "../engine/sorted.js";
import { sqlName } from "../engine/sql.js";
import type { Resolved, SnapshotScan } from "./query.js";
import { scanSql } from "./select.js";

/** The archive that holds the index, wherever it now is; else the one that the index recorded. */
export function archiveRootOf({ store, snapshot }: SnapshotScan): string | undefined {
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
export async function* selectPaths({ scans, limit }: Resolved): AsyncIterable<string[]> {
  const patches = unionAll(
    scans.map((scan, i) => `SELECT *, ${i}::BIGINT AS scan FROM (${scanSql(scan, SORT_KEYS)})`),
  );
  const kept = limit === undefined ? "" : `ORDER BY ${ROW_ORDER}, scan LIMIT ${limit}`;
  const sql = `SELECT scan, base_uri, source_path FROM (SELECT * FROM (${patches}) ${kept})
    GROUP BY scan, base_uri, source_path
    ORDER BY min(${sqlName(TIME_MIN_KEY)}), base_uri NULLS FIRST, source_path, scan`;
  const roots = scans.map(archiveRootOf);
  const stores = scans.map((scan) => scan.store);
  for await (const { rows, columns } of queryBatches(stores, sql)) {
    yield Array.from({ length: rows }, (_, row) => {
      const [scan, base, path] = [...columns.values()].map((vector) => valueAt(vector, row));
      return usablePath((base as string | null) ?? roots[Number(scan)], path as string);
    });
  }
}
