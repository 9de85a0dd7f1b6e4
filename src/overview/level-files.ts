/** The files of a level, and their patches in the index. See spec/overview.md. */
import { createHash } from "node:crypto";
import { SpoolhouseError } from "../errors.js";
import { coveredFiles, fingerprintOf } from "../model/fingerprint.js";
import type { Attr, Coord, PatchRecord } from "../model/record.js";
import { bytesOf, type IndexRange } from "../model/samples/samples.js";
import { isAllowed } from "../samples/links.js";
import { cannotRead, type StoredPatch } from "../samples/stored-patch.js";
import type { Binner } from "./binner.js";
import { type Bins, startOfBin, type TimeGrid, weightOf } from "./bins.js";
import { channelDimOf } from "./recordings.js";

export type LevelRecord = Omit<PatchRecord, "source_path">;

/** What a level's patch says besides its times. */
export interface Labels {
  attrs: Record<string, Attr>;
  dim: string;
  coord: Coord | undefined;
  /** The coord's values, if they are uneven. */
  positions: Float64Array | undefined;
}

const HEADER_BYTES = 128;

/** An array as NumPy's `save` writes it. */
function npy(dtype: string, shape: number[], values: Float32Array | Float64Array): Uint8Array[] {
  const fields = `{'descr': '${dtype}', 'fortran_order': False, 'shape': (${shape},), }`;
  const header = `\x93NUMPY\x01\x00${String.fromCharCode(HEADER_BYTES - 10, 0)}${fields}`;
  return [Buffer.from(`${header.padEnd(HEADER_BYTES - 1)}\n`, "latin1"), bytesOf(values)];
}

/** From the first bin that has samples to the last. Undefined if none has. */
export function recordedPart(bins: Bins): IndexRange | undefined {
  let [from, to] = [0, bins.count];
  while (from < to && !(weightOf(bins, from) > 0)) from++;
  while (from < to && !(weightOf(bins, to - 1) > 0)) to--;
  return from < to ? { from, to } : undefined;
}

/** A file of some of the bins, and its patch. */
export function levelFile(bins: Bins, { from, to }: IndexRange, labels: Labels) {
  const { attrs, dim, coord, positions } = labels;
  const { channels, step } = bins;
  const [count, stride] = [to - from, channels + 1];
  const values = bins.values.subarray(from * stride, to * stride);
  const bytes = Buffer.concat([
    ...npy("<f4", [count, stride], values),
    ...(positions ? npy("<f8", [channels], positions) : []),
  ]);
  const { spans } = coveredFiles("", bytes.length)[0]!;
  const covered = spans.map(({ offset, length }) => bytes.subarray(offset, offset + length));
  const listed = { dtype: "<f8", offset: 2 * HEADER_BYTES + values.byteLength, strides: [8] };
  const [min, max] = [startOfBin(bins, from), startOfBin(bins, to - 1)];
  const hash = positions && createHash("sha256").update(bytesOf(positions)).digest("hex");
  const record: LevelRecord = {
    source_format: "NPY",
    format_version: "1.0",
    source_patch_id: "0",
    size_bytes: bytes.length,
    fingerprint: fingerprintOf("", [{ size: bytes.length, bytes: covered }]),
    dims: ["time", dim],
    shape: [count, channels],
    array_address: {
      dtype: "<f4",
      offset: HEADER_BYTES,
      strides: [4 * stride, 4],
      ...(positions && { coords: { [dim]: listed } }),
    },
    attrs,
    coords: {
      time: { kind: "time", dims: ["time"], min, max, step, count },
      ...(coord && {
        [dim]: { ...coord, count: channels, ...(hash && { hash: hash.slice(0, 16) }) },
      }),
    },
  };
  return { bytes, record };
}

export function gridOf({ coords }: LevelRecord): TimeGrid {
  const { min, step, count } = coords.time!;
  return { start: min as bigint, step: step as bigint, count: count! };
}

export const bytesOfBins = ({ shape }: LevelRecord, count: number): number =>
  4 * (shape![1]! + 1) * count;

/**
 * Takes one request. The file's fingerprint is not checked, since that would take several more, and a
 * product's file is never written again under the same name.
 */
export async function readBins(
  { files, options }: Binner,
  { record, path }: StoredPatch,
  { from, to }: IndexRange,
): Promise<Bins> {
  if (!(await isAllowed(path, options.roots)))
    throw cannotRead(path, "it is outside the folders whose samples may be read");
  const span = {
    offset: HEADER_BYTES + bytesOfBins(record, from),
    length: bytesOfBins(record, to - from),
  };
  const found = await files.read(path, [span]);
  const read = found?.whole?.subarray(span.offset, span.offset + span.length) ?? found?.bytes[0];
  if (found?.size !== record.size_bytes || read?.length !== span.length) {
    throw new SpoolhouseError(
      "source-changed",
      `${path}, a file of the overview, has ${found ? "changed" : "gone"}. To make it again, ` +
        "remove it from the index with `spoolhouse remove`, and run `spoolhouse overview`.",
    );
  }
  const bytes = read.byteOffset % 4 === 0 ? read : new Uint8Array(read);
  const grid = gridOf(record);
  return {
    ...{ start: startOfBin(grid, from), step: grid.step, count: to - from },
    channels: record.shape![1]!,
    values: new Float32Array(bytes.buffer, bytes.byteOffset, span.length / 4),
  };
}

export async function labelsOf({ reader }: Binner, patch: StoredPatch): Promise<Labels> {
  const { attrs, coords, array_address } = patch.record;
  const dim = channelDimOf(patch.record)!;
  const positions = array_address?.coords && ((await reader.readCoord(patch, dim)) as Float64Array);
  return { attrs, dim, coord: coords[dim], positions };
}
