/** Writes renamed sources again under their new paths, without opening their files. */

import { correctionsInForce } from "../../catalog/features/corrections.js";
import { savedPattern } from "../../catalog/saved-patterns.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import { checkBytes } from "../../compaction/verify/checksums.js";
import { applyAfresh, rowsCorrectedBy } from "../../corrections/apply.js";
import { withOwnValues } from "../../encode/own-values.js";
import { overlapping, pathRanges } from "../../encode/paths.js";
import { storedRecords } from "../../encode/records/records-from-rows.js";
import { type RowBatch, type TextVector, textVector, valueAt } from "../../encode/records/rows.js";
import type { PartEntry } from "../../encode/summary.js";
import { allOf, type Predicate } from "../../engine/predicate.js";
import { sortedBatches } from "../../engine/sorted.js";
import type { StoredRecord } from "../../model/record.js";
import { pathAttrsFor } from "../../scan/path-attrs.js";
import { oncePerTopic, type ScanWarning } from "../../scan/warnings.js";
import { rowsOfArchive } from "../archive-rows.js";
import type { Comparison } from "../comparison.js";
import type { Job } from "../job.js";
import { withPathAttrs } from "../row-attrs.js";
import { keptAfterMove } from "./kept-corrections.js";

/**
 * A rule that selects by path stops applying to a file that has been moved. Warns of that, since it
 * may not be meant.
 */
async function* lostCorrections(
  snapshot: Snapshot,
  { before, renamed }: Record<"before" | "renamed", RowBatch>,
): AsyncIterable<ScanWarning> {
  const rules = correctionsInForce(snapshot);
  const after = await applyAfresh(rules, renamed, () => {});
  for (const { id } of rules) {
    const kept = rowsCorrectedBy(after, id);
    const row = rowsCorrectedBy(before, id).findIndex((had, at) => had > kept[at]!);
    if (row < 0) continue;
    const [from, path] = [before, renamed].map(
      ({ columns }) => valueAt(columns.get("source_path"), row) as string,
    );
    const message =
      `correction ${id} no longer takes ${from}, now that it is ${path}, and perhaps other files. ` +
      "If it should, run `spoolhouse correct` for the new paths.";
    yield { topic: `correction:${id}`, path: path!, message };
  }
}

export async function* renamedRecords(
  { catalog: { store }, baseUri, options }: Job,
  comparison: Comparison,
): AsyncIterable<StoredRecord[]> {
  const { snapshot } = comparison;
  const isFollowed: Predicate = {
    op: "sql",
    key: "source_path",
    sql: (column) => `${column("source_path")} IN (${comparison.followedSql()})`,
  };
  const where = allOf([rowsOfArchive(baseUri), isFollowed]);
  const warn = oncePerTopic(options);
  const kept = keptAfterMove(snapshot);
  const checked = new Set<PartEntry>();
  for await (const before of sortedBatches(store, snapshot, { where })) {
    const own = withOwnValues(before);
    const old = own.columns.get("source_path") as TextVector;
    const sources = overlapping(
      [...snapshot.parts, ...snapshot.retractions],
      [{ paths: pathRanges(old.dictionary) }],
    );
    await checkBytes(
      store,
      sources.filter((part) => !checked.has(part)),
    );
    for (const part of sources) checked.add(part);
    const paths = await comparison.newPaths(new Set(old.dictionary));
    const moved = { ...old, dictionary: old.dictionary.map((path) => paths.get(path)!) };
    const batch = { ...own, columns: new Map(own.columns).set("source_path", moved) };
    if (own !== before) {
      const corrected = storedRecords(before);
      const lists = storedRecords(own).map((record, row) =>
        kept({ ...record, correction_ids: corrected[row]!.correction_ids }),
      );
      batch.columns.set(
        "kept_corrections",
        textVector(batch.rows, (row) => (lists[row] ? JSON.stringify(lists[row]) : null)),
      );
      const pathAttrs = pathAttrsFor(await savedPattern(store, snapshot, baseUri));
      const renamed = withPathAttrs(batch, pathAttrs).batch;
      for await (const warning of lostCorrections(snapshot, { before, renamed })) warn(warning);
    }
    yield storedRecords(batch);
  }
}
