import { type ColumnRole, roleOf } from "../../model/keys.js";
import type { PatchRecord, StoredRecord } from "../../model/record.js";
import type { Value } from "../../model/types.js";
import { withoutHiddenAttrs } from "../path-attrs.js";
import { presence, type RowBatch, soleValue, type Vector, valueAt } from "./rows.js";

const RECORD_FIELDS = [
  "base_uri",
  "source_path",
  "source_format",
  "format_version",
  "source_patch_id",
  "mtime_ns",
  "size_bytes",
  "fingerprint",
  "set",
  "condition",
  "dims",
  "shape",
  "correction_ids",
  "array_address",
  "source_status",
  "source_error",
];

/** Only a scan has a use for these, so users' records leave them out. */
const SCAN_FIELDS = ["scanner", "scanner_version", "kept_corrections", "former_batch"];

const COORD_FIELDS = "dtype dims count min max step units is_monotonic hash".split(" ");

type Fields = Record<string, unknown>;

/** Plain assignment would take a name of `__proto__` for the prototype. */
function put(target: Fields, name: string, value: unknown): void {
  if (name !== "__proto__") target[name] = value;
  else Object.defineProperty(target, name, { value, enumerable: true, writable: true });
}

/** Reads a field of a patch or coord in the form that records give it. */
function fieldReader(role: ColumnRole, vector: Vector): (row: number) => unknown {
  if (role.key === "array_address") return (row) => JSON.parse(valueAt(vector, row) as string);
  if (role.type === "json" && vector.layout === "text") {
    const lists: unknown[][] = vector.dictionary.map((json) => JSON.parse(json));
    return (row) => (vector.codes[row]! < 0 ? null : lists[vector.codes[row]!]!.slice());
  }
  if (role.type !== "int" || role.key === "former_batch") return (row) => valueAt(vector, row);
  return (row) => {
    const count = valueAt(vector, row);
    return typeof count === "bigint" ? Number(count) : count;
  };
}

type Filler = (record: Fields, row: number) => void;

function attrFiller(role: ColumnRole & { kind: string }, batch: RowBatch, into: string): Filler {
  const { key, name, kind } = role;
  const vector = batch.columns.get(key);
  const units = batch.columns.get(`${key}:units`);
  const typed = (value: Value, row: number): unknown => {
    if (kind === "str" || kind === "bool") return value;
    return kind === "quantity" ? { kind, value, units: valueAt(units, row) } : { kind, value };
  };
  return (record, row) => {
    const value = valueAt(vector, row);
    if (value === null) return;
    record[into] ??= {};
    put(record[into] as Fields, name, typed(value, row));
  };
}

interface CoordField {
  field: string;
  vector: Vector | undefined;
  read(row: number): unknown;
}

function coordFiller({ name, kind }: ColumnRole & { kind: string }, batch: RowBatch, stem: string) {
  const fields = COORD_FIELDS.flatMap((field): CoordField[] => {
    const vector = batch.columns.get(stem + field);
    if (vector) return [{ field, vector, read: fieldReader(roleOf(stem + field), vector) }];
    return field === "step" ? [{ field, vector, read: (): unknown => null }] : [];
  });
  function coordAt(row: number): Fields | undefined {
    let coord: Fields | undefined;
    for (const { field, read } of fields) {
      const value = read(row);
      if (value !== null) {
        coord ??= { kind };
        coord[field] = value;
      } else if (field === "step" && kind !== "str" && coord?.min !== undefined) coord.step = null;
    }
    return coord;
  }
  // Most fields are the same in every row, and copying an object is quicker than building one.
  const varying = fields.filter(({ vector }) => vector && soleValue(vector) === undefined);
  const isCopied = batch.rows > 1 && varying.every(({ vector }) => !presence(vector!));
  const model = isCopied ? coordAt(0) : undefined;
  const own = fields.filter((one) => varying.includes(one) || Array.isArray(model?.[one.field]));
  return (record: Fields, row: number): void => {
    const coord = isCopied ? model && { ...model } : coordAt(row);
    if (!coord) return;
    if (isCopied) for (const { field, read } of own) coord[field] = read(row);
    put(record.coords as Fields, name, coord);
  };
}

function readRecords(batch: RowBatch, pathAttrsInto: "attrs" | "path_attrs"): StoredRecord[] {
  const fields = pathAttrsInto === "attrs" ? RECORD_FIELDS : [...RECORD_FIELDS, ...SCAN_FIELDS];
  const fixed = fields.flatMap((field) => {
    const vector = batch.columns.get(field);
    return vector ? [{ field, read: fieldReader(roleOf(field), vector) }] : [];
  });
  const fillers: Filler[] = [];
  const stems = new Set<string>();
  for (const key of [...batch.columns.keys()].filter((key) => key.includes(":")).sort()) {
    const role = roleOf(key);
    if (role.scope === "coord") {
      const stem = key.slice(0, -role.field.length);
      if (!stems.has(stem)) fillers.push(coordFiller(role, batch, stem));
      stems.add(stem);
    } else if (role.scope !== "fixed" && !role.field) {
      fillers.push(attrFiller(role, batch, role.scope === "path" ? pathAttrsInto : "attrs"));
    }
  }
  return Array.from({ length: batch.rows }, (_, row) => {
    const record: Fields = {};
    for (const { field, read } of fixed) {
      const value = read(row);
      if (value !== null) record[field] = value;
    }
    record.attrs = {};
    record.coords = {};
    for (const fill of fillers) fill(record, row);
    return record as unknown as StoredRecord;
  });
}

/** The rows as they were written, so that they can be written again. */
export const storedRecords = (batch: RowBatch): StoredRecord[] => readRecords(batch, "path_attrs");

/** The rows as users see them. */
export const patchRecords = (batch: RowBatch): PatchRecord[] =>
  readRecords(withoutHiddenAttrs(batch), "attrs") as PatchRecord[];
