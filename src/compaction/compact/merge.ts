/** Writes the files that a step of compaction adds. */

import type { Catalog } from "../../catalog/catalog.js";
import { encodeRows } from "../../encode/parts.js";
import type { PartEntry } from "../../encode/summary.js";
import { queryBatches } from "../../engine/duckdb.js";
import { type LiveRows, relationSql } from "../../engine/relation.js";
import { sortedBatches } from "../../engine/sorted.js";
import { RETRACTION_KEYS, sameWriteSql } from "../../engine/sources.js";
import { SQL } from "../../engine/sql.js";
import { SpoolhouseError } from "../../errors.js";
import { PART_ROWS } from "../../model/limits.js";
import type { Encodings } from "../../model/types.js";
import { counted } from "../../wording.js";

export interface Merge extends LiveRows {
  liveRows: number;
}

interface MergeOptions {
  encodings: Encodings | undefined;
  partRows?: number | undefined;
  signal?: AbortSignal | undefined;
  onRows(rowsWritten: number): void;
}

export async function writeMerges(
  catalog: Catalog,
  merges: readonly Merge[],
  { encodings, partRows, signal, onRows }: MergeOptions,
): Promise<PartEntry[]> {
  const { store } = catalog;
  const written: PartEntry[] = [];
  let rows = 0;
  try {
    for (const merge of merges) {
      const before = rows;
      for await (const part of encodeRows(sortedBatches(store, merge), { encodings, partRows })) {
        signal?.throwIfAborted();
        // A part that only reached the caller's smaller row limit is not full, so a later
        // compaction may still merge it.
        if (part.summary.rows === partRows && partRows < PART_ROWS) delete part.summary.full;
        written.push(await catalog.storePart(part));
        rows += part.summary.rows;
        onRows(rows);
      }
      if (rows - before !== merge.liveRows) throw miscounted(merge, rows - before);
    }
    signal?.throwIfAborted();
  } catch (error) {
    // No commit has been tried, so nothing can refer to these. If this fails, vacuum deletes them.
    await store.delete(written.map(({ file }) => file)).catch(() => {});
    throw error;
  }
  return written;
}

function miscounted({ parts, liveRows }: Merge, rows: number): SpoolhouseError {
  return new SpoolhouseError(
    "damaged",
    `Merging ${counted(parts.length, "part")} gave ${counted(rows, "row")} where the log promises ` +
      `${liveRows}. They were left as they are; \`spoolhouse verify\` lists all damage.`,
  );
}

/** Writes again, in as few files as will hold them, the retractions that cancel rows of `parts`. */
export async function mergeRetractions(
  catalog: Catalog,
  { parts, retractions }: LiveRows,
): Promise<PartEntry[]> {
  const { store } = catalog;
  const sourcesSql = (files: readonly PartEntry[]) =>
    relationSql(store, { parts: files, retractions: [] }, { columns: RETRACTION_KEYS });
  const sql = SQL`SELECT DISTINCT * FROM (${sourcesSql(parts)}) AS written
    SEMI JOIN (${sourcesSql(retractions)}) AS retracted ON ${sameWriteSql("written", "retracted")}`;
  const files: PartEntry[] = [];
  for await (const file of encodeRows(queryBatches(store, sql))) {
    files.push(await catalog.storePart(file, "retractions"));
  }
  return files;
}
