/** Reads a block of a dataset of numbers, however it is stored. */
import { messageOf } from "../errors.js";
import { bytesOfDtype, packedArray } from "../model/array-address.js";
import { readFlat } from "../model/samples/address-reads.js";
import {
  type IndexRange,
  lengthsIn,
  newSamples,
  paste,
  type Samples,
  sizeOf,
  sliced,
} from "../model/samples/samples.js";
import { storedSamples, typeOfCode } from "../model/samples/stored-values.js";
import type { SourceFile } from "../model/scanner.js";
import { quoted } from "../wording.js";
import type { SlabReader } from "./library.js";
import { MESSAGE, type ObjectHeader } from "./object-header.js";
import { placeOf, storageOf } from "./storage.js";
import { fillValue, type VirtualMapping, virtualMappings } from "./virtual.js";

export interface StoredDataset {
  header: ObjectHeader;
  path: string;
  shape: number[];
  /** Of its values, as an address spells it. */
  code: string;
  library: SlabReader;
}

/** Undefined if the file has no such dataset of numbers. */
export type FindDataset = (file: SourceFile, path: string) => StoredDataset | undefined;

const MAX_VIRTUAL_DEPTH = 8;

export function readDataset(
  dataset: StoredDataset,
  ranges: IndexRange[],
  find: FindDataset,
  depth = 0,
): Samples {
  const { header, path, shape, code } = dataset;
  if (ranges.length !== shape.length || ranges.some(({ to }, axis) => to > shape[axis]!)) {
    throw new Error(`${path} has shape (${shape.join(", ")}), and so lacks the samples asked for`);
  }
  if (header.has(MESSAGE.externalFiles)) {
    throw new Error(`${path} keeps its values in raw external files; h5repack can bring them in`);
  }
  const mappings = virtualMappings(header);
  if (mappings) return readVirtual(dataset, mappings, ranges, { find, depth });
  const { source, base } = header.file;
  const place = placeOf(header);
  const bytes = sizeOf(shape) * bytesOfDtype(code);
  if (typeof place === "object" && bytes <= place.size) {
    return readFlat(source, packedArray(code, base + place.address, shape), [], ranges);
  }
  const lengths = lengthsIn(ranges);
  if (path.startsWith("/")) {
    const start = ranges.map(({ from }) => from);
    const read = dataset.library.read(source, path, { start, lengths }) as Buffer;
    return storedSamples(read, code.replace(">", "<"), lengths);
  }
  // h5wasm can open only a dataset that has a name. JLD2 stores each of its unnamed arrays
  // contiguously.
  const whole = storageOf(header, shape).read(0, bytes)?.take(bytes);
  if (!whole) throw new Error(`${path} is stored in a way that is not supported`);
  return sliced(storedSamples(new Uint8Array(whole), code, shape), ranges);
}

const allOf = (shape: number[]): IndexRange[] => shape.map((to) => ({ from: 0, to }));

/** HDF5's own library would give fill values for a source that is missing, and say nothing. */
function readVirtual(
  { header, path, shape, code }: StoredDataset,
  mappings: VirtualMapping[],
  ranges: IndexRange[],
  { find, depth }: { find: FindDataset; depth: number },
): Samples {
  if (depth === MAX_VIRTUAL_DEPTH) throw new Error(`the sources of ${path} lead in a circle`);
  const result = newSamples(typeOfCode(code), lengthsIn(ranges));
  const fill = fillValue(header);
  if (fill?.length === bytesOfDtype(code)) {
    const { data } = storedSamples(new Uint8Array(fill), code, [1]);
    for (let at = 0; at < result.data.length; at++) result.data[at] = data[at % data.length]!;
  }

  function readFrom(file: SourceFile, mapping: VirtualMapping, wanted: IndexRange[]): Samples {
    const source = find(file, mapping.dataset);
    if (!source) throw new Error(`it has no dataset ${mapping.dataset}`);
    const own = inSource(
      wanted,
      mapping.target ?? allOf(shape),
      mapping.source ?? allOf(source.shape),
    );
    return asType(readDataset(source, own, find, depth + 1), result);
  }

  for (const mapping of mappings) {
    const wanted = (mapping.target ?? allOf(shape)).map(({ from, to }, axis) => ({
      from: Math.max(from, ranges[axis]!.from),
      to: Math.min(to, ranges[axis]!.to),
    }));
    if (wanted.some(({ from, to }) => from >= to)) continue;
    const { source } = header.file;
    const read = (file: SourceFile) => readFrom(file, mapping, wanted);
    try {
      const block = mapping.file === "." ? read(source) : source.withLinked!(mapping.file, read);
      const start = wanted.map(({ from }, axis) => from - ranges[axis]!.from);
      paste({ ...block, shape: lengthsIn(wanted) }, result, start);
    } catch (cause) {
      const name = quoted(mapping.file);
      throw new Error(`${path} takes samples from ${name}, but ${messageOf(cause)}`, { cause });
    }
  }
  return result;
}

/** The two blocks have the same lengths, but for axes of length 1. */
function inSource(wanted: IndexRange[], target: IndexRange[], source: IndexRange[]): IndexRange[] {
  const isLong = ({ from, to }: IndexRange) => to - from > 1;
  if (String(lengthsIn(target.filter(isLong))) !== String(lengthsIn(source.filter(isLong)))) {
    throw new Error("that dataset does not have the shape that is mapped");
  }
  const axes = target.flatMap((range, axis) => (isLong(range) ? [axis] : []));
  return source.map((range) => {
    if (!isLong(range)) return range;
    const axis = axes.shift()!;
    const shift = range.from - target[axis]!.from;
    return { from: wanted[axis]!.from + shift, to: wanted[axis]!.to + shift };
  });
}

function asType(block: Samples, { dtype }: Samples): Samples {
  if (block.dtype === dtype) return block;
  if (!/^float(32|64)$/.test(dtype) || block.dtype.startsWith("complex")) {
    throw new Error(`that dataset holds ${block.dtype}, and not ${dtype}`);
  }
  const result = newSamples(dtype, block.shape);
  for (let at = 0; at < block.data.length; at++) result.data[at] = Number(block.data[at]);
  return result;
}
