/**
 * A new file with the content of a source that has gone is that source, moved, perhaps by a copy and
 * a delete. It keeps the source's set and corrections. Only sources that have either are looked for.
 */
import { posix } from "node:path";
import pMap from "p-map";
import type { Snapshot } from "../../catalog/snapshot.js";
import { withOwnValues } from "../../encode/own-values.js";
import { storedRecords } from "../../encode/records/records-from-rows.js";
import { queryRows } from "../../engine/duckdb.js";
import {
  allOf,
  anyOf,
  not,
  oneOf,
  type Predicate,
  present,
  prune,
  within,
} from "../../engine/predicate.js";
import { relationSql } from "../../engine/relation.js";
import { sortedBatches } from "../../engine/sorted.js";
import { SQL } from "../../engine/sql.js";
import { SpoolhouseError } from "../../errors.js";
import { coverageOf } from "../../model/fingerprint.js";
import { hullOf } from "../../model/interval.js";
import { TIME_MIN_KEY } from "../../model/keys.js";
import type { StoredRecord } from "../../model/record.js";
import { NS_PER_SECOND } from "../../model/time.js";
import { uncorrectedSnapshot } from "../../read/uncorrected.js";
import { locationOf } from "../../scan/archive.js";
import { FOLDER_FORMATS, NAME_READING_FORMATS } from "../../scan/format-lists.js";
import type { ScanWarning } from "../../scan/warnings.js";
import { checkSource } from "../../sources/check-source.js";
import { locationIn } from "../../sources/locations.js";
import { SourceReader } from "../../sources/source-reader.js";
import { quoted } from "../../wording.js";
import { IN_SET_OR_CORRECTED, isListable, rowsAt, rowsOfArchive } from "../archive-rows.js";
import type { Comparison } from "../comparison.js";
import type { Job } from "../job.js";
import { keptAfterMove, passOn } from "./kept-corrections.js";

/** The records of one source. There is at least one. */
type Rows = StoredRecord[];

/** A move to a folder with another time zone shifts a file's times by less than this. */
const ZONE_SLACK_NS = 27n * 3600n * NS_PER_SECOND;
const CHECKS_AT_ONCE = 16;
/** Of the sources with the same content, as a recorder that writes only zeros makes them. */
const MAX_CANDIDATES = 16;

const distinct = <T>(values: (T | undefined)[]): T[] =>
  [...new Set(values)].filter((value) => value !== undefined);

function startOf({ coords }: StoredRecord): bigint | undefined {
  return coords?.time?.kind === "time" ? coords.time.min : undefined;
}

/** The rows that may be of the same files. Their times rule out nearly every part. */
function lookalikes(arrivals: readonly StoredRecord[]): Predicate {
  const starts = distinct(arrivals.map(startOf));
  const hull = hullOf(starts.map((start) => ({ start, end: start })));
  const timesStay = arrivals.every(
    (record) =>
      startOf(record) !== undefined &&
      !record.scanner &&
      !NAME_READING_FORMATS.includes(record.source_format!),
  );
  const sameContent = anyOf([
    oneOf("fingerprint", distinct(arrivals.map(({ fingerprint }) => fingerprint))),
    // An older scanner may have covered other bytes of the same file.
    allOf([present("fingerprint"), oneOf(TIME_MIN_KEY, starts)]),
  ]);
  return allOf([
    oneOf("size_bytes", distinct(arrivals.map(({ size_bytes }) => BigInt(size_bytes!)))),
    anyOf([
      allOf([
        !timesStay || within(TIME_MIN_KEY, hull!.start - ZONE_SLACK_NS, hull!.end + ZONE_SLACK_NS),
        sameContent,
      ]),
      allOf([
        not(present("fingerprint")),
        oneOf("mtime_ns", distinct(arrivals.map(({ mtime_ns }) => mtime_ns))),
      ]),
    ]),
  ]);
}

interface Lookalike {
  source_path: string;
  size_bytes: bigint;
  mtime_ns: bigint;
  fingerprint: string | null;
  [TIME_MIN_KEY]: bigint | null;
}

/** For each arrival, the paths of the indexed sources that it may be. One of the same name is first. */
async function candidatePaths(
  { catalog: { store }, baseUri }: Job,
  snapshot: Snapshot,
  arrivals: readonly StoredRecord[],
): Promise<string[][]> {
  const own = uncorrectedSnapshot(snapshot);
  const where = allOf([rowsOfArchive(baseUri), lookalikes(arrivals)]);
  if (prune(own.parts, where).length === 0) return [];
  const columns = ["source_path", "size_bytes", "mtime_ns", "fingerprint", TIME_MIN_KEY];
  const sql = SQL`FROM (${relationSql(store, own, { columns, where })}) ORDER BY source_path`;
  const byKey = new Map<string, Lookalike[]>();
  for (const row of await queryRows<Lookalike>(store, sql)) {
    if (!isListable(row.source_path)) continue;
    const marks = row.fingerprint
      ? [row.fingerprint, `start ${row[TIME_MIN_KEY]}`]
      : [row.mtime_ns];
    const keys = marks.map((mark) => `${row.size_bytes} ${mark}`);
    for (const key of keys.flatMap((key) => [key, `${key} ${posix.basename(row.source_path)}`])) {
      if (!byKey.has(key)) byKey.set(key, []);
      if (byKey.get(key)!.length < MAX_CANDIDATES) byKey.get(key)!.push(row);
    }
  }
  return arrivals.map((record) => {
    const { source_path: path, size_bytes, fingerprint = "", mtime_ns } = record;
    const keys = [fingerprint, mtime_ns, `start ${startOf(record)}`].map(
      (mark) => `${size_bytes} ${mark}`,
    );
    const rows = [...keys.map((key) => `${key} ${posix.basename(path)}`), ...keys]
      .flatMap((key) => byKey.get(key) ?? [])
      .filter((row) => row.source_path !== path)
      .filter(
        ({ fingerprint: other }) =>
          !other || other === fingerprint || coverageOf(other) !== coverageOf(fingerprint),
      );
    return distinct(rows.map((row) => row.source_path));
  });
}

/** The sources among these that are in a set or corrected. Their values are the files' own. */
async function rowsByPath({ catalog, baseUri }: Job, snapshot: Snapshot, paths: string[]) {
  const byPath = new Map<string, Rows>();
  for await (const batch of sortedBatches(catalog.store, snapshot, {
    where: rowsAt(baseUri, paths),
  })) {
    const corrected = storedRecords(batch);
    for (const [row, record] of storedRecords(withOwnValues(batch)).entries()) {
      if (!byPath.has(record.source_path)) byPath.set(record.source_path, []);
      byPath
        .get(record.source_path)!
        .push({ ...record, correction_ids: corrected[row]!.correction_ids });
    }
  }
  for (const [path, rows] of byPath) {
    if (!rows.some((row) => row.set ?? row.correction_ids)) byPath.delete(path);
  }
  return byPath;
}

const fileOf = (row: StoredRecord) =>
  FOLDER_FORMATS.includes(row.source_format ?? "") ? row.source_patch_id : undefined;

/** A file that cannot be read just now has not gone, and fits nothing. */
function orFalse(error: unknown): false {
  if (error instanceof SpoolhouseError) return false;
  throw error;
}

/** Follows the moves of one pass. Each source that has gone accounts for one new file at most. */
export class MovedSources {
  readonly #job: Job;
  readonly #comparison: Comparison;
  readonly #warn: (warning: ScanWarning) => void;
  readonly #taken = new Set<string>();

  constructor(job: Job, comparison: Comparison, warn: (warning: ScanWarning) => void) {
    this.#job = job;
    this.#comparison = comparison;
    this.#warn = warn;
  }

  /** Changes the records of the sources that were moved, and gives those of them that must stay hidden. */
  async follow(arrivals: readonly Rows[]): Promise<Set<Rows>> {
    const { snapshot } = this.#comparison;
    const hidden = new Set<Rows>();
    const kept = keptAfterMove(snapshot);
    for (const [records, rows] of await this.#originals(arrivals)) {
      const { source_path: path } = records[0]!;
      const { source_path: from, set } = rows[0]!;
      if (set === undefined || !snapshot.invalidSets.has(set)) {
        for (const record of records) {
          record.set = set ?? record.set;
          if (!fileOf(record)) record.fingerprint = rows[0]!.fingerprint ?? record.fingerprint;
        }
        passOn(new Map(rows.map((row) => [row.source_patch_id, kept(row)])), records);
      } else if (this.#job.options.set === undefined) {
        // With --set it is taken for new output that has come out the same.
        hidden.add(records);
        const message =
          `${path} is ${from} of the invalid set ${quoted(set)}, moved, so it and any like it stay ` +
          "hidden. To index it as new data, give --set.";
        this.#warn({ topic: "moved-invalid", path, message });
      }
    }
    return hidden;
  }

  /** For each arrival that is a moved source, the rows that it has in the index. */
  async #originals(arrivals: readonly Rows[]): Promise<Map<Rows, Rows>> {
    const { snapshot } = this.#comparison;
    const found = new Map<Rows, Rows>();
    const parts = prune(snapshot.parts, IN_SET_OR_CORRECTED);
    if (parts.length === 0 || arrivals.length === 0) return found;
    const firsts = arrivals.map(([first]) => first!);
    const candidates = await candidatePaths(this.#job, { ...snapshot, parts }, firsts);
    const paths = distinct(candidates.flat());
    if (paths.length === 0) return found;
    const indexed = await rowsByPath(this.#job, snapshot, paths);
    const renamedTo = await this.#comparison.newPaths(indexed.keys());
    const pairs = arrivals.flatMap((records, at) =>
      candidates[at]!.filter(
        (old) =>
          indexed.has(old) &&
          (renamedTo.get(old) ?? records[0]!.source_path) === records[0]!.source_path,
      ).map((old) => ({ records, rows: indexed.get(old)! })),
    );
    const reader = new SourceReader(this.#job.options);
    const isMove = await pMap(
      pairs,
      ({ records, rows }) => this.#isMove(reader, records[0]!, rows),
      {
        concurrency: CHECKS_AT_ONCE,
      },
    ).finally(() => reader.close());
    const likeness = ({ records: [now], rows: [old] }: (typeof pairs)[number]) =>
      2 * Number(now!.mtime_ns === old!.mtime_ns) +
      Number(posix.basename(now!.source_path) === posix.basename(old!.source_path));
    const moves = pairs.filter((_, at) => isMove[at]).sort((a, b) => likeness(b) - likeness(a));
    for (const { records, rows } of moves) {
      if (found.has(records) || this.#taken.has(rows[0]!.source_path)) continue;
      found.set(records, rows);
      this.#taken.add(rows[0]!.source_path);
    }
    return found;
  }

  async #isMove(reader: SourceReader, now: StoredRecord, rows: Rows): Promise<boolean> {
    const { archive } = this.#job;
    const old = rows.find((row) => row.fingerprint === now.fingerprint) ?? rows[0]!;
    const [before, file] = [locationOf(archive, old.source_path), fileOf(old)];
    const place = file === undefined ? before : locationIn(before, file);
    const hasGone = await reader.read(place, []).then((still) => !still, orFalse);
    if (!hasGone || !old.fingerprint || old.fingerprint === now.fingerprint) return hasGone;
    return checkSource(reader, locationOf(archive, now.source_path), old, file).then(
      () => true,
      orFalse,
    );
  }
}
