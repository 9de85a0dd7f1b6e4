/** The sources that a set was made from, and whether they are still what they were. */

import type { InputSource, SetDefinition, SourceName } from "../../catalog/sets/definition.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import { overlapping, pathRanges } from "../../encode/paths.js";
import type { Predicate } from "../../engine/predicate.js";
import { type LiveRows, relationSql } from "../../engine/relation.js";
import { sourceIsIn } from "../../engine/sources.js";
import { SQL, sqlText } from "../../engine/sql.js";
import { invalidInput } from "../../errors.js";
import type { Store } from "../../store/store.js";
import { quoted } from "../../wording.js";

export type LiveSources = Map<string, { batch: bigint; sets: string[] }>;

export const identify = ({ baseUri, sourcePath }: SourceName) =>
  JSON.stringify([baseUri, sourcePath]);

export async function findSources(
  store: Store,
  snapshot: LiveRows,
  names: readonly SourceName[],
  where?: Predicate,
): Promise<LiveSources> {
  const live: LiveSources = new Map();
  if (names.length === 0) return live;
  const wanted = [{ paths: pathRanges(names.map((name) => name.sourcePath)) }];
  const parts = overlapping(snapshot.parts, wanted);
  if (parts.length === 0) return live;

  const relation = relationSql(
    store,
    { parts, retractions: overlapping(snapshot.retractions, wanted) },
    { columns: ["base_uri", "source_path", "batch", "set"], where },
  );
  const values = names.map(
    ({ baseUri, sourcePath }) =>
      `(${baseUri === undefined ? "NULL::VARCHAR" : sqlText(baseUri)}, ${sqlText(sourcePath)})`,
  );
  const named = `FROM (VALUES ${values.join(", ")}) AS named (base_uri, source_path)`;
  const { queryRows } = await import("../../engine/duckdb.js");
  const sql = SQL`SELECT DISTINCT * FROM (${relation}) AS live WHERE ${sourceIsIn(named)}`;
  for (const row of await queryRows(store, sql)) {
    const identity = JSON.stringify([row.base_uri, row.source_path]);
    const source = live.get(identity) ?? { batch: row.batch as bigint, sets: [] };
    if (row.set !== null) source.sets.push(row.set as string);
    live.set(identity, source);
  }
  return live;
}

/** The named sources with the batches that wrote them, and the sets that their patches are in. */
export function pinSources(
  live: LiveSources,
  names: readonly SourceName[],
): { sources: InputSource[]; sets: string[] } {
  const distinct = new Map(names.map((name) => [identify(name), name]));
  const sets = new Set<string>();
  const sources = [...distinct].map(([identity, { baseUri, sourcePath }]) => {
    const source = live.get(identity);
    if (!source) {
      throw invalidInput(
        `The index has no source ${quoted(sourcePath)}${baseUri ? ` under ${quoted(baseUri)}` : ""}. ` +
          "Give its source_path as `spoolhouse select` shows it.",
      );
    }
    for (const set of source.sets) sets.add(set);
    return { baseUri, sourcePath, batch: source.batch };
  });
  return { sources, sets: [...sets].sort() };
}

/** For each stale set, its input sources that have since been replaced or removed. */
export async function staleSources(
  store: Store,
  snapshot: Snapshot,
  sets: Iterable<SetDefinition>,
): Promise<Map<string, InputSource[]>> {
  const all = [...sets];
  const names = all.flatMap((set) => set.sources);
  const live = await findSources(store, snapshot, names);
  const stale = new Map<string, InputSource[]>();
  for (const { name, sources } of all) {
    const changed = sources.filter((source) => live.get(identify(source))?.batch !== source.batch);
    if (changed.length > 0) stale.set(name, changed);
  }
  return stale;
}
