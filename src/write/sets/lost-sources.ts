/** Records the sources that a commit takes out of sets. See "Staleness" in spec/sets.md. */
import type { Catalog } from "../../catalog/catalog.js";
import { productNamed } from "../../catalog/features/products.js";
import type { LostSource, SetLosses } from "../../catalog/features/sets.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import { overlapping } from "../../encode/paths.js";
import { queryRows } from "../../engine/duckdb.js";
import { allOf, oneOf } from "../../engine/predicate.js";
import { type LiveRows, relationSql } from "../../engine/relation.js";
import { RETRACTION_KEYS, sameSourceSql, sameWriteSql, sourceIsIn } from "../../engine/sources.js";
import { SQL } from "../../engine/sql.js";
import { groupBy } from "../../model/group-by.js";
import { IS_PATCH } from "../../read/query.js";
import { setsOf } from "../staged-parts.js";

/** Every checkpoint repeats the lists. */
const MAX_LISTED = 20;

const CONTENT = ["set", "fingerprint", "size_bytes", "mtime_ns"];

interface LostRow {
  set: string;
  base_uri: string | null;
  source_path: string;
  fingerprint: string | null;
}

/** The oldest that stays stands for those that go, so no move can take it off the list. */
function shortened(sources: readonly LostSource[]): readonly LostSource[] {
  if (sources.length <= MAX_LISTED) return sources;
  const [oldest, ...rest] = sources.slice(-MAX_LISTED);
  return [{ ...oldest!, fingerprint: undefined }, ...rest];
}

/** The change of `set_contents` for a commit that adds these files. Only inputs of other sets count. */
export async function lostSources(
  catalog: Catalog,
  snapshot: Snapshot,
  added: LiveRows,
): Promise<SetLosses | undefined> {
  const { store } = catalog;
  const parts = overlapping(snapshot.parts, added.retractions);
  const held = new Set(parts.flatMap(setsOf));
  const { sets } = await catalog.ledger(snapshot);
  const inputs = [...sets.values()].flatMap((set) =>
    set.invalidated || productNamed(snapshot, set.name) ? [] : set.inputs,
  );
  const watched = [...new Set(inputs)].filter((name) => held.has(name));
  if (watched.length === 0) return undefined;

  const columns = [...RETRACTION_KEYS, ...CONTENT];
  const inSets = oneOf("set", watched);
  const before = relationSql(
    store,
    { ...snapshot, parts },
    { columns, where: allOf([inSets, IS_PATCH]) },
  );
  const cancelled = relationSql(
    store,
    { parts: added.retractions, retractions: [] },
    { columns: RETRACTION_KEYS },
  );
  const written = relationSql(store, { parts: added.parts, retractions: [] }, { columns });
  const lost = SQL`
    WITH gone AS MATERIALIZED (
      SELECT DISTINCT * FROM (${before}) AS live WHERE ${sourceIsIn(cancelled, sameWriteSql)}),
    fresh AS MATERIALIZED (SELECT DISTINCT * FROM (${written})),
    renamed AS (FROM fresh ANTI JOIN gone ON ${sameSourceSql("fresh", "gone")})
    SELECT "set", base_uri, source_path,
      if(EXISTS (FROM fresh WHERE ${sameSourceSql("fresh", "gone")}), NULL, fingerprint) AS fingerprint
    FROM gone
    WHERE NOT EXISTS (FROM fresh WHERE fresh."set" = gone."set" AND fresh.fingerprint = gone.fingerprint)
      AND NOT EXISTS (FROM fresh WHERE ${sameSourceSql("fresh", "gone")} AND ${sameStampSql("fresh")})
      AND NOT EXISTS (FROM renamed WHERE ${sameStampSql("renamed")})`;
  const firstOfEachSet = (sql: typeof lost) =>
    queryRows<LostRow>(
      store,
      SQL`FROM (${sql}) QUALIFY row_number() OVER (PARTITION BY "set" ORDER BY source_path DESC) <= ${MAX_LISTED + 1}
        ORDER BY "set", source_path`,
    );
  let rows = await firstOfEachSet(lost);
  if (rows.some(({ fingerprint }) => fingerprint !== null)) {
    // An earlier `update` may have indexed these files under their new names.
    const after = { ...snapshot, retractions: [...snapshot.retractions, ...added.retractions] };
    const left = relationSql(store, after, { columns: ["set", "fingerprint"], where: inSets });
    rows = await firstOfEachSet(SQL`FROM (${lost}) ANTI JOIN (${left}) USING ("set", fingerprint)`);
  }
  if (rows.length === 0) return undefined;

  const known = snapshot.featureState?.set_contents ?? [];
  return groupBy(rows, ({ set }) => set).map((group) => {
    const name = group[0]!.set;
    const sources = group.map((row) => ({
      version: snapshot.version + 1,
      baseUri: row.base_uri ?? undefined,
      sourcePath: row.source_path,
      fingerprint: row.fingerprint ?? undefined,
    }));
    const earlier = known.find((entry) => entry.name === name)?.sources ?? [];
    return { name, sources: shortened([...earlier, ...sources]) };
  });
}

/** Where a row has no fingerprint, its size and mtime stand for its content. */
const sameStampSql = (other: string): string =>
  `${other}."set" = gone."set" AND ${other}.size_bytes = gone.size_bytes AND ${other}.mtime_ns = gone.mtime_ns
    AND (${other}.fingerprint IS NULL OR gone.fingerprint IS NULL)`;
