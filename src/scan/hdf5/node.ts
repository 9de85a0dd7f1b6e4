import type { Metadata } from "h5wasm";
import { formatBytes } from "../../wording.js";
import type { OpenFile } from "./library.js";
import { dereference } from "./references.js";
import {
  decodeNumbers,
  decodeValues,
  dtypeOf,
  isFixedAscii,
  MAX_BYTES,
  type NumberArray,
  numberOf,
  readBytes,
  textOf,
  type Value,
} from "./values.js";

/** Formats check for what they need, and name what they miss with this. */
export function required<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`${what} is missing or not valid`);
  return value;
}

/**
 * A group or a dataset. Each question costs a call into the library, so nothing is read until it
 * is asked for. What a file lacks is undefined; a throw means that the file is broken.
 */
abstract class Hdf5Node {
  #attributeNames?: string[];

  constructor(
    readonly file: OpenFile,
    readonly path: string,
  ) {}

  get name(): string {
    return this.path.slice(this.path.lastIndexOf("/") + 1);
  }

  get attributeNames(): readonly string[] {
    this.#attributeNames ??= this.file.h5.get_attribute_names(this.file.id, this.path);
    return this.#attributeNames;
  }

  hasAttributes(...names: string[]): boolean {
    return names.every((name) => this.attributeNames.includes(name));
  }

  /** An array, flattened, unless it is stored as a scalar. */
  attribute(name: string): Value {
    const type = this.#attributeType(name);
    if (!type?.shape) return undefined;
    const values = decodeValues(this.file.h5, type, this.#attributeBytes(name, type));
    return type.shape.length === 0 ? values[0] : values;
  }

  /** The bytes of a fixed-length text that is flagged as ASCII, whatever they really are. */
  asciiAttribute(name: string): Buffer | undefined {
    const type = this.#attributeType(name);
    if (type?.shape?.length !== 0 || !isFixedAscii(type)) return undefined;
    return this.#attributeBytes(name, type);
  }

  text(name: string): string | undefined {
    return textOf(this.attribute(name));
  }

  number(name: string): number | undefined {
    return numberOf(this.attribute(name));
  }

  requiredNumber(name: string): number {
    return required(this.number(name), `attribute ${name} of ${this.path}`);
  }

  #attributeType(name: string): Metadata | undefined {
    if (!this.attributeNames.includes(name)) return undefined;
    return this.file.h5.get_attribute_metadata(this.file.id, this.path, name);
  }

  #attributeBytes(name: string, type: Metadata): Buffer {
    const { h5, id } = this.file;
    return readBytes(h5, `attribute ${name}`, type, type.total_size, (pointer) =>
      h5.get_attribute_data(id, this.path, name, pointer),
    );
  }
}

export class Group extends Hdf5Node {
  #names?: Set<string>;
  readonly #members = new Map<string, Group | Dataset | undefined>();

  /** Of its members, in order. */
  get names(): string[] {
    return [...this.#nameSet()].sort();
  }

  has(...names: string[]): boolean {
    return names.every((name) => this.#nameSet().has(name));
  }

  group(path: string): Group | undefined {
    const member = this.#find(path);
    return member instanceof Group ? member : undefined;
  }

  dataset(path: string): Dataset | undefined {
    const member = this.#find(path);
    return member instanceof Dataset ? member : undefined;
  }

  requiredDataset(path: string): Dataset {
    return required(this.dataset(path), `dataset ${this.#pathOf(path)}`);
  }

  /** The first element of a dataset, which is how some vendors store each setting. */
  valueAt(path: string): Value {
    return this.dataset(path)?.at(0);
  }

  numberAt(path: string): number {
    return this.requiredDataset(path).numberAt(0);
  }

  /** What a reference leads to, or its first element; any other value is returned as it is. */
  dereference(value: Value, of: "scalar" | "array"): Value {
    return dereference(this.file, value, of);
  }

  groups(pattern = /^/): Group[] {
    return this.names.flatMap((name) => (pattern.test(name) && this.group(name)) || []);
  }

  datasets(pattern = /^/): Dataset[] {
    return this.names.flatMap((name) => (pattern.test(name) && this.dataset(name)) || []);
  }

  #nameSet(): Set<string> {
    this.#names ??= new Set(this.file.h5.get_names(this.file.id, this.path, false));
    return this.#names;
  }

  #pathOf(name: string): string {
    return this.path === "/" ? `/${name}` : `${this.path}/${name}`;
  }

  #find(path: string): Group | Dataset | undefined {
    const slash = path.indexOf("/");
    if (slash >= 0) {
      const parent = this.group(path.slice(0, slash));
      return parent ? parent.#find(path.slice(slash + 1)) : undefined;
    }
    if (!this.has(path)) return undefined;
    if (!this.#members.has(path)) this.#members.set(path, this.#open(this.#pathOf(path)));
    return this.#members.get(path);
  }

  /** Undefined for a link that leads nowhere, or to another file. */
  #open(path: string): Group | Dataset | undefined {
    const { h5, id } = this.file;
    const type = h5.get_type(id, path);
    if (type === h5.H5G_GROUP) return new Group(this.file, path);
    return type === h5.H5G_DATASET ? new Dataset(this.file, path) : undefined;
  }
}

export class Dataset extends Hdf5Node {
  #metadata?: Metadata;

  get shape(): number[] {
    return this.#type.shape ?? [0];
  }

  /** The number of its elements. */
  get count(): number {
    return this.#type.total_size;
  }

  /** Undefined unless it holds numbers. */
  get dtype(): string | undefined {
    return dtypeOf(this.#type);
  }

  /** What the library fetches and unpacks to read one element. */
  get chunkBytes(): number {
    return (this.#type.chunks ?? []).reduce((bytes, length) => bytes * length, this.#type.size);
  }

  /** All of its elements, flattened. */
  values(): Value[] {
    return decodeValues(this.file.h5, this.#type, this.#read());
  }

  numbers(): NumberArray {
    return decodeNumbers(required(dtypeOf(this.#type), `numbers in ${this.path}`), this.#read());
  }

  floats(): Float64Array {
    return Float64Array.from(this.numbers() as ArrayLike<number>, Number);
  }

  /** One element, by its position in the flattened array; negative counts from the end. */
  at(position: number): Value {
    const index = position < 0 ? this.count + position : position;
    if (index < 0 || index >= this.count) return undefined;
    return decodeValues(this.file.h5, this.#type, this.#read(index))[0];
  }

  numberAt(position: number): number {
    return required(numberOf(this.at(position)), `a number in ${this.path}`);
  }

  /** The name of the first dimension scale attached to an axis. */
  scaleName(axis: number): string | undefined {
    return this.file.h5.get_attached_scales(this.file.id, this.path, axis)[0]?.split("/").at(-1);
  }

  get #type(): Metadata {
    this.#metadata ??= this.file.h5.get_dataset_metadata(this.file.id, this.path);
    return this.#metadata;
  }

  #read(index?: number): Buffer {
    const { h5, id } = this.file;
    // The library would make up fill values for the files that it cannot open.
    if (this.#type.virtual_sources?.some((source) => source.file_name !== ".")) {
      throw new Error(`${this.path} is stored in another file, which a scan does not open`);
    }
    if (this.chunkBytes > MAX_BYTES) {
      throw new Error(`${this.path} has chunks of more than ${formatBytes(MAX_BYTES)}`);
    }
    const whole = index === undefined || this.count === 1;
    const ones = whole ? null : this.shape.map(() => 1n);
    const start = whole ? null : positionOf(index, this.shape);
    return readBytes(h5, this.path, this.#type, whole ? this.count : 1, (pointer) =>
      h5.get_dataset_data(id, this.path, ones, start, ones, pointer),
    );
  }
}

function positionOf(index: number, shape: number[]): bigint[] {
  let stride = shape.reduce((product, length) => product * length);
  return shape.map((length) => {
    stride /= length;
    return BigInt(Math.floor(index / stride) % length);
  });
}
