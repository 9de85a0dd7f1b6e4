/** Adds to a variable's address what xarray does to its stored values. */
import type { Dataset } from "../../hdf5/node.js";
import { type ArrayAddress, floatFor, MAX_MISSING } from "../../model/array-address.js";
import { isPacked, signOf, statedMissingValues } from "../common/cf-values.js";

/** Undefined for values that are times or booleans, and for marks that JSON cannot hold exactly. */
export function decodedAddress(variable: Dataset): ArrayAddress | undefined {
  const stored = variable.arrayAddress;
  const isNumbers =
    !variable.hasAttributes("dtype") && !/ since /i.test(variable.text("units") ?? "");
  if (!stored || !isNumbers) return undefined;
  const flipSign = (letter: string) => (letter === "i" ? "u" : "i");
  const dtype = signOf(variable) ? stored.dtype.replace(/[iu]/, flipSign) : stored.dtype;
  const marks = statedMissingValues(variable).filter((mark) => !Number.isNaN(mark));
  if (marks.length === 0 && !isPacked(variable)) return { ...stored, dtype };

  const result = isPacked(variable) ? unpackedType(variable, dtype) : floatFor(dtype);
  const isExact = (mark: number | bigint) =>
    typeof mark === "bigint" ? Number.isSafeInteger(Number(mark)) : Number.isFinite(mark);
  const canBeStated = marks.length <= MAX_MISSING && marks.every(isExact);
  if (!result || !canBeStated || /[bc]/.test(dtype)) return undefined;
  return {
    ...stored,
    dtype,
    result,
    missing: marks.length > 0 ? [...new Set(marks.map(Number))] : undefined,
    scale: variable.number("scale_factor"),
    shift: variable.number("add_offset"),
  };
}

/** CF says the attributes' own type. xarray widens it where 32 bits might lose digits. */
function unpackedType(variable: Dataset, dtype: string): ArrayAddress["result"] {
  const stated = ["scale_factor", "add_offset"].filter((name) => variable.hasAttributes(name));
  if (stated.some((name) => variable.number(name) === undefined)) return undefined;
  const [scale, shift] = ["scale_factor", "add_offset"].map((name) =>
    variable.attributeDtype(name),
  );
  if (shift)
    return scale === "float32" && shift === scale && !/[iu]4/.test(dtype) ? scale : "float64";
  return scale === "float32" || scale === "float64" ? scale : undefined;
}
