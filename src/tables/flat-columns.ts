/** Names the columns of the flat table of patches. spec/sql.md has the rules. */

import { pathKeyOver, shownKey } from "../encode/path-attrs.js";
import { distinctSchemas } from "../encode/schema.js";
import type { PartSummary } from "../encode/summary.js";
import { attrKey, type ColumnRole, coordKey, isOwnKey, roleOf } from "../model/keys.js";
import { PROMOTED_ATTRS } from "../model/record.js";
import type { ColumnType, TableColumn } from "./table.js";

/** `key` is absent for the one float column that shows an attr's ints and floats together. */
export interface FlatColumn extends TableColumn {
  /** The stored columns that it shows: the first that is not null. */
  keys: readonly string[];
}

export const RECORD_FIELDS = ["source_path", "source_format", "format_version", "source_patch_id"];
export const LATER_FIELDS = ["base_uri", "mtime_ns", "size_bytes", "set", "condition"];

/** These are columns only if some patch has them. */
export const OPTIONAL_FIELDS = ["array_address", "correction_ids", "fingerprint"];

/** Always there, with these names. */
const FIXED_KEYS = [
  ...RECORD_FIELDS,
  "dims",
  "shape",
  ...PROMOTED_ATTRS.map((name) => attrKey(name, "str")),
  ...(["min", "max", "step"] as const).map((field) => coordKey("time", "time", field)),
  ...(["min", "max", "step"] as const).map((field) => coordKey("distance", "numeric", field)),
  ...LATER_FIELDS,
];

/** Columns of the `patches` view that are derived rather than stored. */
export const DERIVED_NAMES = ["patch_id", "source_id", "n_dims", "sample_count_total"];

function plainName(role: ColumnRole): string {
  return role.scope === "fixed" || !role.field ? role.name : `${role.name}_${role.field}`;
}

/** SQL engines ignore letter case. */
const folded = (name: string): string => name.toLowerCase();

/** A name that is empty, holds a control character or looks like a key is never used as it is. */
const isUsable = (name: string): boolean => !/^$|\p{Cc}|^(attr|coord|path):/iu.test(name);

function flatColumn(role: ColumnRole, name: string): FlatColumn {
  const { key } = role;
  const isText = role.scope === "attr" && role.kind === "str";
  const keys = isText ? [pathKeyOver(key)!, key] : [key];
  return { name, type: role.type as ColumnType, key, keys };
}

/**
 * A column takes its plain name only if no other wants it, in any letter case. Else it is named by
 * its key, so that a plain name never gives another attr's values.
 */
export function flatColumns(parts: readonly PartSummary[]): FlatColumn[] {
  const fixed = FIXED_KEYS.map(roleOf).map((role) => flatColumn(role, plainName(role)));
  const stored = distinctSchemas(parts).flatMap((schema) => [...schema.keys()]);
  const optional = OPTIONAL_FIELDS.filter((key) => stored.includes(key)).map((key) =>
    flatColumn(roleOf(key), key),
  );
  const taken = new Set([
    ...DERIVED_NAMES,
    ...optional.map((column) => column.name),
    ...fixed.map((column) => column.name),
  ]);
  const roles = [...new Set(stored.map(shownKey))]
    .filter((key) => key.includes(":") && !isOwnKey(key) && !FIXED_KEYS.includes(key))
    .sort()
    .map(roleOf);
  const rivals = new Map<string, string[]>();
  for (const role of roles) {
    const name = folded(plainName(role));
    rivals.set(name, [...(rivals.get(name) ?? []), role.key]);
  }
  const others = roles.flatMap((role): FlatColumn[] => {
    const name = plainName(role);
    const keys = rivals.get(folded(name))!;
    const free = isUsable(name) && !taken.has(folded(name));
    const own = flatColumn(role, free && keys.length === 1 ? name : role.key);
    // `10` and `10.5` in JSON are an int and a float, yet users mean one column.
    const numbers = [attrKey(name, "float"), attrKey(name, "int")];
    const merges = free && role.key === numbers[0] && String(keys) === String(numbers);
    return merges ? [{ name, type: "float", keys }, own] : [own];
  });
  return [...fixed, ...optional, ...others];
}
