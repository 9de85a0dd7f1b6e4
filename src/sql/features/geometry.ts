/** SQL for the views of geometries. */
import { generatedView } from "../rows.js";

export const GEOMETRY_VIEWS = [
  `-- A geometry is listed once for the commit that made it, and again for any that reverted it.
CREATE OR REPLACE TEMP VIEW geometries AS
SELECT id, if(reverted IS NULL, 'active', 'reverted') AS status, made.reason, definition.selectors,
  definition.along, definition.rows, definition.columns, make_timestamp_ns(made.time_ns) AS time, made.version,
  make_timestamp_ns(reverted.time_ns) AS reverted, reverted.version AS reverted_version, reverted.reason AS revert_reason
FROM (SELECT id, any_value(definition) AS definition, any_value(made) AS made, any_value(reverted) AS reverted
  FROM (SELECT unnest(getvariable('spoolhouse_snapshot').geometries, max_depth := 2)) GROUP BY id)
-- Like the other views, it is not made if the snapshot could not be read.
WHERE EXISTS (FROM spoolhouse_stored) ORDER BY id`,

  ...generatedView(
    "spoolhouse_geometry",
    `  SELECT $$SELECT NULL::BIGINT AS geometry_id, NULL::DOUBLE AS distance, NULL::DOUBLE AS latitude,
    NULL::DOUBLE AS longitude WHERE false$$ || coalesce(string_agg(format($$ UNION ALL BY NAME
    SELECT {0}::BIGINT AS geometry_id, * FROM read_parquet(getvariable('spoolhouse_snapshot').geometry_paths[{0}],
      hive_partitioning = false)$$, id), '' ORDER BY id), '')
  FROM geometries WHERE status = 'active'`,
  ),

  "CREATE OR REPLACE TEMP VIEW geometry AS FROM spoolhouse_geometry",
];
