/** Puts indexed sources in a set, with no rescan. */

import { correctionsInForce, countRuleChanges } from "../catalog/features/corrections.js";
import { allRows, countRows, rowsThat } from "../encode/masks.js";
import { blend, columnOrNulls } from "../encode/own-values.js";
import { overlapping } from "../encode/paths.js";
import { type RowBatch, repeated, valueAt } from "../encode/records/rows.js";
import type { PartEntry } from "../encode/summary.js";
import { queryRows } from "../engine/duckdb.js";
import { prune } from "../engine/predicate.js";
import { relationSql } from "../engine/relation.js";
import { sourceIsIn } from "../engine/sources.js";
import { SQL, type Sql, sqlText } from "../engine/sql.js";
import { invalidInput } from "../errors.js";
import type { Query, SnapshotParts } from "../read/query.js";
import { filteredSql } from "../read/select.js";
import { resolveQuery } from "../sessions/pin-query.js";
import { counted, quoted } from "../wording.js";
import { applyAfresh, firstOnly } from "./corrections/apply.js";
import { checkPlainQuery } from "./corrections/correct.js";
import { partRewriter, publishing } from "./rewrites.js";
import { checkValidSet } from "./sets.js";

/** What was added, or in a dry run what would be. Sources that were in the set already do not count. */
export interface AddToSetResult {
  /** The new version; the latest if nothing was committed. */
  version: number;
  sources: number;
  /** All those of the sources, whether or not they matched. */
  patches: number;
}

const SOURCE = ["base_uri", "source_path"];

/** Every row of each source that has a matching patch, among these parts. */
const sourceRowsSql = (filtered: SnapshotParts, parts: readonly PartEntry[]): Sql => SQL`
  FROM (${relationSql(filtered.store, { ...filtered, parts }, { columns: [...SOURCE, "set"] })}) AS live
  WHERE ${sourceIsIn(filteredSql({ ...filtered, parts: overlapping(filtered.parts, parts) }, SOURCE))}`;

/** A source that changed sets would slip out of an invalidation, and out of its lineage. */
async function measure(filtered: SnapshotParts, parts: readonly PartEntry[], name: string) {
  const [totals] = await queryRows<{
    sources: bigint;
    patches: bigint;
    other: string | null;
    others: bigint;
  }>(
    filtered.store,
    SQL`SELECT count(DISTINCT (base_uri, source_path)) FILTER ("set" IS NULL) AS sources,
       count(*) FILTER ("set" IS NULL) AS patches, min("set") AS other, count("set") AS others
     ${sourceRowsSql(filtered, parts)} AND "set" IS DISTINCT FROM ${sqlText(name)}`,
  );
  const { sources, patches, other, others } = totals!;
  if (other === null) return { sources: Number(sources), patches: Number(patches) };
  throw invalidInput(
    `These sources have ${counted(Number(others), "patch")} in another set, such as ${quoted(other)}, ` +
      "and a patch is in one set for good. Nothing was changed; narrow the selectors.",
  );
}

export async function addToSet(
  query: Query,
  name: string,
  { dryRun = false }: { dryRun?: boolean | undefined } = {},
): Promise<AddToSetResult> {
  checkPlainQuery(query, "Adding to a set");
  const catalog = query.catalogs[0]!;
  const rewrite = partRewriter(catalog);
  const warn = firstOnly(catalog.runtime.warn);
  let added = { sources: 0, patches: 0 };

  const { version } = await catalog.commit(async (snapshot) => {
    checkValidSet((await catalog.ledger(snapshot)).sets, name);
    const filtered = (await resolveQuery(query)).perIndex[0]!;
    // A newer snapshot means that this attempt has lost its race already, whatever it offers.
    if (!dryRun && filtered.snapshot.id !== snapshot.id) return { operation: "add-to-set" };
    const parts = overlapping(filtered.parts, prune(filtered.parts, filtered.where));
    added = await measure(filtered, parts, name);
    if (dryRun || added.sources === 0) return undefined;

    const chosen = new WeakMap<PartEntry, Set<string>>();
    async function edit(rows: RowBatch, part: PartEntry) {
      if (!chosen.has(part)) {
        const sql = SQL`SELECT DISTINCT base_uri, source_path ${sourceRowsSql(filtered, [part])}`;
        const sources = await queryRows(catalog.store, SQL`${sql} AND "set" IS NULL`);
        chosen.set(
          part,
          new Set(sources.map((row) => JSON.stringify(SOURCE.map((key) => row[key])))),
        );
      }
      const sources = chosen.get(part)!;
      const sourceAt = (row: number) =>
        JSON.stringify(SOURCE.map((key) => valueAt(rows.columns.get(key), row)));
      const mask = rowsThat(allRows(rows.rows), (row) => sources.has(sourceAt(row)));
      const set = blend(mask, repeated("set", name, rows.rows), columnOrNulls(rows, "set"));
      const inSet = { ...rows, columns: new Map(rows.columns).set("set", set) };
      // A rule may select by set.
      const batch = await applyAfresh(correctionsInForce(snapshot), inSet, warn);
      return { batch, changedRows: countRows(mask) };
    }
    // A source is written whole and once, so only these can change which of a part's sources match.
    const conditions = `${countRuleChanges(snapshot)} ${snapshot.invalidSets.size}`;
    return {
      operation: "add-to-set",
      ...publishing(await rewrite(snapshot, { parts, conditions, edit })),
    };
  });
  return { version, ...added };
}
