import type { IndexRange, Samples } from "../model/samples/samples.js";
import type { ScannedAddress, SourceFile } from "../model/scanner.js";
import { counted, formatBytes } from "../wording.js";
import { addressOf, plainCodeOf } from "./array-address.js";
import { type Attribute, attributesIn } from "./attributes.js";
import { Cursor, corrupt } from "./cursor.js";
import { countOf, type Datatype, parseDatatype, parseShape } from "./datatype.js";
import { Hdf5File } from "./file.js";
import { type Slab, type SlabReader, storedElsewhere } from "./library.js";
import { linksOf, type Target } from "./links.js";
import { MESSAGE, ObjectHeader } from "./object-header.js";
import { readDataset, type StoredDataset } from "./samples.js";
import { type Storage, storageOf } from "./storage.js";
import {
  decodeNumbers,
  decodeValues,
  dtypeOf,
  type NumberArray,
  numberOf,
  Reference,
  textOf,
  type Value,
} from "./values.js";

const MAX_VALUES = 2 ** 23;
const MAX_BYTES = 2 ** 27;
const MAX_UNWRITTEN_BYTES = 2 ** 20;
const MAX_SOFT_LINKS = 16;

/** Throws an error that names `what` if the value is undefined. */
export function required<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`${what} is missing or not valid`);
  return value;
}

export function rootGroup(file: Hdf5File, library: SlabReader): Group {
  const { extensionAddress } = file;
  // The headers that such an image holds are stale, or were never written, at their own addresses.
  if (extensionAddress && new ObjectHeader(file, extensionAddress).has(MESSAGE.cacheImage)) {
    throw new Error("the HDF5 file has a metadata cache image; `h5clear -m` writes it out");
  }
  return new Group(new ObjectHeader(file, file.rootAddress), "/", library);
}

/** Undefined if the file has no such dataset, or is not HDF5. */
export function datasetIn(source: SourceFile, path: string, library: SlabReader) {
  const file = Hdf5File.open(source);
  return file && rootGroup(file, library).dataset(path.replace(/^\/+/, ""));
}

/**
 * A group or a dataset. Nothing is read until it is asked for. A member or attribute that is
 * absent is undefined, and only a broken file throws.
 */
abstract class Hdf5Node {
  #attributes?: Map<string, () => Attribute>;

  constructor(
    protected readonly header: ObjectHeader,
    readonly path: string,
    protected readonly library: SlabReader,
  ) {}

  get name(): string {
    return this.path.slice(this.path.lastIndexOf("/") + 1);
  }

  /** Where its header is, which identifies it whatever its name. */
  get address(): number {
    return this.header.address;
  }

  /** Sorted. */
  get attributeNames(): string[] {
    return [...this.#stored.keys()].sort();
  }

  hasAttributes(...names: string[]): boolean {
    return names.every((name) => this.#stored.has(name));
  }

  /** An array, flattened, unless it is stored as a scalar. Undefined if it is empty. */
  attribute(name: string): Value {
    const attribute = this.#stored.get(name)?.();
    if (!attribute) return undefined;
    const { type, shape, data } = attribute;
    const values = decodeValues(this.header.file, type, countOf(shape), data);
    return shape.length > 0 && values.length > 0 ? values : values[0];
  }

  /** NumPy's name for an attribute's type. Undefined unless it holds numbers. */
  attributeDtype(name: string): string | undefined {
    const attribute = this.#stored.get(name)?.();
    return attribute && dtypeOf(attribute.type);
  }

  /** The bytes of a fixed-length text that is flagged as ASCII, whatever they really are. */
  asciiAttribute(name: string): Buffer | undefined {
    const attribute = this.#stored.get(name)?.();
    if (attribute?.type.kind !== "text" || !attribute.type.ascii) return undefined;
    return attribute.shape.length === 0 ? attribute.data.take(attribute.type.size) : undefined;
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

  isTargetOf(reference: Value): boolean {
    return reference instanceof Reference && reference.address === this.header.address;
  }

  get #stored(): Map<string, () => Attribute> {
    this.#attributes ??= attributesIn(this.header);
    return this.#attributes;
  }
}

export class Group extends Hdf5Node {
  #targets?: Map<string, Target>;
  readonly #members = new Map<string, Group | Dataset | undefined>();

  has(...names: string[]): boolean {
    return names.every((name) => this.#links.has(name));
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

  /** In order of name. */
  groups(pattern = /^/): Group[] {
    return this.#names(pattern).flatMap((name) => this.group(name) ?? []);
  }

  datasets(pattern = /^/): Dataset[] {
    return this.#names(pattern).flatMap((name) => this.dataset(name) ?? []);
  }

  /** The first element of a dataset, which is how some vendors store each setting. */
  valueAt(path: string): Value {
    return this.dataset(path)?.at(0);
  }

  numberAt(path: string): number {
    return this.requiredDataset(path).numberAt(0);
  }

  /** The dataset that a reference leads to. It need not have a name. */
  referenced(reference: Reference): Dataset | undefined {
    const member = this.#open(reference.address, `the dataset at address ${reference.address}`);
    return member instanceof Dataset ? member : undefined;
  }

  get #links(): Map<string, Target> {
    this.#targets ??= linksOf(this.header);
    return this.#targets;
  }

  #names(pattern: RegExp): string[] {
    return [...this.#links.keys()].filter((name) => pattern.test(name)).sort();
  }

  #pathOf(name: string): string {
    return this.path === "/" ? `/${name}` : `${this.path}/${name}`;
  }

  /** Undefined for a link that leads nowhere, or to another file. */
  #find(path: string): Group | Dataset | undefined {
    if (!this.#members.has(path)) {
      const address = this.#addressOf(path.split("/"), MAX_SOFT_LINKS);
      this.#members.set(
        path,
        address === undefined ? undefined : this.#open(address, this.#pathOf(path)),
      );
    }
    return this.#members.get(path);
  }

  #addressOf([name, ...rest]: string[], softLinks: number): number | undefined {
    if (name === undefined) return this.header.address;
    if (name === "" || name === ".") return this.#addressOf(rest, softLinks);
    const target = this.#links.get(name);
    if (typeof target === "number") {
      const next = rest.length > 0 ? this.group(name) : undefined;
      return rest.length === 0 ? target : next ? next.#addressOf(rest, softLinks) : undefined;
    }
    if (target === undefined || softLinks === 0) return undefined;
    const from: Group = target.startsWith("/") ? rootGroup(this.header.file, this.library) : this;
    return from.#addressOf([...target.split("/"), ...rest], softLinks - 1);
  }

  #open(address: number, path: string): Group | Dataset | undefined {
    const header = new ObjectHeader(this.header.file, address);
    if (header.has(MESSAGE.layout)) return new Dataset(header, path, this.library);
    const isGroup = header.has(MESSAGE.symbolTable) || header.has(MESSAGE.linkInfo);
    return isGroup ? new Group(header, path, this.library) : undefined;
  }
}

export class Dataset extends Hdf5Node {
  readonly shape = parseShape(this.#message(MESSAGE.dataspace));
  /** The number of its elements. */
  readonly count = countOf(this.shape);
  #parsedType?: Datatype;
  #parsedStorage?: Storage;

  /** NumPy's name for its type. Undefined unless it holds numbers. */
  get dtype(): string | undefined {
    return dtypeOf(this.#type);
  }

  /** Undefined unless it holds plain numbers. */
  get arrayAddress(): ScannedAddress | undefined {
    const stored = this.#asStored();
    if (!stored) return undefined;
    return addressOf(stored) ?? { dtype: stored.code, read: (ranges) => this.samples(ranges) };
  }

  /** A block of its values, as they are stored. */
  samples(ranges: IndexRange[]): Samples {
    const stored = required(this.#asStored(), `the array of numbers ${this.path}`);
    return readDataset(stored, ranges, (file, path) => {
      const dataset = datasetIn(file, path, this.library);
      return dataset ? dataset.#asStored() : undefined;
    });
  }

  #asStored(): StoredDataset | undefined {
    const { header, path, shape, library } = this;
    const code = plainCodeOf(this.#type);
    return code ? { header, path, shape, code, library } : undefined;
  }

  /** The bytes that must be unpacked to read one element. */
  get packedBytes(): number {
    return this.#storage.packedBytes;
  }

  /** All of its elements, flattened. */
  values(): Value[] {
    return this.#values(this.#read(0, this.count), this.count);
  }

  /** A range can be read only if the dataset has at most one axis longer than 1. */
  numbers(from = 0, to = this.count): NumberArray {
    required(this.dtype, `the array of numbers ${this.path}`);
    const { type, data } = this.#read(from, to - from) as Elements & { data: Cursor };
    return decodeNumbers(type, data.take((to - from) * type.size))!;
  }

  /** The bytes of an array of single characters. Undefined for any other type. */
  characters(): Buffer | undefined {
    if (this.#type.kind !== "text" || this.#type.size !== 1) return undefined;
    return (this.#read(0, this.count).data as Cursor).take(this.count);
  }

  floats(): Float64Array {
    const numbers = this.numbers() as ArrayLike<number>;
    return numbers instanceof Float64Array ? numbers : Float64Array.from(numbers, Number);
  }

  /** One element, by its position in the flattened array; negative counts from the end. */
  at(position: number): Value {
    const index = position < 0 ? this.count + position : position;
    return index >= 0 && index < this.count ? this.#values(this.#read(index, 1), 1)[0] : undefined;
  }

  numberAt(position: number): number {
    return required(numberOf(this.at(position)), `a number in ${this.path}`);
  }

  get #type(): Datatype {
    this.#parsedType ??= parseDatatype(this.#message(MESSAGE.datatype));
    return this.#parsedType;
  }

  get #storage(): Storage {
    this.#parsedStorage ??= storageOf(this.header);
    return this.#parsedStorage;
  }

  #message(type: number): Cursor {
    const message = this.header.first(type);
    if (!message) throw corrupt(`${this.path} is incomplete`);
    return message;
  }

  #values({ type, data }: Elements, count: number): Value[] {
    return Array.isArray(data) ? data : decodeValues(this.header.file, type, count, data);
  }

  #read(index: number, count: number): Elements {
    const { file } = this.header;
    const type = this.#type;
    const size = count * type.size;
    if (size === 0) return { type, data: new Cursor(Buffer.alloc(0), file.widths) };
    if (count > MAX_VALUES || size > MAX_BYTES || this.packedBytes > MAX_BYTES) {
      const limit = `${counted(MAX_VALUES, "value")} or ${formatBytes(MAX_BYTES)}`;
      throw new Error(`${this.path} is too large: a scan reads at most ${limit} of an array`);
    }
    if (this.header.has(MESSAGE.externalFiles)) throw storedElsewhere(this.path);
    // Space that was never written reads as fill values, so a corrupt shape could ask for any amount.
    if (size > file.source.size + MAX_UNWRITTEN_BYTES && !this.header.has(MESSAGE.filters)) {
      throw corrupt(`${this.path} is larger than the file`);
    }
    const direct = this.#storage.read(index * type.size, size);
    if (direct) return { type, data: direct };

    if (type.kind === "compound" || type.kind === "sequence" || !this.path.startsWith("/")) {
      throw new Error(`${this.path} is stored in a way that is not supported`);
    }
    file.spend(size + this.packedBytes);
    const data = this.library.read(file.source, this.path, slabOf(index, count, this.shape));
    if (Array.isArray(data)) return { type, data };
    const littleEndian = "bigEndian" in type ? { ...type, bigEndian: false } : type;
    return { type: littleEndian, data: new Cursor(data, file.widths) };
  }
}

/** Elements as read: their bytes, or their texts if h5wasm has decoded them. */
interface Elements {
  type: Datatype;
  data: Cursor | string[];
}

function slabOf(index: number, count: number, shape: number[]): Slab {
  const start = shape.map(
    (length, axis) => Math.floor(index / countOf(shape.slice(axis + 1))) % length,
  );
  const isWhole = count === countOf(shape);
  return { start, lengths: isWhole ? shape : shape.map((length) => (length > 1 ? count : 1)) };
}
