import { bytesOfDtype, packedArray } from "../../model/array-address.js";
import { sizeOf } from "../../model/samples/samples.js";
import type { ScannedSource, SourceFile } from "../../model/scanner.js";
import { counted } from "../../wording.js";
import { barePatch } from "../common/bare-array.js";
import type { RawBlock } from "./schema.js";

/** The file must be exactly as long as the block and its padding. Its size is all that is known. */
export function rawSource({ size }: SourceFile, raw: RawBlock): ScannedSource {
  const { dtype, header = 0, row_header = 0, row_footer = 0, footer = 0 } = raw;
  const shapeWith = (free: number) => raw.shape.map((length) => length ?? free);
  const rowBytes = (shape: number[]) =>
    row_header + sizeOf(shape.slice(1)) * bytesOfDtype(dtype) + row_footer;
  const sizeWith = (free: number) =>
    header + shapeWith(free)[0]! * rowBytes(shapeWith(free)) + footer;
  const [fixed, each] = [sizeWith(0), sizeWith(1) - sizeWith(0)];
  const free = each > 0 ? (size - fixed) / each : 1;
  if (!(Number.isInteger(free) && free > 0 && sizeWith(free) === size)) {
    const multiple = each > 0 ? ` and a multiple of ${each.toLocaleString("en-US")}` : "";
    throw new Error(
      `the file has ${counted(size, "byte")}, but should have ${fixed.toLocaleString("en-US")}${multiple}`,
    );
  }
  const shape = shapeWith(free);
  const arrayAddress = packedArray(dtype, header + row_header, shape);
  arrayAddress.strides![0] = rowBytes(shape);
  const patch = barePatch({ path: "the block", shape, arrayAddress });
  return { format: "Raw", version: "1", patches: [patch] };
}
