/** SQL that finds an index and reads its documents, for a DuckDB that has no Node beside it. */

import { SEAL_BYTES, SEAL_START, SUMMARY_CANDIDATES } from "../catalog/checkpoints/log-summary.js";
import { knownFeatures } from "../catalog/features/index.js";
import { FORMAT_VERSION } from "../catalog/format.js";
import { commitKey, INDEX_FOLDER } from "../catalog/layout.js";
import { MAX_DOCUMENT_BYTES, WHAT_IS_THIS } from "../catalog/log/document.js";
import { SEGMENT_LENGTH } from "../catalog/log/segments.js";
import { sqlText } from "../engine/sql.js";
import { HEADER, shapeSql } from "./shapes.js";
import { existingSummariesSql, FIND_EXISTING, listedOrNot } from "./unlisted.js";

/** Where a script looks, unless the variable `spoolhouse_index` says otherwise. */
export interface Home {
  /** Absent in a portable script, which must be told. */
  location?: string | undefined;
}

/** The place itself, or else the index folder in it. */
const firstPlace = (how: "listed" | "found"): string =>
  `SELECT min(location) FROM (FROM spoolhouse_${how}_at(getvariable('spoolhouse_place')) UNION ALL
    FROM spoolhouse_${how}_at(getvariable('spoolhouse_place') || '/${INDEX_FOLDER}'))`;

/** Sets `spoolhouse_location`. */
export function locate({ location }: Home): string[] {
  const home = location === undefined ? "NULL" : sqlText(location);
  const advice = "Name its place first, with SET VARIABLE spoolhouse_index = ''...'';";
  return [
    String.raw`-- read_text takes some folders for its own columns, and crashes.
SET VARIABLE spoolhouse_place = (
  SELECT CASE
    WHEN place IS NULL THEN error('This script does not know where the index is. ${advice}')
    WHEN regexp_matches(place, '(?i)(^|[/\\])(content|filename)=')
      THEN error('DuckDB cannot read text under a folder named content=... or filename=..., as '
        || place || ' is. Move the index, or query it with spoolhouse sql.')
    ELSE rtrim(place, '/') END
  FROM (SELECT coalesce(getvariable('spoolhouse_index'), ${home}) AS place))`,

    "SET VARIABLE spoolhouse_is_http = getvariable('spoolhouse_place') ~ '(?i)https?://.*'",

    `SET VARIABLE spoolhouse_can_list = NOT getvariable('spoolhouse_is_http')
  AND (coalesce(getvariable('spoolhouse_listing')::BOOLEAN, true) OR '://' NOT IN getvariable('spoolhouse_place'))`,

    `-- No cache has seen this query, so none can answer with a 404 that it remembers.
SET VARIABLE spoolhouse_fresh = if(getvariable('spoolhouse_is_http'), '?fresh=' || uuid(), '')`,

    String.raw`-- DuckDB takes every path that it can list for a glob.
CREATE OR REPLACE TEMP MACRO spoolhouse_pattern(path) AS
  if(getvariable('spoolhouse_is_http'), path, regexp_replace(path, '[*?[]', '[\0]', 'g'))`,

    FIND_EXISTING,

    `CREATE OR REPLACE TEMP MACRO spoolhouse_first_commit(place) AS
  spoolhouse_pattern(place) || '/${commitKey(0)}' || getvariable('spoolhouse_fresh')`,

    `-- With a wildcard, a missing object is no error on S3 either.
CREATE OR REPLACE TEMP MACRO spoolhouse_listed_at(place) AS TABLE
SELECT place AS location FROM glob(spoolhouse_first_commit(place)[:-2] || '[n]')`,

    `CREATE OR REPLACE TEMP MACRO spoolhouse_found_at(place) AS TABLE
SELECT place AS location, filename FROM spoolhouse_existing([spoolhouse_first_commit(place)])`,

    `SET VARIABLE spoolhouse_found = ${listedOrNot(firstPlace("listed"), firstPlace("found"))}`,

    `SET VARIABLE spoolhouse_location = coalesce(getvariable('spoolhouse_found'),
  error(getvariable('spoolhouse_place') || ' is not a Spoolhouse index, and holds none. ${advice}'))`,
  ];
}

export const DOCUMENTS = [
  `CREATE OR REPLACE TEMP MACRO spoolhouse_file(key) AS
  spoolhouse_pattern(getvariable('spoolhouse_location')) || '/' || key
    || if(ends_with(key, '.parquet'), '', getvariable('spoolhouse_fresh'))`,

  `CREATE OR REPLACE TEMP MACRO spoolhouse_commit_key(version) AS
  printf('log/%09d/%012d.json', version // 1000, version)`,

  `CREATE OR REPLACE TEMP MACRO spoolhouse_summary_key(folder, version) AS
  printf('%s/%012d.json.gz', folder, 999999999999 - version)`,

  `CREATE OR REPLACE TEMP MACRO spoolhouse_segment_key(folder, version) AS
  printf('%s/%012d.json.gz', folder, version // ${SEGMENT_LENGTH} * ${SEGMENT_LENGTH})`,

  String.raw`CREATE OR REPLACE TEMP MACRO spoolhouse_number(path) AS
  try_cast(regexp_extract(path, '[/\\](\d{12})\.json(\.gz)?(\?fresh=[^/]*)?$', 1) AS BIGINT)`,

  `-- The versions that have a checkpoint, or a ledger.
CREATE OR REPLACE TEMP MACRO spoolhouse_summaries(folder) AS (
  SELECT coalesce(list(999999999999 - spoolhouse_number(file)), [])
  FROM glob(spoolhouse_file(folder || '/*.json.gz')))`,

  `CREATE OR REPLACE TEMP MACRO spoolhouse_newest_first(versions, at_most) AS
  list_reverse_sort(list_filter(versions::BIGINT[], lambda v: v <= at_most))`,

  `-- The newest of these versions whose checkpoint or ledger can be decompressed. SQL cannot catch a
-- failure to, so it goes by the checksum in the gzip header. The first release wrote none: then the
-- length in the trailer shows a file that is cut short. The first commit keeps the list from being empty.
CREATE OR REPLACE TEMP MACRO spoolhouse_sound_summary(folder, versions) AS TABLE
SELECT max(999999999999 - spoolhouse_number(filename))
FROM read_blob(list_transform(versions, lambda v: spoolhouse_file(spoolhouse_summary_key(folder, v)))
  || [spoolhouse_file(spoolhouse_commit_key(0))])
WHERE octet_length(content) > 18 AND if(content[11:${SEAL_START.length}] = 'sha256-'::BLOB,
  content[:${SEAL_BYTES}] = unhex('${SEAL_START.toString("hex")}') || encode(sha256(content[${SEAL_BYTES + 1}:])) || unhex('00'),
  content[:4] = unhex('1f8b0800')
    AND try_cast('0x' || hex(content[-1:-1] || content[-2:-2] || content[-3:-3] || content[-4:-4]) AS BIGINT)
      BETWEEN octet_length(content) // 2 AND least(octet_length(content) * 1032, ${MAX_DOCUMENT_BYTES}))`,

  `CREATE OR REPLACE TEMP MACRO spoolhouse_damaged(key, fault) AS
  error(getvariable('spoolhouse_location') || '/' || key || ' ' || fault
    || '. The command \`spoolhouse verify\` lists all damage.')`,

  `-- Commits that vacuum has trimmed: from packs, or from history, which leaves out their parts.
-- As below, the first commit stands in for no file.
CREATE OR REPLACE TEMP MACRO spoolhouse_trimmed(folder, versions) AS TABLE
FROM (
  SELECT (json ->> 'version')::BIGINT + generate_subscripts(texts, 1) - 1 AS version, unnest(texts) AS text
  FROM (SELECT json, json ->> '$.commits[*]' AS texts FROM read_json_objects(
    if(len(versions) = 0, [spoolhouse_file(spoolhouse_commit_key(0))],
      list_distinct(list_transform(versions, lambda v: spoolhouse_file(spoolhouse_segment_key(folder, v))))),
    compression = if(len(versions) = 0, 'uncompressed', 'gzip'),
    format = 'unstructured', hive_partitioning = false, maximum_object_size = ${MAX_DOCUMENT_BYTES})))
SEMI JOIN unnest(versions) wanted(version) USING (version)`,

  `-- One summary, unless its version is null, and some commits, both in their slots and in packs.
-- It fails unless all are sound.
CREATE OR REPLACE TEMP MACRO spoolhouse_documents(folder, summary, commits, packed) AS TABLE
WITH wanted AS (
  SELECT summary AS version, true AS is_summary, spoolhouse_summary_key(folder, summary) AS key
  WHERE summary IS NOT NULL
  UNION ALL SELECT version, false, spoolhouse_commit_key(version) FROM unnest(commits) c(version)
  UNION ALL SELECT version, false, spoolhouse_segment_key('packs', version) FROM unnest(packed) c(version)
), found AS (
  -- A list of files cannot be empty, so the first commit stands in for no summary.
  -- The compression is stated, because DuckDB would look for the extension before any ? in the path.
  SELECT summary AS version, true AS is_summary, json::VARCHAR AS text
  FROM read_json_objects(
    spoolhouse_file(coalesce(spoolhouse_summary_key(folder, summary), spoolhouse_commit_key(0))),
    compression = if(summary IS NULL, 'uncompressed', 'gzip'),
    format = 'unstructured', hive_partitioning = false, maximum_object_size = ${MAX_DOCUMENT_BYTES})
  UNION ALL SELECT spoolhouse_number(filename), false, content
  FROM read_text(list_transform(if(len(commits) = 0, [0], commits), lambda v: spoolhouse_file(spoolhouse_commit_key(v))))
  WHERE len(commits) > 0
  UNION ALL SELECT version, false, text FROM spoolhouse_trimmed('packs', packed)
), parsed AS (
  SELECT *, try(from_json(text, ${shapeSql(HEADER)})) AS header
  FROM wanted LEFT JOIN found USING (version, is_summary)
), judged AS (
  SELECT *, CASE
    WHEN header.format_version > ${FORMAT_VERSION}
      THEN format('is in index format {}, which is newer than this script reads (${FORMAT_VERSION})', header.format_version)
    ELSE 'uses the feature "' || list_filter(header.reader_features,
      lambda name: NOT list_contains([${knownFeatures("read").map(sqlText).join(", ")}]::VARCHAR[], name))[1] || '", which this script does not know'
    END AS novelty, CASE
    WHEN text IS NULL THEN 'is missing'
    WHEN (header.what_is_this = '${WHAT_IS_THIS}' AND header.format_version > 0 AND header.version = version) IS NOT true
      THEN 'is not the document that its name says'
    WHEN NOT is_summary AND right(text, 78) <> ',"sha256":"' || sha256(left(text, -78)) || '"}' || chr(10)
      THEN 'fails its checksum'
    WHEN header.format_version > 1
      AND (header.index_id IS NULL OR header.reader_features IS NULL OR header.writer_features IS NULL)
      THEN 'has a missing or malformed field'
    END AS fault
  FROM parsed
)
SELECT version, is_summary, key, header, CASE
  WHEN novelty IS NOT NULL THEN error(format('{}/{} {}. Print a new script with a newer Spoolhouse.',
    getvariable('spoolhouse_location'), key, novelty))
  WHEN fault IS NOT NULL THEN spoolhouse_damaged(key, fault)
  ELSE text END AS text
FROM judged
-- A checkpoint or ledger stands in for the commit at its own version, if that is damaged.
WHERE is_summary OR version IS DISTINCT FROM summary OR fault IS NULL OR text IS NULL`,
];

/**
 * Sets the variable `name` to the version of the newest sound checkpoint or ledger at or before
 * `atMost`, or to null. Older ones are read only if the newest is damaged. `versions` gives those
 * that are listed, and those to ask for if nothing can be.
 */
export function chooseSummary(
  name: string,
  folder: string,
  versions: { listed: string; likely: string },
  atMost: string,
): string[] {
  const soundAmong = (candidates: string) =>
    `(FROM spoolhouse_sound_summary('${folder}', ${candidates}))`;
  const chosen = `getvariable('${name}')`;
  const candidates = "getvariable('spoolhouse_candidates')";
  return [
    `SET VARIABLE spoolhouse_candidates = ${listedOrNot(`SELECT ${versions.listed}`, existingSummariesSql(folder, versions.likely))}`,
    `SET VARIABLE spoolhouse_candidates = spoolhouse_newest_first(${candidates}, ${atMost})`,
    `SET VARIABLE ${name} = ${soundAmong(`${candidates}[:1]`)}`,
    `SET VARIABLE ${name} = (FROM query(if(${chosen} IS NULL AND len(${candidates}) > 1,
  $$FROM ${soundAmong(`${candidates}[2:${SUMMARY_CANDIDATES}]`)}$$, $$SELECT ${chosen}$$)))`,
  ];
}
