import { pathsOverlap } from "../encode/paths.js";
import { type Schema, type SchemaColumn, schemaOf } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
import type { Store } from "../store/store.js";
import { columnSql, nativeCopyOf, predicateSql } from "./expressions.js";
import {
  keysRead,
  lessAnswered,
  mayHold,
  type Predicate,
  prune,
  simplify,
  testsIn,
} from "./predicate.js";
import { RETRACTION_KEYS, sameWriteSql } from "./sources.js";
import { readParquetSql, SQL, type Sql, sqlName, sqlText, textOf } from "./sql.js";

/** Parts, less the rows that the retractions cancel. */
export interface LiveRows {
  parts: readonly PartEntry[];
  retractions: readonly PartEntry[];
}

export interface RelationOptions {
  /** The keys of the columns to select. */
  columns: readonly string[];
  where?: Predicate | undefined;
  /** `overflow` also takes each stored column that is not in `columns`. */
  foldRest?: boolean | undefined;
}

const NO_COLUMNS: Schema = new Map();

/** Null where the row has no value. A key needs no escaping, and nor does a number. */
function pairSql(schema: Schema, { role, type }: SchemaColumn): string {
  const value = columnSql(schema, role.key);
  const json = type.layout === "text" ? `to_json(${value})::VARCHAR` : `'"' || ${value} || '"'`;
  return `${sqlText(`"${role.key}":`)} || ${json}`;
}

/** Joined as text: `json_object` would take gigabytes for a few hundred columns. */
function overflowSql(schema: Schema, kept: ReadonlySet<string>): string {
  const pairs = [...schema.values()]
    .filter(({ role, stored }) => role.key.includes(":") && !stored.overflow && !kept.has(role.key))
    .map((column) => pairSql(schema, column));
  const own = columnSql(schema, "overflow");
  if (pairs.length === 0) return own;
  return `'{' || concat_ws(',', nullif(trim(trim(${own})[2:-2]), ''), ${pairs.join(", ")}) || '}'`;
}

/** Undefined if it may be any of them. */
function storedColumnsRead(schemas: readonly Schema[], options: RelationOptions) {
  const { columns, where = true, foldRest } = options;
  if (foldRest) return undefined;
  const names = new Set<string>();
  for (const schema of schemas) {
    const tests = testsIn(simplify(where, schema));
    const sourceOf = (key: string) => nativeCopyOf(schema, key) ?? key;
    const tested = tests.flatMap((test) =>
      test.op === "sql" || test.op === "range" ? keysRead(test).map(sourceOf) : test.key,
    );
    for (const key of [...tested, ...columns.map(sourceOf)]) {
      const stored = schema.get(key)?.stored;
      if (stored?.sql) return undefined;
      if (stored) names.add(stored.overflow ? "overflow" : stored.name);
    }
  }
  return names;
}

/** One SELECT for each way in which the parts store these columns. */
function unionSql(store: Store, parts: readonly PartEntry[], options: RelationOptions): Sql {
  const { columns, where: asked = true, foldRest } = options;
  const where = lessAnswered(asked, parts);
  // Leave the values inside the overflow column, because DuckDB would parse it again for each value
  // that is extracted.
  const carriesOverflow = columns.includes("overflow");
  const clauses = (schema: Schema): [select: string, where: Sql] => [
    columns
      .map((key) => {
        const folded = foldRest && key === "overflow";
        const source = carriesOverflow && schema.get(key)?.stored.overflow ? NO_COLUMNS : schema;
        const value = folded ? overflowSql(schema, new Set(columns)) : columnSql(source, key);
        return `${value} AS ${sqlName(key)}`;
      })
      .join(", ") || "1",
    predicateSql(simplify(where, schema), schema),
  ];
  if (parts.length === 0) return `SELECT ${clauses(NO_COLUMNS)[0]} WHERE false`;

  type Group = { select: string; filter: Sql; files: PartEntry[]; schemas: Schema[] };
  const bySchema = new Map<Schema, Group>();
  const bySql = new Map<string, Group>();
  for (const part of parts) {
    const schema = schemaOf(part);
    if (!bySchema.has(schema)) {
      const [select, filter] = clauses(schema);
      const text = select + textOf(filter, () => []);
      const group = bySql.get(text) ?? { select, filter, files: [], schemas: [] };
      group.schemas.push(schema);
      bySql.set(text, group);
      bySchema.set(schema, group);
    }
    bySchema.get(schema)!.files.push(part);
  }
  return unionAll(
    [...bySql.values()].map(({ select, filter, files, schemas }) => {
      const scan = {
        store,
        parts: files,
        mayNeed: mayHold(asked),
        columns: storedColumnsRead(schemas, { ...options, where }),
      };
      return SQL`SELECT ${select} FROM ${readParquetSql(scan)} WHERE ${filter}`;
    }),
  );
}

/** As a balanced tree, because a long chain would pass DuckDB's limit on depth. */
export function unionAll(selects: readonly Sql[]): Sql {
  if (selects.length === 1) return selects[0]!;
  const half = selects.length >> 1;
  return SQL`(${unionAll(selects.slice(0, half))})\nUNION ALL (${unionAll(selects.slice(half))})`;
}

/** The parts that may match, and the retractions that may cancel their rows. */
export function relevantRows(rows: LiveRows, where: Predicate = true): LiveRows {
  const parts = prune(rows.parts, where);
  const retractions = rows.retractions.filter((retraction) =>
    parts.some((part) => pathsOverlap(part.paths, retraction.paths)),
  );
  return { parts, retractions };
}

/** A SELECT of the live rows that match, in no order. Times and durations are BIGINT. */
export function relationSql(store: Store, rows: LiveRows, options: RelationOptions): Sql {
  const { parts, retractions } = relevantRows(rows, options.where);
  if (retractions.length === 0) return unionSql(store, parts, options);
  const columns = [...new Set([...options.columns, ...RETRACTION_KEYS])];
  const select = options.columns.map((key) => `written.${sqlName(key)}`).join(", ") || "1";
  return SQL`SELECT ${select} FROM (${unionSql(store, parts, { ...options, columns })}) written
    ANTI JOIN (${unionSql(store, retractions, { columns: RETRACTION_KEYS })}) cancelled
    ON ${sameWriteSql("written", "cancelled")}`;
}
