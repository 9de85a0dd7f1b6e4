import { bytesOfDtype, isDtypeCode, packedArray } from "../model/array-address.js";
import { bytesUpTo, cursorOver } from "../model/bytes.js";
import { sizeOf } from "../model/samples/samples.js";
import type { ScannedSource, SourceFile } from "../model/scanner.js";
import { barePatch } from "./common/bare-array.js";

const MAGIC = "\x93NUMPY";
const MAX_HEADER_BYTES = 65_536;

/** NumPy's `.npy`: a Python dict as text, then the values. Only arrays of numbers are known. */
export function scanNpy(file: SourceFile): ScannedSource | undefined {
  if (bytesUpTo(file, 0, MAGIC.length).toString("latin1") !== MAGIC) return undefined;
  const cursor = cursorOver(bytesUpTo(file, 0, MAX_HEADER_BYTES), "the NumPy header");
  const [major, minor] = cursor.skip(MAGIC.length).take(2);
  const header = cursor.text(cursor.uint(major === 1 ? 2 : 4));
  const dtype = /'descr': *'([^']*)'/.exec(header)?.[1] ?? "";
  const lengths = /'shape': *\(([\dL, ]*)\)/.exec(header)?.[1];
  if (lengths === undefined) throw new Error("the NumPy header states no shape");
  const shape = lengths.match(/\d+/g)?.map(Number) ?? [];
  if (!isDtypeCode(dtype) || shape.length === 0) return undefined;
  if (cursor.at + sizeOf(shape) * bytesOfDtype(dtype) > file.size) {
    throw new Error(`the NumPy file is cut short: it should hold ${shape.join(" × ")} values`);
  }
  const isByColumn = /'fortran_order': *True/.test(header);
  const arrayAddress = packedArray(dtype, cursor.at, isByColumn ? shape.toReversed() : shape);
  if (isByColumn) arrayAddress.strides!.reverse();
  const patch = barePatch({ path: "the array", shape, arrayAddress });
  return { format: "NPY", version: `${major}.${minor}`, patches: [patch] };
}
