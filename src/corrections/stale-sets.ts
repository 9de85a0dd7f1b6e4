/** Finds the sets that were made from the patches that a correction changes. */

import type { Catalog } from "../catalog/catalog.js";
import type { SetRecord } from "../catalog/checkpoints/ledger.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { distinctSchemas } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
import { queryRows } from "../engine/duckdb.js";
import { oneOf, type Predicate } from "../engine/predicate.js";
import { relationSql } from "../engine/relation.js";
import { SQL } from "../engine/sql.js";
import { locateInputs } from "../read/sets/input-sources.js";

/** The rows of these parts that a correction has changed. */
export function correctedBy(id: number, parts: readonly PartEntry[]): Predicate {
  const lists = distinctSchemas(parts).flatMap(
    (schema) => schema.get("correction_ids")?.stored.units ?? [],
  );
  return oneOf(
    "correction_ids",
    [...new Set(lists)].filter((json) => JSON.parse(json).includes(id)),
  );
}

/** The valid sets that derive, at any remove, from the rows of `parts` that the correction changed. */
export async function setsMadeFrom(
  catalog: Catalog,
  snapshot: Snapshot,
  { id, parts }: { id: number; parts: readonly PartEntry[] },
  isEligible: (set: SetRecord) => boolean = () => true,
): Promise<string[]> {
  const { store } = catalog;
  const derived = [...(await catalog.ledger(snapshot)).sets.values()].filter(
    (set) => !set.invalidated && set.inputs.length + set.sources.length > 0,
  );
  if (derived.length === 0 || parts.length === 0) return [];
  const rows = { parts, retractions: snapshot.retractions };
  const where = correctedBy(id, parts);
  const holders = await queryRows<{ set: string | null }>(
    store,
    SQL`SELECT DISTINCT "set" FROM (${relationSql(store, rows, { columns: ["set"], where })})`,
  );
  const named = derived.flatMap(({ sources }) => sources);
  const [changed, live] = [
    await locateInputs(store, rows, named, where),
    await locateInputs(store, snapshot, named),
  ];

  const stale = new Set<string>();
  // One pass is enough, since a set comes after its inputs.
  for (const set of derived) {
    // A set that names its sources was made from them, not from all of the sets that hold them.
    const narrowed = new Set(set.sources.flatMap((source) => live.get(source) ?? []));
    const holdsChange = (input: string) =>
      !narrowed.has(input) && holders.some((holder) => holder.set === input);
    const isDirect = set.sources.some((each) => changed.has(each)) || set.inputs.some(holdsChange);
    if ((isDirect && isEligible(set)) || set.inputs.some((input) => stale.has(input))) {
      stale.add(set.name);
    }
  }
  return [...stale];
}
