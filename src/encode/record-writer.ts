import {
  ATTR_TYPES,
  attrKey,
  COORD_TYPES,
  type CoordField,
  coordKey,
  pathAttrKey,
  quantityUnitsKey,
} from "../model/keys.js";
import { MAX_BATCH_COLUMNS, MAX_PATH_LENGTH } from "../model/limits.js";
import type { AttrKind, CoordKind } from "../model/record.js";
import { compareValues } from "../model/text-order.js";
import type { TypeName, Value } from "../model/types.js";
import * as values from "../model/values.js";
import { expected, readObject, ValueError } from "../model/values.js";
import { counted, quoted } from "../wording.js";
import type { ColumnBuilder, DraftBuilder } from "./draft.js";

/** Checks a value, adds it to its column, and returns it. */
type Sink = (value: unknown) => Value;

export interface BatchStamp {
  batch: bigint;
  indexedNs: bigint;
  /** Wins over the records' own. */
  set?: string | undefined;
  /** Allows the fields of `StoredRecord`, which only a scan may write. */
  stored?: boolean | undefined;
}

function textSink(column: ColumnBuilder, read: (value: unknown) => string): Sink {
  return (value) => {
    const text = column.repeats(value) ? (value as string) : read(value);
    column.addText(text);
    return text;
  };
}

function int64Sink(column: ColumnBuilder, read: (value: unknown) => bigint): Sink {
  let last: unknown;
  let int: bigint | undefined;
  return (value) => {
    if (int === undefined || value !== last) int = read(value);
    last = value;
    column.addInt64(int);
    return int;
  };
}

function listSink(column: ColumnBuilder, read: (value: unknown) => unknown[]): Sink {
  let last: unknown[] = [];
  let json = "[]";
  return (value) => {
    let same = Array.isArray(value) && value.length === last.length;
    for (let i = 0; same && i < last.length; i++) same = (value as unknown[])[i] === last[i];
    if (!same) {
      last = read(value);
      json = JSON.stringify(last);
    }
    column.addText(json);
    return json;
  };
}

function typedSink(column: ColumnBuilder, type: TypeName): Sink {
  if (type === "str") return textSink(column, values.readText);
  if (type === "json") return listSink(column, values.readDims);
  if (type === "int") return int64Sink(column, values.readInt);
  if (type === "time") return int64Sink(column, values.readTime);
  if (type === "duration") return int64Sink(column, values.readDuration);
  if (type === "float") {
    return (value) => {
      const float = values.readFloat(value);
      column.addFloat(float);
      return float;
    };
  }
  return (value) => {
    column.addBool(values.readBool(value));
    return value as boolean;
  };
}

const countSink = (column: ColumnBuilder): Sink =>
  int64Sink(column, (value) => BigInt(values.readCount(value)));

function readPath(value: unknown): string {
  const path = values.readText(value, MAX_PATH_LENGTH);
  if (path === "") throw new ValueError("is empty");
  if (path.includes("://") && /^[^/]*\/\/[^/]*:[^/]*@|[?&](x-amz-signature|sig)=/i.test(path)) {
    throw new ValueError("holds a credential, which must not enter the index");
  }
  return path;
}

function readCondition(value: unknown): string {
  if (/^[^.*\s]+(\.[^.*\s]+)*$/.test(values.readName(value))) return value as string;
  throw expected('a dotted name such as "qc.noise.high"', value);
}

function readSet(value: unknown): string {
  if (values.readName(value) === "") throw new ValueError("is empty");
  return value as string;
}

function attrKindOf(value: unknown): AttrKind {
  if (typeof value === "string") return "str";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "bigint") return "int";
  if (typeof value === "number") {
    if (!Number.isInteger(value) || Object.is(value, -0)) return "float";
    if (Number.isSafeInteger(value)) return "int";
    throw new ValueError(
      `${value} is too large to be exact; write {"kind": "int", "value": "…"} with the digits ` +
        `in quotes, or {"kind": "float", "value": ${value}}`,
    );
  }
  const kind = (value as { kind?: unknown }).kind;
  if (kind === undefined) throw expected('text, a number, a boolean or {"kind", "value"}', value);
  return kind as AttrKind;
}

function within(error: unknown, field: string): unknown {
  const name = /^\w{1,80}$/.test(field) ? field : quoted(field);
  if (error instanceof ValueError) error.field = error.field ? `${name}.${error.field}` : name;
  return error;
}

/** Checks records and adds them to a draft. After an error the draft is of no use. */
export class RecordWriter {
  readonly #draft: DraftBuilder;
  readonly #stamp: BatchStamp;
  readonly #fields: Map<string, (value: unknown) => unknown>;
  readonly #attrs = new Map<string, Map<AttrKind, { value: Sink; units: Sink | undefined }>>();
  readonly #coords = new Map<string, Map<CoordKind, Map<string, Sink>>>();

  constructor(draft: DraftBuilder, stamp: BatchStamp) {
    this.#draft = draft;
    this.#stamp = stamp;
    const text = (key: string, read: (value: unknown) => string = values.readText): Sink =>
      textSink(draft.column(key), read);
    const baseUri = text("base_uri", readPath);
    const fields: Record<string, (value: unknown) => unknown> = {
      base_uri: (value) => value === "" || baseUri(value),
      source_path: text("source_path", readPath),
      source_format: text("source_format"),
      format_version: text("format_version"),
      source_patch_id: text("source_patch_id"),
      mtime_ns: int64Sink(draft.column("mtime_ns"), (value) =>
        values.readTime(values.readInt(value, "whole nanoseconds since 1970")),
      ),
      size_bytes: countSink(draft.column("size_bytes")),
      set: text("set", readSet),
      condition: text("condition", readCondition),
      dims: listSink(draft.column("dims"), values.readDims),
      shape: listSink(draft.column("shape"), values.readShape),
      correction_ids: listSink(draft.column("correction_ids"), values.readIds),
      attrs: (attrs) => this.#addEach(attrs, this.#addAttr),
      coords: (coords) => this.#addEach(coords, this.#addCoord),
    };
    if (stamp.stored) {
      fields.path_attrs = (attrs) => this.#addEach(attrs, this.#addPathAttr);
      fields.source_status = text("source_status");
      fields.source_error = text("source_error");
    }
    this.#fields = new Map(Object.entries(fields));
  }

  add(input: unknown): void {
    const record = readObject(input);
    const { batch, indexedNs, set } = this.#stamp;
    this.#addEach(record, this.#addField);
    if (record.source_path == null) throw within(new ValueError("is required"), "source_path");
    if (record.source_patch_id == null && record.source_status == null) {
      this.#draft.column("source_patch_id").addText("0");
    }
    const { dims, shape } = record as { dims?: unknown[]; shape?: unknown[] };
    if (dims && shape && dims.length !== shape.length) {
      const problem = `has ${counted(shape.length, "item")}, but dims has ${dims.length}`;
      throw within(new ValueError(problem), "shape");
    }
    if (set !== undefined) this.#fields.get("set")!(set);
    this.#draft.column("batch").addInt64(batch);
    this.#draft.column("indexed_ns").addInt64(indexedNs);
    this.#draft.rows++;
  }

  #addEach(entries: unknown, add: (this: this, name: string, value: unknown) => void): void {
    const object = readObject(entries);
    for (const name in object) {
      const value = object[name];
      if (value == null) continue;
      try {
        add.call(this, name, value);
      } catch (error) {
        throw within(error, name);
      }
    }
  }

  #addField(name: string, value: unknown): void {
    const sink = this.#fields.get(name);
    if (!sink) throw new ValueError('is not a field of a patch record; attrs go under "attrs"');
    if (name !== "set" || this.#stamp.set === undefined) sink(value);
  }

  #newColumn(name: string, key: string): ColumnBuilder {
    values.readName(name);
    if (this.#draft.columns.size < MAX_BATCH_COLUMNS) return this.#draft.column(key);
    throw new ValueError(
      `the batch has more than ${counted(MAX_BATCH_COLUMNS, "distinct attr")} and coord fields; ` +
        "put what varies in values, not in names",
    );
  }

  #addPathAttr(name: string, value: unknown): void {
    this.#newColumn(name, pathAttrKey(name)).addText(values.readText(value));
  }

  #addAttr(name: string, attr: unknown): void {
    const kind = attrKindOf(attr);
    const sinks = this.#attrs.get(name)?.get(kind) ?? this.#newAttr(name, kind);
    if (typeof attr !== "object") {
      sinks.value(attr);
      return;
    }
    const typed = attr as { value?: unknown; units?: unknown };
    sinks.value(typed.value);
    if (sinks.units && typed.units == null) throw new ValueError('a quantity needs "units"');
    sinks.units?.(typed.units);
    for (const field in typed) {
      if (field === "kind" || field === "value" || (field === "units" && sinks.units)) continue;
      throw new ValueError(`an attr of kind ${kind} has no ${quoted(field)}`);
    }
  }

  #newAttr(name: string, kind: AttrKind): { value: Sink; units: Sink | undefined } {
    if (typeof kind !== "string" || !Object.hasOwn(ATTR_TYPES, kind)) {
      throw within(expected(`one of ${Object.keys(ATTR_TYPES).join(", ")}`, kind), "kind");
    }
    const value = typedSink(this.#newColumn(name, attrKey(name, kind)), ATTR_TYPES[kind]);
    const units =
      kind === "quantity"
        ? textSink(this.#newColumn(name, quantityUnitsKey(name)), values.readName)
        : undefined;
    this.#attrs.set(name, (this.#attrs.get(name) ?? new Map()).set(kind, { value, units }));
    return { value, units };
  }

  #addCoord(name: string, input: unknown): void {
    const coord = readObject(input);
    const kind = coord.kind as CoordKind;
    const sinks = this.#coords.get(name)?.get(kind) ?? this.#newCoord(name, kind);
    let min: Value | undefined;
    let max: Value | undefined;
    let empty = true;
    for (const field in coord) {
      const value = coord[field];
      if (value == null || field === "kind") continue;
      try {
        const read = (sinks.get(field) ?? this.#newCoordField(name, kind, field))(value);
        if (field === "min") min = read;
        else if (field === "max") max = read;
      } catch (error) {
        throw within(error, field);
      }
      empty = false;
    }
    if (empty) throw new ValueError("has nothing but its kind");
    if (min === undefined && max === undefined) return;
    if (min === undefined || max === undefined) throw new ValueError("needs both min and max");
    if (compareValues(min, max) > 0) {
      throw new ValueError("min is above max; a descending axis has a negative step instead");
    }
  }

  #newCoord(name: string, kind: CoordKind): Map<string, Sink> {
    if (typeof kind !== "string" || !Object.hasOwn(COORD_TYPES, kind)) {
      throw within(expected(`one of ${Object.keys(COORD_TYPES).join(", ")}`, kind), "kind");
    }
    const sinks = new Map<string, Sink>();
    this.#coords.set(name, (this.#coords.get(name) ?? new Map()).set(kind, sinks));
    return sinks;
  }

  #newCoordField(name: string, kind: CoordKind, fieldName: string): Sink {
    if (!Object.hasOwn(COORD_TYPES[kind], fieldName)) {
      throw new ValueError(`is not a field of a ${kind} coord`);
    }
    const field = fieldName as CoordField;
    const column = this.#newColumn(name, coordKey(name, kind, field));
    let sink = typedSink(column, COORD_TYPES[kind][field]!);
    if (field === "count") sink = countSink(column);
    if (field === "units") sink = textSink(column, values.readName);
    this.#coords.get(name)!.get(kind)!.set(field, sink);
    return sink;
  }
}
