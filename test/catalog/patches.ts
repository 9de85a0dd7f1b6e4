/** Small batches to write, and a plain way to see what a snapshot holds. */
import type { Catalog } from "../../src/catalog/catalog.js";
import type { Snapshot } from "../../src/catalog/snapshot.js";
import type { RecordInput } from "../../src/encode/record.js";
import { queryRows } from "../../src/engine/duckdb.js";
import { relationSql } from "../../src/engine/relation.js";
import type { Store } from "../../src/store/store.js";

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
  return `FROM (${live}) WHERE source_path IN ('${paths.join("', '")}')`;
};
