/** Puts indexed sources in a set, with no rescan. */

import { countRuleChanges } from "../catalog/features/corrections.js";
import { firstOnly } from "../corrections/apply.js";
import type { PartEntry } from "../encode/summary.js";
import { queryRows } from "../engine/duckdb.js";
import { SQL, sqlText } from "../engine/sql.js";
import { invalidInput } from "../errors.js";
import { resolveQuery } from "../read/pin-query.js";
import type { Query, SnapshotParts } from "../read/query.js";
import { counted, quoted } from "../wording.js";
import { checkPlainQuery } from "./correct.js";
import { partRewriter, publishing } from "./rewrites.js";
import { joiningEdit, partsToJoin, sourceRowsSql } from "./sets/members.js";
import { checkValidSet } from "./sets.js";

/** What was added, or in a dry run what would be. Sources that were in the set already do not count. */
export interface AddToSetResult {
  /** The new version; the latest if nothing was committed. */
  version: number;
  sources: number;
  /** All those of the sources, whether or not they matched. */
  patches: number;
}

/**
 * Refuses a source that is in another set already. Moving it would let it escape that set's
 * invalidation and lineage.
 */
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
      "and only a rescan of a rewritten file moves one. Nothing was changed; narrow the selectors.",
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
    // If the snapshot is newer than this attempt's, the commit will lose its race anyway, so do no
    // more work.
    if (!dryRun && filtered.snapshot.id !== snapshot.id) return { operation: "add-to-set" };
    const joinings = [{ name, matching: filtered }];
    const parts = partsToJoin(joinings);
    added = await measure(filtered, parts, name);
    if (dryRun || added.sources === 0) return undefined;

    const edit = joiningEdit(snapshot, joinings, warn);
    // A source is written whole and once, so only these can change which of a part's sources match.
    const conditions = `${countRuleChanges(snapshot)} ${snapshot.invalidSets.size}`;
    return {
      operation: "add-to-set",
      ...publishing(await rewrite(snapshot, { parts, conditions, edit })),
    };
  });
  return { version, ...added };
}
