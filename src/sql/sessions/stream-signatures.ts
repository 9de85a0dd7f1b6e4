/**
 * SQL for what the session views read. A patch's signature is a hash of all that bears on its stream.
 * An archive has few signatures, so the costly lists of attrs and coords are made for one patch of each.
 */
import { coordKey } from "../../model/keys.js";
import { PROMOTED_ATTRS } from "../../model/record.js";
import { ACQUISITION_ATTR, STREAM_ATTRS } from "../../model/stream-attrs.js";
import { valuesSql } from "../columns.js";
import { PATCH_ROWS } from "../nested.js";
import { generatedView } from "../rows.js";

const TIME_FIELDS = [
  ["time_min_ns", coordKey("time", "time", "min")],
  ["time_max_ns", coordKey("time", "time", "max")],
  ["time_step_ns", coordKey("time", "time", "step")],
  ["time_count", coordKey("time", "time", "count")],
];

export const STREAM_SIGNATURES = [
  ...generatedView(
    "spoolhouse_timed_rows",
    `  WITH times(name, key) AS (${valuesSql(TIME_FIELDS)}
  )
  SELECT printf('SELECT *, %s, %s AS acquisition, hash("set", dims, %s) AS signature
    ${PATCH_ROWS} AND time_min IS NOT NULL',
    (SELECT string_agg(coalesce(value, 'NULL::BIGINT') || ' AS ' || name, ', ')
      FROM times LEFT JOIN spoolhouse_columns USING (key)),
    (SELECT coalesce(spoolhouse_first(list('(' || value || ')::VARCHAR' ORDER BY key)), 'NULL::VARCHAR')
      FROM spoolhouse_columns WHERE scope = 'attr' AND escaped = '${ACQUISITION_ATTR}' AND field = ''),
    string_agg(value, ', ' ORDER BY key))
  FROM spoolhouse_columns
  WHERE (scope = 'path' AND escaped <> '${ACQUISITION_ATTR}') OR key = '${coordKey("time", "time", "step")}'
    OR (scope = 'attr' AND escaped IN ('${STREAM_ATTRS.join("', '")}'))
    OR (scope = 'coord' AND escaped <> 'time' AND field <> 'hash')`,
  ),

  ...generatedView(
    "spoolhouse_signatures",
    `  WITH path_attrs AS (
    SELECT escaped, printf($$CASE WHEN %s IS NOT NULL THEN url_decode('%s') END$$, value, escaped) AS item
    FROM spoolhouse_columns WHERE scope = 'path' AND escaped <> '${ACQUISITION_ATTR}'
  )
  SELECT printf('SELECT * REPLACE (list_sort(spoolhouse_attr_list(attrs)) AS attrs) FROM (
    SELECT signature, time_min_ns, time_step_ns, %s, %s AS attrs, %s AS path_names, %s AS coords
    FROM (SELECT DISTINCT ON (signature) * FROM spoolhouse_timed_rows ORDER BY time_min_ns))',
    (SELECT string_agg(printf('%s AS "%s"', shown, name), ', ' ORDER BY name) FROM spoolhouse_flat_columns
      WHERE name IN ('set', 'dims', '${PROMOTED_ATTRS.join("', '")}')),
    getvariable('spoolhouse_attr_map'),
    (SELECT spoolhouse_list(string_agg(item, ', ' ORDER BY escaped), 'VARCHAR') FROM path_attrs),
    getvariable('spoolhouse_coord_list'))`,
  ),
];
