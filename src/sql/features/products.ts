/** SQL for the views of derived products. */
import { flatView } from "../flat.js";

export const PRODUCT_VIEWS = [
  `CREATE OR REPLACE TEMP VIEW products AS
SELECT name, recipe.selectors, recipe.units, recipe.masking, recipe.every_ns, recipe.pad_ns, recipe.fill, recipe.min_fraction,
  recipe.function, recipe.version, recipe.parameters::JSON AS parameters, folders[-1] AS "out",
  inputs, checked.version AS checked_version
FROM (SELECT unnest(states, max_depth := 2), generate_subscripts(states, 1) AS position
  FROM (SELECT getvariable('spoolhouse_snapshot').products AS states))
-- Like the other views, it is not made if the snapshot could not be read.
WHERE EXISTS (FROM spoolhouse_stored)
QUALIFY position = max(position) OVER (PARTITION BY name) ORDER BY name`,

  `CREATE OR REPLACE TEMP VIEW product_windows AS
SELECT "set" AS product, window_id, "attr:network:str" AS network, "attr:station:str" AS station,
  "attr:channel:str" AS channel, time_min AS start, make_timestamp_ns(epoch_ns(time_max) + 1) AS "end",
  window_record ->> 'outcome' AS outcome, source_error AS message,
  (window_record ->> 'files')::BIGINT AS files, (window_record ->> 'planned')::BIGINT AS planned_version
FROM spoolhouse_valid WHERE window_record IS NOT NULL`,

  ...flatView(
    "product_patches",
    "spoolhouse_valid WHERE window_id IS NOT NULL AND source_status IS NULL AND condition IS NULL",
  ),
];
