import type { OpenFile } from "./library.js";
import { decodeValues, Reference, readBytes, type Value } from "./values.js";

const HEAP_BYTES = 4096;
/** No object starts inside the superblock, so a made-up heap may take any of its addresses. */
const SUPERBLOCK_BYTES = 48;
/** Selections as HDF5 stores them: a type, a version, padding, a length and any details. */
const SELECT_ALL = [3, 1, 0, 0];
const SELECT_FIRST_OF_A_LINE = [1, 1, 0, 12, 1, 1, 0];

/**
 * The scalar that a reference leads to, or the first element of a one-dimensional array.
 *
 * h5wasm finds datasets by name, and JLD2 gives its own none. It can follow a *region* reference,
 * though, which is an entry in a heap of the file: so the library is shown a heap that has one.
 */
export function dereference(file: OpenFile, value: Value, of: "scalar" | "array"): Value {
  if (!(value instanceof Reference)) return value;
  if (value.address === 0n) return undefined;
  const { h5, id, overlays } = file;
  const heapAddress = overlays.size + 1;
  if (heapAddress >= SUPERBLOCK_BYTES) throw new Error("it has too many references to follow");
  const selection = of === "scalar" ? SELECT_ALL : SELECT_FIRST_OF_A_LINE;
  overlays.set(heapAddress, heapWithRegion(value.address, selection));
  const region = new Uint8Array(Uint32Array.of(heapAddress, 0, 1).buffer);
  // h5wasm asks whether each region is a hyperslab, and the answer "no" comes as an error.
  h5.deactivate_throwing_error_handler();
  const type = h5.get_region_metadata(id, region);
  const bytes = readBytes(h5, "a referenced dataset", type, type.total_size, (pointer) =>
    h5.get_region_data(id, region, pointer),
  );
  h5.activate_throwing_error_handler();
  return decodeValues(h5, type, bytes)[0];
}

/** A global heap collection: its header, object 1, and the free space, which is object 0. */
function heapWithRegion(target: bigint, selection: number[]): Buffer {
  const heap = Buffer.alloc(HEAP_BYTES);
  heap.write("GCOL\x01");
  heap.writeUInt32LE(HEAP_BYTES, 8);
  const length = 8 + 4 * selection.length;
  heap.writeUInt16LE(1, 16);
  heap.writeUInt32LE(length, 24);
  heap.writeBigUInt64LE(target, 32);
  heap.set(new Uint8Array(Uint32Array.from(selection).buffer), 40);
  const free = 32 + Math.ceil(length / 8) * 8;
  heap.writeUInt32LE(HEAP_BYTES - free, free + 8);
  return heap;
}
