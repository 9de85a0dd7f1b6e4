/** The zones that an index remembers for an archive's files in local time. */
import { archiveKey } from "../catalog/saved-patterns.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { allOf, oneOf, type Predicate, present } from "../engine/predicate.js";
import { sqlText } from "../engine/sql.js";
import { attrKey } from "../model/keys.js";
import { parseTimeZone, type TimeZone, UNKNOWN_ZONE } from "../model/local-time.js";
import { LOCAL_TIME_FORMATS } from "../scan/format-lists.js";
import type { Destination } from "./destination.js";

export interface ArchiveZones {
  /** That of the deepest folder above the source that has one. */
  of(path: string): TimeZone | undefined;
  /** The same in SQL, as the zone's name. */
  nameSql(path: string): string;
  /** The rows that were scanned with another zone than they would be now. */
  outdated: Predicate;
}

const ZONE_KEY = attrKey("local_time_zone", "str");

export function zonesIn(snapshot: Snapshot, baseUri: string | undefined): ArchiveZones {
  const saved = snapshot.featureState?.time_zones;
  const deepestFirst = (saved ?? [])
    .filter(({ archive }) => archive === archiveKey(baseUri))
    .map(({ under, zone }) => ({ prefix: under && `${under}/`, zone: parseTimeZone(zone) }))
    .sort((a, b) => b.prefix.length - a.prefix.length);
  function nameSql(path: string): string {
    const cases = deepestFirst.map(
      ({ prefix, zone }) =>
        `WHEN starts_with(${path} || '/', ${sqlText(prefix)}) THEN ${sqlText(zone.name)}`,
    );
    const unknown = sqlText(UNKNOWN_ZONE.local_time_zone);
    return cases.length > 0 ? `CASE ${cases.join(" ")} ELSE ${unknown} END` : unknown;
  }
  return {
    of: (path) => deepestFirst.find(({ prefix }) => `${path}/`.startsWith(prefix))?.zone,
    nameSql,
    outdated: allOf([
      saved !== undefined,
      oneOf("source_format", LOCAL_TIME_FORMATS),
      present(ZONE_KEY),
      { op: "sql", sql: (column) => `${column(ZONE_KEY)} <> ${nameSql(column("source_path"))}` },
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
