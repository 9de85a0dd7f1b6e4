/** The one place that turns users' text into SQL. */
import type { PartEntry } from "../encode/summary.js";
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

export type PartFile = Pick<PartEntry, "file" | "sha256">;

/** A part's name, followed by its checksum, so that whoever runs the SQL can check what it reads. */
export const partSql = (store: Store, { file, sha256 }: PartFile): string =>
  `${sqlText(partUrl(store, file))}/*${sha256.replace(/[^\da-f]/g, "")}*/`;

/** Users' text cannot pass for this, since its quotes are doubled. */
const NAMED_PART = /((?:parts|retractions)\/\d{19}-[\da-f]{32}\.parquet)'\/\*([\da-f]*)\*\//g;

/** Those of the store's parts that `partSql` has named in this SQL. */
export function partsNamedIn(sql: string, store: Store): PartFile[] {
  const folder = sqlText(partUrl(store, "")).slice(0, -1);
  const named = [...sql.matchAll(NAMED_PART)].filter(({ index }) => sql.endsWith(folder, index));
  return [
    ...new Map(named.map(([, file, sha256]) => [file, { file: file!, sha256: sha256! }])).values(),
  ];
}

/** Reads these parts, with no columns made up from folders such as `station=A`. */
export function readParquetSql(store: Store, parts: readonly PartFile[]): string {
  const files = parts.map((part) => partSql(store, part));
  return `read_parquet([${files.join(", ")}], hive_partitioning = false)`;
}
