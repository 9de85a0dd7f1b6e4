/** The sources that a comparison has chosen to scan, and what the index holds of each. */
import type { Snapshot } from "../catalog/snapshot.js";
import { queryRows } from "../engine/duckdb.js";
import { allOf, type Predicate } from "../engine/predicate.js";
import { relationSql } from "../engine/relation.js";
import { SQL, type Sql, sqlName, sqlText } from "../engine/sql.js";
import { UNVERSIONED_FORMATS } from "../formats/versions.js";
import { UNKNOWN_ZONE } from "../model/local-time.js";
import { STREAM_ATTRS } from "../model/stream-attrs.js";
import { uncorrectedSnapshot } from "../read/uncorrected.js";
import type { ListedSource } from "../scan/archive.js";
import { storedRoles } from "../sessions/streams/grouping-columns.js";
import type { Store } from "../store/store.js";
import { isAppendedSql } from "../write/batch-numbers.js";
import { inSql } from "./archive-rows.js";
import type { KeptByPatch } from "./moves/kept-corrections.js";
import { OLDER_ROWS } from "./older-rows.js";
import { ZONE_KEY } from "./time-zones.js";

export interface SourceToScan extends ListedSource {
  /** Its place in the list. */
  position: bigint;
  set?: string | undefined;
  /** The index holds records for it that no scan wrote. */
  wasAppended: boolean;
  /** The index has no patches under this path, or they are those of a copy whose original has gone. */
  isNew: boolean;
  /** Its size or mtime is not the index's. */
  isChanged: boolean;
  /** Only its mtime is, and nothing else calls for a scan. */
  mayBeCopy: boolean;
  /** An older scanner gave its rows. */
  isOlder: boolean;
  held?: Held | undefined;
}

/** What a source's rows in the index say. */
export interface Held {
  /** A folder has one for each of its files. */
  fingerprints: Set<string>;
  scanner: string | undefined;
  /** It was scanned before scanners were recorded, in a format that no built-in one gave then. */
  foreignFormat: string | undefined;
  hasUnknownZone: boolean;
  /** Its batch if it has no fingerprint, or else the one that it had then. */
  formerBatch: bigint | undefined;
  kept: KeptByPatch;
}

/** Sources that follow one another in the list. Rescans for a newer scanner have one for each format. */
export interface Round {
  isRescan: boolean;
  format: string | undefined;
  first: number;
  count: number;
}

/** The most rows that a DuckDB chunk holds. */
export const PAGE_ROWS = 2048;
const MAX_SAMPLED_STREAMS = 256;

interface HeldRow {
  position: bigint;
  fingerprint: string | null;
  scanner: string | null;
  foreign_format: string | null;
  has_unknown_zone: boolean | null;
  kept: string | null;
  former_batch: bigint | null;
  patch_id: string | null;
}

function heldByPosition(rows: readonly HeldRow[]): Map<bigint, Held> {
  const all = new Map<bigint, Held & { kept: Map<string | undefined, number[] | undefined> }>();
  for (const row of rows) {
    const held = all.get(row.position) ?? {
      fingerprints: new Set<string>(),
      scanner: row.scanner ?? undefined,
      foreignFormat: row.foreign_format ?? undefined,
      hasUnknownZone: false,
      formerBatch: row.former_batch ?? undefined,
      kept: new Map(),
    };
    if (row.fingerprint !== null) held.fingerprints.add(row.fingerprint);
    held.hasUnknownZone ||= row.has_unknown_zone === true;
    held.kept.set(row.patch_id ?? undefined, row.kept === null ? undefined : JSON.parse(row.kept));
    all.set(row.position, held);
  }
  return all;
}

/** Its tables are in the comparison's schema, which has filled `to_scan`. */
export class ScanList {
  readonly #store: Store;
  readonly #snapshot: Snapshot;
  readonly #where: Predicate;
  readonly #schema: string;
  #heldRead: Promise<unknown> | undefined;

  constructor(store: Store, snapshot: Snapshot, where: Predicate, schema: string) {
    this.#store = store;
    this.#snapshot = uncorrectedSnapshot(snapshot);
    this.#where = where;
    this.#schema = schema;
  }

  /** New and changed sources come first. */
  async rounds(formats: readonly string[]): Promise<Round[]> {
    const rows = await this.#query<{ round: number; first: number; count: number }>(`
      SELECT round::DOUBLE AS round, min(rowid)::DOUBLE AS first, count(*)::DOUBLE AS count
      FROM ${this.#schema}.to_scan GROUP BY ALL ORDER BY first`);
    return rows.map(({ round, ...range }) => ({
      isRescan: round > 0,
      format: formats[round - 1],
      ...range,
    }));
  }

  /** In path order, so that each commit's paths overlap those of few parts. */
  async *pages({ first, count }: Pick<Round, "first" | "count">): AsyncIterable<SourceToScan[]> {
    for (let from = first; from < first + count; from += PAGE_ROWS) {
      yield await this.#sources(
        `BETWEEN ${from} AND ${Math.min(from + PAGE_ROWS, first + count) - 1}`,
      );
    }
  }

  /** The first and last source of each stream that is to be scanned by a newer scanner. */
  async sampleOfRescans(): Promise<SourceToScan[]> {
    const labels = storedRoles(this.#snapshot.parts)
      .filter(({ scope, name }) => scope === "attr" && STREAM_ATTRS.includes(name))
      .map(({ key }) => key);
    const keys = ["source_format", "dims", ...labels];
    const older = this.#rowsSql(["source_path", ...keys], OLDER_ROWS);
    const ends = await this.#query<{ first: bigint; last: bigint }>(SQL`
      SELECT min(to_scan.rowid) AS first, max(to_scan.rowid) AS last
      FROM (${older}) JOIN ${this.#schema}.to_scan ON path = source_path
      WHERE round > 0 AND source_format IS NOT NULL
      GROUP BY hash(${keys.map(sqlName).join(", ")}) ORDER BY count(*) DESC LIMIT ${MAX_SAMPLED_STREAMS}`);
    const positions = ends.flatMap(({ first, last }) => [first, last]);
    return positions.length > 0 ? this.#sources(`IN (${positions.join(", ")})`) : [];
  }

  /** Notes that these have been found to be copies of what the index describes. */
  async addCopies(sources: readonly SourceToScan[]): Promise<void> {
    if (sources.length === 0) return;
    const positions = sources.map(({ position }) => position);
    const range = `${positions[0]} AND ${positions.at(-1)}`;
    await this.#query(`
      INSERT INTO ${this.#schema}.copies SELECT path, mtime, batch FROM ${this.#schema}.to_scan
      WHERE rowid BETWEEN ${range} AND rowid IN (${positions.join(", ")})`);
  }

  async copiesAmong(
    paths: readonly string[],
  ): Promise<Map<string, { mtime: bigint; batch: bigint }>> {
    const rows = await this.#query<{ path: string; mtime: bigint; batch: bigint }>(
      `FROM ${this.#schema}.copies WHERE ${inSql("path", paths)}`,
    );
    return new Map(rows.map((row) => [row.path, row]));
  }

  async #sources(positions: string): Promise<SourceToScan[]> {
    const s = this.#schema;
    const rows = await this.#query<SourceToScan & { isHeld: boolean }>(`
      SELECT rowid AS position, path, size::DOUBLE AS size, mtime AS mtimeNs, is_folder AS isFolder, "set",
        was_appended AS wasAppended, is_new AS isNew, is_changed AS isChanged, may_be_copy AS mayBeCopy,
        is_older AS isOlder,
        batch IS NOT NULL AS isHeld
      FROM ${s}.to_scan WHERE rowid ${positions} ORDER BY rowid`);
    let held: Map<bigint, Held> | undefined;
    if (rows.some(({ isHeld }) => isHeld)) {
      this.#heldRead ??= this.#readHeld();
      await this.#heldRead;
      held = heldByPosition(await this.#query(`FROM ${s}.held WHERE position ${positions}`));
    }
    return rows.map((row) => ({
      ...row,
      set: row.set ?? undefined,
      held: held?.get(row.position),
    }));
  }

  /** These are texts, which the comparison leaves out because DuckDB cannot spill their aggregates. */
  #readHeld(): Promise<unknown> {
    const s = this.#schema;
    const columns = [
      "source_path",
      "source_patch_id",
      "source_format",
      "mtime_ns",
      "batch",
      "fingerprint",
      "scanner",
      "scanner_version",
      "kept_corrections",
      "former_batch",
      ZONE_KEY,
    ];
    return this.#query(SQL`
      CREATE TABLE ${s}.held AS
      SELECT to_scan.rowid AS position, fingerprint, scanner,
        CASE WHEN scanner_version IS NULL AND scanner IS NULL AND mtime_ns IS NOT NULL
          AND NOT (${isAppendedSql("indexed.batch")}) AND NOT ${inSql("source_format", UNVERSIONED_FORMATS)}
          THEN source_format END AS foreign_format,
        ${sqlName(ZONE_KEY)} = ${sqlText(UNKNOWN_ZONE.local_time_zone)} AS has_unknown_zone,
        if(fingerprint IS NULL, indexed.batch, former_batch) AS former_batch,
        kept_corrections AS kept, CASE WHEN kept_corrections IS NOT NULL THEN source_patch_id END AS patch_id
      FROM (${this.#rowsSql(columns)}) AS indexed JOIN ${s}.to_scan ON path = source_path;
      CREATE OR REPLACE TABLE ${s}.held AS SELECT DISTINCT * FROM ${s}.held;
      CREATE OR REPLACE TABLE ${s}.held AS FROM ${s}.held ORDER BY position`);
  }

  #rowsSql(columns: string[], also: Predicate = true): Sql {
    return relationSql(this.#store, this.#snapshot, { columns, where: allOf([this.#where, also]) });
  }

  #query<Row>(sql: Sql): Promise<Row[]> {
    return queryRows<Row>(this.#store, sql);
  }
}
