import { invalidInput, SpoolhouseError } from "../errors.js";
import { type ArrayAddress, checkFitsDims, readArrayAddress } from "../model/array-address.js";
import type { Coord, PatchRecord } from "../model/record.js";
import { arrayOf } from "../model/runs.js";
import type { IndexRange } from "../model/samples/samples.js";
import { quoted } from "../wording.js";

/** A patch of the index, and where its source can be opened. */
export interface StoredPatch {
  record: PatchRecord;
  path: string;
}

/** Indices by dim, from the patch's own first sample. Several ranges are put end to end. */
export type Ranges = Readonly<Record<string, IndexRange | readonly IndexRange[]>>;

export const cannotRead = (path: string, problem: string, cause?: unknown) =>
  new SpoolhouseError("unreadable", `Cannot read ${path}: ${problem.replace(/\.$/, "")}.`, {
    cause,
  });

function countOf(coord: Coord | undefined): number | undefined {
  if (coord?.count !== undefined || !coord?.step || coord.min === undefined) return coord?.count;
  const span = coord.kind === "numeric" ? coord.max! - coord.min : Number(coord.max! - coord.min);
  return Math.round(span / Math.abs(Number(coord.step))) + 1;
}

/** An appended record may have no shape, and then its coords may tell. */
export const shapeOf = ({ dims = [], shape, coords }: PatchRecord): (number | undefined)[] =>
  shape ?? dims.map((dim) => countOf(coords[dim]));

/** Whether the record has what it takes to tell that its file has changed. */
export const isStamped = ({ size_bytes, fingerprint, mtime_ns }: PatchRecord): boolean =>
  size_bytes !== undefined && (fingerprint ?? mtime_ns) !== undefined;

/** An address with an unknown member is ignored: a later release may have changed what the others mean. */
export function addressOf(record: PatchRecord): ArrayAddress | undefined {
  if (!checkedAddresses.has(record)) checkedAddresses.set(record, checkedAddress(record));
  return checkedAddresses.get(record);
}

/** Each step of a read asks for the address, and checking it takes as long as a small read. */
const checkedAddresses = new WeakMap<PatchRecord, ArrayAddress | undefined>();

function checkedAddress(record: PatchRecord): ArrayAddress | undefined {
  const { array_address, dims, shape } = record;
  // It may be that of another file, so the file is scanned instead.
  if (!isStamped(record)) return undefined;
  try {
    const address = array_address && readArrayAddress(array_address);
    if (address) checkFitsDims(address, dims, shape);
    return address;
  } catch {
    return undefined;
  }
}

/** For each of the patch's dims, the ranges that are wanted, counted in its whole array. */
export function rangesInArray({ record, path }: StoredPatch, ranges: Ranges): IndexRange[][] {
  const [dims, shape] = [record.dims, shapeOf(record)];
  if (!dims || shape.includes(undefined)) {
    throw cannotRead(path, "the index lacks its dims or shape. Scan it, or append it with both");
  }
  const other = Object.keys(ranges).find((dim) => !dims.includes(dim));
  if (other !== undefined) throw invalidInput(`The patch in ${path} has no dim ${quoted(other)}.`);
  const { rows } = arrayOf(record.source_patch_id);
  return dims.map((dim, axis) => {
    const [length, first] = [shape[axis]!, (dim === "time" && rows?.from) || 0];
    const given = Object.hasOwn(ranges, dim) ? [ranges[dim]!].flat() : [{ from: 0, to: length }];
    return given.flatMap(({ from, to }) => {
      if (![from, to].every(Number.isInteger) || from < 0 || from > to || to > length) {
        const has = `has ${length} samples along ${quoted(dim)}`;
        throw invalidInput(`The patch in ${path} ${has}, and so none from ${from} to ${to}.`);
      }
      return from < to ? { from: first + from, to: first + to } : [];
    });
  });
}
