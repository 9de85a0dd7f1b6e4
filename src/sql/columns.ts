/** SQL that lists a snapshot's columns, each with the SQL that reads its value from any part. */

import { sqlName, sqlText } from "../engine/sql.js";
import {
  ATTR_TYPES,
  COORD_TYPES,
  FIXED_COLUMNS,
  roleOf,
  storedName,
  TIMESTAMP_COPIES,
} from "../model/keys.js";
import { type Layout, TYPE_VERSIONS, type TypeVersion } from "../model/types.js";
import { flatColumns } from "../tables/flat-columns.js";

/** The rows of a VALUES list, all of text. */
export const valuesSql = (rows: readonly (readonly string[])[]): string =>
  `VALUES\n    ${rows.map((row) => `(${row.map(sqlText).join(", ")})`).join(",\n    ")}`;

const LAYOUT_TYPES: Record<Layout, string> = {
  text: "VARCHAR",
  bool: "BOOLEAN",
  float: "DOUBLE",
  int64: "BIGINT",
};

function storedType({ type, layout, codec }: TypeVersion): string {
  if (type === "timestamp") return "TIMESTAMP_NS";
  return codec?.physical === "FIXED_LEN_BYTE_ARRAY" ? "BLOB" : LAYOUT_TYPES[layout];
}

const decodeSql = ({ codec }: TypeVersion, column: string): string =>
  codec?.decodeSql(column) ?? column;

const TAGS = [...TYPE_VERSIONS.values()].map((version) => [
  version.tag,
  version.type,
  storedType(version),
  decodeSql(version, "{}"),
]);

const versionsOf = (key: string): TypeVersion[] =>
  [...TYPE_VERSIONS.values()].filter(({ type }) => type === roleOf(key).type);

/** The columns that the views name, whether or not a part has them. */
const CERTAIN = [
  ...new Set([...Object.keys(FIXED_COLUMNS), ...flatColumns([]).flatMap(({ key }) => key ?? [])]),
].flatMap((key) => versionsOf(key).map(({ tag, version }) => [storedName(key, version), tag]));

/** The value of a fixed column that has several versions. */
export function fixedSql(key: keyof typeof FIXED_COLUMNS): string {
  const forms = versionsOf(key).map((type) =>
    decodeSql(type, sqlName(storedName(key, type.version))),
  );
  return `coalesce(${forms.join(", ")})`;
}

const oneOf = (table: object): string => `(${Object.keys(table).join("|")})`;
const NAME = "([a-z0-9_]|%[0-9a-f]{2})*";

/** Only names that match are pasted into SQL, and none of them holds a quote. */
const KNOWN_KEY = [
  `(own:)?${oneOf(FIXED_COLUMNS)}`,
  `(own:)?attr:${NAME}:(${oneOf(ATTR_TYPES)}|quantity:units)`,
  `(own:)?path:${NAME}:str`,
  ...Object.entries(COORD_TYPES).map(
    ([kind, fields]) => `(own:)?coord:${NAME}:${kind}:${oneOf(fields)}`,
  ),
].join("|");

/** `uncorrected` holds unless the variable `spoolhouse_uncorrected` says otherwise. */
export const columnTables = (uncorrected: boolean): string[] => [
  `SET VARIABLE spoolhouse_held_keys = list_transform(getvariable('spoolhouse_snapshot').columns, lambda entry: entry.name)`,

  `SET VARIABLE spoolhouse_undoes = coalesce(getvariable('spoolhouse_uncorrected')::BOOLEAN, ${uncorrected})
  AND 'own_keys' IN getvariable('spoolhouse_held_keys')`,

  `-- Stored columns. A part holds a value in a column of its own, or in its overflow.
CREATE OR REPLACE TEMP TABLE spoolhouse_stored AS
WITH tags(tag, type, stored_type, decoder) AS (${valuesSql(TAGS)}
), certain(name, tag) AS (${valuesSql(CERTAIN)}
), listed AS (
  SELECT name, tag, true AS is_own FROM certain
  UNION SELECT name, type, overflow IS NOT true
  FROM (SELECT unnest(getvariable('spoolhouse_snapshot').columns, recursive := true))
)
SELECT name, regexp_replace(name, '@[0-9]+$', '') AS key, type, stored_type, is_own, CASE
  WHEN type IS NULL OR NOT key ~ '${KNOWN_KEY}'
    THEN error(format('The index holds a column {} of type {}, which this script does not know. '
      || 'Print a new script with a newer Spoolhouse.', name, tag))
  WHEN is_own THEN format(decoder, '"' || name || '"')
  ELSE format('overflow_values[''{}'']::{}', key, stored_type) END AS value
FROM listed LEFT JOIN tags USING (tag)`,

  `-- A bare column, unlike one in coalesce, lets a filter prune.
CREATE OR REPLACE TEMP MACRO spoolhouse_first(choices) AS
  if(len(choices) = 1, choices[1], 'coalesce(' || array_to_string(choices, ', ') || ')')`,

  `-- Logical columns. \`value\` has times as nanoseconds, and \`shown\` as timestamps.
CREATE OR REPLACE TEMP TABLE spoolhouse_columns AS
WITH timestamp_copies(key, timestamp_copy) AS (${valuesSql([...TIMESTAMP_COPIES])}
), as_stored AS (
  SELECT key, any_value(type) AS type, bool_or(is_own) AS is_own,
    NOT bool_and(is_own) AS overflows, spoolhouse_first(list(value ORDER BY value)) AS value
  FROM spoolhouse_stored GROUP BY key
), paired AS (
  -- A corrected row lists in own_keys the values that it keeps in the columns named own:KEY.
  SELECT coalesce(corrected.key, kept.key[5:]) AS key, coalesce(corrected.type, kept.type) AS type,
    coalesce(corrected.value, 'NULL') AS corrected_value, coalesce(kept.value, 'NULL') AS kept_value,
    corrected.is_own, corrected.overflows
  FROM (FROM as_stored WHERE key NOT LIKE 'own:%') corrected
  FULL JOIN (FROM as_stored WHERE key LIKE 'own:%' AND getvariable('spoolhouse_undoes')) kept
    ON kept.key = 'own:' || corrected.key
), merged AS (
  SELECT key, type, getvariable('spoolhouse_undoes') OR is_own AS is_own,
    getvariable('spoolhouse_undoes') OR overflows AS overflows,
    if(getvariable('spoolhouse_undoes') AND (':' IN key OR key = 'correction_ids'),
      format($$CASE WHEN '"{}"' IN own_keys THEN {} ELSE {} END$$, key, kept_value, corrected_value),
      corrected_value) AS value
  FROM paired
), with_path_attrs AS (
  FROM merged UNION ALL
  SELECT 'attr' || key[5:], type, false, false, 'NULL::VARCHAR' FROM merged
  WHERE key LIKE 'path:%' AND 'attr' || key[5:] NOT IN (SELECT key FROM merged)
), roles AS (
  SELECT *, if(':' IN key, split_part(key, ':', 1), 'fixed') AS scope, split_part(key, ':', 2) AS escaped,
    split_part(key, ':', 3) AS kind, split_part(key, ':', 4) AS field
  FROM with_path_attrs
), decided AS (
  -- An attr from the path hides the file's own of that name, whatever its kind.
  SELECT roles.* REPLACE (CASE
    WHEN timestamp_copy IS NOT NULL THEN format('epoch_ns({})', timestamp_copy)
    WHEN path.value IS NULL THEN roles.value
    WHEN kind = 'str' THEN format('coalesce({}, {})', path.value, roles.value)
    ELSE format('CASE WHEN {} IS NULL THEN {} END', path.value, roles.value) END AS value), timestamp_copy
  FROM roles LEFT JOIN (FROM timestamp_copies WHERE NOT getvariable('spoolhouse_undoes')) USING (key)
  LEFT JOIN merged path ON path.key = if(scope = 'attr', 'path:' || escaped || ':str', NULL)
)
SELECT * EXCLUDE (timestamp_copy), CASE
  WHEN timestamp_copy IS NOT NULL THEN timestamp_copy
  WHEN key = 'array_address' THEN format('{}::JSON', value)
  WHEN type = 'time' AND scope <> 'fixed' THEN format('make_timestamp_ns({})', value)
  WHEN type = 'json' THEN format('{}::JSON::{}[]', value, if(key IN ('shape', 'correction_ids'), 'BIGINT', 'VARCHAR'))
  ELSE value END AS shown
FROM decided`,
];
