/** The one place that turns users' text into SQL. */
import { isRemote, type Store } from "../store/store.js";

export function sqlText(text: string): string {
  const literal = `'${text.replaceAll("'", "''")}'`;
  // A statement ends at its first NUL.
  return text.includes("\0") ? `(${literal.replaceAll("\0", "' || chr(0) || '")})` : literal;
}

export const sqlName = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** A local path as a pattern that matches only itself: DuckDB takes every path for a glob. */
export const escapeGlob = (path: string): string => path.replace(/[*?[]/g, "[$&]");

/** The name by which DuckDB opens this object. It sees no globs in URLs (see `httpfs.ts`). */
export const partUrl = (store: Store, key: string): string =>
  `${isRemote(store.location) ? store.location : escapeGlob(store.location)}/${key}`;

/** Reads these objects of the store, with no columns made up from folders such as `station=A`. */
export function readParquetSql(store: Store, keys: readonly string[]): string {
  const files = keys.map((key) => sqlText(partUrl(store, key)));
  return `read_parquet([${files.join(", ")}], hive_partitioning = false)`;
}
