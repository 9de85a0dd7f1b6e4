import type { Snapshot } from "../../catalog/snapshot.js";
import { distinctSchemas } from "../../encode/schema.js";
import { queryRows } from "../../engine/duckdb.js";
import { allOf, not, oneOf } from "../../engine/predicate.js";
import { relationSql } from "../../engine/relation.js";
import { SQL, sqlName } from "../../engine/sql.js";
import { TIME_MAX_KEY, TIME_MIN_KEY } from "../../model/keys.js";
import type { Nanoseconds } from "../../model/record.js";
import { archiveRootOf } from "../paths.js";
import { IS_DERIVED, type SnapshotParts } from "../query.js";

export interface IndexInfo {
  location: string;
  archive: string | null;
  version: number;
  committed: Nanoseconds;
  /** Those that have patches. */
  sources: number;
  /** Does not count observations. */
  patches: number;
  observations: number;
  empty_sources: number;
  failed_sources: number;
  unknown_files: number;
  time_min: Nanoseconds | null;
  time_max: Nanoseconds | null;
  parts: number;
  retraction_parts: number;
  /** The size of both kinds of part. */
  bytes: number;
  /** The versions in use, of each type that has several. */
  encodings: Record<string, number[]>;
}

function encodingsIn({ parts }: Snapshot): IndexInfo["encodings"] {
  const used = distinctSchemas(parts)
    .flatMap((schema) => [...schema.values()])
    .filter(({ stored }) => !stored.overflow);
  const versions = (name: string): number[] =>
    [
      ...new Set(used.filter(({ type }) => type.type === name).map(({ type }) => type.version)),
    ].sort();
  return { time: versions("time"), duration: versions("duration") };
}

export async function indexInfo(
  filtered: SnapshotParts,
  includeInvalid = false,
): Promise<IndexInfo> {
  const { store, snapshot } = filtered;
  const columns = ["base_uri", "source_path", "source_status", "condition"];
  const rows = relationSql(store, snapshot, {
    columns: [...columns, TIME_MIN_KEY, TIME_MAX_KEY],
    where: allOf([not(IS_DERIVED), includeInvalid || not(oneOf("set", [...snapshot.invalidSets]))]),
  });
  const isPatch = "source_status IS NULL AND condition IS NULL";
  const [totals] = await queryRows<Record<string, bigint | null>>(
    store,
    SQL`SELECT count(*) FILTER (${isPatch}) AS patches, count(condition) FILTER (source_status IS NULL) AS observations,
      count(DISTINCT (base_uri, source_path)) FILTER (${isPatch}) AS sources,
      count(*) FILTER (source_status = 'empty') AS empty,
      count(*) FILTER (source_status = 'failed') AS failed,
      count(*) FILTER (source_status = 'unknown') AS unknown,
      min(${sqlName(TIME_MIN_KEY)}) FILTER (${isPatch}) AS first,
      max(${sqlName(TIME_MAX_KEY)}) FILTER (${isPatch}) AS last
    FROM (${rows})`,
  );
  const { patches, observations, sources, empty, failed, unknown, first, last } = totals!;
  return {
    location: store.location,
    archive: archiveRootOf(filtered) ?? null,
    version: snapshot.version,
    committed: snapshot.timeNs,
    sources: Number(sources),
    patches: Number(patches),
    observations: Number(observations),
    empty_sources: Number(empty),
    failed_sources: Number(failed),
    unknown_files: Number(unknown),
    time_min: first ?? null,
    time_max: last ?? null,
    parts: snapshot.parts.length,
    retraction_parts: snapshot.retractions.length,
    bytes: [...snapshot.parts, ...snapshot.retractions].reduce((sum, part) => sum + part.bytes, 0),
    encodings: encodingsIn(snapshot),
  };
}
