/** SQL for the normalised model, derived from the parts. */

import { INDEX_FOLDER } from "../catalog/layout.js";
import { WHAT_IS_THIS } from "../catalog/log/document.js";
import { PROMOTED_ATTRS } from "../model/record.js";
import { fixedSql } from "./columns.js";

export const NORMALISED = [
  `CREATE OR REPLACE TEMP VIEW meta_data AS
SELECT '${WHAT_IS_THIS}' AS what_is_this, snapshot.format_version::INTEGER AS index_version, snapshot.writer,
  snapshot.time_ns AS last_indexed_ns, snapshot.version AS snapshot_version, snapshot.location,
  spoolhouse_archive_root() AS archive_root
FROM (SELECT getvariable('spoolhouse_snapshot') AS snapshot)`,

  `CREATE OR REPLACE TEMP VIEW sources AS
SELECT source_id, base_uri, source_path, min(source_format) AS source_format,
  min(format_version) AS format_version, max(${fixedSql("mtime_ns")}) AS mtime_ns,
  max(${fixedSql("indexed_ns")}) AS last_indexed_ns,
  max(size_bytes) AS size_bytes, if(count(source_status) = count(*), min(source_status), NULL) AS status, min(source_error) AS error
FROM spoolhouse_rows GROUP BY source_id, base_uri, source_path`,

  `CREATE OR REPLACE TEMP VIEW attr_index AS
SELECT patch_id, name AS attr_name, kind AS value_kind, units,
  CASE WHEN kind IN ('str', 'unit') THEN text END AS value_str,
  CASE WHEN kind = 'int' THEN text::BIGINT END AS value_int,
  CASE WHEN kind IN ('float', 'quantity') THEN text::DOUBLE END AS value_num,
  CASE WHEN kind = 'bool' THEN text::BOOLEAN END AS value_bool,
  CASE WHEN kind = 'time' THEN text::BIGINT END AS value_time_ns,
  CASE WHEN kind = 'duration' THEN text::BIGINT END AS value_duration_ns
FROM spoolhouse_attrs
WHERE name NOT IN ('${PROMOTED_ATTRS.join("', '")}', 'history') AND NOT starts_with(name, '_')`,

  `CREATE OR REPLACE TEMP VIEW coord_index AS
SELECT id AS coord_entry_id, patch_id, name AS coord_name, dtype AS coord_dtype, dims AS coord_dims,
  count AS coord_len, hash AS coord_hash, units,
  'coord_' || if(kind = 'duration', 'time', kind) AS payload_table, id AS payload_id
FROM spoolhouse_coords`,

  `CREATE OR REPLACE TEMP VIEW coord_time AS
SELECT id, min_ns AS min, max_ns AS max, step_ns AS step, count, is_monotonic,
  kind = 'duration' AS is_relative
FROM spoolhouse_coords WHERE kind IN ('time', 'duration')`,

  `CREATE OR REPLACE TEMP VIEW coord_numeric AS
SELECT id, min_num AS min, max_num AS max, step_num AS step, count, is_monotonic
FROM spoolhouse_coords WHERE kind = 'numeric'`,

  `CREATE OR REPLACE TEMP VIEW coord_str AS
SELECT id, min_str AS min, max_str AS max, count FROM spoolhouse_coords WHERE kind = 'str'`,
];

/** Joins paths as `sourceLocator` does. It gives only text, so it refuses none. */
export const PATHS = [
  `CREATE OR REPLACE TEMP MACRO spoolhouse_archive_root() AS coalesce(
  CASE WHEN contains(getvariable('spoolhouse_snapshot').archive_root, '://')
    OR getvariable('spoolhouse_snapshot').location NOT LIKE 'http%://%/${INDEX_FOLDER}'
    THEN getvariable('spoolhouse_snapshot').archive_root END,
  CASE WHEN ends_with(getvariable('spoolhouse_snapshot').location, '/${INDEX_FOLDER}')
    THEN left(getvariable('spoolhouse_snapshot').location, -len('/${INDEX_FOLDER}')) END)`,

  String.raw`CREATE OR REPLACE TEMP MACRO full_path(base_uri, source_path) AS
  if(regexp_matches(source_path, '(?i)^([/\\]|[a-z]:[/\\]|[a-z][a-z0-9+.-]*://)'), source_path,
    concat(regexp_replace(coalesce(base_uri, spoolhouse_archive_root()), '/$', '') || '/',
      if(base_uri IS NULL AND spoolhouse_archive_root() ~ '(?i)https?://.*',
        replace(replace(url_encode(source_path), '%2F', '/'), '%3D', '='), source_path)))`,
];
