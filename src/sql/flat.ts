/** SQL for the flat views. They name their columns as `flatColumns` does: see spec/sql.md. */
import { attrKey } from "../model/keys.js";
import { PROMOTED_ATTRS } from "../model/record.js";
import { flatColumns, OPTIONAL_FIELDS } from "../tables/flat-columns.js";
import { valuesSql } from "./columns.js";
import { generatedView } from "./rows.js";

const DERIVED = {
  patch_id: "patch_id",
  source_id: "source_id",
  n_dims: "json_array_length(coalesce(dims, shape))::BIGINT",
  sample_count_total: "try(list_reduce(shape::JSON::BIGINT[], lambda a, b: a * b, 1::BIGINT))",
};

export type DerivedName = keyof typeof DERIVED;

/** The names of the columns that every index has, in order, among these stored ones. */
export function withDerived<Column extends { name: string }>(
  stored: readonly Column[],
): (Column | DerivedName)[] {
  const dims = stored.findIndex(({ name }) => name === "dims");
  const [before, after] = [stored.slice(0, dims), stored.slice(dims)];
  return ["patch_id", "source_id", ...before, "n_dims", "sample_count_total", ...after];
}

const FIXED = withDerived(flatColumns([])).map((column, position) => [
  String(position).padStart(2, "0"),
  ...(typeof column === "string" ? [column, "", DERIVED[column]] : [column.name, column.key!, ""]),
]);

const PROMOTED_KEYS = PROMOTED_ATTRS.map((name) => `'${attrKey(name, "str")}'`).join(", ");

/** The flat columns of these rows. */
export const flatView = (name: string, rows: string): string[] =>
  generatedView(
    name,
    `  SELECT 'SELECT ' || string_agg(format('{} AS "{}"', shown, replace(name, '"', '""')), ', ' ORDER BY position)
    || ' FROM ${rows}'
  FROM spoolhouse_flat_columns`,
  );

export const FLAT = [
  String.raw`CREATE OR REPLACE TEMP TABLE spoolhouse_flat_columns AS
WITH fixed(position, name, key, derived) AS (${valuesSql(FIXED)}
), promoted AS (
  -- Values of other kinds show as text too, or a filter on channel would miss the ints.
  SELECT 'attr:' || escaped || ':str' AS key,
    spoolhouse_first(list(format(CASE kind WHEN 'str' THEN '{}'
      WHEN 'float' THEN $$regexp_replace(({})::VARCHAR, '[.]0$', '')$$
      ELSE '({})::VARCHAR' END, shown) ORDER BY kind)) AS shown
  FROM spoolhouse_columns
  WHERE scope = 'attr' AND field = '' AND 'attr:' || escaped || ':str' IN (${PROMOTED_KEYS})
  GROUP BY escaped
), optional AS (
  FROM spoolhouse_columns
  WHERE key IN ('${OPTIONAL_FIELDS.join("', '")}') AND key IN getvariable('spoolhouse_held_keys')
), others AS (
  SELECT *, url_decode(escaped) || if(field = '', '', '_' || field) AS plain,
    NOT regexp_matches(plain, '(?i)^$|\p{Cc}|^(attr|coord|path):')
      AND lower(plain) NOT IN (SELECT name FROM fixed UNION SELECT key FROM optional) AS is_free,
    count(*) OVER (PARTITION BY lower(plain)) AS claims
  FROM spoolhouse_columns ANTI JOIN fixed USING (key) WHERE scope IN ('attr', 'coord')
)
SELECT position, name, coalesce(promoted.shown, stored.shown, derived) AS shown
FROM fixed LEFT JOIN spoolhouse_columns stored USING (key) LEFT JOIN promoted USING (key)
UNION ALL SELECT '99' || key, key, shown FROM optional
UNION ALL SELECT key || ' ', if(is_free AND claims = 1, plain, key), shown FROM others
UNION ALL SELECT floats.key, floats.plain, format('coalesce({}, ({})::DOUBLE)', floats.shown, ints.shown)
FROM others floats JOIN others ints ON ints.key = 'attr:' || floats.escaped || ':int'
WHERE floats.kind = 'float' AND floats.is_free AND floats.claims = 2`,

  ...flatView("spoolhouse_flat", "spoolhouse_rows WHERE source_status IS NULL"),

  "CREATE OR REPLACE TEMP VIEW patches AS FROM spoolhouse_flat WHERE condition IS NULL",

  "CREATE OR REPLACE TEMP VIEW observations AS FROM spoolhouse_flat WHERE condition IS NOT NULL",
];
