/** The flat views in Spark SQL, over one snapshot's own parts. See spec/sql.md. */

import type { Snapshot } from "../catalog/snapshot.js";
import { pathKeyOver } from "../encode/path-attrs.js";
import { distinctSchemas, type SchemaColumn } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
import { attrKey, isOwnKey, ownKey, roleOf } from "../model/keys.js";
import { PROMOTED_ATTRS } from "../model/record.js";
import { type Layout, layoutOf } from "../model/types.js";
import { uncorrectedSnapshot } from "../read/uncorrected.js";
import { isS3Url } from "../store/store.js";
import { type FlatColumn, flatColumns } from "../tables/flat-columns.js";
import { type DerivedName, withDerived } from "./flat.js";
import type { ViewOptions } from "./views.js";

const SPARK_TYPES: Record<Layout, string> = {
  text: "STRING",
  bool: "BOOLEAN",
  float: "DOUBLE",
  int64: "BIGINT",
};

/** Escapes all that Spark would substitute, or its shell would take for the end of a statement. */
const sparkText = (text: string): string =>
  `'${text.replace(/[^\w /.:,{}%=]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)}'`;

const sparkName = (name: string): string => `\`${name.replaceAll("`", "``")}\``;

/** A name cannot be escaped as text can, so such a column goes by its key. */
const UNSAFE_NAME = /[;'"\\]|\$\{|--|\/\*/;

const isPacked = ({ type }: SchemaColumn) => type.codec?.physical === "FIXED_LEN_BYTE_ARRAY";

function storedSql(column: SchemaColumn): string {
  const { stored, role, type } = column;
  if (stored.overflow) {
    return `CAST(try_element_at(overflow_values, '${role.key}') AS ${SPARK_TYPES[type.layout]})`;
  }
  if (!isPacked(column)) return sparkName(stored.name);
  return `(CAST(conv(hex(${sparkName(stored.name)}), 16, -10) AS BIGINT) ^ shiftleft(1L, 63))`;
}

const firstOf = (choices: readonly string[]): string =>
  choices.length === 1 ? choices[0]! : `coalesce(${choices.join(", ")})`;

/** For each key, the ways in which the parts store it. */
type Forms = ReadonlyMap<string, ReadonlySet<string>>;

function formsOf(columns: readonly SchemaColumn[]): Forms {
  const forms = new Map<string, Set<string>>();
  for (const column of columns) {
    const { key } = column.role;
    forms.set(key, (forms.get(key) ?? new Set<string>()).add(storedSql(column)));
  }
  return forms;
}

/** The forms that give the files' own values. */
function uncorrectedForms(forms: Forms): Forms {
  const restored = new Map([...forms].filter(([key]) => !isOwnKey(key)));
  for (const stored of forms.keys()) {
    const key = stored.replace(/^own:/, "");
    if (!key.includes(":") && key !== "correction_ids") continue;
    const [own, corrected] = [ownKey(key), key].map((each) =>
      firstOf([...(forms.get(each) ?? ["NULL"])]),
    );
    restored.set(
      key,
      new Set([`if(instr(own_keys, ${sparkText(`"${key}"`)}) > 0, ${own}, ${corrected})`]),
    );
  }
  return restored;
}

function valueSql(forms: Forms, key: string): string {
  const absent = `CAST(NULL AS ${SPARK_TYPES[layoutOf(roleOf(key).type)]})`;
  const own = firstOf([...(forms.get(key) ?? [absent])]);
  const path = pathKeyOver(key);
  if (!path || !forms.has(path)) return own;
  return `CASE WHEN ${valueSql(forms, path)} IS NULL THEN ${own} END`;
}

function asText(forms: Forms, key: string): string {
  const text = `CAST(${valueSql(forms, key)} AS STRING)`;
  return key.endsWith(":float") ? `regexp_replace(${text}, '[.]0$', '')` : text;
}

function flatSql(forms: Forms, { name, type, key, keys }: FlatColumn): string {
  const values = keys.map((stored) => valueSql(forms, stored));
  if (PROMOTED_ATTRS.some((promoted) => key === attrKey(promoted, "str"))) {
    const others = [...forms.keys()].filter((other) => other.startsWith(`attr:${name}:`));
    const shown = others.filter((other) => other !== key && !other.endsWith(":units"));
    values.push(...shown.map((other) => asText(forms, other)));
  }
  if (type !== "json" || key === "array_address") return firstOf(values);
  const item = key === "shape" || key === "correction_ids" ? "BIGINT" : "STRING";
  return `from_json(${firstOf(values)}, 'ARRAY<${item}>')`;
}

function derivedSql(forms: Forms): Record<DerivedName, string> {
  const base = `coalesce(${valueSql(forms, "base_uri")}, '')`;
  const [dims, shape] = [valueSql(forms, "dims"), valueSql(forms, "shape")];
  const source = `md5(concat(octet_length(${base}), ':', ${base}, source_path))`;
  return {
    patch_id: `md5(concat(${source}, ${valueSql(forms, "source_patch_id")}))`,
    source_id: source,
    n_dims: `CAST(json_array_length(coalesce(${dims}, ${shape})) AS BIGINT)`,
    sample_count_total: `aggregate(from_json(${shape}, 'ARRAY<BIGINT>'), 1L, (a, b) -> try_multiply(a, b))`,
  };
}

const ALWAYS_READ = [
  "base_uri STRING",
  "source_path STRING",
  "source_status STRING",
  "`set` STRING",
  "condition STRING",
  "window_id STRING",
  "overflow STRING",
  "batch BIGINT",
];

/** The schema is stated, because Spark cannot infer one from nanosecond timestamps. */
function filesView(view: string, location: string, parts: readonly PartEntry[], schema: string[]) {
  const create = `CREATE OR REPLACE TEMPORARY VIEW ${view}`;
  if (parts.length === 0) {
    return `${create} AS SELECT inline(CAST(array() AS ARRAY<STRUCT<${schema.join(", ")}>>))`;
  }
  const url = isS3Url(location) ? location.replace("s3", "s3a") : `file:${location}`;
  const [folder] = parts[0]!.file.split("/");
  const names = parts.map(({ file }) => file.slice(folder!.length + 1));
  const pattern = `${url.replace(/[\\{}[\]*?]/g, "\\$&")}/${folder}/{${names.join(",")}}`;
  return `${create} (\n  ${schema.join(",\n  ")}\n) USING parquet OPTIONS (path ${sparkText(pattern)})`;
}

/** A pattern skips in silence a file that is missing, so the rows are counted. */
const isWhole = (view: string, parts: readonly PartEntry[]): string =>
  `(SELECT assert_true(count(*) = ${parts.reduce((sum, part) => sum + part.rows, 0)}, ` +
  `'Files of this snapshot are missing. If vacuum has removed it, print a new script.') IS NULL ` +
  `FROM ${view})`;

export function sparkScript(
  location: string,
  snapshot: Snapshot,
  { includeInvalid, uncorrected }: ViewOptions = {},
): string {
  const { parts, retractions, invalidSets, version } = snapshot;
  const columns = distinctSchemas(parts)
    .flatMap((schema) => [...schema.values()])
    .filter(({ type }) => type.type !== "timestamp");
  const undoes = uncorrected && columns.some(({ role }) => role.key === "own_keys");
  const forms = undoes ? uncorrectedForms(formsOf(columns)) : formsOf(columns);
  const isRead = ({ stored }: SchemaColumn) =>
    !stored.overflow &&
    !ALWAYS_READ.some((field) => field.replaceAll("`", "").startsWith(`${stored.name} `));
  const schema = columns.filter(isRead).map((column) => {
    const type = isPacked(column) ? "BINARY" : SPARK_TYPES[column.type.layout];
    return `${sparkName(column.stored.name)} ${type}`;
  });
  const derived = derivedSql(forms);
  const select = withDerived(
    flatColumns((undoes ? uncorrectedSnapshot(snapshot) : snapshot).parts),
  ).map((column) => {
    if (typeof column === "string") return `${derived[column]} AS ${column}`;
    const name = UNSAFE_NAME.test(column.name)
      ? (column.key ?? `${column.keys[0]}:or:int`)
      : column.name;
    return `${flatSql(forms, column)} AS ${sparkName(name)}`;
  });
  const hidden = includeInvalid ? [] : [...invalidSets].map(sparkText);
  const tests = [
    undoes ? "nullif(source_status, 'withdrawn') IS NULL" : "source_status IS NULL",
    "(window_id IS NULL OR condition IS NOT NULL)",
    isWhole("spoolhouse_parts", parts),
    isWhole("spoolhouse_retractions", retractions),
    ...(hidden.length > 0 ? [`(\`set\` IS NULL OR \`set\` NOT IN (${hidden.join(", ")}))`] : []),
  ];
  const statements = [
    filesView("spoolhouse_parts", location, parts, [...ALWAYS_READ, ...new Set(schema)]),
    filesView("spoolhouse_retractions", location, retractions, ALWAYS_READ),
    `CREATE OR REPLACE TEMPORARY VIEW spoolhouse_flat AS SELECT
  ${select.join(",\n  ")}
FROM (SELECT *, from_json(overflow, 'MAP<STRING, STRING>') AS overflow_values FROM spoolhouse_parts) written
LEFT ANTI JOIN spoolhouse_retractions cancelled ON written.batch = cancelled.batch
  AND written.source_path = cancelled.source_path AND written.base_uri <=> cancelled.base_uri
WHERE ${tests.join("\n  AND ")}`,
    "CREATE OR REPLACE TEMPORARY VIEW patches AS SELECT * FROM spoolhouse_flat WHERE condition IS NULL",
    "CREATE OR REPLACE TEMPORARY VIEW observations AS SELECT * FROM spoolhouse_flat WHERE condition IS NOT NULL",
  ];
  return `-- Spark SQL views of version ${version} of a Spoolhouse index. Times are nanoseconds since 1970.
${statements.join(";\n\n")};\n`;
}
