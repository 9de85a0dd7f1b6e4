/** Gives an archive's rows the attrs of a new path pattern, without opening their files. */
import type { Change } from "../catalog/commit.js";
import { allowsFeatures } from "../catalog/format.js";
import { archiveKey, savedPattern, writePatternFile } from "../catalog/saved-patterns.js";
import { isCutOff, type Snapshot } from "../catalog/snapshot.js";
import { overlapping } from "../encode/paths.js";
import type { PartEntry } from "../encode/summary.js";
import { queryRows } from "../engine/duckdb.js";
import { allOf, prune } from "../engine/predicate.js";
import { type PathAttrs, pathAttrsFor } from "../scan/path-attrs.js";
import { rewritePart } from "../write/rewrite.js";
import { frozenRows, pathsSql, rowsOfArchive } from "./comparison.js";
import type { Job } from "./job.js";
import { withPathAttrs } from "./row-attrs.js";

/** What takes a part's place. */
interface Rewrite {
  parts: PartEntry[];
  patches: number;
}

/** In format 2 the rows and the pattern change in one commit. */
export async function adoptPattern(job: Job, pattern: string): Promise<void> {
  const { catalog, baseUri } = job;
  const { store, lastSeen: start } = catalog;
  const restate = restater(job);
  const featureChanges = { path_patterns: new Map([[archiveKey(baseUri), pattern]]) };

  const { format } = await catalog.commit(async (snapshot) => {
    if (!allowsFeatures(snapshot.format)) {
      const change = await restate(snapshot, pattern);
      return change.removeParts?.length ? change : undefined;
    }
    // Jobs that start together may all bring the same pattern.
    if ((await savedPattern(store, snapshot, baseUri)) === pattern) return undefined;
    return { ...(await restate(snapshot, pattern)), featureChanges };
  }, start);
  if (allowsFeatures(format)) return;

  // A scan that read the old pattern either commits before this, and is restated here, or loses
  // its slot to this and reads the new one. So it is committed even if it changes nothing.
  await writePatternFile(store, baseUri, pattern);
  await catalog.commit(async (snapshot) => {
    if (allowsFeatures(snapshot.format))
      return { ...(await restate(snapshot, pattern)), featureChanges };
    return restate(snapshot, await savedPattern(store, snapshot, baseUri));
  }, start);
}

/** Makes a function that gives the change for a snapshot. Asked again, it reads only the new parts. */
function restater(job: Job): (snapshot: Snapshot, pattern: string) => Promise<Change> {
  const done = new Map<string, Rewrite | undefined>();
  let doneFor: string | undefined;
  return async (snapshot, pattern) => {
    const conditions = `${snapshot.invalidSets.size} ${pattern}`;
    if (conditions !== doneFor) done.clear();
    doneFor = conditions;
    const pathAttrs = pathAttrsFor(pattern);
    const [removeParts, addParts]: [string[], PartEntry[]] = [[], []];
    let patches = 0;
    for (const part of prune(snapshot.parts, rowsOfArchive(job.baseUri))) {
      const isLost = done.get(part.file)?.parts.some(({ file }) => isCutOff(file, snapshot));
      if (isLost || !done.has(part.file)) {
        done.set(part.file, await restatePart(job, snapshot, part, pathAttrs));
      }
      const rewrite = done.get(part.file);
      if (!rewrite) continue;
      removeParts.push(part.file);
      addParts.push(...rewrite.parts);
      patches += rewrite.patches;
    }
    const counts = { patches, replaced: patches, removed: 0 };
    return { operation: job.operation, counts, removeParts, addParts };
  };
}

async function restatePart(
  { catalog, baseUri }: Job,
  snapshot: Snapshot,
  part: PartEntry,
  pathAttrs: PathAttrs,
): Promise<Rewrite | undefined> {
  const frozen = await frozenPathsIn({ catalog, baseUri }, snapshot, part);
  let patches = 0;
  const encoded = await rewritePart(
    catalog.store,
    part,
    (rows) => {
      const { batch, changedRows } = withPathAttrs(
        rows,
        pathAttrs,
        ({ base_uri, source_path }) => base_uri === baseUri && !frozen.has(source_path),
      );
      patches += changedRows;
      return batch;
    },
    overlapping(snapshot.retractions, [part]),
  );
  if (!encoded) return undefined;
  const parts: PartEntry[] = [];
  for (const each of encoded) parts.push(await catalog.storePart(each));
  return { parts, patches };
}

async function frozenPathsIn(
  { catalog: { store }, baseUri }: Pick<Job, "catalog" | "baseUri">,
  snapshot: Snapshot,
  part: PartEntry,
): Promise<Set<string>> {
  const where = allOf([rowsOfArchive(baseUri), frozenRows(snapshot)]);
  const parts = prune(overlapping(snapshot.parts, [part]), where);
  if (parts.length === 0) return new Set();
  const rows = await queryRows<{ source_path: string }>(
    store,
    `(${pathsSql(store, { ...snapshot, parts }, where)})
     INTERSECT (${pathsSql(store, { parts: [part], retractions: [] })})`,
  );
  return new Set(rows.map((row) => row.source_path));
}
