/**
 * Commits a scan, leaving out the sources that other writers changed while it ran. See "Scans" in
 * spec/log.md.
 */

import { savedPattern } from "../catalog/saved-patterns.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { compactIfCrowded } from "../compaction/compact/compact.js";
import { withOwnValues } from "../encode/own-values.js";
import { overlapping } from "../encode/paths.js";
import { type RowBatch, rowRange, takeBatch, valueAt } from "../encode/records/rows.js";
import type { PartEntry } from "../encode/summary.js";
import { queryRows } from "../engine/duckdb.js";
import { allOf, oneOf, present, prune } from "../engine/predicate.js";
import { relationSql } from "../engine/relation.js";
import { SQL, type Sql } from "../engine/sql.js";
import { SpoolhouseError } from "../errors.js";
import type { StoredRecord } from "../model/record.js";
import { ROOT } from "../scan/archive.js";
import { pathAttrsFor } from "../scan/path-attrs.js";
import { quoted } from "../wording.js";
import { type Batch, type BatchResult, writeBatch } from "../write/batch.js";
import { addedBetween, hasNewInvalidSets } from "../write/retract.js";
import { checkValidSet } from "../write/sets.js";
import { type StagedParts, setsOf } from "../write/staged-parts.js";
import { frozenRows, pathsSql, rowsOfArchive } from "./archive-rows.js";
import type { Comparison } from "./comparison.js";
import type { Job } from "./job.js";
import { pathAttrsOf, withPathAttrs } from "./row-attrs.js";

export interface ScanBatch {
  /** They get their path attrs here. */
  records: Iterable<StoredRecord[]> | AsyncIterable<StoredRecord[]>;
  /** Also retract the sources that have gone. */
  dropGone?: boolean;
}

/** Commits, and then compacts if small parts have piled up. */
export async function commitScan(
  job: Job,
  comparison: Comparison,
  { records, dropGone }: ScanBatch,
): Promise<BatchResult> {
  const { catalog, operation, options, baseUri } = job;
  const pattern = await savedPattern(catalog.store, catalog.lastSeen, baseUri);
  const result = await writeBatch(catalog, {
    records: withAttrsOf(pattern, records),
    stored: true,
    operation,
    encodings: options.encodings,
    onWarning: (message) =>
      options.onWarning?.({ topic: message, path: job.under ?? ROOT, message }),
    start: comparison.snapshot,
    revise: reviser(job, comparison, pattern),
    // The sources that have gone are named together with their batches, so parts added since cannot
    // hold more of them.
    retract: (snapshot, isAddition) =>
      dropGone && !isAddition ? goneSql(job, comparison, snapshot) : undefined,
  });
  await compactIfCrowded(catalog).catch((error) => {
    if (!(error instanceof SpoolhouseError)) throw error;
    // Another job is compacting the same parts.
    if (error.code === "conflict") return;
    const message = `Version ${result.version} is committed, but compaction failed. ${error.message}`;
    throw new SpoolhouseError(error.code, message, { cause: error });
  });
  return result;
}

async function* withAttrsOf(pattern: string, chunks: ScanBatch["records"]) {
  const pathAttrs = pathAttrsFor(pattern);
  for await (const records of chunks) {
    for (const record of records) record.path_attrs = pathAttrsOf(pathAttrs, record);
    yield records;
  }
}

function goneSql({ catalog, baseUri }: Job, comparison: Comparison, snapshot: Snapshot): Sql {
  const gone = comparison.goneSql(baseUri);
  if (!hasNewInvalidSets(comparison.snapshot, snapshot)) return gone;
  const frozen = pathsSql(
    catalog.store,
    snapshot,
    allOf([rowsOfArchive(baseUri), frozenRows(snapshot)]),
  );
  return SQL`FROM (${gone}) ANTI JOIN (${frozen}) USING (source_path)`;
}

/** Brings the staged rows in line with each attempt's snapshot, looking only at what is new in it. */
function reviser(job: Job, comparison: Comparison, firstPattern: string): Batch["revise"] {
  const { catalog, baseUri, options } = job;
  let checked = comparison.snapshot;
  let applied: string | undefined = firstPattern;
  return async (snapshot: Snapshot, staged: StagedParts) => {
    if (options.set !== undefined && snapshot.invalidSets.has(options.set)) {
      checkValidSet((await catalog.ledger(snapshot)).sets, options.set);
    }
    const changed = hasNewInvalidSets(checked, snapshot)
      ? snapshot
      : addedBetween(checked, snapshot);
    await checkNoneJoinedSets(job, comparison, { ...snapshot, parts: changed.parts });
    for (const part of staged.entries) {
      const rivals = overlapping(changed.parts, [part]);
      const paths = await pathsToLeave(job, comparison, { ...snapshot, parts: rivals }, part);
      if (paths.size > 0) await staged.edit(part, (batch) => without(paths, batch));
    }
    checked = snapshot;

    const pattern = await savedPattern(catalog.store, snapshot, baseUri);
    if (pattern === applied) return;
    // If this attempt fails part-way, the parts have a mix of patterns.
    applied = undefined;
    const pathAttrs = pathAttrsFor(pattern);
    for (const part of staged.entries) {
      await staged.edit(part, (batch) => withPathAttrs(withOwnValues(batch), pathAttrs).batch);
    }
    applied = pattern;
  };
}

/**
 * Refuses the scan if one of its sources has joined a set meanwhile, since its new rows would take
 * it out again.
 */
async function checkNoneJoinedSets(
  { catalog: { store }, baseUri }: Job,
  comparison: Comparison,
  added: Snapshot,
) {
  const where = allOf([rowsOfArchive(baseUri), present("set")]);
  if (prune(added.parts, where).length === 0) return;
  const inSets = relationSql(store, added, { columns: ["source_path", "batch"], where });
  const [joined] = await queryRows<{ source_path: string }>(
    store,
    SQL`FROM (${inSets}) SEMI JOIN (${comparison.inNoSetSql()}) USING (source_path, batch) LIMIT 1`,
  );
  if (!joined) return;
  throw new SpoolhouseError(
    "conflict",
    `${quoted(joined.source_path)} was put in a set while this scan ran. Run the scan again.`,
  );
}

/** The sources of a staged part that someone else has written, or invalidated, since the comparison. */
async function pathsToLeave(
  { catalog: { store }, baseUri }: Job,
  comparison: Comparison,
  rivals: Snapshot,
  part: PartEntry,
): Promise<Set<string>> {
  const invalidSets = setsOf(part).filter((set) => rivals.invalidSets.has(set));
  if (rivals.parts.length + invalidSets.length === 0) return new Set();
  const staged = { parts: [part], retractions: [] };
  const inArchive = rowsOfArchive(baseUri);
  const written = relationSql(store, rivals, {
    columns: ["source_path", "batch"],
    where: inArchive,
  });
  const ofStaged = (sql: Sql) =>
    SQL`FROM (${sql}) SEMI JOIN (${pathsSql(store, staged)}) USING (source_path)`;
  const rows = await queryRows<{ source_path: string }>(
    store,
    SQL`SELECT source_path FROM (${ofStaged(written)})
       ANTI JOIN (${ofStaged(comparison.replacedSql())}) USING (source_path, batch)
     UNION (${ofStaged(pathsSql(store, rivals, allOf([inArchive, frozenRows(rivals)])))})
     UNION (${pathsSql(store, staged, oneOf("set", invalidSets))})`,
  );
  return new Set(rows.map((row) => row.source_path));
}

function without(paths: ReadonlySet<string>, batch: RowBatch): RowBatch {
  const column = batch.columns.get("source_path");
  const kept = rowRange(0, batch.rows).filter((row) => !paths.has(valueAt(column, row) as string));
  return kept.length === batch.rows ? batch : takeBatch(batch, kept);
}
