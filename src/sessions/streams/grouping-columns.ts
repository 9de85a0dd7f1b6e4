/** The columns that tell streams apart. Patches that are equal in all of them share a signature. */

import { distinctSchemas } from "../../encode/schema.js";
import type { PartSummary } from "../../encode/summary.js";
import { sqlName, sqlText } from "../../engine/sql.js";
import { invalidInput } from "../../errors.js";
import { type ColumnRole, coordKey, roleOf } from "../../model/keys.js";
import { ACQUISITION_ATTR, STAMP_INTERVAL_ATTR, STREAM_ATTRS } from "../../model/stream-attrs.js";
import type { Value } from "../../model/types.js";
import { type Names, resolveName } from "../../read/selectors/names.js";
import { quoted } from "../../wording.js";
import { type Axis, axisKey } from "./axis.js";

export type Column = (key: string) => string;
type Cells = (key: string) => Value | null;

export interface GroupingColumn {
  key: string;
  /** The keys that `sql` reads. */
  reads: string[];
  sql(column: Column): string;
  /** What `sql` gives for a row with these cells. */
  value(cells: Cells): Value | null;
  /** If `sql` rounds, the value that it rounds. */
  unrounded?(column: Column): string;
}

const plain = (key: string): GroupingColumn => ({
  key,
  reads: [key],
  sql: (column) => column(key),
  value: (cells) => cells(key),
});

export const storedRoles = (parts: readonly PartSummary[]): ColumnRole[] =>
  [...new Set(distinctSchemas(parts).flatMap((schema) => [...schema.keys()]))].sort().map(roleOf);

function keysNamed(names: Names, name: string): string[] {
  const targets = resolveName(names, name).filter(({ role }) => role.scope !== "coord");
  if (targets.length > 0) return targets.flatMap(({ low, unitsKey }) => [low, unitsKey ?? low]);
  throw invalidInput(`${quoted(name)} is a coord, and coords always count. Group by attrs.`);
}

export function attrGrouping(
  roles: readonly ColumnRole[],
  names: Names,
  by: readonly string[] | undefined,
): GroupingColumn[] {
  const named = by && new Set(by.flatMap((name) => keysNamed(names, name)));
  const isUsual = ({ key, scope, name }: ColumnRole): boolean =>
    key === "set" ||
    (scope === "path" && name !== ACQUISITION_ATTR) ||
    (scope === "attr" && STREAM_ATTRS.includes(name));
  return roles
    .filter(
      (role) =>
        role.key === "condition" ||
        role.name === STAMP_INTERVAL_ATTR ||
        (named ? named.has(role.key) : isUsual(role)),
    )
    .map(({ key }) => plain(key));
}

/** The keys that may hold a patch's acquisition id. One from the path comes first, as it hides the file's. */
export const acquisitionKeys = (roles: readonly ColumnRole[]): string[] =>
  (["path", "attr"] as const).flatMap((wanted) =>
    roles.flatMap(({ key, scope, name }) =>
      scope === wanted && name === ACQUISITION_ATTR && !key.endsWith(":units") ? [key] : [],
    ),
  );

export const acquisitionSql = (keys: readonly string[]): string =>
  `coalesce(${[...keys.map((key) => `${sqlName(key)}::VARCHAR`), "NULL::VARCHAR"].join(", ")})`;

export const samplingGrouping = (axis: Axis): GroupingColumn[] =>
  [axisKey(axis, "step"), ...(axis.kind === "numeric" ? [axisKey(axis, "units")] : [])].map(plain);

function coordColumn(role: ColumnRole & { scope: "coord" }, axis: Axis): GroupingColumn {
  const { key, name, kind } = role;
  const [dims, min, max] = (["dims", "min", "max"] as const).map((f) => coordKey(name, kind, f));
  // A coord that runs along the axis, such as a temperature log, differs in every patch.
  const across = (column: Column, value: string): string =>
    `CASE WHEN contains(${column(dims!)}, ${sqlText(JSON.stringify(axis.name))}) THEN NULL ` +
    `ELSE ${value} END`;
  const exact = (column: Column): string => across(column, column(key));
  const exactValue = (cells: Cells): Value | null =>
    String(cells(dims!)).includes(JSON.stringify(axis.name)) ? null : cells(key);
  if (role.type !== "float") return { key, reads: [key, dims!], sql: exact, value: exactValue };
  // Rounding keeps float noise from giving each patch a signature of its own.
  const value = (column: Column): string =>
    role.field === "step"
      ? `${column(key)} < 0`
      : `CASE WHEN ${column(max!)} - ${column(min!)} >= 1 THEN round(${column(key)} * 1e6) / 1e6 ` +
        `ELSE ${column(key)} END`;
  const sql = (column: Column): string => across(column, value(column));
  function rounded(cells: Cells): Value | null {
    const [own, low, high] = [exactValue(cells), cells(min!), cells(max!)] as (number | null)[];
    if (own == null) return null;
    if (role.field === "step") return own < 0;
    // In DuckDB, NaN is above every number, and a half rounds away from zero.
    const isWide = low != null && high != null && !(high - low < 1);
    return isWide ? (Math.sign(own) * Math.round(Math.abs(own) * 1e6)) / 1e6 : own;
  }
  return { key, reads: [key, dims!, min!, max!], sql, value: rounded, unrounded: exact };
}

/** The dims, and the grid of each other coord. */
export function gridGrouping(roles: readonly ColumnRole[], axis: Axis): GroupingColumn[] {
  const coords = roles.flatMap((role) => {
    if (role.scope !== "coord" || role.name === axis.name) return [];
    const fields = ["min", "max", "step", "count", ...(role.kind === "numeric" ? ["units"] : [])];
    return fields.includes(role.field) ? [coordColumn(role, axis)] : [];
  });
  return [plain("dims"), ...coords];
}

export const groupingKeys = (grouping: readonly GroupingColumn[]): string[] => [
  ...new Set(grouping.flatMap(({ reads }) => reads)),
];

/** A hash of the row's signature. */
export const signatureHashSql = (grouping: readonly GroupingColumn[], column: Column): string =>
  `(hash(${grouping.map((grouped) => grouped.sql(column)).join(", ")}) >> 1)::BIGINT`;
