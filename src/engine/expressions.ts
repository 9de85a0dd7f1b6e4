/** SQL for columns and predicates, in terms of one part's stored columns. */

import type { Schema, SchemaColumn } from "../encode/schema.js";
import { earlier, later } from "../model/interval.js";
import { roleOf, TIMESTAMP_COPIES } from "../model/keys.js";
import { TIME_MAX, TIME_MIN } from "../model/time.js";
import type { TypeName, Value } from "../model/types.js";
import { keysRead, type Predicate } from "./predicate.js";
import { joinSql, SQL, type Sql, sqlName, sqlText } from "./sql.js";

export const SQL_TYPES: Record<TypeName, string> = {
  str: "VARCHAR",
  json: "VARCHAR",
  bool: "BOOLEAN",
  float: "DOUBLE",
  int: "BIGINT",
  time: "BIGINT",
  duration: "BIGINT",
  timestamp: "TIMESTAMP_NS",
};

function storedSql({ stored, role }: SchemaColumn): string {
  if (stored.sql) return stored.sql;
  if (!stored.overflow) return sqlName(stored.name);
  return `json_extract_string("overflow", ${sqlText(`/${role.key}`)})::${SQL_TYPES[role.type]}`;
}

/** A time's values, and ranges of them, are read from its native copy, which decodes three times as fast. */
export function nativeCopyOf(schema: Schema, key: string): string | undefined {
  const copy = TIMESTAMP_COPIES.get(key);
  return copy && schema.has(copy) ? copy : undefined;
}

/** DuckDB takes the two ends of 64 bits for infinities, so it is kept just outside the valid times. */
const timestampSql = (time: Value): string =>
  `make_timestamp_ns(${earlier(later(time as bigint, TIME_MIN - 1n), TIME_MAX + 1n)})`;

/** A column's value, whatever its version, and null if the part lacks it. */
export function columnSql(schema: Schema, key: string): string {
  const column = schema.get(key);
  if (!column) return `NULL::${SQL_TYPES[roleOf(key).type]}`;
  const copy = nativeCopyOf(schema, key);
  return copy ? `epoch_ns(${sqlName(copy)})` : decodedSql(column);
}

export const decodedSql = (column: SchemaColumn): string =>
  column.type.codec?.decodeSql(storedSql(column)) ?? storedSql(column);

function literalSql(value: Value, { type }: SchemaColumn): string {
  if (typeof value === "string") return sqlText(value);
  if (typeof value === "bigint") return type.codec!.literalSql(value);
  return typeof value === "number" ? `'${value}'::DOUBLE` : String(value);
}

/** For a predicate already simplified for this schema. It compares stored values, undecoded. */
export function predicateSql(predicate: Predicate, schema: Schema): Sql {
  if (typeof predicate === "boolean") return String(predicate);
  if ("terms" in predicate) {
    const isCostly = (term: Predicate): number => +(typeof term === "object" && term.op === "sql");
    const terms = predicate.terms.toSorted((a, b) => isCostly(a) - isCostly(b));
    const operator = ` ${predicate.op.toUpperCase()} `;
    return SQL`(${joinSql(
      terms.map((term) => predicateSql(term, schema)),
      operator,
    )})`;
  }
  if (predicate.op === "not") {
    const { term } = predicate;
    if (typeof term === "object" && term.op === "present") {
      return `${storedSql(schema.get(term.key)!)} IS NULL`;
    }
    return SQL`NOT coalesce(${predicateSql(term, schema)}, false)`;
  }
  if (predicate.op === "sql") {
    const declared = keysRead(predicate);
    const column = (key: string): string => {
      if (!declared.includes(key)) throw new TypeError(`A test reads ${key} without saying so.`);
      return columnSql(schema, key);
    };
    return SQL`(${predicate.sql(column)})`;
  }
  const column = schema.get(predicate.key)!;
  const stored = storedSql(column);
  if (predicate.op === "present") return `${stored} IS NOT NULL`;
  if (predicate.op === "in") {
    return `${stored} IN (${predicate.values.map((value) => literalSql(value, column)).join(", ")})`;
  }
  const copy = nativeCopyOf(schema, predicate.key);
  const compared = copy ? sqlName(copy) : stored;
  const literal = (value: Value) => (copy ? timestampSql(value) : literalSql(value, column));
  const tests = [
    predicate.min !== undefined && `${compared} >= ${literal(predicate.min)}`,
    predicate.max !== undefined && `${compared} <= ${literal(predicate.max)}`,
    // DuckDB puts NaN above infinity, while Parquet's statistics leave it out.
    column.type.layout === "float" && `NOT isnan(${stored})`,
  ].filter(Boolean);
  return `(${tests.join(" AND ") || `${compared} IS NOT NULL`})`;
}
