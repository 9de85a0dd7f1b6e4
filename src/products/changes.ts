/** The feed of changes: the patches that were added, removed or changed between two snapshots. */

import { randomBytes } from "node:crypto";
import { type AsOf, resolveAsOf } from "../catalog/as-of.js";
import { BEFORE_CREATION, type Snapshot } from "../catalog/snapshot.js";
import { patchRecords } from "../encode/records/records-from-rows.js";
import { type RowBatch, textVector, valueAt } from "../encode/records/rows.js";
import { cancellable, queryRows } from "../engine/duckdb.js";
import { allOf, type Predicate } from "../engine/predicate.js";
import { mergedBatches, ORIGIN } from "../engine/sorted.js";
import { SQL } from "../engine/sql.js";
import { invalidInput } from "../errors.js";
import type { PatchRecord } from "../model/record.js";
import { briefColumns, chooseColumns, keysFor } from "../read/patch-table.js";
import { resolveQuery } from "../read/pin-query.js";
import { type Query, type Resolved, visibleRows } from "../read/query.js";
import { flatten } from "../tables/flatten.js";
import type { Table } from "../tables/table.js";
import { IDENTITY, openDiffering, type Suspects, suspectRows, suspectsSql } from "./differences.js";
import { checkRowwise } from "./rowwise.js";

export type ChangeKind = "added" | "removed" | "changed";

/** A removed patch has the values that it had, and any other those that it has now. */
export type PatchChange = PatchRecord & { change: ChangeKind };

export interface ChangesOptions {
  /** The version, time or tag of the earlier snapshot. */
  since: AsOf;
}

interface Comparison {
  suspects: Suspects;
  /** It knows the names and columns of both snapshots. */
  resolved: Resolved;
}

/** The suspects that match a query, among two snapshots from `openDiffering`. */
export async function compareSnapshots(
  query: Query,
  pair: readonly [Snapshot, Snapshot],
): Promise<Comparison> {
  const both = { ...pair[1], parts: pair.flatMap(({ parts }) => parts) };
  const resolved = await resolveQuery({ ...query, snapshot: both, includeInvalid: true });
  const { store, where } = resolved.perIndex[0]!;
  const suspects = suspectRows(store, pair, (snapshot) =>
    allOf([visibleRows(snapshot, query.includeInvalid), where]),
  );
  return { suspects, resolved };
}

/** A patch that comes to match the selectors counts as added, and one that stops matching as removed. */
async function compareForFeed(query: Query, { since }: Partial<ChangesOptions> = {}) {
  if (since === undefined) throw invalidInput("Say since when: give a version, a time or a tag.");
  checkRowwise(query, "Changes are listed");
  const catalog = query.catalogs[0]!;
  const after = query.snapshot ?? (await catalog.outline(query.asOf));
  // Everything is new since a time at which the index did not exist.
  const version = Math.max(0, await resolveAsOf(catalog.log, catalog.lastSeen, since));
  if (version > after.version) {
    throw invalidInput(
      `Changes run forwards, but version ${version} is later than version ${after.version}.`,
    );
  }
  // Version 0 is empty, so it can be compared with even after vacuum has given it up.
  const before = version === 0 ? BEFORE_CREATION : await catalog.outline(version);
  return compareSnapshots(query, await openDiffering(catalog, before, after));
}

const CHANGE = "change";

/** In time order. Each batch has the column `change` besides the stored ones. */
async function* changeBatches(
  { before, after }: Suspects,
  columns?: readonly string[],
): AsyncIterable<RowBatch> {
  const store = [...before, ...after][0]?.store;
  if (!store) return;
  // The rows are read in slices, and each slice looks up the same verdicts.
  const table = `changes_${randomBytes(8).toString("hex")}`;
  const isCompared = before.length > 0 && after.length > 0;
  const having = (change: ChangeKind): Predicate => {
    if (!isCompared) return change !== "changed";
    const sql = (column: (key: string) => string) =>
      `EXISTS (FROM ${table} WHERE verdict = '${change}' AND path = ${column("source_path")}
        AND patch = ${column("source_patch_id")} AND base = coalesce(${column("base_uri")}, ''))`;
    return { op: "sql", reads: IDENTITY, sql };
  };
  const sides = { removed: before, added: after, changed: after };
  const sources = (Object.keys(sides) as ChangeKind[]).flatMap((change) =>
    sides[change].map((rows) => ({ ...rows, change, where: allOf([rows.where, having(change)]) })),
  );
  try {
    if (isCompared) {
      const differing = await queryRows(
        store,
        SQL`CREATE TABLE ${table} AS
         SELECT coalesce(base_uri, '') AS base, source_path AS path, source_patch_id AS patch,
           CASE WHEN count(*) > 1 THEN 'changed' WHEN bool_or(is_after) THEN 'added' ELSE 'removed' END AS verdict
         FROM (${suspectsSql({ before, after }, IDENTITY)!})
         GROUP BY base, path, patch HAVING count(*) = 1 OR min(content) <> max(content);
         FROM ${table} LIMIT 1`,
      );
      if (differing.length === 0) return;
    }
    for await (const batch of mergedBatches(sources, { columns })) {
      const origin = batch.columns.get(ORIGIN);
      const kinds = textVector(batch.rows, (row) => sources[Number(valueAt(origin, row))]!.change);
      const stored = [...batch.columns].filter(([key]) => key !== ORIGIN);
      yield { rows: batch.rows, columns: new Map([...stored, [CHANGE, kinds]]) };
    }
  } finally {
    if (isCompared) await dropTable(table);
  }
}

/** It runs under a signal of its own, since the caller's may be the reason that the feed ended. */
const dropTable = (table: string) =>
  cancellable(new AbortController().signal, () => queryRows([], `DROP TABLE IF EXISTS ${table}`));

export async function* listChanges(
  query: Query,
  options: ChangesOptions,
): AsyncIterable<PatchChange> {
  for await (const batch of changeBatches((await compareForFeed(query, options)).suspects)) {
    const kinds = batch.columns.get(CHANGE);
    batch.columns.delete(CHANGE);
    for (const [row, record] of patchRecords(batch).entries()) {
      yield { change: valueAt(kinds, row) as ChangeKind, ...record };
    }
  }
}

/** The flat columns of `select`, after the column `change`. */
export async function changesTable(
  query: Query,
  options: ChangesOptions & { columns?: readonly string[] | undefined; brief?: boolean },
): Promise<Table> {
  const { suspects, resolved } = await compareForFeed(query, options);
  const wanted = options.columns ?? (options.brief ? briefColumns(resolved) : undefined);
  const patchColumns = chooseColumns(resolved, wanted).map((column) =>
    column.name.toLowerCase() === CHANGE ? { ...column, name: column.keys[0]! } : column,
  );
  async function* batches(): AsyncIterable<RowBatch> {
    for await (const batch of changeBatches(suspects, keysFor(patchColumns))) {
      const kinds = batch.columns.get(CHANGE)!;
      batch.columns.delete(CHANGE);
      const flat = flatten(patchColumns, batch);
      flat.columns.set(CHANGE, kinds);
      yield flat;
    }
  }
  return { columns: [{ name: CHANGE, type: "str" }, ...patchColumns], batches: batches() };
}
