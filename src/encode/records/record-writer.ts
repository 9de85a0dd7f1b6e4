import { isDeepStrictEqual } from "node:util";
import { type ArrayAddress, checkFitsDims, readArrayAddress } from "../../model/array-address.js";
import { readFingerprint } from "../../model/fingerprint.js";
import {
  ATTR_TYPES,
  attrKey,
  COORD_TYPES,
  type CoordField,
  coordKey,
  pathAttrKey,
  quantityUnitsKey,
} from "../../model/keys.js";
import { MAX_BATCH_COLUMNS, MAX_PATH_LENGTH } from "../../model/limits.js";
import type { AttrKind, CoordKind } from "../../model/record.js";
import { compareValues } from "../../model/text-order.js";
import type { TypeName, Value } from "../../model/types.js";
import * as values from "../../model/values.js";
import { expected, readObject, ValueError, within } from "../../model/values.js";
import { counted, quoted } from "../../wording.js";
import type { ColumnBuilder, DraftBuilder } from "../draft.js";
import { ByName } from "./by-name.js";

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

/** Checks a value, and returns it as its column holds it. */
type Reader = (value: unknown) => Value;

const UNSEEN = Symbol("no value yet");

/** A value that repeats the last needs no second check. */
function scalarSink(column: ColumnBuilder, read: Reader): Sink {
  let last: unknown = UNSEEN;
  let checked: Value;
  return (value) => {
    if (!Object.is(value, last)) {
      checked = read(value);
      last = value;
    }
    column.add(checked);
    return checked;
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
    column.add(json);
    return json;
  };
}

const READERS: Partial<Record<TypeName, Reader>> = {
  str: values.readText,
  bool: values.readBool,
  int: values.readInt,
  float: values.readFloat,
  time: values.readTime,
  duration: values.readDuration,
};

const readCount: Reader = (value) => BigInt(values.readCount(value));

const readMtime: Reader = (value) =>
  values.readTime(values.readInt(value, "whole nanoseconds since 1970"));

export function checkEnds(min: Value, max: Value): void {
  if (compareValues(min, max) <= 0) return;
  throw new ValueError("min is above max; a descending axis has a negative step instead");
}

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

type AddressSink = (value: unknown, dims?: unknown[], shape?: unknown[]) => void;

/** With no column it only checks. In a steady archive each address repeats the last. */
function addressSink(column: ColumnBuilder): AddressSink {
  let last: ArrayAddress | undefined;
  let json = "";
  return (value, dims, shape) => {
    try {
      if (!isDeepStrictEqual(value, last)) {
        last = readArrayAddress(value);
        json = JSON.stringify(last);
      }
      checkFitsDims(last!, dims, shape);
    } catch (error) {
      throw within(error, "array_address");
    }
    column.add(json);
  };
}

/** Takes the value of one field, attr or coord. */
type Adder = (value: unknown) => unknown;

function addEach(entries: unknown, adders: ByName<Adder>): void {
  const object = readObject(entries);
  let position = 0;
  for (const name in object) {
    const value = object[name];
    if (value == null) continue;
    try {
      adders.get(name, position++)(value);
    } catch (error) {
      throw within(error, name);
    }
  }
}

/** Makes what a kind needs the first time that it is asked for. */
function byKind<Kind extends string, T>(kinds: Record<Kind, unknown>, create: (kind: Kind) => T) {
  const made = new ByName((kind) => {
    if (typeof kind === "string" && Object.hasOwn(kinds, kind)) return create(kind as Kind);
    throw within(expected(`one of ${Object.keys(kinds).join(", ")}`, kind), "kind");
  });
  return (kind: unknown): T => made.get(kind as string, 0);
}

/** Checks records and adds them to a draft. After an error, the draft must be discarded. */
export class RecordWriter {
  /** The check of each column's values, by key, for the columns seen so far. Lists have none. */
  readonly readers = new Map<string, Reader>();
  readonly #draft: DraftBuilder;
  readonly #fields: ByName<Adder>;
  readonly #patchId: Sink;
  readonly #addStamp: () => void;
  readonly #addAddress: AddressSink;

  constructor(draft: DraftBuilder, stamp: BatchStamp) {
    this.#draft = draft;
    const text = (key: string, read: Reader = values.readText): Sink => this.#sink(key, read);
    const each = (create: (name: string) => Adder): Adder => {
      const adders = new ByName(create);
      return (entries) => addEach(entries, adders);
    };
    const baseUri = text("base_uri", readPath);
    const set = text("set", readSet);
    this.#addAddress = addressSink(draft.column("array_address"));
    this.#patchId = text("source_patch_id");
    const fields: Record<string, Adder> = {
      base_uri: (value) => value === "" || baseUri(value),
      source_path: text("source_path", readPath),
      source_format: text("source_format"),
      format_version: text("format_version"),
      source_patch_id: this.#patchId,
      mtime_ns: this.#sink("mtime_ns", readMtime),
      size_bytes: this.#sink("size_bytes", readCount),
      fingerprint: text("fingerprint", readFingerprint),
      set: (value) => stamp.set !== undefined || set(value),
      condition: text("condition", readCondition),
      dims: listSink(draft.column("dims"), values.readDims),
      shape: listSink(draft.column("shape"), values.readShape),
      correction_ids: listSink(draft.column("correction_ids"), values.readIds),
      // It is added last, as it must fit the dims.
      array_address: () => {},
      attrs: each((name) => this.#attrAdder(name)),
      coords: each((name) => this.#coordAdder(name)),
    };
    if (stamp.stored) {
      fields.path_attrs = each((name) => this.#namedSink(name, pathAttrKey(name), values.readText));
      fields.source_status = text("source_status");
      fields.source_error = text("source_error");
      fields.window_id = text("window_id");
      fields.window_record = text("window_record");
      fields.kept_corrections = listSink(draft.column("kept_corrections"), values.readIds);
      fields.former_batch = this.#sink("former_batch", values.readInt);
      fields.scanner = text("scanner");
      fields.scanner_version = this.#sink("scanner_version", readCount);
    }
    this.#fields = new ByName((name) => {
      if (Object.hasOwn(fields, name)) return fields[name]!;
      throw new ValueError('is not a field of a patch record; attrs go under "attrs"');
    });
    const [batch, indexed] = [draft.column("batch"), draft.column("indexed_ns")];
    this.#addStamp = () => {
      if (stamp.set !== undefined) set(stamp.set);
      batch.add(stamp.batch);
      indexed.add(stamp.indexedNs);
    };
  }

  add(input: unknown): void {
    const record = input as Record<string, unknown>;
    addEach(record, this.#fields);
    if (record.source_path == null) throw within(new ValueError("is required"), "source_path");
    if (record.source_patch_id == null && record.source_status == null) this.#patchId("0");
    const { dims, shape } = record as { dims?: unknown[]; shape?: unknown[] };
    if (dims && shape && dims.length !== shape.length) {
      const problem = `has ${counted(shape.length, "item")}, but dims has ${dims.length}`;
      throw within(new ValueError(problem), "shape");
    }
    if (record.array_address != null) this.#addAddress(record.array_address, dims, shape);
    this.#addStamp();
    this.#draft.rows++;
  }

  #sink(key: string, read: Reader): Sink {
    this.readers.set(key, read);
    return scalarSink(this.#draft.column(key), read);
  }

  /** For a column of an attr or a coord. With no reader, it is a list of dims. */
  #namedSink(name: string, key: string, read: Reader | undefined): Sink {
    values.readName(name);
    if (this.#draft.columns.size >= MAX_BATCH_COLUMNS) {
      throw new ValueError(
        `the batch has more than ${counted(MAX_BATCH_COLUMNS, "distinct attr")} and coord fields; ` +
          "put what varies in values, not in names",
      );
    }
    return read ? this.#sink(key, read) : listSink(this.#draft.column(key), values.readDims);
  }

  #attrAdder(name: string): Adder {
    const sinksOf = byKind(ATTR_TYPES, (kind) => ({
      value: this.#namedSink(name, attrKey(name, kind), READERS[ATTR_TYPES[kind]]),
      units: kind === "quantity" && this.#namedSink(name, quantityUnitsKey(name), values.readName),
    }));
    return (attr) => {
      const kind = attrKindOf(attr);
      const sinks = sinksOf(kind);
      if (typeof attr !== "object") return sinks.value(attr);
      const typed = attr as { value?: unknown; units?: unknown };
      const value = sinks.value(typed.value);
      if (sinks.units && typed.units == null) throw new ValueError('a quantity needs "units"');
      if (sinks.units) sinks.units(typed.units);
      for (const field in typed) {
        if (field === "kind" || field === "value" || (field === "units" && sinks.units)) continue;
        throw new ValueError(`an attr of kind ${kind} has no ${quoted(field)}`);
      }
      return value;
    };
  }

  #coordAdder(name: string): Adder {
    const sinksOf = byKind(
      COORD_TYPES,
      (kind) => new ByName((field) => this.#coordSink(name, kind, field as CoordField)),
    );
    return (input) => {
      const coord = readObject(input);
      const sinks = sinksOf(coord.kind);
      let min: Value | undefined;
      let max: Value | undefined;
      let position = 0;
      for (const field in coord) {
        const value = coord[field];
        if (value == null || field === "kind") continue;
        try {
          const read = sinks.get(field, position++)(value);
          if (field === "min") min = read;
          else if (field === "max") max = read;
        } catch (error) {
          throw within(error, field);
        }
      }
      if (position === 0) throw new ValueError("has nothing but its kind");
      if (min === undefined && max === undefined) return;
      if (min === undefined || max === undefined) throw new ValueError("needs both min and max");
      checkEnds(min, max);
    };
  }

  #coordSink(name: string, kind: CoordKind, field: CoordField): Sink {
    if (!Object.hasOwn(COORD_TYPES[kind], field)) {
      throw new ValueError(`is not a field of a ${kind} coord`);
    }
    let read = READERS[COORD_TYPES[kind][field]!];
    if (field === "count") read = readCount;
    if (field === "units") read = values.readName;
    return this.#namedSink(name, coordKey(name, kind, field), read);
  }
}
