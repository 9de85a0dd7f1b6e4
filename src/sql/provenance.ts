/** SQL for the views of sets and conditions. */
import { sameWriteSql } from "../engine/sources.js";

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

  `CREATE OR REPLACE TEMP VIEW set_inputs AS
SELECT "set".name AS "set", unnest("set".inputs) AS input_set,
  NULL::VARCHAR AS base_uri, NULL::VARCHAR AS source_path, NULL::BOOLEAN AS is_stale
FROM spoolhouse_sets
UNION ALL
SELECT input."set", NULL, input.base_uri, input.source_path, NOT EXISTS (
  SELECT 1 FROM spoolhouse_live live WHERE ${sameWriteSql("live", "input")})
FROM (SELECT "set".name AS "set", unnest("set".sources, max_depth := 2) FROM spoolhouse_sets) input`,

  `CREATE OR REPLACE TEMP VIEW sets AS
SELECT "set".name, CASE
    WHEN invalidated.version IS NOT NULL THEN 'invalid'
    WHEN "set".name IN (SELECT stale."set" FROM set_inputs stale WHERE is_stale) THEN 'stale'
    WHEN "set".name IN (SELECT unnest(coalesce(reverted.stale_sets, made.stale_sets)) FROM spoolhouse_corrections) THEN 'stale'
    ELSE 'valid' END AS status,
  "set".analyser, "set".analyser_version, "set".parameters::JSON AS parameters,
  make_timestamp_ns(created.time_ns) AS created, created.version AS created_version,
  make_timestamp_ns(invalidated.time_ns) AS invalidated, invalidated.version AS invalidated_version,
  invalidated.cause, invalidated.reason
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
