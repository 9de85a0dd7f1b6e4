/** Brings back, as their sources are written again, what a repair dropped. See "Repair" in spec/compaction.md. */
import type { Catalog } from "../catalog/catalog.js";
import type { Repair } from "../catalog/features/sets.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { overlapping } from "../encode/paths.js";
import { rowRange, takeBatch, valueAt } from "../encode/records/rows.js";
import { countOf } from "../encode/schema.js";
import type { PartEntry, SetRange } from "../encode/summary.js";
import { queryRows } from "../engine/duckdb.js";
import { not, present } from "../engine/predicate.js";
import { relationSql } from "../engine/relation.js";
import { sameSourceSql, sourceIsIn } from "../engine/sources.js";
import { SQL } from "../engine/sql.js";
import { compareText } from "../model/text-order.js";
import { type NewMembers, SOURCE, sourceKey, withMembers } from "./sets/members.js";
import type { StagedParts } from "./staged-parts.js";

interface SourceRow {
  base_uri: string | null;
  source_path: string;
}

const coversPath = ({ first, last }: SetRange, path: string): boolean =>
  compareText(first, path) <= 0 && compareText(path, last) <= 0;

const isNear = (part: PartEntry, ranges: readonly SetRange[]): boolean =>
  overlapping(
    [part],
    ranges.map(({ first, last }) => ({ paths: [[first, last]] })),
  ).length > 0;

/** The set that the newest repair which dropped the source knew it to be in. */
function formerSet(snapshot: Snapshot, source: SourceRow & { mtime_ns: bigint | null }) {
  for (const { ranges, timeNs } of (snapshot.featureState?.repairs ?? []).toReversed()) {
    const range = ranges.find(
      (each) => (each.baseUri ?? null) === source.base_uri && coversPath(each, source.source_path),
    );
    if (!range) continue;
    // A file that has arrived since must not be hidden because its name sorts among the lost ones.
    const isNew = (source.mtime_ns ?? timeNs) > timeNs;
    return isNew && snapshot.invalidSets.has(range.set!) ? undefined : range.set;
  }
  return undefined;
}

/** Puts the batch's sources back in the sets that they were in before a repair. Returns those sets. */
export async function restoreSets(
  { store }: Catalog,
  snapshot: Snapshot,
  staged: StagedParts,
  warn: (message: string) => void,
): Promise<string[]> {
  const ranges = snapshot.featureState!.repairs!.flatMap((repair) =>
    repair.ranges.filter(({ set }) => set !== undefined),
  );
  const restored = new Set<string>();
  for (const part of staged.entries) {
    if (countOf(part, "set") === part.rows || !isNear(part, ranges)) continue;
    const setless = relationSql(
      store,
      { parts: [part], retractions: [] },
      { columns: [...SOURCE, "mtime_ns"], where: not(present("set")) },
    );
    const near = { ...snapshot, parts: overlapping(snapshot.parts, [part]) };
    const indexed = relationSql(store, near, { columns: SOURCE });
    const sources = await queryRows<SourceRow & { mtime_ns: bigint | null }>(
      store,
      SQL`SELECT DISTINCT * FROM (${setless}) AS live WHERE NOT ${sourceIsIn(indexed)}`,
    );
    const members: NewMembers = new Map();
    for (const source of sources) {
      const set = formerSet(snapshot, source);
      if (set === undefined) continue;
      members.set(sourceKey(source.base_uri, source.source_path), set);
      restored.add(set);
    }
    if (members.size === 0) continue;
    await staged.edit(
      part,
      async (batch) => (await withMembers(snapshot, batch, members, warn)).batch,
    );
  }
  return [...restored];
}

/**
 * For a batch that was committed once already: keeps only the sources of which these repairs
 * dropped patches. The rest may have been replaced or removed since, which must not be undone.
 */
export async function keepOnlyDropped(
  { store }: Catalog,
  snapshot: Snapshot,
  staged: StagedParts,
  repairs: readonly Repair[],
  committedNs: bigint,
): Promise<void> {
  const all = staged.entries;
  const ranges = repairs.flatMap((repair) => repair.ranges);
  for (const part of all) {
    const own = relationSql(
      store,
      { parts: overlapping(all, [part]), retractions: [] },
      { columns: SOURCE },
    );
    const near = { ...snapshot, parts: overlapping(snapshot.parts, [part]) };
    const indexed = relationSql(store, near, { columns: [...SOURCE, "indexed_ns"] });
    const incomplete = await queryRows<SourceRow>(
      store,
      SQL`SELECT own.base_uri, own.source_path
        FROM (SELECT base_uri, source_path, count(*) AS patches FROM (${own}) GROUP BY ALL) own
        LEFT JOIN (SELECT base_uri, source_path, count(*) AS patches, max(indexed_ns) AS indexed_ns
          FROM (${indexed}) GROUP BY ALL) live ON ${sameSourceSql("own", "live")}
        WHERE live.patches IS NULL OR (live.patches < own.patches AND live.indexed_ns <= ${committedNs})`,
    );
    const dropped = new Set(
      incomplete
        .filter(({ source_path }) => ranges.some((range) => coversPath(range, source_path)))
        .map(({ base_uri, source_path }) => sourceKey(base_uri, source_path)),
    );
    await staged.edit(part, (batch) => {
      const [bases, paths] = SOURCE.map((key) => batch.columns.get(key));
      const kept = rowRange(0, batch.rows).filter((row) =>
        dropped.has(sourceKey(valueAt(bases, row), valueAt(paths, row))),
      );
      return kept.length === batch.rows ? batch : takeBatch(batch, kept);
    });
  }
}
