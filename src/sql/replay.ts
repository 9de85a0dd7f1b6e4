/** SQL that replays the log as spec/log.md says, into `spoolhouse_snapshot` and `spoolhouse_sets`. */
import { CHECKPOINT_INTERVAL } from "../catalog/checkpoints/checkpoint.js";
import { LEDGER_INTERVAL } from "../catalog/checkpoints/ledger.js";
import { GEOMETRY_KEY, PART_KEY } from "../catalog/layout.js";
import { LEDGER_VERSIONS_KEPT } from "../catalog/snapshot.js";
import { chooseSummary } from "./documents.js";
import { MANIFEST, SET_CHANGES, SNAPSHOT_CHANGES, shapeSql } from "./shapes.js";
import { listedOrNot, SEARCH_LOG } from "./unlisted.js";

const FIND_LATEST = [
  ...SEARCH_LOG,

  `SET VARIABLE spoolhouse_checkpoints = ${listedOrNot("SELECT spoolhouse_summaries('checkpoints')", "SELECT []::BIGINT[]")}`,

  `-- Listing a long log is slow, so look in the newest checkpoint's thousand if no later one exists.
SET VARIABLE spoolhouse_thousand = coalesce(list_max(getvariable('spoolhouse_checkpoints')), 0) // 1000`,

  `SET VARIABLE spoolhouse_log_pattern = ${listedOrNot(
    `SELECT if(count(*) > 0, 'log/*/*.json', printf('log/%09d/*.json', getvariable('spoolhouse_thousand')))
    FROM glob(spoolhouse_file(printf('log/%09d/*.json', getvariable('spoolhouse_thousand') + 1)))`,
    "SELECT NULL",
  )}`,

  `SET VARIABLE spoolhouse_latest_version = ${listedOrNot(
    String.raw`SELECT greatest(max(spoolhouse_number(file)), list_max(getvariable('spoolhouse_checkpoints')))
    FROM glob(spoolhouse_file(getvariable('spoolhouse_log_pattern')))
    WHERE ends_with(replace(file, '\', '/'), spoolhouse_commit_key(spoolhouse_number(file)))`,
    "SELECT getvariable('spoolhouse_searched_version')",
  )}`,
];

const filesIn = (folder: string): string =>
  `(SELECT {paths: coalesce(list(spoolhouse_file(file) ORDER BY file), []), rows: coalesce(sum(rows), 0)::BIGINT}
    FROM live WHERE file LIKE '${folder}/%')`;

const REPLAY = `CREATE OR REPLACE TEMP MACRO spoolhouse_replay(checkpoint_version, last_version, trimmed_before) AS TABLE
WITH chain AS (
  SELECT version, is_summary, key, header, unnest(from_json(text, ${shapeSql(SNAPSHOT_CHANGES)}))
  FROM spoolhouse_documents('checkpoints', checkpoint_version,
    range(greatest(checkpoint_version, trimmed_before), last_version + 1),
    range(coalesce(checkpoint_version, 0), least(trimmed_before, last_version + 1)))
), linked AS (
  SELECT *, lag({id: id, time_ns: time_ns, header: header}) OVER earlier AS parent,
    max(cutoff_ns) OVER earlier AS last_cutoff_ns
  FROM chain
  WINDOW earlier AS (ORDER BY version, is_summary ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
), changes AS MATERIALIZED (
  -- The commit at the checkpoint's own version is read only to see that the two agree.
  FROM linked WHERE CASE
    WHEN id IS NULL OR time_ns IS NULL
      OR coalesce(parts, add_parts) IS NULL OR coalesce(retractions, add_retractions) IS NULL
      OR len(list_filter(list_concat(parts, add_parts, retractions, add_retractions),
        lambda entry: (entry.file ~ '${PART_KEY.source}' AND entry.rows >= 0 AND entry.schema < len(schemas)) IS NOT true)) > 0
      THEN spoolhouse_damaged(key, 'has a missing or malformed field')
    WHEN is_summary THEN if(parent.id <> id, spoolhouse_damaged(key, 'is not of the commit at its version'), true)
    WHEN version = checkpoint_version THEN false
    WHEN parent.id IS DISTINCT FROM parent_id THEN spoolhouse_damaged(key, 'does not follow the commits before it')
    WHEN time_ns <= parent.time_ns THEN spoolhouse_damaged(key, 'is no later than the commit before it')
    WHEN header.format_version < parent.header.format_version THEN spoolhouse_damaged(key, 'goes back to an older format')
    WHEN header.index_id <> parent.header.index_id THEN spoolhouse_damaged(key, 'belongs to another index')
    WHEN NOT (list_has_all(header.reader_features, parent.header.reader_features)
      AND list_has_all(header.writer_features, parent.header.writer_features))
      THEN spoolhouse_damaged(key, 'drops a feature')
    WHEN list_min(list_transform(list_concat(add_parts, add_retractions),
      lambda entry: try_cast(regexp_extract(entry.file, '[0-9]{19}') AS BIGINT))) <= last_cutoff_ns
      THEN spoolhouse_damaged(key, 'adds a part that is older than the last vacuum allows')
    ELSE true END
), added AS MATERIALIZED (
  SELECT version, unnest(list_concat(parts, add_parts, retractions, add_retractions), recursive := true)
  FROM changes
), removed AS MATERIALIZED (
  SELECT removal.file
  FROM (SELECT version, key, unnest(list_concat(remove_parts, remove_retractions)) AS file FROM changes) removal
  LEFT JOIN added ON added.file = removal.file AND added.version < removal.version
  QUALIFY if(added.file IS NULL OR removal.version > min(removal.version) OVER (PARTITION BY removal.file),
    spoolhouse_damaged(key, 'removes ' || removal.file || ', which is not live'), true)
), live AS MATERIALIZED (
  FROM added ANTI JOIN removed USING (file)
), live_columns AS (
  SELECT DISTINCT unnest(columns) AS entry
  FROM (SELECT version, generate_subscripts(schemas, 1) - 1 AS schema, unnest(schemas).columns AS columns FROM changes)
  SEMI JOIN live USING (version, schema)
), geometry_records AS MATERIALIZED (
  SELECT unnest(feature_state.geometries) AS record FROM changes
  UNION ALL SELECT {id: change.id, definition: change.definition,
    made: if(change.definition IS NULL, NULL, event), reverted: if(change.definition IS NULL, event, NULL)}
  FROM (SELECT feature_changes.geometries AS change, {version: version, time_ns: time_ns, reason: feature_changes.geometries.reason} AS event FROM changes)
  WHERE change IS NOT NULL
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
  format_version: max(header.format_version),
  time_ns: max(time_ns),
  writer: arg_max(writer, version),
  archive_root: arg_max(archive_root, version),
  parts: ${filesIn("parts")},
  retractions: ${filesIn("retractions")},
  manifests: (SELECT coalesce(list({file: file, sha256: sha256}), []) FROM live WHERE file LIKE 'manifests/%'),
  columns: (SELECT coalesce(list(entry), []) FROM live_columns),
  invalid_sets: flatten(list(list_concat(invalid_sets, invalidate_sets))),
  corrections: any_value(feature_state.corrections),
  correction_changes: list({version: version, time_ns: time_ns, change: feature_changes.corrections})
    FILTER (feature_changes.corrections IS NOT NULL),
  -- Each state of each product, oldest first.
  products: list_concat(any_value(feature_state.products),
    list(feature_changes.products ORDER BY version) FILTER (feature_changes.products IS NOT NULL)),
  geometries: (SELECT coalesce(list(record), []) FROM geometry_records),
  geometry_paths: (SELECT coalesce(list(if(file ~ '${GEOMETRY_KEY.source}', spoolhouse_file(file),
      spoolhouse_damaged('geometries', 'has a missing or malformed field')) ORDER BY id), [])
    FROM (SELECT record.id, record.definition."table".file FROM geometry_records WHERE record.definition IS NOT NULL)),
  matching_sets: flatten(list(coalesce(feature_state.matching_sets, feature_changes.matching_sets) ORDER BY version)),
  rescans: flatten(list(coalesce(feature_state.rescans, feature_changes.rescans) ORDER BY version)),
  set_contents: flatten(list(coalesce(feature_state.set_contents, feature_changes.set_contents) ORDER BY version)),
  tags: (SELECT map(list(name), list(version)) FROM pins WHERE version IS NOT NULL),
  oldest_version: coalesce(max(oldest_version), 0),
  trimmed_before: coalesce(max(greatest(feature_state.trimmed_log, feature_changes.trimmed_log)), 0),
  -- The commits that may have changed a set: those listed, and any before unlisted_before.
  ledger_versions: flatten(list(CASE WHEN is_summary THEN ledger_versions
    WHEN len(create_sets) + len(invalidate_sets) > 0 THEN [version] ELSE [] END)),
  unlisted_before: max(if(len(ledger_versions) >= ${LEDGER_VERSIONS_KEPT}, ledger_versions[1], 0))
}
FROM changes`;

const chooseCheckpoint = (atMost: string): string[] =>
  chooseSummary(
    "spoolhouse_checkpoint",
    "checkpoints",
    {
      listed: "getvariable('spoolhouse_checkpoints')",
      // Vacuum leaves old checkpoints only at round versions.
      likely: `range((${atMost}) - ${CHECKPOINT_INTERVAL}, (${atMost}) + 1)
      || [(${atMost}) // 100 * 100, (${atMost}) // 1000 * 1000]`,
    },
    atMost,
  );

const replayTo = (variable: string, trimmedBefore: string): string =>
  `FROM spoolhouse_replay(getvariable('spoolhouse_checkpoint'), getvariable('${variable}'), ${trimmedBefore})`;

const LATEST = "getvariable('spoolhouse_latest')";

/** A query that fails if the slots that were just read, from version `first` on, cannot be trusted. */
const checkSlots = (first: string): string => {
  const history = `spoolhouse_file(spoolhouse_segment_key('history', ${first}))`;
  const count = listedOrNot(
    `SELECT count(*) FROM glob(${history}[:-2] || '[z]')`,
    `SELECT count(*) FROM spoolhouse_existing([${history}])`,
  );
  return `SET VARIABLE spoolhouse_checked = if(${count} > 0,
  error('A vacuum has trimmed the log that was being read. Run the script again, or finish the vacuum.'), true)`;
};

/** A manifest's entry already has its parts' columns, so only their files are wanted. */
const OPEN_MANIFESTS = `SET VARIABLE spoolhouse_snapshot = (
  WITH texts AS (
    -- A list of files cannot be empty, so the first commit is read too.
    SELECT regexp_extract(filename, '([0-9]{19}-[0-9a-f]{32}[.]json)[^/]*$', 1) AS name, content
    FROM read_text(list_transform(getvariable('spoolhouse_outline').manifests, lambda entry: spoolhouse_file(entry['file']))
      || [spoolhouse_file(spoolhouse_commit_key(0))])
  ), listed AS (
    SELECT unnest(CASE
      WHEN content IS NULL THEN spoolhouse_damaged(file, 'is missing')
      WHEN sha256(content) <> sha256 THEN spoolhouse_damaged(file, 'does not match its checksum')
      ELSE from_json(content, ${shapeSql(MANIFEST)}).parts END) AS entry
    FROM (SELECT unnest(getvariable('spoolhouse_outline').manifests, recursive := true))
    LEFT JOIN texts ON file = 'manifests/' || name
  )
  SELECT struct_update(getvariable('spoolhouse_outline'), parts := {
    paths: list_sort(getvariable('spoolhouse_outline').parts.paths || coalesce(list(
      if(entry.file ~ '${PART_KEY.source}' AND entry.file LIKE 'parts/%', spoolhouse_file(entry.file),
        spoolhouse_damaged('manifests', 'has a missing or malformed field'))), []::VARCHAR[])),
    rows: getvariable('spoolhouse_outline').parts.rows + coalesce(sum(entry.rows), 0)::BIGINT})
  FROM listed)`;

/** `asOf` is the version to read unless the variable `spoolhouse_as_of` says otherwise. */
export const replaySnapshot = (asOf: number | undefined): string[] => [
  ...FIND_LATEST,
  REPLAY,

  ...chooseCheckpoint("getvariable('spoolhouse_latest_version')"),

  `SET VARIABLE spoolhouse_latest = (\n  ${replayTo("spoolhouse_latest_version", "0")})`,
  checkSlots("coalesce(getvariable('spoolhouse_checkpoint'), 0)"),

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

  ...chooseCheckpoint(
    "if(getvariable('spoolhouse_version') < getvariable('spoolhouse_latest_version'), getvariable('spoolhouse_version'), -1)",
  ),

  `SET VARIABLE spoolhouse_outline = (FROM query(CASE sign(getvariable('spoolhouse_latest_version') - getvariable('spoolhouse_version'))
  WHEN 0 THEN $$SELECT getvariable('spoolhouse_latest')$$
  WHEN 1 THEN $$${replayTo("spoolhouse_version", `${LATEST}.trimmed_before`)}$$ END))`,

  OPEN_MANIFESTS,
];

const LEDGER = "getvariable('spoolhouse_ledger')";

/** The documents are parsed only when the view is read, so that sets cost other queries little. */
export const REPLAY_SETS = [
  ...chooseSummary(
    "spoolhouse_ledger_version",
    "ledgers",
    {
      listed: "spoolhouse_summaries('ledgers')",
      likely: `${LATEST}.ledger_versions[-${LEDGER_INTERVAL}:]`,
    },
    `${LATEST}.version`,
  ),

  `SET VARIABLE spoolhouse_ledger = (
  SELECT {
    version: ledger,
    commits: list_filter(versions, lambda v: v >= latest.trimmed_before),
    trimmed: list_filter(versions, lambda v: v < latest.trimmed_before)
  } FROM (
    SELECT *, list_distinct([latest.version] || range(coalesce(ledger + 1, 0), latest.unlisted_before)
      || list_filter(latest.ledger_versions, lambda v: v > coalesce(ledger, -1))) AS versions
    FROM (SELECT ${LATEST} AS latest, getvariable('spoolhouse_ledger_version') AS ledger)))`,

  `-- Vacuum keeps only the newest ledgers, so an earlier snapshot's sets are picked out of the latest's.
CREATE OR REPLACE TEMP VIEW spoolhouse_sets AS
WITH changes AS MATERIALIZED (
  SELECT version, unnest(from_json(text, ${shapeSql(SET_CHANGES)})) FROM (
    SELECT version, text
    FROM spoolhouse_documents('ledgers', ${LEDGER}.version, ${LEDGER}.commits, []::BIGINT[])
    WHERE is_summary OR version IS DISTINCT FROM ${LEDGER}.version
    UNION ALL FROM spoolhouse_trimmed('history', ${LEDGER}.trimmed))
), records AS (
  SELECT unnest(sets, max_depth := 2) FROM changes
  UNION ALL SELECT unnest(create_sets), {version: version, time_ns: time_ns}, NULL FROM changes
), invalidations AS (
  SELECT unnest(invalidate_sets) AS name,
    {version: version, time_ns: time_ns, cause: invalidate_sets[1], reason: reason} AS invalidation
  FROM changes
)
SELECT "set", created, if(withdrawal.version <= getvariable('spoolhouse_snapshot').version, withdrawal, NULL) AS invalidated
FROM (
  SELECT "set", created, coalesce(invalidated, invalidation) AS withdrawal
  FROM records LEFT JOIN invalidations ON "set".name = invalidations.name)
WHERE created.version <= getvariable('spoolhouse_snapshot').version`,
];
