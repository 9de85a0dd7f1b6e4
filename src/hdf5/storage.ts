import { inflateSync } from "node:zlib";
import { oldTreeLeaves, type TreeEntry } from "./b-trees.js";
import { Cursor, corrupt } from "./cursor.js";
import type { Hdf5File } from "./file.js";
import { MESSAGE, type ObjectHeader } from "./object-header.js";

/** How a dataset's elements are kept. */
export interface Storage {
  /** The size of the chunk that must be unpacked to get at one element, or 0. */
  packedBytes: number;
  /** A range of its bytes, in element order. Undefined if only h5wasm can read them. */
  read(offset: number, length: number): Cursor | undefined;
}

interface Chunk {
  address: number;
  storedBytes: number;
  /** A bit for each filter that was not applied to it. */
  skipped: number;
}

const COMPACT = 0;
const CONTIGUOUS = 1;
const CHUNKED = 2;
const SINGLE_CHUNK = 1;
const DEFLATE = 1;
const SHUFFLE = 2;
/** Each chunk is looked up from the root of its tree, so h5wasm is quicker for many. */
const MAX_CHUNKS_A_READ = 256;

const LIBRARY_ONLY: Storage = { packedBytes: 0, read: () => undefined };

/** With the dataset's `shape`, one that is a single chunk of that shape can be read too. */
export function storageOf(header: ObjectHeader, shape?: number[]): Storage {
  const { file } = header;
  const layout = header.own(MESSAGE.layout);
  const version = layout.uint(1);
  const kind = version >= 3 ? layout.uint(1) : undefined;
  if (kind === CHUNKED) return chunked(header, layout, version, shape);
  if (kind === COMPACT) {
    const data = layout.part(layout.uint(2));
    return { packedBytes: 0, read: (offset, length) => data.copy().skip(offset).part(length) };
  }
  const address = kind === CONTIGUOUS ? layout.optionalAddress() : undefined;
  if (address === undefined) return LIBRARY_ONLY;
  const size = layout.length();
  function read(offset: number, length: number): Cursor {
    if (offset + length > size) throw corrupt("a dataset is larger than its storage");
    return file.read(address! + offset, length);
  }
  return { packedBytes: 0, read };
}

/** Values are in one stretch of the file, somewhere in it that HDF5 can find, or in other files. */
export function placeOf(
  header: ObjectHeader,
): { address: number; size: number } | "scattered" | "elsewhere" {
  if (header.has(MESSAGE.externalFiles)) return "elsewhere";
  const layout = header.own(MESSAGE.layout);
  const kind = layout.uint(1) >= 3 ? layout.uint(1) : undefined;
  if (kind !== undefined && kind > CHUNKED) return "elsewhere";
  const address = kind === CONTIGUOUS ? layout.optionalAddress() : undefined;
  return address === undefined ? "scattered" : { address, size: layout.length() };
}

/** Reads a dataset whose chunks follow the order of its elements, and are plain, shuffled or gzipped. */
function chunked(header: ObjectHeader, layout: Cursor, version: number, shape?: number[]): Storage {
  const { file } = header;
  const flags = version > 3 ? layout.uint(1) : 0;
  const rank = layout.uint(1) - 1;
  const tree = version === 3 ? layout.optionalAddress() : undefined;
  const width = version > 3 ? layout.uint(1) : 4;
  const lengths = Array.from({ length: rank + 1 }, () => layout.uint(width));
  const chunkBytes = lengths.reduce((bytes, length) => bytes * length, 1);
  const elementBytes = lengths.at(-1) ?? 0;
  if (chunkBytes === 0 || elementBytes === 0) throw corrupt("a dataset has empty chunks");
  const filters = filtersOf(header.first(MESSAGE.filters));
  const only = version > 3 ? singleChunk(layout, flags, chunkBytes) : undefined;
  const isLine =
    rank === 1 || (only !== undefined && String(lengths.slice(0, -1)) === String(shape));
  const usable = isLine && filters.every((id) => id === DEFLATE || id === SHUFFLE);

  // A search of the times returns to one chunk many times.
  let latest: { address: number; bytes: Buffer } | undefined;
  function unpacked(chunk: Chunk): Buffer {
    if (latest?.address === chunk.address) return latest.bytes;
    file.spend(chunkBytes);
    const bytes = filters.reduceRight((bytes, filter, index) => {
      if (chunk.skipped & (1 << index)) return bytes;
      return filter === SHUFFLE ? unshuffled(bytes, elementBytes) : inflated(bytes, chunkBytes);
    }, file.read(chunk.address, chunk.storedBytes).take(chunk.storedBytes));
    latest = { address: chunk.address, bytes };
    return bytes;
  }

  function readInChunk(offset: number, length: number): Buffer | undefined {
    const within = offset % chunkBytes;
    const start = (offset - within) / elementBytes;
    const chunk = tree ? chunkInTree(file, tree, start) : start === 0 ? only : undefined;
    if (!chunk) return undefined;
    if (filters.length === 0) return file.read(chunk.address + within, length).take(length);
    return new Cursor(unpacked(chunk), file.widths).skip(within).take(length);
  }

  function read(offset: number, length: number): Cursor | undefined {
    if (!usable || length > MAX_CHUNKS_A_READ * chunkBytes) return undefined;
    const pieces: Buffer[] = [];
    for (let at = offset; at < offset + length; at += pieces.at(-1)!.length) {
      const piece = readInChunk(at, Math.min(chunkBytes - (at % chunkBytes), offset + length - at));
      if (!piece) return undefined;
      pieces.push(piece);
    }
    return new Cursor(Buffer.concat(pieces), file.widths);
  }
  const inPlace = usable && filters.length === 0 && (tree ?? only) !== undefined;
  return { packedBytes: inPlace ? 0 : chunkBytes, read };
}

function singleChunk(layout: Cursor, flags: number, chunkBytes: number): Chunk | undefined {
  if (layout.uint(1) !== SINGLE_CHUNK || flags & 1) return undefined;
  const [storedBytes, skipped] = flags & 2 ? [layout.length(), layout.uint(4)] : [chunkBytes, 0];
  const address = layout.optionalAddress();
  return address === undefined ? undefined : { address, storedBytes, skipped };
}

/** Undefined if the chunk that starts with that element was never written. */
function chunkInTree(file: Hdf5File, tree: number, start: number): Chunk | undefined {
  const startOf = (entry: TreeEntry) => entry.key.copy().skip(8).uint(8);
  const [leaf] = oldTreeLeaves(file, tree, 24, (entries) =>
    entries.filter((entry) => startOf(entry) <= start).slice(-1),
  );
  if (!leaf || startOf(leaf) !== start) return undefined;
  return { address: leaf.address, storedBytes: leaf.key.uint(4), skipped: leaf.key.uint(4) };
}

function filtersOf(message: Cursor | undefined): number[] {
  if (!message) return [];
  const [old, count] = [message.uint(1) === 1, message.uint(1)];
  message.skip(old ? 6 : 0);
  return Array.from({ length: count }, () => {
    const id = message.uint(2);
    const nameBytes = old || id >= 256 ? message.uint(2) : 0;
    const settings = message.skip(2).uint(2);
    message.skip(nameBytes + 4 * (settings + (old ? settings % 2 : 0)));
    return id;
  });
}

function inflated(bytes: Buffer, maxOutputLength: number): Buffer {
  try {
    return inflateSync(bytes, { maxOutputLength });
  } catch {
    throw corrupt("a compressed chunk cannot be unpacked");
  }
}

/** Shuffling puts the first bytes of all the elements first, then their second bytes. */
function unshuffled(bytes: Buffer, elementBytes: number): Buffer {
  const count = Math.floor(bytes.length / elementBytes);
  const result = Buffer.from(bytes);
  for (let at = 0; at < count * elementBytes; at++) {
    result[at] = bytes[(at % elementBytes) * count + Math.floor(at / elementBytes)]!;
  }
  return result;
}
