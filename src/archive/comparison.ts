/**
 * Compares a listing with the index. Both may have millions of sources, so they are tables in
 * DuckDB, which spills to disk, and only pages of them are ever JavaScript objects. Each statement
 * has about one large join, sort or grouping: with several at once DuckDB runs out of memory.
 */

import { randomBytes } from "node:crypto";
import { posix } from "node:path";
import type { DuckDBAppender } from "@duckdb/node-api";
import { isProductFile } from "../catalog/product-files.js";
import type { Snapshot } from "../catalog/snapshot.js";
import { distinctSchemas } from "../encode/schema.js";
import { duckdbApi, queryRows, withConnection } from "../engine/duckdb.js";
import { allOf, anyOf, not, type Predicate, present, prune } from "../engine/predicate.js";
import { relationSql } from "../engine/relation.js";
import { SQL, type Sql, sqlText } from "../engine/sql.js";
import { SCANNER_VERSIONS } from "../formats/versions.js";
import { uncorrectedSnapshot } from "../read/uncorrected.js";
import type { ListedSource, Page } from "../scan/archive.js";
import type { FolderPage } from "../scan/folder-sources.js";
import { MARKERS, NAME_READING_FORMATS } from "../scan/format-lists.js";
import type { Store } from "../store/store.js";
import { frozenRows, IN_SET_OR_CORRECTED, inSql, pathsSql, UNLISTED_PATH } from "./archive-rows.js";
import type { ArchiveLayouts } from "./layouts.js";
import { OLDER_ROWS } from "./older-rows.js";
import { PAGE_ROWS, type Round, ScanList } from "./scan-list.js";
import type { ArchiveZones } from "./time-zones.js";

export interface Rules {
  /** Scan every source, or also those that failed or were of no known format. */
  rescan?: "all" | "failures";
  /** Look for sources that have gone. */
  findGone: boolean;
  /** Look among them for ones that have only been renamed. */
  findRenames: boolean;
  /** Carry a renamed source's rows over, rather than scan it again. */
  followRenames: boolean;
  /** Look for copies that were indexed while the sources that have gone were still there. */
  findCopies: boolean;
  /** Scan the changed files of invalid sets, which may be new data for another set. */
  reopenInvalid: boolean;
  /** Told of the outermost folders that have lost sources, and now hold no file. */
  onEmptied?: ((folders: string[]) => void) | undefined;
}

export interface ComparisonCounts {
  listed: number;
  toScan: number;
  gone: number;
  /** Of those that have gone, how many are followed to a new name. */
  renamed: number;
  /** Of the sources that need no scan. */
  failed: number;
  unknown: number;
  inNoSet: number;
}

/** A rescan's round is its format's place here, from 1. Sources with no format come last. */
const FORMATS = Object.keys(SCANNER_VERSIONS);

const KNOWN_COLUMNS = [
  "source_path",
  "size_bytes",
  "mtime_ns",
  "batch",
  "source_status",
  "source_format",
  "set",
  "condition",
];

const nameSql = (path: string) => `string_split(${path}, '/')[-1]`;

/** One row a source. */
function knownSourcesSql(
  store: Store,
  snapshot: Snapshot,
  where: Predicate,
  outdated: Predicate,
): Sql {
  // DuckDB cannot spill the greatest of a group's texts, but it can an enum.
  const named = distinctSchemas(snapshot.parts).flatMap(
    (schema) => schema.get("set")?.stored.units ?? [],
  );
  const sets = [...new Set(["", ...named])].map(sqlText);
  const frozen = pathsSql(store, snapshot, allOf([where, frozenRows(snapshot)]));
  const older = pathsSql(store, snapshot, allOf([where, OLDER_ROWS]));
  return SQL`
    SELECT source_path AS path, max(size_bytes) AS size, max(mtime_ns) AS mtime,
      max(batch) AS batch, max(source_status) AS status,
      max("set"::ENUM(${sets.join(", ")}))::VARCHAR AS "set",
      source_path IN (${frozen}) AS is_frozen, count(condition) > 0 AS has_observations,
      source_path IN (${older}) AS is_older,
      max(list_position([${FORMATS.map(sqlText).join(", ")}], source_format)) AS format,
      source_path IN (${pathsSql(store, uncorrectedSnapshot(snapshot), allOf([where, outdated]))}) AS is_outdated,
      bool_or(${inSql("source_format", NAME_READING_FORMATS)}) AS reads_name
    FROM (${relationSql(store, snapshot, { columns: KNOWN_COLUMNS, where })})
    GROUP BY source_path`;
}

function appendSources(appender: DuckDBAppender, sources: ListedSource[]): void {
  const { DuckDBDataChunk, BIGINT, BOOLEAN, VARCHAR } = duckdbApi();
  for (let at = 0; at < sources.length; at += PAGE_ROWS) {
    const rows = sources.slice(at, at + PAGE_ROWS);
    const chunk = DuckDBDataChunk.create([VARCHAR, BIGINT, BIGINT, BOOLEAN]);
    chunk.setColumns([
      rows.map((source) => source.path),
      rows.map((source) => BigInt(source.size)),
      rows.map((source) => source.mtimeNs),
      rows.map((source) => source.isFolder === true),
    ]);
    appender.appendDataChunk(chunk);
    chunk.reset();
  }
}

export class Comparison {
  readonly snapshot: Snapshot;
  readonly zones: ArchiveZones;
  readonly layouts: ArchiveLayouts;
  readonly list: ScanList;
  /** Set by `decide`. */
  rounds: Round[] = [];
  readonly #where: Predicate;
  readonly #store: Store;
  readonly #schema = `scan_${randomBytes(8).toString("hex")}`;
  readonly #tablesMade: Promise<unknown>;
  readonly #indexRead: Promise<unknown>;

  /** Starts to read the index, which goes on while the archive is listed. */
  constructor(
    store: Store,
    snapshot: Snapshot,
    where: Predicate,
    zones: ArchiveZones,
    layouts: ArchiveLayouts,
  ) {
    this.snapshot = snapshot;
    this.zones = zones;
    this.layouts = layouts;
    this.#store = store;
    this.#where = where;
    const s = this.#schema;
    this.list = new ScanList(store, snapshot, where, s);
    const known = knownSourcesSql(
      store,
      snapshot,
      where,
      anyOf([zones.outdated, layouts.outdated]),
    );
    this.#tablesMade = this.#query(`
      CREATE SCHEMA ${s};
      CREATE TABLE ${s}.listed (path VARCHAR, size BIGINT, mtime BIGINT, is_folder BOOLEAN);
      CREATE TABLE ${s}.to_scan (path VARCHAR, "set" VARCHAR, batch BIGINT);
      CREATE TABLE ${s}.twins (path VARCHAR, is_hidden BOOLEAN);
      CREATE TABLE ${s}.copies (path VARCHAR, mtime BIGINT, batch BIGINT);
      CREATE TABLE ${s}.unreadable (path VARCHAR);
      CREATE TABLE ${s}.gone (path VARCHAR, size BIGINT, mtime BIGINT, batch BIGINT, is_frozen BOOLEAN);
      CREATE TABLE ${s}.renames (
        old_path VARCHAR, path VARCHAR, "set" VARCHAR, is_frozen BOOLEAN, is_followed BOOLEAN)`);
    this.#indexRead = this.#tablesMade.then(() =>
      this.#query(SQL`CREATE TABLE ${s}.known AS ${known}`),
    );
    // It is awaited later, and must not count as unhandled before then.
    this.#indexRead.catch(() => {});
  }

  /** Calls `list`, which adds the archive's pages one by one. */
  async load(list: (add: (page: Page) => void) => Promise<void>): Promise<void> {
    await this.#tablesMade;
    // Settled, so that a failure to list is not reported as a failure of DuckDB.
    const [listing] = await withConnection(this.#store, async (connection) => {
      const listed = await connection.createAppender("listed", this.#schema);
      const unreadable = await connection.createAppender("unreadable", this.#schema);
      const outcome = await Promise.allSettled([
        list((page) => {
          appendSources(
            listed,
            page.files.filter(({ path }) => !isProductFile(path)),
          );
          for (const { path } of page.unreadable ?? []) {
            unreadable.appendVarchar(path);
            unreadable.endRow();
          }
        }),
      ]);
      listed.closeSync();
      unreadable.closeSync();
      return outcome;
    });
    if (listing.status === "rejected") throw listing.reason;
  }

  /**
   * A folder that was a source before is still one. A folder is not a source if its marker file was
   * indexed by itself and has not changed.
   */
  async recall(pages: FolderPage[]): Promise<(boolean | undefined)[]> {
    await this.#indexRead;
    const markers = pages.map(({ files }) =>
      files.filter((file) => MARKERS.includes(posix.basename(file.path))),
    );
    const paths = [...pages.map((page) => page.folder), ...markers.flat()].map(({ path }) => path);
    const rows = await this.#query<{ path: string; size: bigint; mtime: bigint; status: string }>(
      `SELECT path, size, mtime, status FROM ${this.#schema}.known WHERE ${inSql("path", paths)}`,
    );
    const known = new Map(rows.map((row) => [row.path, row]));
    const isUnchanged = ({ path, size, mtimeNs }: ListedSource) =>
      known.get(path)?.size === BigInt(size) && known.get(path)?.mtime === mtimeNs;
    return pages.map(({ folder }, at) => {
      const row = known.get(folder.path);
      if (row && row.status !== "unknown") return true;
      return markers[at]!.every(isUnchanged) ? false : undefined;
    });
  }

  /** Call it once the listing is loaded. */
  async decide(rules: Rules): Promise<ComparisonCounts> {
    await this.#indexRead;
    const s = this.#schema;
    const anyGone = rules.findGone && (await this.#findGone());
    if (anyGone && rules.findRenames) await this.#findRenames(rules.followRenames);
    if (anyGone && rules.onEmptied) rules.onEmptied(await this.#emptiedFolders());
    if (anyGone && rules.findCopies) await this.#findTwins();
    const isDue = {
      all: "true",
      failures: "known.status IN ('failed', 'unknown')",
      changes: "false",
    }[rules.rescan ?? "changes"];
    const mayReopen = `${rules.reopenInvalid} AND NOT has_observations AND known.mtime IS NOT NULL`;
    const compared = `
      SELECT * EXCLUDE (is_frozen, is_due, may_reopen, format, is_same_size),
        CASE WHEN is_frozen THEN may_reopen AND is_changed ELSE is_changed OR is_due OR is_older END AS needs_scan,
        is_same_size AND NOT (is_due OR is_older) AS may_be_copy,
        CASE WHEN is_changed OR is_due THEN 0 ELSE coalesce(format, ${FORMATS.length + 1}) END AS round
      FROM (
        SELECT listed.*, known.status, known.batch, known.format, coalesce(known."set", renames."set") AS "set",
          known.path IS NOT NULL AND known.mtime IS NULL AS was_appended,
          known.path IS NULL OR twins.path IS NOT NULL OR coalesce(known.status IN ('failed', 'unknown'), false) AS is_new,
          coalesce(known.size = listed.size, false) AS is_same_size,
          NOT is_same_size OR known.mtime IS DISTINCT FROM listed.mtime AS is_changed,
          twins.path IS NOT NULL OR coalesce(known.is_outdated OR ${isDue}, false) AS is_due,
          coalesce(known.is_older, false) AS is_older,
          coalesce(known.is_frozen, renames.is_frozen OR renames.is_followed, false) AS is_frozen,
          coalesce(${mayReopen}, false) AS may_reopen
        FROM ${s}.listed LEFT JOIN ${s}.known USING (path) LEFT JOIN ${s}.renames USING (path)
          LEFT JOIN ${s}.twins USING (path))`;
    const [counts] = await this.#query<Record<keyof ComparisonCounts, bigint>>(`
      SELECT count(*) AS listed, count(*) FILTER (needs_scan) AS toScan,
        count(*) FILTER (NOT needs_scan AND status = 'failed') AS failed,
        count(*) FILTER (NOT needs_scan AND status = 'unknown') AS unknown,
        count(*) FILTER (NOT needs_scan AND status IS NULL AND "set" IS NULL) AS inNoSet,
        (SELECT count(*) FROM ${s}.renames WHERE is_followed) AS renamed,
        (SELECT count(*) FROM ${s}.gone WHERE NOT is_frozen) AS gone
      FROM (${compared})`);
    if (counts!.toScan > 0n) {
      await this.#query(`
        CREATE TABLE ${s}.unsorted AS
        SELECT * EXCLUDE (status, needs_scan) FROM (${compared}) WHERE needs_scan;
        DROP TABLE ${s}.listed;
        DROP TABLE ${s}.known;
        CREATE OR REPLACE TABLE ${s}.to_scan AS FROM ${s}.unsorted ORDER BY round, path;
        DROP TABLE ${s}.unsorted`);
      this.rounds = await this.list.rounds(FORMATS);
    }
    const numbers = Object.entries(counts!).map(([name, count]) => [name, Number(count)]);
    return Object.fromEntries(numbers) as ComparisonCounts;
  }

  /** The (base_uri, source_path, batch) of the sources to drop, old names included. */
  goneSql(baseUri: string | undefined): string {
    const base = baseUri === undefined ? "NULL::VARCHAR" : sqlText(baseUri);
    return `SELECT ${base} AS base_uri, path AS source_path, batch
      FROM ${this.#schema}.gone WHERE NOT is_frozen`;
  }

  /** The (source_path, batch) of the rows that the scan is meant to replace. */
  replacedSql(): string {
    return `SELECT path AS source_path, batch FROM ${this.#schema}.to_scan WHERE batch IS NOT NULL`;
  }

  /** The (source_path, batch) of the sources that the scan writes again or renames, if they were in no set. */
  inNoSetSql(): string {
    return `SELECT path AS source_path, batch FROM ${this.#schema}.to_scan WHERE "set" IS NULL
      UNION ALL SELECT path, batch FROM ${this.#schema}.gone
      WHERE path IN (SELECT old_path FROM ${this.#schema}.renames WHERE "set" IS NULL)`;
  }

  /** The old paths of the sources whose rows carry over. */
  followedSql(): string {
    return `SELECT old_path FROM ${this.#schema}.renames WHERE is_followed`;
  }

  async newPaths(oldPaths: Iterable<string>): Promise<Map<string, string>> {
    const rows = await this.#query<{ old_path: string; path: string }>(
      `SELECT old_path, path FROM ${this.#schema}.renames WHERE ${inSql("old_path", oldPaths)}`,
    );
    return new Map(rows.map((row) => [row.old_path, row.path]));
  }

  async close(): Promise<void> {
    await this.#indexRead.catch(() => {});
    await this.#query(`DROP SCHEMA IF EXISTS ${this.#schema} CASCADE`);
  }

  async #emptiedFolders(): Promise<string[]> {
    const s = this.#schema;
    const foldersAbove = (sources: string) => `
      SELECT DISTINCT array_to_string(names[:unnest(generate_series(1, len(names)))], '/') AS folder
      FROM (SELECT string_split(parent, '/') AS names
        FROM (SELECT DISTINCT regexp_extract(path, '(?s)^(.*)/', 1) AS parent ${sources}) WHERE parent <> '')`;
    const dropped = `FROM ${s}.gone WHERE NOT is_frozen AND path NOT IN (SELECT old_path FROM ${s}.renames)`;
    const rows = await this.#query<{ folder: string }>(`
      WITH emptied AS MATERIALIZED ((${foldersAbove(dropped)}) EXCEPT (${foldersAbove(`FROM ${s}.listed`)}))
      FROM emptied WHERE regexp_extract(folder, '(?s)^(.*)/', 1) NOT IN (FROM emptied) ORDER BY folder`);
    return rows.map(({ folder }) => folder);
  }

  /**
   * Whether any source has gone. A source that is unreadable, or is in an unreadable folder, does
   * not count as gone.
   */
  async #findGone(): Promise<boolean> {
    const s = this.#schema;
    const rows = await this.#query(`
      INSERT INTO ${s}.gone SELECT path, size, mtime, batch, is_frozen
      FROM ${s}.known ANTI JOIN ${s}.listed USING (path)
      WHERE NOT regexp_matches(path, ${sqlText(UNLISTED_PATH.source)});
      DELETE FROM ${s}.gone WHERE path IN (
        SELECT path FROM (
          SELECT path, array_to_string(names[:unnest(generate_series(1, len(names)))], '/') AS stem
          FROM (SELECT path, string_split(path, '/') AS names FROM ${s}.gone)
          WHERE EXISTS (FROM ${s}.unreadable))
        WHERE stem IN (FROM ${s}.unreadable));
      SELECT 1 FROM ${s}.gone LIMIT 1`);
    return rows.length > 0;
  }

  /**
   * An interrogator's files all have one size, and its arms write them at the same moment. So a
   * size and an mtime, with the file's name or without it, must fit just one source before and
   * just one now.
   */
  async #findRenames(follow: boolean): Promise<void> {
    const s = this.#schema;
    const suspects = (table: string, isOld: boolean) => `
      SELECT ${isOld} AS is_old, ${table}.rowid AS id, size, mtime, hash(${nameSql("path")}) AS name
      FROM ${s}.${table} SEMI JOIN ${s}.gone USING (size, mtime)`;
    const pairs = (key: string) => `
      SELECT max(id) FILTER (is_old) AS old_id, max(id) FILTER (NOT is_old) AS new_id
      FROM ${s}.suspects GROUP BY ${key} HAVING count(*) = 2 AND count(*) FILTER (is_old) = 1`;
    await this.#query(`
      CREATE TABLE ${s}.suspects AS ${suspects("known", true)};
      INSERT INTO ${s}.suspects ${suspects("listed", false)};
      CREATE TABLE ${s}.pairs AS ${pairs("size, mtime, name")};
      INSERT INTO ${s}.pairs ${pairs("size, mtime")};
      DROP TABLE ${s}.suspects;
      CREATE OR REPLACE TABLE ${s}.pairs AS SELECT DISTINCT * FROM ${s}.pairs;
      CREATE OR REPLACE TABLE ${s}.pairs AS
        SELECT old_id, path FROM ${s}.pairs JOIN ${s}.listed ON listed.rowid = new_id;
      CREATE OR REPLACE TABLE ${s}.pairs AS FROM ${s}.pairs ANTI JOIN ${s}.known USING (path);
      CREATE OR REPLACE TABLE ${s}.pairs AS
        SELECT known.path AS old_path, pairs.path, "set", is_frozen,
          ${follow} AND NOT is_frozen AND coalesce(status, 'empty') IN ('empty', 'withdrawn')
            AND (${nameSql("known.path")} = ${nameSql("pairs.path")} OR reads_name IS NOT true)
            AND NOT is_outdated AND ${this.zones.nameSql("known.path")} = ${this.zones.nameSql("pairs.path")}
            AND ${this.layouts.markSql("known.path")} = '' AND ${this.layouts.markSql("pairs.path")} = ''
        FROM ${s}.pairs JOIN ${s}.known ON known.rowid = old_id;
      INSERT INTO ${s}.renames FROM ${s}.pairs SEMI JOIN ${s}.gone ON gone.path = old_path;
      DROP TABLE ${s}.pairs`);
  }

  /**
   * A file may be copied, indexed, and only then deleted. If the original was in a set or corrected,
   * the copy is scanned as if it were new, and so takes its place.
   */
  async #findTwins(): Promise<void> {
    const s = this.#schema;
    const where = allOf([this.#where, present("fingerprint")]);
    if (prune(this.snapshot.parts, allOf([where, IN_SET_OR_CORRECTED])).length === 0) return;
    const columns = ["source_path", "fingerprint", "mtime_ns", "indexed_ns"];
    const rowsSql = (also: Predicate) =>
      relationSql(this.#store, this.snapshot, { columns, where: allOf([where, also]) });
    await this.#query(SQL`
      CREATE TABLE ${s}.lost AS
        SELECT fingerprint, min(mtime_ns) AS mtime, min(indexed_ns) AS indexed, bool_and(is_frozen) AS is_frozen
        FROM (${rowsSql(IN_SET_OR_CORRECTED)}) JOIN ${s}.gone ON path = source_path
        WHERE path NOT IN (SELECT old_path FROM ${s}.renames) GROUP BY fingerprint;
      INSERT INTO ${s}.twins SELECT source_path, bool_and(is_frozen)
        FROM (${rowsSql(allOf([not(present("set")), not(present("condition"))]))}) JOIN ${s}.lost USING (fingerprint)
        WHERE mtime_ns >= mtime AND indexed_ns > indexed GROUP BY source_path;
      DELETE FROM ${s}.twins WHERE path IN (SELECT path FROM ${s}.gone);
      INSERT INTO ${s}.gone SELECT path, size, mtime, batch, false
        FROM ${s}.known JOIN ${s}.twins USING (path) WHERE is_hidden AND NOT is_frozen`);
  }

  #query<Row>(sql: Sql): Promise<Row[]> {
    return queryRows<Row>(this.#store, sql);
  }
}
