/** SQL for views that hold each patch's attrs and coords as lists, for SQL that cannot name them. */
import { valuesSql } from "./columns.js";
import { generatedView } from "./rows.js";

export const PATCH_ROWS = "FROM spoolhouse_rows WHERE source_status IS NULL AND condition IS NULL";

const boundFields = (suffix: string, type: string, kinds: string, fields: string[]) =>
  fields.map((field) => [`${field}_${suffix}`, type, `(${kinds}):${field}`]);

/** The fields of a coord's struct: name, type, and a pattern for the `kind:field` that fills it. */
const COORD_SLOTS = [
  ["dtype", "VARCHAR", ".*:dtype"],
  ["dims", "VARCHAR[]", ".*:dims"],
  ["count", "BIGINT", ".*:count"],
  ["units", "VARCHAR", ".*:units"],
  ["is_monotonic", "BOOLEAN", ".*:is_monotonic"],
  ["hash", "VARCHAR", ".*:hash"],
  ...boundFields("ns", "BIGINT", "time|duration", ["min", "max", "step"]),
  ...boundFields("num", "DOUBLE", "numeric", ["min", "max", "step"]),
  ...boundFields("str", "VARCHAR", "str", ["min", "max"]),
];

const COORD = `STRUCT(name VARCHAR, kind VARCHAR, ${COORD_SLOTS.map(([name, type]) => `${name} ${type}`).join(", ")})`;

export const NESTED = [
  `-- SQL for a list of the items that are not null.
CREATE OR REPLACE TEMP MACRO spoolhouse_list(items, item_type) AS
  printf('list_filter([%s]::%s[], lambda item: item IS NOT NULL)', coalesce(items, ''), item_type)`,

  `-- SQL for a map from each attr's key to its value as text. Those that are only ever in the
-- overflow are found there row by row, as there may be thousands.
SET VARIABLE spoolhouse_attr_map = (
  WITH listed AS (
    FROM spoolhouse_columns WHERE scope IN ('attr', 'path')
    QUALIFY bool_or(is_own OR scope = 'path') OVER (PARTITION BY escaped)
  )
  SELECT printf($$map_from_entries(list_concat(
      list_filter(list_zip(string_split('%s', ' '), [%s]), lambda entry: entry[2] IS NOT NULL),
      list_filter(map_entries(overflow_values), lambda entry: starts_with(entry.key, 'attr:')
        AND NOT list_contains(string_split('%s', ' '), split_part(entry.key, ':', 2) || ':'))))$$,
    string_agg(key, ' ' ORDER BY key) FILTER (scope = 'attr'),
    string_agg('(' || value || ')::VARCHAR', ', ' ORDER BY key) FILTER (scope = 'attr'),
    coalesce(string_agg(DISTINCT escaped || ':', ' ') FILTER (overflows), ''))
  FROM listed)`,

  `-- Writers differ in how they spell a float in the overflow.
CREATE OR REPLACE TEMP MACRO spoolhouse_attr_list(attr_map) AS list_transform(
  list_filter(map_entries(attr_map), lambda entry: NOT entry.key LIKE '%:quantity:units'),
  lambda entry: {
    name: url_decode(split_part(entry.key, ':', 2)),
    kind: split_part(entry.key, ':', 3),
    text: if(split_part(entry.key, ':', 3) IN ('float', 'quantity'), entry.value::DOUBLE::VARCHAR, entry.value),
    units: if(entry.key LIKE '%:quantity', attr_map[entry.key || ':units'], NULL)
  })`,

  `SET VARIABLE spoolhouse_coord_list = (
  WITH slots(slot, slot_type, pattern) AS (${valuesSql(COORD_SLOTS)}
  ), coords AS (
    SELECT escaped, kind, printf($$CASE WHEN %s THEN {name: url_decode('%s'), kind: '%s', %s}::${COORD} END$$,
      string_agg(value || ' IS NOT NULL', ' OR '), escaped, kind,
      string_agg(slot || ': ' || if(type = 'json', shown, value), ', ')) AS item
    FROM spoolhouse_columns JOIN slots ON kind || ':' || field ~ pattern
    WHERE scope = 'coord' GROUP BY escaped, kind
  )
  SELECT spoolhouse_list(string_agg(item, ', ' ORDER BY escaped, kind), '${COORD}') FROM coords)`,

  ...generatedView(
    "spoolhouse_attrs",
    `  'SELECT patch_id, unnest(spoolhouse_attr_list(attr_map), max_depth := 2) FROM (
    SELECT patch_id, ' || getvariable('spoolhouse_attr_map') || ' AS attr_map
    ${PATCH_ROWS})'`,
  ),

  ...generatedView(
    "spoolhouse_coords",
    `  'SELECT *, md5(patch_id || name) AS id FROM (
    SELECT patch_id, unnest(' || getvariable('spoolhouse_coord_list') || ', max_depth := 2)
    ${PATCH_ROWS})'`,
  ),
];
