/** SQL for a snapshot's rows, still in their stored columns. All the public views read these. */
import { sameWriteSql } from "../engine/sources.js";

/** A view whose SELECT depends on the index's columns. `generator` is a query that gives its text. */
export const generatedView = (name: string, generator: string): string[] => [
  `SET VARIABLE ${name}_sql = (\n${generator})`,
  `CREATE OR REPLACE TEMP VIEW ${name} AS FROM query(getvariable('${name}_sql'))`,
];

/**
 * One scan of all the files. Given a schema and a count of rows, DuckDB opens none until it must,
 * and reads null for a column that a file lacks.
 */
const scanView = (files: "parts" | "retractions", columns: string): string[] =>
  generatedView(
    `spoolhouse_${files}`,
    `  SELECT if(len(getvariable('spoolhouse_snapshot').${files}.paths) = 0,
    'SELECT ' || string_agg(format('NULL::{} AS "{}"', stored_type, name), ', ') || ' WHERE false',
    $$FROM read_parquet(getvariable('spoolhouse_snapshot').${files}.paths, hive_partitioning = false,
      explicit_cardinality = getvariable('spoolhouse_snapshot').${files}.rows::UBIGINT,
      schema = map_from_entries(from_json('$$
      || to_json(list({key: name, value: {name: name, type: stored_type}}))
      || $$', '[{"key": "VARCHAR", "value": {"name": "VARCHAR", "type": "VARCHAR", "default_value": "VARCHAR"}}]')))$$)
  FROM spoolhouse_stored WHERE ${columns}`,
  );

/** `includeInvalid` holds unless the variable `spoolhouse_include_invalid` says otherwise. */
export const rowViews = (includeInvalid: boolean): string[] => [
  ...scanView("parts", "is_own"),
  ...scanView("retractions", "name IN ('base_uri', 'source_path', 'batch')"),

  `CREATE OR REPLACE TEMP VIEW spoolhouse_live AS
FROM spoolhouse_parts written ANTI JOIN spoolhouse_retractions cancelled
  ON ${sameWriteSql("written", "cancelled")}`,

  `SET VARIABLE spoolhouse_hidden_sets = if(
  coalesce(getvariable('spoolhouse_include_invalid')::BOOLEAN, ${includeInvalid}),
  []::VARCHAR[], getvariable('spoolhouse_snapshot').invalid_sets)`,

  `CREATE OR REPLACE TEMP MACRO spoolhouse_source_id(base_uri, source_path) AS
  md5(strlen(coalesce(base_uri, '')) || ':' || coalesce(base_uri, '') || source_path)`,

  `CREATE OR REPLACE TEMP VIEW spoolhouse_valid AS
SELECT * REPLACE (if(getvariable('spoolhouse_undoes'), nullif(source_status, 'withdrawn'), source_status) AS source_status),
  spoolhouse_source_id(base_uri, source_path) AS source_id,
  md5(spoolhouse_source_id(base_uri, source_path) || source_patch_id) AS patch_id,
  from_json(overflow, '"MAP(VARCHAR, VARCHAR)"') AS overflow_values
FROM spoolhouse_live ANTI JOIN (
  SELECT unnest(getvariable('spoolhouse_hidden_sets')) AS "set"
  WHERE len(getvariable('spoolhouse_hidden_sets')) > 0
) USING ("set")`,

  `-- A derived product's patches have a view of their own. Its observations are among the others.
CREATE OR REPLACE TEMP VIEW spoolhouse_rows AS
FROM spoolhouse_valid WHERE window_id IS NULL OR condition IS NOT NULL`,
];
