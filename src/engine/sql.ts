/** The one place that turns users' text into SQL, and SQL that knows which parts it reads. */
import type { PartEntry, PartSummary } from "../encode/summary.js";
import type { Store } from "../store/store.js";

export function sqlText(text: string): string {
  const literal = `'${text.replaceAll("'", "''")}'`;
  // A statement ends at its first NUL.
  return text.includes("\0") ? `(${literal.replaceAll("\0", "' || chr(0) || '")})` : literal;
}

export const sqlName = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** A local path as a pattern that matches only itself: DuckDB takes every path for a glob. */
export const escapeGlob = (path: string): string => path.replace(/[*?[]/g, "[$&]");

/** Some parts that a query reads. They are checked, and fetched if remote, before it runs. */
export interface PartScan {
  store: Store;
  parts: readonly PartEntry[];
  /** The stored names of the columns that are read; by default all. */
  columns?: ReadonlySet<string> | undefined;
  /** False for a row group, given as if it were a part, of which no row is needed. */
  mayNeed?: ((rowGroup: PartSummary) => boolean) | undefined;
}

type Fragment = string | PartScan;

class SqlWithParts {
  readonly fragments: readonly Fragment[];

  constructor(fragments: readonly Fragment[]) {
    this.fragments = fragments;
  }

  toString(): never {
    throw new TypeError("SQL that reads parts must be put together with the SQL tag, or joinSql.");
  }
}

/**
 * Text, or text with the parts that it reads. The second is typed as a symbol, so that the compiler
 * refuses it in a template that has no `SQL` tag.
 */
export type Sql = string | (SqlWithParts & symbol);

const fromFragments = (fragments: readonly Fragment[]): Sql =>
  fragments.every((fragment) => typeof fragment === "string")
    ? fragments.join("")
    : (new SqlWithParts(fragments) as Sql);

const fragmentsOf = (value: unknown): readonly Fragment[] =>
  value instanceof SqlWithParts ? value.fragments : [String(value)];

/** A template whose values may read parts. Like a plain template, it quotes nothing. */
export const SQL = (texts: TemplateStringsArray, ...values: unknown[]): Sql =>
  fromFragments(
    texts.flatMap((text, i) => (i === 0 ? [text] : [...fragmentsOf(values[i - 1]), text])),
  );

export const joinSql = (items: readonly Sql[], separator: string): Sql =>
  fromFragments(
    items.flatMap((item, i) => (i === 0 ? fragmentsOf(item) : [separator, ...fragmentsOf(item)])),
  );

/** The list of the scan's files. */
export const filesSql = (scan: PartScan): Sql => fromFragments([scan]);

/** Reads the parts, with no columns made up from folders such as `station=A`. */
export const readParquetSql = (scan: PartScan): Sql =>
  SQL`read_parquet(${filesSql(scan)}, hive_partitioning = false)`;

export const scansOf = (sql: Sql): PartScan[] =>
  fragmentsOf(sql).filter((fragment) => typeof fragment !== "string");

/** The text to run, once each scan's files have been given paths. */
export const textOf = (sql: Sql, pathsOf: (scan: PartScan) => readonly string[]): string =>
  fragmentsOf(sql)
    .map((fragment) =>
      typeof fragment === "string" ? fragment : `[${pathsOf(fragment).map(sqlText).join(", ")}]`,
    )
    .join("");
