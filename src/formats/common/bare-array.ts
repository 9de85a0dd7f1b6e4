/** An array whose file says nothing of its axes. A layout can then say what they are. */
import type { ScannedPatch } from "../../model/scanner.js";
import { patchesOf, type StoredArray } from "./array-patches.js";

/** Named as xarray names them. */
export const bareDims = (count: number): string[] =>
  Array.from({ length: count }, (_, axis) => `dim_${axis}`);

export function barePatch(data: StoredArray, id = "0", dims = bareDims(data.shape.length)) {
  return patchesOf(data, { id, dims, coords: {}, attrs: {} })[0] as ScannedPatch;
}
