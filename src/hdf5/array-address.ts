/** Where a dataset's values lie, if that is certain. */
import {
  type ArrayAddress,
  bytesOfDtype,
  dtypeCode,
  isDtypeCode,
  packedArray,
} from "../model/array-address.js";
import { MAX_PATH_LENGTH } from "../model/limits.js";
import { countOf, type Datatype } from "./datatype.js";
import type { StoredDataset } from "./samples.js";
import { placeOf } from "./storage.js";

export function addressOf({ header, path, shape, code }: StoredDataset): ArrayAddress | undefined {
  const place = placeOf(header);
  const bytes = countOf(shape) * bytesOfDtype(code);
  if (place === "elsewhere" || bytes === 0) return undefined;
  if (place === "scattered") {
    // A dataset may have no name, or one that is not UTF-8.
    const isNamed = /^\/[^\0\uFFFD]+$/.test(path) && path.length <= MAX_PATH_LENGTH;
    return isNamed ? { dtype: code, dataset: path } : undefined;
  }
  const { base, source } = header.file;
  const offset = base + place.address;
  const isWhole = bytes <= place.size && offset + bytes <= source.size;
  return isWhole ? packedArray(code, offset, shape) : undefined;
}

/** An address's `dtype`. Undefined unless the values are plain numbers or booleans. */
export function plainCodeOf(type: Datatype): string | undefined {
  const code = codeOf(type);
  return code && isDtypeCode(code) ? code : undefined;
}

/** h5py and PyTables store a complex number as a compound, and a boolean as an enum or a bitfield. */
function codeOf(type: Datatype): string | undefined {
  if ("bigEndian" in type) {
    return type.isStandard ? dtypeCode(type.kind[0]!, type.size, type.bigEndian) : undefined;
  }
  if (type.kind === "bitfield") return dtypeCode("b", type.size);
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
