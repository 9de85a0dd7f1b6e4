/** A key names a logical column. The stored name adds the version of its type. */
import { SpoolhouseError } from "../errors.js";
import { quoted } from "../wording.js";
import type { AttrKind, CoordKind } from "./record.js";
import type { TypeName } from "./types.js";

export const FIXED_COLUMNS = {
  base_uri: "str",
  source_path: "str",
  source_format: "str",
  format_version: "str",
  source_patch_id: "str",
  mtime_ns: "time",
  size_bytes: "int",
  fingerprint: "str",
  scanner: "str",
  scanner_version: "int",
  former_batch: "int",
  set: "str",
  condition: "str",
  dims: "json",
  shape: "json",
  array_address: "json",
  source_status: "str",
  source_error: "str",
  correction_ids: "json",
  own_keys: "json",
  moved_through: "json",
  kept_corrections: "json",
  window_id: "str",
  window_record: "json",
  batch: "int",
  indexed_ns: "time",
  overflow: "json",
  time_min: "timestamp",
  time_max: "timestamp",
} as const satisfies Record<string, TypeName>;

export type FixedKey = keyof typeof FIXED_COLUMNS;

export const ATTR_TYPES: Record<AttrKind, TypeName> = {
  str: "str",
  bool: "bool",
  int: "int",
  float: "float",
  time: "time",
  duration: "duration",
  unit: "str",
  quantity: "float",
};

const coordFields = (bound: TypeName, step?: TypeName) =>
  ({
    dtype: "str",
    dims: "json",
    count: "int",
    min: bound,
    max: bound,
    ...(step && { step }),
    units: "str",
    is_monotonic: "bool",
    hash: "str",
  }) as const;

export type CoordField = keyof ReturnType<typeof coordFields>;

export const COORD_TYPES: Record<CoordKind, Partial<Record<CoordField, TypeName>>> = {
  time: coordFields("time", "duration"),
  duration: coordFields("duration", "duration"),
  numeric: coordFields("float", "float"),
  str: coordFields("str"),
};

export type ColumnRole = { key: string; type: TypeName } & (
  | { scope: "fixed"; name: FixedKey | `own:${string}` }
  | { scope: "attr" | "path"; name: string; kind: AttrKind; field?: "units" }
  | { scope: "coord"; name: string; kind: CoordKind; field: CoordField }
);

/** SQL engines fold letter case, so all but lower-case letters, digits and `_` is escaped. */
function escapeName(name: string): string {
  return name.replace(/[^a-z0-9_]+/g, (run) =>
    Buffer.from(run).toString("hex").replace(/../g, "%$&"),
  );
}

export const attrKey = (name: string, kind: AttrKind): string => `attr:${escapeName(name)}:${kind}`;

export const quantityUnitsKey = (name: string): string => `${attrKey(name, "quantity")}:units`;

export const pathAttrKey = (name: string): string => `path:${escapeName(name)}:str`;

export const coordKey = (name: string, kind: CoordKind, field: CoordField): string =>
  `coord:${escapeName(name)}:${kind}:${field}`;

/** The column that holds what this one did before it was corrected. */
export const ownKey = (key: string) => `own:${key}` as const;

export const isOwnKey = (key: string): key is `own:${string}` => key.startsWith("own:");

/** The log lists the distinct values of these columns. */
export const listsValues = (key: string): boolean =>
  ["set", "correction_ids", "own_keys"].includes(key) || key.endsWith(":units");

export const TIME_MIN_KEY = coordKey("time", "time", "min");
export const TIME_MAX_KEY = coordKey("time", "time", "max");

/** Native timestamp copies, by the key they copy, so that hand-written SQL prunes. */
export const TIMESTAMP_COPIES: ReadonlyMap<string, FixedKey> = new Map([
  [TIME_MIN_KEY, "time_min"],
  [TIME_MAX_KEY, "time_max"],
]);

/** Rows sort by these; a null time comes last, and null text first. */
export const SORT_KEYS = [TIME_MIN_KEY, "base_uri", "source_path", "source_patch_id"] as const;

export const storedName = (key: string, version: number): string =>
  version === 0 ? key : `${key}@${version}`;

export const keyOf = (stored: string): string => stored.replace(/@\d+$/, "");

const KEY = /^(attr|path|coord):((?:[a-z0-9_]|%[0-9a-f]{2})*):([a-z]+)(?::([a-z_]+))?$/;

const own = <T>(table: Partial<Record<string, T>> | undefined, name: string): T | undefined =>
  table && Object.hasOwn(table, name) ? table[name] : undefined;

/** Each query asks for the role of every column many times. It is emptied when it is full. */
const knownRoles = new Map<string, ColumnRole>();
const MAX_KNOWN_ROLES = 4096;

export function roleOf(key: string): ColumnRole {
  let role = knownRoles.get(key);
  if (!role) {
    if (knownRoles.size === MAX_KNOWN_ROLES) knownRoles.clear();
    role = parseKey(key);
    knownRoles.set(key, role);
  }
  return role;
}

function parseKey(key: string): ColumnRole {
  const fixed = own(FIXED_COLUMNS, key);
  if (fixed) return { key, type: fixed, scope: "fixed", name: key as FixedKey };
  // Like a fixed column, it is no attr or coord of the patch.
  if (isOwnKey(key)) return { key, type: roleOf(key.slice(4)).type, scope: "fixed", name: key };
  const [, scope, name = "", kind = "", field] = KEY.exec(key) ?? [];
  let type: TypeName | undefined;
  if (scope === "coord") type = own(own(COORD_TYPES, kind), field ?? "");
  else if (field === undefined) type = own(ATTR_TYPES, kind);
  else if (field === "units" && kind === "quantity") type = "str";
  if (type) return { key, type, scope, name: decodeURIComponent(name), kind, field } as ColumnRole;
  throw new SpoolhouseError(
    "unsupported",
    `The index holds a column named ${quoted(key)}, which this release does not know. ` +
      "Upgrade Spoolhouse to read it.",
  );
}
