/** SQL that matches rows by their source. Arguments name the two relations of a join. */

import { SQL, type Sql } from "./sql.js";

/** The columns of a file of retractions. */
export const RETRACTION_KEYS = ["base_uri", "source_path", "batch"];

export const sameSourceSql = (a: string, b: string): string =>
  `${a}.source_path = ${b}.source_path AND ${a}.base_uri IS NOT DISTINCT FROM ${b}.base_uri`;

/** The same source as one batch wrote it, which is what a retraction cancels. */
export const sameWriteSql = (a: string, b: string): string =>
  `${a}.batch = ${b}.batch AND ${sameSourceSql(a, b)}`;

/** True for a row of `live` that matches one of those that `sql` gives. */
export const sourceIsIn = (sql: Sql, match = sameSourceSql): Sql =>
  SQL`EXISTS (SELECT 1 FROM (${sql}) AS other WHERE ${match("other", "live")})`;
