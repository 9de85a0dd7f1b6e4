/** `reconcile --copied`: gives rows the mtimes of their files' copies, and changes nothing else. */
import { type RowBatch, rowRange, setValue, takeRows, valueAt } from "../../encode/records/rows.js";
import { prune } from "../../engine/predicate.js";
import { partRewriter, publishing } from "../../write/rewrites.js";
import { rowsOfArchive } from "../archive-rows.js";
import type { Comparison } from "../comparison.js";
import type { Job } from "../job.js";

/** The rows keep their batch, so a source that was written again meanwhile is left alone. */
export async function acceptCopies(
  { catalog, baseUri, under, operation }: Job,
  comparison: Comparison,
): Promise<void> {
  async function edit(batch: RowBatch) {
    const [bases, paths, batches, mtimes] = ["base_uri", "source_path", "batch", "mtime_ns"].map(
      (key) => batch.columns.get(key),
    );
    if (!mtimes || paths?.layout !== "text") return { batch, changedRows: 0 };
    const copies = await comparison.list.copiesAmong(paths.dictionary);
    const edited = takeRows(mtimes, rowRange(0, batch.rows));
    let changedRows = 0;
    for (let row = 0; row < batch.rows; row++) {
      const copy = copies.get(valueAt(paths, row) as string);
      const isCompared =
        copy?.batch === valueAt(batches, row) && valueAt(bases, row) === (baseUri ?? null);
      if (!isCompared) continue;
      setValue(edited, row, copy.mtime);
      changedRows++;
    }
    return {
      batch: { ...batch, columns: new Map(batch.columns).set("mtime_ns", edited) },
      changedRows,
    };
  }
  const rewrite = partRewriter(catalog);
  await catalog.commit(async (snapshot) => {
    const parts = prune(snapshot.parts, rowsOfArchive(baseUri, under));
    const rewritten = await rewrite(snapshot, { parts, conditions: "", edit });
    return rewritten.changedRows > 0 ? { operation, ...publishing(rewritten) } : undefined;
  }, comparison.snapshot);
}
