/** SQL for the views of sets and conditions. */
import { sameSourceSql } from "../engine/sources.js";
import { fixedSql } from "./columns.js";

export const PROVENANCE = [
  `-- The corrections of the checkpoint, with what later commits have added and reverted.
CREATE OR REPLACE TEMP VIEW spoolhouse_corrections AS
WITH changes AS (
  SELECT change.id, change.rule, {version: version, time_ns: time_ns, reason: change.reason,
    patches: change.patches, stale_sets: change.stale_sets} AS event
  FROM (SELECT unnest(getvariable('spoolhouse_snapshot').correction_changes, max_depth := 2))
), records AS (
  SELECT unnest(getvariable('spoolhouse_snapshot').corrections, max_depth := 2)
  UNION ALL SELECT id, rule, event, NULL FROM changes WHERE rule IS NOT NULL
)
SELECT records.* REPLACE (coalesce(reverted, event) AS reverted)
FROM records LEFT JOIN changes ON changes.id = records.id AND changes.rule IS NULL`,

  `CREATE OR REPLACE TEMP VIEW corrections AS
SELECT id, if(reverted IS NULL, 'active', 'reverted') AS status, made.reason, rule.selectors,
  rule.attrs, rule."drop" AS dropped, rule.scale, rule.shift, rule.withdraw IS true AS withdraws,
  made.patches, make_timestamp_ns(made.time_ns) AS time, made.version,
  make_timestamp_ns(reverted.time_ns) AS reverted, reverted.version AS reverted_version,
  reverted.reason AS revert_reason
FROM spoolhouse_corrections
-- Like the other views, it is not made if the snapshot could not be read.
WHERE EXISTS (FROM spoolhouse_stored) ORDER BY id`,

  `-- Each input source, and the sets that hold it if it is still there with the same content, under any name.
CREATE OR REPLACE TEMP VIEW spoolhouse_input_sources AS
WITH input AS MATERIALIZED (
  SELECT row_number() OVER () AS n, * FROM (SELECT "set".name, unnest("set".sources, max_depth := 2) FROM spoolhouse_sets)),
named AS MATERIALIZED (
  SELECT n, live."set", coalesce(input.batch IN (live.batch, former_batch) OR content = fingerprint
    OR content = size_bytes || '@' || ${fixedSql("mtime_ns")}, false) AS is_same
  FROM input JOIN spoolhouse_live live ON ${sameSourceSql("live", "input")}),
found AS (
  SELECT n, "set" FROM named SEMI JOIN (FROM named WHERE is_same) USING (n)
  UNION SELECT n, "set" FROM (FROM input ANTI JOIN named USING (n)) JOIN spoolhouse_live ON fingerprint = content)
SELECT name, base_uri, source_path, holders
FROM input LEFT JOIN (SELECT n, list("set") AS holders FROM found GROUP BY n) USING (n)`,

  `-- The last version in which each set lost a source that it has not found again under another name.
CREATE OR REPLACE TEMP VIEW spoolhouse_set_losses AS
SELECT name, max(version) AS version FROM (
  SELECT name, unnest(sources, max_depth := 2) FROM (
    FROM (SELECT unnest(entries, max_depth := 2), generate_subscripts(entries, 1) AS position
      FROM (SELECT getvariable('spoolhouse_snapshot').set_contents AS entries))
    QUALIFY position = max(position) OVER (PARTITION BY name))) lost
ANTI JOIN spoolhouse_live live ON live."set" = lost.name AND live.fingerprint = lost.fingerprint
GROUP BY name`,

  `-- The stale sets, each with the input sets that make it so.
CREATE OR REPLACE TEMP VIEW spoolhouse_staleness AS
WITH RECURSIVE sources AS MATERIALIZED (FROM spoolhouse_input_sources),
held AS MATERIALIZED (SELECT DISTINCT name, unnest(holders) AS input FROM sources),
declared AS MATERIALIZED (SELECT "set".name, unnest("set".inputs) AS input, created.version FROM spoolhouse_sets),
changed AS MATERIALIZED (
  SELECT d.name, input FROM (FROM declared ANTI JOIN held USING (name, input)) d
  JOIN spoolhouse_set_losses lost ON lost.name = input AND lost.version > d.version),
-- A product is judged window by window instead.
exempt AS (SELECT unnest(getvariable('spoolhouse_snapshot').products).name AS name),
edges AS MATERIALIZED (FROM (SELECT name, input FROM declared UNION FROM held) ANTI JOIN exempt USING (name)),
stale(name) AS (
  (SELECT name FROM sources WHERE holders IS NULL UNION SELECT name FROM changed
    UNION SELECT unnest(coalesce(reverted.stale_sets, made.stale_sets)) FROM spoolhouse_corrections
    EXCEPT FROM exempt)
  UNION SELECT edges.name FROM stale JOIN edges ON input = stale.name)
SELECT name, list(input) FILTER (input IN (FROM stale) OR (name, input) IN (FROM changed)) AS stale_inputs
FROM stale LEFT JOIN edges USING (name) GROUP BY name`,

  `CREATE OR REPLACE TEMP VIEW set_inputs AS
SELECT name AS "set", input_set, NULL::VARCHAR AS base_uri, NULL::VARCHAR AS source_path,
  coalesce(list_contains(stale_inputs, input_set), false) AS is_stale
FROM (SELECT "set".name, unnest("set".inputs) AS input_set FROM spoolhouse_sets) LEFT JOIN spoolhouse_staleness USING (name)
UNION ALL SELECT name, NULL, base_uri, source_path, holders IS NULL FROM spoolhouse_input_sources`,

  `CREATE OR REPLACE TEMP VIEW sets AS
SELECT "set".name, CASE
    WHEN invalidated.version IS NOT NULL THEN 'invalid'
    WHEN "set".name IN (SELECT name FROM spoolhouse_staleness) THEN 'stale'
    ELSE 'valid' END AS status,
  "set".analyser, "set".analyser_version, "set".parameters::JSON AS parameters,
  make_timestamp_ns(created.time_ns) AS created, created.version AS created_version,
  make_timestamp_ns(invalidated.time_ns) AS invalidated, invalidated.version AS invalidated_version,
  invalidated.cause, invalidated.reason,
  [m.selectors FOR m IN getvariable('spoolhouse_snapshot').matching_sets IF m.name = "set".name][1] AS matching
FROM spoolhouse_sets`,

  `-- A node's observations include those of all the nodes under it.
CREATE OR REPLACE TEMP VIEW conditions AS
WITH leaves AS (
  SELECT "set", string_split(condition, '.') AS steps, count(*) AS observations,
    min(time_min) AS time_min, max(time_max) AS time_max
  FROM observations GROUP BY "set", condition
)
SELECT "set", array_to_string(steps[:depth], '.') AS condition,
  nullif(array_to_string(steps[:depth - 1], '.'), '') AS parent, depth,
  sum(observations)::BIGINT AS observations,
  sum(if(depth = len(steps), observations, 0))::BIGINT AS own_observations,
  min(time_min) AS time_min, max(time_max) AS time_max
FROM (SELECT *, generate_subscripts(steps, 1) AS depth FROM leaves) GROUP BY ALL`,
];
