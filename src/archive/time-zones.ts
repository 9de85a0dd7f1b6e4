/** The zones that an index remembers for an archive's files in local time. */

import type { Catalog } from "../catalog/catalog.js";
import { archiveKey } from "../catalog/saved-patterns.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { queryRows } from "../engine/duckdb.js";
import { allOf, anyOf, oneOf, type Predicate, present, prune } from "../engine/predicate.js";
import { SQL, sqlText } from "../engine/sql.js";
import { attrKey } from "../model/keys.js";
import { parseTimeZone, type TimeZone, UNKNOWN_ZONE } from "../model/local-time.js";
import { LOCAL_TIME_FORMATS } from "../scan/format-lists.js";
import type { ScanWarning } from "../scan/warnings.js";
import { counted } from "../wording.js";
import { pathsSql } from "./archive-rows.js";
import type { Destination } from "./destination.js";

export interface ArchiveZones {
  /** That of the deepest folder above the source that has one. */
  of(path: string): TimeZone | undefined;
  /** The same in SQL, as the zone's name. */
  nameSql(path: string): string;
  /** The rows that were scanned with another zone than they would be now, or that waited for one. */
  outdated: Predicate;
}

export const ZONE_KEY = attrKey("local_time_zone", "str");

/** The reason that such a file's row gives, by which it is found again once there is a zone. */
export const WAITS_FOR_ZONE =
  "it keeps local time and names no zone. Give the zone with --time-zone, as in Europe/Amsterdam, +01:00 or UTC";

const NAMED_FILES = 3;

export function zonesIn(snapshot: Snapshot, baseUri: string | undefined): ArchiveZones {
  const saved = snapshot.featureState?.time_zones;
  const deepestFirst = (saved ?? [])
    .filter(({ archive }) => archive === archiveKey(baseUri))
    .map(({ under, zone }) => ({ prefix: under && `${under}/`, zone: parseTimeZone(zone) }))
    .sort((a, b) => b.prefix.length - a.prefix.length);
  const unknown = sqlText(UNKNOWN_ZONE.local_time_zone);
  function nameSql(path: string): string {
    const cases = deepestFirst.map(
      ({ prefix, zone }) =>
        `WHEN starts_with(${path} || '/', ${sqlText(prefix)}) THEN ${sqlText(zone.name)}`,
    );
    return cases.length > 0 ? `CASE ${cases.join(" ")} ELSE ${unknown} END` : unknown;
  }
  return {
    of: (path) => deepestFirst.find(({ prefix }) => `${path}/`.startsWith(prefix))?.zone,
    nameSql,
    outdated: allOf([
      saved !== undefined,
      anyOf([
        allOf([oneOf("source_format", LOCAL_TIME_FORMATS), present(ZONE_KEY)]),
        oneOf("source_error", [WAITS_FOR_ZONE]),
      ]),
      {
        op: "sql",
        reads: [ZONE_KEY, "source_path"],
        sql: (column) =>
          `coalesce(${column(ZONE_KEY)}, ${unknown}) <> ${nameSql(column("source_path"))}`,
      },
    ]),
  };
}

/** Remembers the zone for the job's folder; "" forgets it. The next pass rescans what it changes. */
export async function saveZone(
  { catalog, baseUri, under = "", operation }: Destination,
  given: string,
) {
  const entry = { archive: archiveKey(baseUri), under, zone: given && parseTimeZone(given).name };
  await catalog.commit((snapshot) => {
    const saved = snapshot.featureState?.time_zones?.find(
      (other) => other.archive === entry.archive && other.under === under,
    );
    // Jobs that start together may all bring the same zone.
    if ((saved?.zone ?? "") === entry.zone) return undefined;
    return { operation, featureChanges: { time_zones: [entry] } };
  }, catalog.lastSeen);
}

/** Names the sources among these rows whose local times the index has as if they were UTC. */
export async function unknownZoneWarning(
  { store, lastSeen }: Catalog,
  rows: Predicate,
): Promise<ScanWarning | undefined> {
  const where = allOf([rows, oneOf(ZONE_KEY, [UNKNOWN_ZONE.local_time_zone])]);
  if (prune(lastSeen.parts, where).length === 0) return undefined;
  const found = await queryRows<{ source_path: string; count: bigint }>(
    store,
    SQL`SELECT source_path, count(*) OVER () AS count FROM (${pathsSql(store, lastSeen, where)})
      GROUP BY source_path ORDER BY source_path LIMIT ${NAMED_FILES}`,
  );
  if (found.length === 0) return undefined;
  const paths = found.map((row) => row.source_path);
  const others = Number(found[0]!.count) - paths.length;
  const message =
    `the index takes local time as UTC in ${paths.join(", ")}${others > 0 ? ` and ${counted(others, "other source")}` : ""}. ` +
    "Give the zone with --time-zone to put that right. The selector local_time_zone=unknown lists them.";
  return { topic: "local-time", path: paths[0]!, message };
}
