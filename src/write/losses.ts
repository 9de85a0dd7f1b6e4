/** Warns when a batch replaced something that its writer probably did not mean to replace. */
import type { Snapshot } from "../catalog/snapshot.js";
import { pathKeyOver } from "../encode/path-attrs.js";
import { overlapping } from "../encode/paths.js";
import { boundsOf, countOf, distinctSchemas, schemaOf } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
import { queryRows } from "../engine/duckdb.js";
import { allOf, anyOf, not, type Predicate, present } from "../engine/predicate.js";
import { relationSql } from "../engine/relation.js";
import { sameSourceSql, sourceIsIn } from "../engine/sources.js";
import { SQL, type Sql, sqlName } from "../engine/sql.js";
import { roleOf } from "../model/keys.js";
import { MAX_OWN_COLUMNS } from "../model/limits.js";
import { uncorrectedSnapshot } from "../read/uncorrected.js";
import type { Store } from "../store/store.js";
import { counted, quoted } from "../wording.js";
import { isAppended, isAppendedSql } from "./batch-numbers.js";

/** A batch that has landed, and the snapshot that it landed on. */
export interface Replacement {
  store: Store;
  before: Snapshot;
  written: readonly PartEntry[];
}

const PATCH = ["base_uri", "source_path", "source_patch_id"];
const SAME_PATCH = `${sameSourceSql("live", "other")} AND live.source_patch_id = other.source_patch_id`;

/** Keys in the overflow are left out, since each costs DuckDB megabytes. */
function keysIn(parts: readonly PartEntry[], pattern: RegExp): string[] {
  const columns = distinctSchemas(parts).flatMap((schema) => [...schema.values()]);
  const keys = columns.filter(({ stored }) => !stored.overflow).map(({ role }) => role.key);
  return [...new Set(keys)].filter((key) => pattern.test(key)).slice(0, MAX_OWN_COLUMNS);
}

/** Names the sources among those that `sql` gives, if there are any. */
async function sourcesIn(store: Store, sql: Sql): Promise<string | undefined> {
  const [found] = await queryRows<{ path: string | null; paths: bigint }>(
    store,
    SQL`SELECT min(source_path) AS path, count(DISTINCT source_path) AS paths FROM (${sql})`,
  );
  const others = Number(found!.paths) - 1;
  if (others < 0) return undefined;
  return quoted(found!.path!) + (others > 0 ? ` and ${counted(others, "other source")}` : "");
}

function mayBeAppended(part: PartEntry): boolean {
  const [least, most] = (boundsOf(part, schemaOf(part).get("batch")!) ?? [0n, 1n]) as bigint[];
  return least !== most || isAppended(least!) || countOf(part, "mtime_ns") < part.rows;
}

export async function lossesOfScan({ store, before, written }: Replacement): Promise<string[]> {
  const parts = overlapping(before.parts, written).filter(mayBeAppended);
  if (parts.length === 0) return [];
  // Older releases did not mark appended rows. But a scan always stores an mtime, so a row without
  // one was appended.
  const wasAppended = allOf([
    not(present("source_status")),
    anyOf([
      not(present("mtime_ns")),
      { op: "sql", key: "batch", sql: (column) => isAppendedSql(column("batch")) },
    ]),
  ]);
  const old = uncorrectedSnapshot({ ...before, parts });
  const scanned = uncorrectedSnapshot({ ...before, parts: written, retractions: [] });
  const scannedSources = relationSql(store, scanned, { columns: PATCH });
  const replaced = (columns: string[]) =>
    SQL`FROM (${relationSql(store, old, { columns, where: wasAppended })}) AS live
     WHERE ${sourceIsIn(scannedSources)}`;
  if (!(await sourcesIn(store, replaced(PATCH)))) return [];

  const keys = keysIn(old.parts, /^attr:|^coord:.*:(min|max|step|units)$/);
  const scannedValue = (key: string) => [
    ...(/^attr:[^:]*:str$/.test(key) ? [pathKeyOver(key)!] : []),
    key,
  ];
  const differs = keys.map((key) => {
    const value = scannedValue(key).map((each) => `other.${sqlName(each)}`);
    return `(live.${sqlName(key)} IS NOT NULL AND live.${sqlName(key)} IS DISTINCT FROM coalesce(${value}))`;
  });
  const columns = [...PATCH, ...keys.flatMap(scannedValue)];
  const sources = await sourcesIn(
    store,
    SQL`SELECT live.source_path FROM (${replaced([...PATCH, ...keys])}) AS live
     LEFT JOIN (${relationSql(store, scanned, { columns })}) AS other ON ${SAME_PATCH}
     WHERE ${["other.source_path IS NULL", ...differs].join(" OR ")}`,
  );
  if (!sources) return [];
  return [
    `The scan replaced appended records that differ from the file, for ${sources}. Version ` +
      `${before.version} still has them. To make a change outlast scans, use \`spoolhouse correct\`.`,
  ];
}

export async function lossesOfAppend({ store, before, written }: Replacement): Promise<string[]> {
  const old = { ...before, parts: overlapping(before.parts, written) };
  const batch = { parts: written, retractions: [] };
  const sourcesWith = (rows: typeof batch | Snapshot, where: Predicate) =>
    relationSql(store, rows, { columns: PATCH, where });
  const rewritten = (where: Predicate) =>
    SQL`FROM (${sourcesWith(old, where)}) AS live WHERE ${sourceIsIn(sourcesWith(batch, true))}`;
  const warnings: string[] = [];

  const bounds = keysIn([...old.parts, ...written], /^coord:.*:min$/);
  for (const name of new Set(keysIn(old.parts, /^coord:.*:min$/).map((key) => roleOf(key).name))) {
    const keys = bounds.filter((key) => roleOf(key).name === name);
    if (written.every((part) => keys.some((key) => countOf(part, key) === part.rows))) continue;
    const hasIt = anyOf(keys.map(present));
    const sources = await sourcesIn(
      store,
      SQL`${rewritten(hasIt)} AND NOT ${sourceIsIn(sourcesWith(batch, hasIt))}`,
    );
    if (!sources) continue;
    warnings.push(
      `The index no longer has the coord ${quoted(name)} of ${sources}, because an append replaces ` +
        `a source whole. Version ${before.version} still has it. To change only some values, use ` +
        "`spoolhouse correct`.",
    );
    break;
  }
  return warnings;
}
