/** What a query reads. It is run, so that the bytes are measured and not guessed. */

import { distinctSchemas } from "../encode/schema.js";
import { currentSignal, Database, streamChunks } from "../engine/duckdb.js";
import { openSql, rowGroupsOf } from "../engine/parts/open.js";
import { prune } from "../engine/predicate.js";
import { relevantRows } from "../engine/relation.js";
import { sortedQueries } from "../engine/sorted.js";
import { type Sql, scansOf } from "../engine/sql.js";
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
  /** What is read from the disk, S3 or a web server, with nothing cached. */
  bytes_fetched: number;
  rows: number;
}

async function run(queries: readonly Sql[], limit = Infinity) {
  const database = new Database();
  const connection = await database.connect();
  try {
    await connection.run("CALL enable_logging('FileSystem')");
    let [rows, fetched] = [0, 0];
    for (const query of queries) {
      if (rows >= limit) break;
      const { text, remoteBytes, close } = await openSql(query, currentSignal());
      fetched += remoteBytes;
      try {
        for await (const chunk of streamChunks(connection, await connection.stream(text), text)) {
          rows += chunk.rowCount;
        }
      } finally {
        close();
      }
    }
    const read = await connection.runAndReadAll(
      "SELECT sum(bytes) FROM duckdb_logs_parsed('FileSystem') WHERE op = 'READ'",
    );
    return { bytes_fetched: fetched || Number(read.value(0, 0)), rows: Math.min(rows, limit) };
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
      const groups = await rowGroupsOf(filtered.store, part);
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
  const scans = queries.flatMap(scansOf);
  const all = perIndex.flatMap(({ snapshot }) => snapshot.parts);
  return {
    parts: all.length,
    parts_kept: parts.length,
    row_groups: rowGroups,
    row_groups_kept: rowGroupsKept,
    columns: stored.size,
    columns_read: [...stored].filter((name) =>
      scans.some(({ columns }) => columns?.has(name) ?? true),
    ),
    retraction_parts_read: kept.flatMap((filtered) => filtered.retractions).length,
    bytes: all.reduce((sum, part) => sum + part.bytes, 0),
    ...(await run(queries, limit)),
  };
}
