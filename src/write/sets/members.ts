/** Puts whole sources in sets. */

import { correctionsInForce } from "../../catalog/features/corrections.js";
import type { MatchingSet } from "../../catalog/features/sets.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import { applyAfresh, type OnProblem } from "../../corrections/apply.js";
import { rulePredicate } from "../../corrections/matching.js";
import { allRows, countRows, rowsThat } from "../../encode/masks.js";
import { blend, columnOrNulls } from "../../encode/own-values.js";
import { overlapping } from "../../encode/paths.js";
import { type RowBatch, textVector, valueAt } from "../../encode/records/rows.js";
import type { PartEntry } from "../../encode/summary.js";
import { queryRows } from "../../engine/duckdb.js";
import { allOf, not, present, prune } from "../../engine/predicate.js";
import { type LiveRows, relationSql } from "../../engine/relation.js";
import type { FilteredParts } from "../../engine/sorted.js";
import { sourceIsIn } from "../../engine/sources.js";
import { SQL } from "../../engine/sql.js";
import { filteredSql } from "../../read/select.js";
import { namesIn } from "../../read/selectors/names.js";
import { textsIn } from "../../read/selectors/units-beside.js";
import type { Store } from "../../store/store.js";
import type { Edited, Rewriting } from "../rewrites.js";

export const SOURCE = ["base_uri", "source_path"];

/** A set, and the patches whose sources are to join it. */
export interface Joining {
  name: string;
  matching: FilteredParts;
}

/** For each source of one part that is to join a set, by `sourceKey`, the set's name. */
export type NewMembers = Map<string, string>;

export const sourceKey = (baseUri: unknown, path: unknown): string =>
  JSON.stringify([baseUri, path]);

/** Every row of each source that has a matching patch, among these parts. */
export const sourceRowsSql = (filtered: FilteredParts, parts: readonly PartEntry[]) => SQL`
  FROM (${relationSql(filtered.store, { ...filtered, parts }, { columns: [...SOURCE, "set"] })}) AS live
  WHERE ${sourceIsIn(filteredSql({ ...filtered, parts: overlapping(filtered.parts, parts) }, SOURCE))}`;

export const partsToJoin = (joinings: readonly Joining[]): PartEntry[] => [
  ...new Set(
    joinings.flatMap(({ matching: { parts, where } }) => overlapping(parts, prune(parts, where))),
  ),
];

/** What these sets take of the rows that are in no set. */
export async function joiningByMatch(
  store: Store,
  { parts, retractions }: LiveRows,
  sets: readonly MatchingSet[],
): Promise<Joining[]> {
  const names = { ...namesIn(parts), textsOf: (key: string) => textsIn(store, parts, key) };
  const joinings: Joining[] = [];
  for (const set of sets) {
    const where = allOf([not(present("set")), await rulePredicate(set, names)]);
    joinings.push({ name: set.name, matching: { store, parts, retractions, where } });
  }
  return joinings;
}

/** A source that several sets would take goes to the first. */
async function newMembers(joinings: readonly Joining[], part: PartEntry) {
  const members: NewMembers = new Map();
  for (const { name, matching } of joinings.toReversed()) {
    if (prune(matching.parts, matching.where).length === 0) continue;
    const sql = SQL`SELECT DISTINCT base_uri, source_path ${sourceRowsSql(matching, [part])} AND "set" IS NULL`;
    for (const row of await queryRows(matching.store, sql)) {
      members.set(sourceKey(row.base_uri, row.source_path), name);
    }
  }
  return members;
}

/** The rows with their new sets, and corrected afresh, since a rule may select by set. */
export async function withMembers(
  snapshot: Snapshot,
  batch: RowBatch,
  members: NewMembers,
  onProblem: OnProblem,
): Promise<Edited> {
  const cell = (key: string, row: number) => valueAt(batch.columns.get(key), row);
  const sets = textVector(batch.rows, (row) =>
    cell("set", row) === null
      ? (members.get(sourceKey(cell("base_uri", row), cell("source_path", row))) ?? null)
      : null,
  );
  const mask = rowsThat(allRows(batch.rows), (row) => sets.codes[row]! >= 0);
  const changedRows = countRows(mask);
  if (changedRows === 0) return { batch, changedRows };
  const columns = new Map(batch.columns).set("set", blend(mask, sets, columnOrNulls(batch, "set")));
  const rules = correctionsInForce(snapshot);
  return { batch: await applyAfresh(rules, { ...batch, columns }, onProblem), changedRows };
}

/** The edit that makes indexed sources join their sets. */
export function joiningEdit(
  snapshot: Snapshot,
  joinings: readonly Joining[],
  onProblem: OnProblem,
): Rewriting["edit"] {
  const byPart = new WeakMap<PartEntry, NewMembers>();
  return async (batch, part) => {
    if (!byPart.has(part)) byPart.set(part, await newMembers(joinings, part));
    return withMembers(snapshot, batch, byPart.get(part)!, onProblem);
  };
}
