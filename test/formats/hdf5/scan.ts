import { join } from "node:path";
import { expect } from "vitest";
import type { TemporalCoord } from "../../../src/formats/common/axis.js";
import type { ScannedPatch } from "../../../src/model/scanner.js";
import { withLocalFile } from "../../../src/scan/local-file.js";
import { type FileOptions, type Tree, writeHdf5 } from "../../fixtures/hdf5/tree.js";
import { scratchFolder } from "../../support/scratch.js";
import { into2024, scanWithAll } from "../binary/scan.js";

export { at, into2024 } from "../binary/scan.js";

/** The path of a new file that `write` has written. */
export function written(write: (path: string) => void): string {
  const path = join(scratchFolder(), "file.h5");
  write(path);
  return path;
}

export const fileOf = (tree: Tree, options?: FileOptions) =>
  written((path) => writeHdf5(path, tree, options));

/** Takes a path, or a tree to write. */
export const scan = (file: string | Tree) =>
  withLocalFile(typeof file === "string" ? file : fileOf(file), scanWithAll);

export function patchOf(file: string | Tree): ScannedPatch {
  const { patches } = scan(file)!;
  expect(patches).toHaveLength(1);
  return patches[0]!;
}

/** Each patch's id, first and last time in seconds into 2024 (to the microsecond), and step. */
export const spansOf = (file: string | Tree) =>
  scan(file)!.patches.map(({ source_patch_id, coords }) => {
    const { min, max, step } = coords.time as TemporalCoord;
    const seconds = (time: bigint) => Math.round(Number(time - into2024("00")) / 1000) / 1e6 + 0;
    return [source_patch_id, seconds(min!), seconds(max!), step && Number(step) / 1e9];
  });

export const unit = (value: string) => ({ kind: "unit", value });
export const float = (value: number) => ({ kind: "float", value });
export const int = (value: bigint) => ({ kind: "int", value });
