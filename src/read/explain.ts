/** What a query reads. It is run, so that the bytes are measured and not guessed. */

import { distinctSchemas, type SchemaColumn, schemaOf } from "../encode/schema.js";
import type { PartEntry, PartSummary } from "../encode/summary.js";
import { Database, queryRows, streamChunks } from "../engine/duckdb.js";
import { prune } from "../engine/predicate.js";
import { relevantRows } from "../engine/relation.js";
import { type FilteredParts, sortedQueries } from "../engine/sorted.js";
import { checkPartsIn } from "../engine/sound-parts.js";
import { partSql, sqlName } from "../engine/sql.js";
import { valueToText } from "../model/types.js";
import { chooseColumns, keysFor } from "./patch-table.js";
import type { Resolved } from "./query.js";

export interface Explanation {
  parts: number;
  /** Those that the log's bounds do not rule out. */
  parts_kept: number;
  /** In the parts that were kept. */
  row_groups: number;
  /** Those that their statistics do not rule out. */
  row_groups_kept: number;
  /** The distinct stored columns of the parts that were kept. */
  columns: number;
  columns_read: string[];
  retraction_parts_read: number;
  /** The size of every part. */
  bytes: number;
  /** What DuckDB asked of the file system or S3, with nothing cached. */
  bytes_fetched: number;
  rows: number;
}

type Statistics = { id: bigint; name: string; min: string | null; max: string | null };

/** A statistic, as DuckDB prints it, in the form of a bound in the log. */
function toBound(text: string | null | undefined, { type, stored }: SchemaColumn): string | null {
  if (text == null || stored.overflow || type.type === "timestamp") return null;
  if (type.codec?.physical !== "FIXED_LEN_BYTE_ARRAY") return text;
  const bytes = text.replace(/\\x(..)/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return valueToText(type.codec.decode(Buffer.from(bytes, "latin1"))[0]!, type);
}

/** Each row group as if it were a part, so that the same rules prune it. */
async function rowGroupsOf({ store }: FilteredParts, part: PartEntry): Promise<PartSummary[]> {
  const statistics = await queryRows<Statistics>(
    store,
    `SELECT row_group_id AS id, path_in_schema AS name, stats_min_value AS min,
      stats_max_value AS max FROM parquet_metadata(${partSql(store, part)})`,
  );
  const groups: Map<string, Statistics>[] = [];
  for (const row of statistics) {
    groups[Number(row.id)] = (groups[Number(row.id)] ?? new Map()).set(row.name, row);
  }
  const columns = [...schemaOf(part).values()];
  return groups.map((group) => {
    const bounds = (end: "min" | "max"): (string | null)[] =>
      columns.map((column) => toBound(group.get(column.stored.name)?.[end], column));
    const { min, max } = group.get("source_path")!;
    const paths: PartSummary["paths"] = min !== null && max !== null ? [[min, max]] : part.paths;
    return { ...part, min: bounds("min"), max: bounds("max"), paths };
  });
}

async function run(
  perIndex: readonly FilteredParts[],
  queries: readonly string[],
  limit = Infinity,
) {
  const database = new Database();
  const connection = await database.connect(perIndex.map((filtered) => filtered.store));
  try {
    await connection.run("CALL enable_logging('FileSystem')");
    let rows = 0;
    for (const sql of queries) {
      if (rows >= limit) break;
      await checkPartsIn(
        perIndex.map(({ store }) => store),
        sql,
      );
      for await (const chunk of streamChunks(connection, await connection.stream(sql), sql)) {
        rows += chunk.rowCount;
      }
    }
    const read = await connection.runAndReadAll(
      "SELECT sum(bytes) FROM duckdb_logs_parsed('FileSystem') WHERE op = 'READ'",
    );
    return { bytes_fetched: Number(read.value(0, 0)), rows: Math.min(rows, limit) };
  } finally {
    connection.closeSync();
    await database.close();
  }
}

/** For a read of these columns; by default all. */
export async function explain(
  resolved: Resolved,
  wanted?: readonly string[],
): Promise<Explanation> {
  const { perIndex, limit } = resolved;
  const keys = wanted && keysFor(chooseColumns(resolved, wanted));
  const queries = Array.from(sortedQueries(perIndex, { columns: keys, limit }), ({ sql }) => sql);
  const kept = perIndex.map((filtered) => ({
    ...filtered,
    ...relevantRows(filtered, filtered.where),
  }));
  let rowGroups = 0;
  let rowGroupsKept = 0;
  for (const filtered of kept) {
    for (const part of filtered.parts) {
      const groups = await rowGroupsOf(filtered, part);
      rowGroups += groups.length;
      rowGroupsKept += prune(groups, filtered.where).length;
    }
  }
  const parts = kept.flatMap((filtered) => filtered.parts);
  const stored = new Set(
    distinctSchemas(parts)
      .flatMap((schema) => [...schema.values()])
      .flatMap(({ stored }) => (stored.overflow ? [] : [stored.name])),
  );
  const sql = queries.join("\n").replace(/ AS "[^"]*"/g, "");
  const all = perIndex.flatMap(({ snapshot }) => snapshot.parts);
  return {
    parts: all.length,
    parts_kept: parts.length,
    row_groups: rowGroups,
    row_groups_kept: rowGroupsKept,
    columns: stored.size,
    columns_read: [...stored].filter((name) => sql.includes(sqlName(name))),
    retraction_parts_read: kept.flatMap((filtered) => filtered.retractions).length,
    bytes: all.reduce((sum, part) => sum + part.bytes, 0),
    ...(await run(perIndex, queries, limit)),
  };
}
