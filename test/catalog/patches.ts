/** Small batches to write, and a plain way to see what a snapshot holds. */
import { expect } from "vitest";
import type { AsOf } from "../../src/catalog/as-of.js";
import type { Catalog } from "../../src/catalog/catalog.js";
import { systemRuntime } from "../../src/catalog/runtime.js";
import type { Snapshot } from "../../src/catalog/snapshot.js";
import { queryRows } from "../../src/engine/duckdb.js";
import { relationSql } from "../../src/engine/relation.js";
import { SQL } from "../../src/engine/sql.js";
import type { ErrorCode } from "../../src/errors.js";
import type { RecordInput } from "../../src/model/record.js";
import type { Store } from "../../src/store/store.js";
import { type Batch, writeBatch } from "../../src/write/batch.js";

/** `count` patches of one source. `mark` tells which write they came from. */
export const patchesOf = (source_path: string, mark = "", count = 1): RecordInput[] =>
  Array.from({ length: count }, (_, id) => ({
    source_path,
    source_patch_id: String(id),
    source_format: mark,
  }));

/** Each live row as `path/patch=mark`, sorted. */
export async function rowsOf(store: Store, snapshot: Snapshot): Promise<string[]> {
  const columns = ["source_path", "source_patch_id", "source_format"];
  const rows = await queryRows(store, relationSql(store, snapshot, { columns }));
  return rows.map((row) => `${row.source_path}/${row.source_patch_id}=${row.source_format}`).sort();
}

/** For `Batch.retract`: every source with one of these paths. */
export const removing = (catalog: Catalog, paths: string[]) => (snapshot: Snapshot) => {
  const live = relationSql(catalog.store, snapshot, {
    columns: ["base_uri", "source_path", "batch"],
  });
  return SQL`FROM (${live}) WHERE source_path IN ('${paths.join("', '")}')`;
};

export const append = (catalog: Catalog, path: string, mark = "", batch: Batch = {}) =>
  writeBatch(catalog, { records: patchesOf(path, mark), ...batch });

export const rowsAt = async (catalog: Catalog, asOf?: AsOf) =>
  rowsOf(catalog.store, await catalog.snapshot(asOf));

/** Lengthens the log with commits that change nothing. */
export async function pad(catalog: Catalog, commits: number): Promise<void> {
  for (let i = 0; i < commits; i++) await catalog.commit(() => ({ operation: "pad" }));
}

export const DAY_NS = 86_400_000_000_000n;

/** A clock that is `days` behind the real one, until a test moves it. */
export function pastClock(days: number) {
  const clock = { days, now: () => systemRuntime.now() - BigInt(clock.days) * DAY_NS };
  return clock;
}

export const failure = (code: ErrorCode, message: RegExp) => ({
  code,
  message: expect.stringMatching(message),
});
