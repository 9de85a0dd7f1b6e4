import { overlapping } from "../../encode/paths.js";
import type { PartEntry } from "../../encode/summary.js";
import { queryRows } from "../../engine/duckdb.js";
import { type LiveRows, relationSql, unionAll } from "../../engine/relation.js";
import { RETRACTION_KEYS, sameWriteSql } from "../../engine/sources.js";
import { SQL } from "../../engine/sql.js";
import { PART_ROWS } from "../../model/limits.js";
import type { Store } from "../../store/store.js";

/** Each part is a branch of the query, and DuckDB is slow to plan thousands. */
const PARTS_A_QUERY = 128;
/** The join holds its smaller side in memory, and the retractions may be any size. */
const ROWS_A_QUERY = 4 * PART_ROWS;

/** Counts the rows that retractions cancel. While those stay the same, it reads a part only once. */
export class CancelledRows {
  readonly #store: Store;
  #retractions = "";
  #byFile = new Map<string, number>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** For each part that has any. */
  async count({ parts, retractions }: LiveRows): Promise<Map<PartEntry, number>> {
    const files = String(retractions.map(({ file }) => file));
    if (files !== this.#retractions) [this.#retractions, this.#byFile] = [files, new Map()];
    const unread = parts.filter(({ file }) => !this.#byFile.has(file));
    const found = await countCancelled(this.#store, { parts: unread, retractions });
    for (const part of unread) this.#byFile.set(part.file, found.get(part) ?? 0);
    const counts = parts.map((part) => [part, this.#byFile.get(part.file)!] as const);
    return new Map(counts.filter(([, rows]) => rows > 0));
  }

  /**
   * Records that these parts have no cancelled rows, since they were written after the latest
   * retractions.
   */
  noteClean(parts: readonly PartEntry[]): void {
    for (const { file } of parts) this.#byFile.set(file, 0);
  }
}

async function countCancelled(
  store: Store,
  { parts, retractions }: LiveRows,
): Promise<Map<PartEntry, number>> {
  const sourcesSql = (files: readonly PartEntry[]) =>
    relationSql(store, { parts: files, retractions: [] }, { columns: RETRACTION_KEYS });
  const cancelled = new Map<PartEntry, number>();
  for (const some of queryGroups(parts)) {
    const written = some.map((part, i) => SQL`SELECT *, ${i} AS part FROM (${sourcesSql([part])})`);
    const counts = await queryRows<{ part: number; rows: bigint }>(
      store,
      SQL`SELECT part, count(*) AS rows FROM (${unionAll(written)}) AS written
       SEMI JOIN (${sourcesSql(overlapping(retractions, some))}) AS retracted
         ON ${sameWriteSql("written", "retracted")}
       GROUP BY part`,
    );
    for (const { part, rows } of counts) cancelled.set(some[part]!, Number(rows));
  }
  return cancelled;
}

function* queryGroups(parts: readonly PartEntry[]): Iterable<PartEntry[]> {
  let group: PartEntry[] = [];
  let rows = 0;
  for (const part of parts) {
    group.push(part);
    rows += part.rows;
    if (group.length < PARTS_A_QUERY && rows < ROWS_A_QUERY) continue;
    yield group;
    [group, rows] = [[], 0];
  }
  if (group.length > 0) yield group;
}
