/** The one place that turns users' text into SQL, and SQL that knows which parts it reads. */
import type { PartEntry } from "../encode/summary.js";
import { isRemote, type Store } from "../store/store.js";
import type { Predicate } from "./predicate.js";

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
  /** Rows that fail this may be left out. */
  where?: Predicate | undefined;
}

type Piece = string | PartScan;

class SqlWithParts {
  readonly pieces: readonly Piece[];

  constructor(pieces: readonly Piece[]) {
    this.pieces = pieces;
  }

  /** In a template with no `SQL` tag, the parts are named with their checksums and checked whole. */
  toString(): string {
    const named = ({ store, parts }: PartScan) => parts.map((part) => partSql(store, part));
    return this.pieces
      .map((piece) => (typeof piece === "string" ? piece : `[${named(piece).join(", ")}]`))
      .join("");
  }
}

/** Text, or text with the parts that it reads. Put it together with `SQL` or `joinSql`. */
export type Sql = string;

const fromPieces = (pieces: readonly Piece[]) => new SqlWithParts(pieces) as unknown as Sql;

const piecesOf = (value: unknown): readonly Piece[] =>
  value instanceof SqlWithParts ? value.pieces : [String(value)];

/** A template whose values may read parts. Like a plain template, it quotes nothing. */
export const SQL = (texts: TemplateStringsArray, ...values: unknown[]): Sql =>
  fromPieces(texts.flatMap((text, i) => (i === 0 ? [text] : [...piecesOf(values[i - 1]), text])));

export const joinSql = (items: readonly Sql[], separator: string): Sql =>
  fromPieces(
    items.flatMap((item, i) => (i === 0 ? piecesOf(item) : [separator, ...piecesOf(item)])),
  );

/** The list of the scan's files. */
export const filesSql = (scan: PartScan): Sql => fromPieces([scan]);

/** Reads the parts, with no columns made up from folders such as `station=A`. */
export const scanSql = (scan: PartScan): Sql =>
  SQL`read_parquet(${filesSql(scan)}, hive_partitioning = false)`;

export const scansOf = (sql: Sql): PartScan[] =>
  piecesOf(sql).filter((piece) => typeof piece !== "string");

/** The text to run, once each scan's files have been given paths. */
export const textOf = (sql: Sql, pathsOf: (scan: PartScan) => readonly string[]): string =>
  piecesOf(sql)
    .map((piece) =>
      typeof piece === "string" ? piece : `[${pathsOf(piece).map(sqlText).join(", ")}]`,
    )
    .join("");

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
