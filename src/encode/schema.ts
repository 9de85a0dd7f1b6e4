import { type ColumnRole, keyOf, roleOf } from "../model/keys.js";
import { parseTag, type TypeVersion, type Value, valueFromText } from "../model/types.js";
import type { PartColumn, PartSummary } from "./summary.js";

export interface SchemaColumn {
  stored: PartColumn;
  role: ColumnRole;
  type: TypeVersion;
  /** Its place in the part's counts and bounds. */
  position: number;
}

/** A part's columns by key. */
export type Schema = ReadonlyMap<string, SchemaColumn>;

const schemas = new WeakMap<readonly PartColumn[], Schema>();

/** The same object for parts that share a list of columns. Throws for a column we do not know. */
export function schemaOf({ columns }: Pick<PartSummary, "columns">): Schema {
  let schema = schemas.get(columns);
  if (!schema) {
    schema = new Map(
      columns.map((stored, position) => {
        const type = parseTag(stored.type);
        const role = roleOf(keyOf(stored.name));
        return [role.key, { stored, role, type, position }];
      }),
    );
    schemas.set(columns, schema);
  }
  return schema;
}

export const distinctSchemas = (parts: readonly Pick<PartSummary, "columns">[]): Schema[] => [
  ...new Set(parts.map(schemaOf)),
];

/** The least and greatest value, NaN aside, if the log keeps them. */
export function boundsOf(part: PartSummary, column: SchemaColumn): [Value, Value] | undefined {
  const min = part.min[column.position];
  const max = part.max[column.position];
  if (min == null || max == null) return undefined;
  return [valueFromText(min, column.type), valueFromText(max, column.type)];
}

/** Whether the log shows that every row has the one value. */
export const isConstant = (part: PartSummary, { position }: SchemaColumn): boolean =>
  part.counts[position] === part.rows &&
  part.min[position] != null &&
  part.min[position] === part.max[position];

/** How many of the part's rows have a value of this key. */
export const countOf = (part: PartSummary, key: string): number =>
  part.counts[schemaOf(part).get(key)?.position ?? -1] ?? 0;
