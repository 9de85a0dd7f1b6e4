/** Writes sources again under a new path, or with new path attrs, without opening their files. */

import { allowsFeatures } from "../catalog/format.js";
import { archiveKey, writePatternFile } from "../catalog/saved-patterns.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { storedRecords } from "../encode/records-from-rows.js";
import { allOf, not, type Predicate } from "../engine/predicate.js";
import { sortedBatches } from "../engine/sorted.js";
import type { StoredRecord } from "../model/record.js";
import { FOLDER_FORMATS } from "../scan/format-traits.js";
import { commitScan } from "./commit-scan.js";
import { type Comparison, frozenRows, pathsSql, rowsOfArchive } from "./comparison.js";
import type { Job } from "./job.js";

/** Drops the sources that have gone and follows the renamed ones, in one commit. */
export async function dropAndFollow(job: Job, snapshot: Snapshot, comparison: Comparison) {
  async function* renamed(): AsyncIterable<StoredRecord[]> {
    for await (const records of recordsOf(job, snapshot, pathIn(comparison.followedSql()))) {
      const paths = await comparison.newPaths(new Set(records.map((each) => each.source_path)));
      yield records.map((record) => withPath(job, record, paths.get(record.source_path)!));
    }
  }
  await commitScan(job, { records: renamed(), retract: () => comparison.goneSql(job.baseUri) });
}

/** Gives every source of the archive the new pattern's attrs, and only then saves the pattern. */
export async function adoptPattern(job: Job, pattern: string): Promise<void> {
  const { catalog, baseUri } = job;
  const snapshot = catalog.lastSeen;
  const frozen = pathsSql(
    catalog.store,
    snapshot,
    allOf([rowsOfArchive(baseUri), frozenRows(snapshot)]),
  );
  async function* restated(): AsyncIterable<StoredRecord[]> {
    for await (const records of recordsOf(job, snapshot, not(pathIn(frozen)))) {
      yield records
        .map((record) => [record, withPath(job, record, record.source_path)] as const)
        .filter(([before, after]) => attrsText(before) !== attrsText(after))
        .map(([, after]) => after);
    }
  }
  await commitScan(job, { records: restated() });
  if (!allowsFeatures(snapshot.format)) return writePatternFile(catalog.store, baseUri, pattern);
  const featureChanges = { path_patterns: new Map([[archiveKey(baseUri), pattern]]) };
  await catalog.commit(() => ({ operation: job.operation, featureChanges }));
}

const attrsText = ({ path_attrs = {} }: StoredRecord) =>
  JSON.stringify(Object.entries(path_attrs).sort());

function withPath({ pathAttrs }: Job, record: StoredRecord, path: string): StoredRecord {
  const isFolder = FOLDER_FORMATS.includes(record.source_format ?? "");
  const path_attrs = record.source_status ? undefined : pathAttrs(path, isFolder);
  return { ...record, source_path: path, path_attrs };
}

const pathIn = (sql: string): Predicate => ({
  op: "sql",
  sql: (column) => `${column("source_path")} IN (${sql})`,
});

async function* recordsOf({ catalog, baseUri }: Job, snapshot: Snapshot, chosen: Predicate) {
  const where = allOf([rowsOfArchive(baseUri), chosen]);
  for await (const batch of sortedBatches(catalog.store, snapshot, { where })) {
    yield storedRecords(batch);
  }
}
