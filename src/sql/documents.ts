/** SQL that finds an index and reads its documents, for a DuckDB that has no Node beside it. */
import { FORMAT_VERSION, MAX_DOCUMENT_BYTES, WHAT_IS_THIS } from "../catalog/document.js";
import { commitKey, INDEX_FOLDER } from "../catalog/layout.js";
import { sqlText } from "../engine/sql.js";

/** Where a script looks, unless the variable `spoolhouse_index` says otherwise. */
export interface Home {
  location: string;
  /** The id of the first commit. An index with another is a stranger that has taken the place. */
  id?: string | undefined;
}

/** Sets `spoolhouse_location`. */
export function locate({ location, id }: Home): string[] {
  const isStranger = `getvariable('spoolhouse_index') IS NULL AND id <> ${sqlText(id ?? "")}`;
  const advice = "Name its place first, with SET VARIABLE spoolhouse_index = ''...'';";
  return [
    String.raw`-- DuckDB takes every path for a glob.
CREATE OR REPLACE TEMP MACRO spoolhouse_pattern(path) AS regexp_replace(path, '[*?[]', '[\0]', 'g')`,

    String.raw`-- read_text takes some folders for its own columns, and crashes.
SET VARIABLE spoolhouse_place = (
  SELECT if(regexp_matches(place, '(?i)(^|[/\\])(content|filename)='),
    error('DuckDB cannot read text under a folder named content=... or filename=..., as '
      || place || ' is. Move the index, or query it with spoolhouse sql.'), rtrim(place, '/'))
  FROM (SELECT coalesce(getvariable('spoolhouse_index'), ${sqlText(location)}) AS place))`,

    `-- With a wildcard, a missing object is no error on S3 either.
CREATE OR REPLACE TEMP MACRO spoolhouse_index_at(place) AS TABLE
SELECT place AS location, try(content ->> 'id') AS id
FROM read_text(spoolhouse_pattern(place) || '/${commitKey(0).replace(/n$/, "[n]")}')`,

    `SET VARIABLE spoolhouse_location = (
  SELECT CASE
    WHEN location IS NULL THEN error(getvariable('spoolhouse_place')
      || ' is not a Spoolhouse index, and holds none. ${advice}')
    WHEN ${id === undefined ? "false" : isStranger} THEN error(location
      || ' now holds another index than the one that this script was kept in. ${advice}')
    ELSE location END
  FROM (
    SELECT min(location) AS location, arg_min(id, location) AS id FROM (
      FROM spoolhouse_index_at(getvariable('spoolhouse_place')) UNION ALL
      FROM spoolhouse_index_at(getvariable('spoolhouse_place') || '/${INDEX_FOLDER}'))))`,
  ];
}

export const DOCUMENTS = [
  `CREATE OR REPLACE TEMP MACRO spoolhouse_file(key) AS
  spoolhouse_pattern(getvariable('spoolhouse_location')) || '/' || key`,

  `CREATE OR REPLACE TEMP MACRO spoolhouse_commit_key(version) AS
  printf('log/%09d/%012d.json', version // 1000, version)`,

  `CREATE OR REPLACE TEMP MACRO spoolhouse_digest_key(folder, version) AS
  printf('%s/%012d.json.gz', folder, 999999999999 - version)`,

  String.raw`CREATE OR REPLACE TEMP MACRO spoolhouse_number(path) AS
  try_cast(regexp_extract(path, '[/\\](\d{12})\.json(\.gz)?$', 1) AS BIGINT)`,

  `-- The versions that have a checkpoint, or a ledger.
CREATE OR REPLACE TEMP MACRO spoolhouse_digests(folder) AS (
  SELECT coalesce(list(999999999999 - spoolhouse_number(file)), [])
  FROM glob(spoolhouse_file(folder || '/*.json.gz')))`,

  `CREATE OR REPLACE TEMP MACRO spoolhouse_newest(versions, at_most) AS
  list_max(list_filter(versions, lambda v: v <= at_most))`,

  `CREATE OR REPLACE TEMP MACRO spoolhouse_damaged(key, fault) AS
  error(getvariable('spoolhouse_location') || '/' || key || ' ' || fault
    || '. The command \`spoolhouse verify\` lists all damage.')`,

  `-- One digest, unless its version is null, and some commits. It fails unless all are sound.
CREATE OR REPLACE TEMP MACRO spoolhouse_documents(folder, digest, commits) AS TABLE
WITH wanted AS (
  SELECT digest AS version, true AS is_digest, spoolhouse_digest_key(folder, digest) AS key
  WHERE digest IS NOT NULL
  UNION ALL SELECT version, false, spoolhouse_commit_key(version) FROM unnest(commits) c(version)
), found AS (
  -- A list of files cannot be empty, so the first commit stands in for no digest.
  -- The compression is stated, because DuckDB would look for the extension before any ? in the path.
  SELECT digest AS version, true AS is_digest, json::VARCHAR AS text
  FROM read_json_objects(
    spoolhouse_file(coalesce(spoolhouse_digest_key(folder, digest), spoolhouse_commit_key(0))),
    compression = if(digest IS NULL, 'uncompressed', 'gzip'),
    format = 'unstructured', hive_partitioning = false, maximum_object_size = ${MAX_DOCUMENT_BYTES})
  UNION ALL SELECT spoolhouse_number(filename), false, content
  FROM read_text(list_transform(commits, lambda v: spoolhouse_file(spoolhouse_commit_key(v))))
), parsed AS (
  SELECT *, try(from_json(text,
    '{"what_is_this": "VARCHAR", "format_version": "BIGINT", "version": "BIGINT"}')) AS header
  FROM wanted LEFT JOIN found USING (version, is_digest)
)
SELECT version, is_digest, key, CASE
  WHEN text IS NULL THEN spoolhouse_damaged(key, 'is missing')
  WHEN header.format_version > ${FORMAT_VERSION} THEN error(format(
    '{}/{} is in index format {}, which is newer than this script reads (${FORMAT_VERSION}). '
    || 'Print a new script with a newer Spoolhouse.',
    getvariable('spoolhouse_location'), key, header.format_version))
  WHEN header IS DISTINCT FROM
    {what_is_this: '${WHAT_IS_THIS}', format_version: ${FORMAT_VERSION}, version: version}
    THEN spoolhouse_damaged(key, 'is not the document that its name says')
  WHEN NOT is_digest AND right(text, 78) <> ',"sha256":"' || sha256(left(text, -78)) || '"}' || chr(10)
    THEN spoolhouse_damaged(key, 'fails its checksum')
  ELSE text END AS text
FROM parsed`,
];
