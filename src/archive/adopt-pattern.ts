/** Gives an archive's rows the attrs of a new path pattern, without opening their files. */

import type { Change } from "../catalog/commit.js";
import { correctionsInForce, countRuleChanges } from "../catalog/features/corrections.js";
import { archiveKey, savedPattern } from "../catalog/saved-patterns.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { applyAfresh, firstOnly } from "../corrections/apply.js";
import { withOwnValues } from "../encode/own-values.js";
import { overlapping } from "../encode/paths.js";
import type { RowBatch } from "../encode/records/rows.js";
import type { PartEntry } from "../encode/summary.js";
import { queryRows } from "../engine/duckdb.js";
import { allOf, prune } from "../engine/predicate.js";
import { SQL } from "../engine/sql.js";
import { pathAttrsFor } from "../scan/path-attrs.js";
import { partRewriter, publishing } from "../write/rewrites.js";
import { SetFiller } from "../write/sets/matching.js";
import { frozenRows, pathsSql, rowsOfArchive } from "./archive-rows.js";
import type { Destination } from "./destination.js";
import { withPathAttrs } from "./row-attrs.js";

/** The rows and the pattern change in one commit. */
export async function adoptPattern(job: Destination, pattern: string): Promise<void> {
  const { catalog, baseUri } = job;
  const { store, lastSeen: start } = catalog;
  const restate = restater(job);
  const filler = new SetFiller(catalog);
  const featureChanges = { path_patterns: new Map([[archiveKey(baseUri), pattern]]) };

  await catalog.commit(async (snapshot) => {
    // Jobs that start together may all bring the same pattern.
    if ((await savedPattern(store, snapshot, baseUri)) === pattern) return undefined;
    return filler.after(snapshot, { ...(await restate(snapshot, pattern)), featureChanges });
  }, start);
}

/** Makes a function that gives the change for a snapshot. Asked again, it reads only the new parts. */
function restater(job: Destination): (snapshot: Snapshot, pattern: string) => Promise<Change> {
  const { catalog, baseUri, operation } = job;
  const rewrite = partRewriter(catalog);
  const warn = firstOnly(catalog.runtime.warn);
  return async (snapshot, pattern) => {
    const pathAttrs = pathAttrsFor(pattern);
    const frozenPaths = new WeakMap<PartEntry, Set<string>>();
    async function edit(rows: RowBatch, part: PartEntry) {
      if (!frozenPaths.has(part)) frozenPaths.set(part, await frozenPathsIn(job, snapshot, part));
      const frozen = frozenPaths.get(part)!;
      const { batch, changedRows } = withPathAttrs(
        withOwnValues(rows),
        pathAttrs,
        ({ base_uri, source_path }) => base_uri === baseUri && !frozen.has(source_path),
      );
      // A rule may select by an attr from the path, or override it.
      return { batch: await applyAfresh(correctionsInForce(snapshot), batch, warn), changedRows };
    }
    const parts = prune(snapshot.parts, rowsOfArchive(baseUri));
    const conditions = `${snapshot.invalidSets.size} ${countRuleChanges(snapshot)} ${pattern}`;
    return { operation, ...publishing(await rewrite(snapshot, { parts, conditions, edit })) };
  };
}

async function frozenPathsIn(
  { catalog: { store }, baseUri }: Pick<Destination, "catalog" | "baseUri">,
  snapshot: Snapshot,
  part: PartEntry,
): Promise<Set<string>> {
  const where = allOf([rowsOfArchive(baseUri), frozenRows(snapshot)]);
  const parts = prune(overlapping(snapshot.parts, [part]), where);
  if (parts.length === 0) return new Set();
  const rows = await queryRows<{ source_path: string }>(
    store,
    SQL`(${pathsSql(store, { ...snapshot, parts }, where)})
     INTERSECT (${pathsSql(store, { parts: [part], retractions: [] })})`,
  );
  return new Set(rows.map((row) => row.source_path));
}
