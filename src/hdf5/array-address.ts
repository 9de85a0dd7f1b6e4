/** Where a dataset's values lie, if that is certain. */
import { type ArrayAddress, dtypeCode, isDtypeCode, packedArray } from "../model/array-address.js";
import { MAX_PATH_LENGTH } from "../model/limits.js";
import { countOf, type Datatype } from "./datatype.js";
import type { ObjectHeader } from "./object-header.js";
import { placeOf } from "./storage.js";

interface DatasetFacts {
  path: string;
  shape: number[];
  type: Datatype;
}

export function addressOf(
  header: ObjectHeader,
  { path, shape, type }: DatasetFacts,
): ArrayAddress | undefined {
  const dtype = codeOf(type);
  const place = placeOf(header);
  const bytes = countOf(shape) * type.size;
  if (!dtype || !isDtypeCode(dtype) || place === "elsewhere" || bytes === 0) return undefined;
  if (place === "scattered") {
    // A dataset may have no name, or one that is not UTF-8.
    const isNamed = /^\/[^\0\uFFFD]+$/.test(path) && path.length <= MAX_PATH_LENGTH;
    return isNamed ? { dtype, dataset: path } : undefined;
  }
  const { base, source } = header.file;
  const offset = base + place.address;
  const isWhole = bytes <= place.size && offset + bytes <= source.size;
  return isWhole ? packedArray(dtype, offset, shape) : undefined;
}

/** h5py and PyTables store a complex number as a compound, and h5py a boolean as an enum. */
function codeOf(type: Datatype): string | undefined {
  if ("bigEndian" in type) {
    return type.isStandard ? dtypeCode(type.kind[0]!, type.size, type.bigEndian) : undefined;
  }
  if (type.kind === "enum") {
    const { names } = type;
    const isBool = names.size === 2 && names.get("00") === "FALSE" && names.get("01") === "TRUE";
    return isBool ? dtypeCode("b", 1) : undefined;
  }
  if (type.kind !== "compound") return undefined;
  const parts = type.members.map(({ name, offset, type }) => `${name} ${offset} ${codeOf(type)}`);
  const half = type.size / 2;
  const order = ["<", ">"].find(
    (order) => String(parts) === `r 0 ${order}f${half},i ${half} ${order}f${half}`,
  );
  return order && `${order}c${type.size}`;
}
