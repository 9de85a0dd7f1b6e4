import { loadFileScanners } from "../../../src/formats/index.js";
import { Hdf5Library } from "../../../src/hdf5/library.js";
import { readFlat } from "../../../src/model/samples/address-reads.js";
import type { ScannedPatch, ScannedSource, SourceFile } from "../../../src/model/scanner.js";
import { parseTime } from "../../../src/model/time.js";
import { memoryFile } from "../../fixtures/binary/bytes.js";

const scanners = await loadFileScanners(await Hdf5Library.load());

/** Offers the file to every format in turn, so that a wrong claim by another fails the test. */
export function scanWithAll(file: SourceFile): ScannedSource | undefined {
  for (const scanner of scanners) {
    const source = scanner(file);
    if (source) return source;
  }
  return undefined;
}

export const scan = (content: Buffer | Buffer[] | string, name?: string) =>
  scanWithAll(memoryFile(Array.isArray(content) ? Buffer.concat(content) : content, name));

export const patchesOf = (...file: Parameters<typeof scan>) => scan(...file)!.patches;

export function patchOf(...file: Parameters<typeof scan>): ScannedPatch {
  const patches = patchesOf(...file);
  if (patches.length !== 1) throw new Error(`Expected one patch, but got ${patches.length}.`);
  return patches[0]!;
}

/** All of a patch's samples, as the reader takes them. */
export function samplesOf(content: Buffer | string, patch: ScannedPatch, ranges = wholeOf(patch)) {
  const { array_address: address, dims, decoder } = patch;
  const found = address?.strides
    ? readFlat(memoryFile(content), address, dims, ranges)
    : decoder!(ranges);
  return Array.from<number | bigint>(found.data);
}

const wholeOf = ({ shape }: ScannedPatch) => shape.map((to) => ({ from: 0, to }));

export const at = (time: string) => parseTime(time)!;

/** This many seconds, written with up to nine decimals, into 2024. */
export const into2024 = (seconds: string) => at(`2024-01-01T00:00:${seconds}`);

/** Each patch's id, first time and last time. */
export const runsOf = (...file: Parameters<typeof scan>) =>
  patchesOf(...file).map(({ source_patch_id, coords }) => [
    source_patch_id,
    coords.time!.min,
    coords.time!.max,
  ]);
