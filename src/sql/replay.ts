/** SQL that replays the log as spec/log.md says, into `spoolhouse_snapshot` and `spoolhouse_sets`. */
import { LEDGER_VERSIONS_KEPT } from "../catalog/snapshot.js";
import { SET_CHANGES, SNAPSHOT_CHANGES, shapeSql } from "./shapes.js";

const FIND_LATEST = [
  "SET VARIABLE spoolhouse_checkpoints = spoolhouse_digests('checkpoints')",

  `-- Listing a long log is slow, so look in the newest checkpoint's thousand if no later one exists.
SET VARIABLE spoolhouse_thousand = coalesce(list_max(getvariable('spoolhouse_checkpoints')), 0) // 1000`,

  `SET VARIABLE spoolhouse_log_pattern = (
  SELECT if(count(*) > 0, 'log/*/*.json', printf('log/%09d/*.json', getvariable('spoolhouse_thousand')))
  FROM glob(spoolhouse_file(printf('log/%09d/*.json', getvariable('spoolhouse_thousand') + 1))))`,

  String.raw`SET VARIABLE spoolhouse_latest_version = (
  SELECT greatest(max(spoolhouse_number(file)), list_max(getvariable('spoolhouse_checkpoints')))
  FROM glob(spoolhouse_file(getvariable('spoolhouse_log_pattern')))
  WHERE ends_with(replace(file, '\', '/'), spoolhouse_commit_key(spoolhouse_number(file))))`,
];

const filesIn = (folder: string): string =>
  `(SELECT {paths: coalesce(list(spoolhouse_file(file) ORDER BY file), []), rows: coalesce(sum(rows), 0)::BIGINT}
    FROM live WHERE file LIKE '${folder}/%')`;

const REPLAY = `CREATE OR REPLACE TEMP MACRO spoolhouse_replay(checkpoint_version, last_version) AS TABLE
WITH chain AS (
  SELECT version, is_digest, key, unnest(from_json(text, ${shapeSql(SNAPSHOT_CHANGES)}))
  FROM spoolhouse_documents('checkpoints', checkpoint_version,
    range(coalesce(checkpoint_version, 0), last_version + 1))
), changes AS MATERIALIZED (
  -- The commit at the checkpoint's own version is read only to see that the two agree.
  FROM chain QUALIFY CASE
    WHEN lag(id) OVER (ORDER BY version, is_digest) <> if(is_digest, id, parent_id)
      THEN spoolhouse_damaged(key, 'does not follow the commits before it')
    WHEN coalesce(parts, add_parts) IS NULL OR coalesce(retractions, add_retractions) IS NULL
      THEN spoolhouse_damaged(key, 'has a missing or malformed field')
    ELSE is_digest OR version IS DISTINCT FROM checkpoint_version END
), live AS MATERIALIZED (
  FROM (
    SELECT version, unnest(list_concat(parts, add_parts, retractions, add_retractions), recursive := true)
    FROM changes)
  ANTI JOIN (SELECT unnest(list_concat(remove_parts, remove_retractions)) AS file FROM changes) USING (file)
), live_columns AS (
  SELECT DISTINCT unnest(columns) AS entry
  FROM (SELECT version, generate_subscripts(schemas, 1) - 1 AS schema, unnest(schemas).columns AS columns FROM changes)
  SEMI JOIN live USING (version, schema)
), pins AS (
  SELECT tag.name, arg_max_null(tag.version, (version, tag.version IS NOT NULL)) AS version FROM (
    SELECT version, unnest(list_concat(tags, add_tags,
      list_transform(remove_tags, lambda name: {name: name, version: NULL}))) AS tag
    FROM changes)
  GROUP BY ALL
)
SELECT {
  location: getvariable('spoolhouse_location'),
  version: max(version),
  time_ns: max(time_ns),
  writer: arg_max(writer, version),
  archive_root: arg_max(archive_root, version),
  parts: ${filesIn("parts")},
  retractions: ${filesIn("retractions")},
  columns: (SELECT coalesce(list(entry), []) FROM live_columns),
  invalid_sets: flatten(list(list_concat(invalid_sets, invalidate_sets))),
  tags: (SELECT map(list(name), list(version)) FROM pins WHERE version IS NOT NULL),
  oldest_version: coalesce(max(oldest_version), 0),
  -- The commits that may have changed a set: those listed, and any before unlisted_before.
  ledger_versions: flatten(list(CASE WHEN is_digest THEN ledger_versions
    WHEN len(create_sets) + len(invalidate_sets) > 0 THEN [version] ELSE [] END)),
  unlisted_before: max(if(len(ledger_versions) >= ${LEDGER_VERSIONS_KEPT}, ledger_versions[1], 0))
}
FROM changes`;

const replayTo = (variable: string): string =>
  `FROM spoolhouse_replay(
    spoolhouse_newest(getvariable('spoolhouse_checkpoints'), getvariable('${variable}')),
    getvariable('${variable}'))`;

/** `asOf` is the version to read unless the variable `spoolhouse_as_of` says otherwise. */
export const replaySnapshot = (asOf: number | undefined): string[] => [
  ...FIND_LATEST,
  REPLAY,

  `SET VARIABLE spoolhouse_latest = (\n  ${replayTo("spoolhouse_latest_version")})`,

  String.raw`SET VARIABLE spoolhouse_version = (
  SELECT CASE
    WHEN asked IS NULL THEN latest.version
    WHEN wanted IS NULL THEN error(format('spoolhouse_as_of is {}, which is not a version or a tag. '
      || 'For a time, print a script with the option --as-of.', asked))
    WHEN wanted > latest.version
      THEN error(format('There is no version {}. The latest is {}.', wanted, latest.version))
    WHEN wanted < latest.oldest_version AND NOT coalesce(wanted IN map_values(latest.tags), false)
      THEN error(format('Vacuum has removed version {}. The oldest version available is {}.',
        wanted, latest.oldest_version))
    ELSE wanted END
  FROM (
    SELECT getvariable('spoolhouse_latest') AS latest,
      coalesce(getvariable('spoolhouse_as_of')::VARCHAR, ${asOf === undefined ? "NULL" : `'${asOf}'`}) AS asked,
      if(asked ~ '\d+', try_cast(asked AS BIGINT), getvariable('spoolhouse_latest').tags[asked]) AS wanted))`,

  `SET VARIABLE spoolhouse_snapshot = (FROM query(CASE sign(getvariable('spoolhouse_latest_version') - getvariable('spoolhouse_version'))
  WHEN 0 THEN $$SELECT getvariable('spoolhouse_latest')$$
  WHEN 1 THEN $$${replayTo("spoolhouse_version")}$$ END))`,
];

/** The documents are read when the view is, so that sets cost other queries nothing. */
export const REPLAY_SETS = [
  `SET VARIABLE spoolhouse_ledger = (
  SELECT {
    version: ledger,
    commits: list_distinct([snapshot.version] || range(coalesce(ledger + 1, 0), snapshot.unlisted_before)
      || list_filter(snapshot.ledger_versions, lambda v: v > coalesce(ledger, -1)))
  } FROM (
    SELECT snapshot, spoolhouse_newest(ledgers, snapshot.version) AS ledger
    FROM (SELECT getvariable('spoolhouse_snapshot') AS snapshot, spoolhouse_digests('ledgers') AS ledgers)))`,

  `CREATE OR REPLACE TEMP VIEW spoolhouse_sets AS
WITH changes AS MATERIALIZED (
  SELECT version, unnest(from_json(text, ${shapeSql(SET_CHANGES)}))
  FROM spoolhouse_documents('ledgers', getvariable('spoolhouse_ledger').version, getvariable('spoolhouse_ledger').commits)
  WHERE is_digest OR version IS DISTINCT FROM getvariable('spoolhouse_ledger').version
), records AS (
  SELECT unnest(sets, max_depth := 2) FROM changes
  UNION ALL SELECT unnest(create_sets), {version: version, time_ns: time_ns}, NULL FROM changes
), invalidations AS (
  SELECT unnest(invalidate_sets) AS name,
    {version: version, time_ns: time_ns, cause: invalidate_sets[1], reason: reason} AS invalidation
  FROM changes
)
SELECT "set", created, coalesce(invalidated, invalidation) AS invalidated
FROM records LEFT JOIN invalidations ON "set".name = invalidations.name`,
];
