/** A variable's numbers as the CF conventions mean them: unsigned, masked and unpacked. */
import type { Dataset } from "../../hdf5/node.js";

/** Undefined where a value is missing. A 64-bit integer that is not packed stays exact. */
export type Decoder = (stored: number | bigint) => number | bigint | undefined;

/** What NetCDF stores where nothing was written. It gives bytes no default. */
const DEFAULT_FILL: Record<string, number | bigint> = {
  int16: -32_767,
  uint16: 65_535,
  int32: -2_147_483_647,
  uint32: 4_294_967_295,
  int64: -9_223_372_036_854_775_806n,
  uint64: 18_446_744_073_709_551_614n,
  float32: 9.969209968386869e36,
  float64: 9.969209968386869e36,
};

const PACKING = ["scale_factor", "add_offset"];

export const isPacked = (variable: Dataset): boolean =>
  PACKING.some((name) => variable.hasAttributes(name));

/** The type of the decoded values. */
export function decodedDtype(variable: Dataset): string {
  if (isPacked(variable)) return "float64";
  const dtype = variable.dtype!;
  const unsigned = variable.text("_Unsigned")?.toLowerCase();
  if (unsigned === "true") return dtype.replace(/^int/, "uint");
  return unsigned === "false" ? dtype.replace(/^uint/, "int") : dtype;
}

export function decoderOf(variable: Dataset): Decoder {
  const withSign = signOf(variable);
  const missing = missingValues(variable);
  const [scale, offset] = [
    variable.number("scale_factor") ?? 1,
    variable.number("add_offset") ?? 0,
  ];
  const packed = isPacked(variable);
  return (stored) => {
    const value = withSign ? withSign(stored) : stored;
    // biome-ignore lint/suspicious/noDoubleEquals: it compares a bigint with a number exactly
    if (Number.isNaN(value) || missing.some((mark) => mark == value)) return undefined;
    return packed ? Number(value) * scale + offset : value;
  };
}

type Reinterpret = (value: number | bigint) => number | bigint;

/** Undefined unless `_Unsigned` says that the integers are not of the type that stores them. */
export function signOf(variable: Dataset): Reinterpret | undefined {
  const unsigned = variable.text("_Unsigned")?.toLowerCase();
  const [, sign, bits] = /^(u?)int(\d+)$/.exec(variable.dtype ?? "") ?? [];
  if (!bits || unsigned !== (sign ? "false" : "true")) return undefined;
  const reinterpret = sign ? BigInt.asIntN : BigInt.asUintN;
  return (value) => {
    const isWhole = typeof value === "bigint" || Number.isInteger(value);
    return isWhole ? reinterpret(Number(bits), BigInt(value)) : value;
  };
}

/** The values that the variable itself says are missing, with the sign that `_Unsigned` gives. */
export function statedMissingValues(variable: Dataset): (number | bigint)[] {
  return [variable.attribute("_FillValue"), variable.attribute("missing_value")]
    .flat()
    .filter((mark) => typeof mark === "number" || typeof mark === "bigint")
    .map(signOf(variable) ?? ((mark) => mark));
}

function missingValues(variable: Dataset): (number | bigint)[] {
  const { dtype = "" } = variable;
  const hasDefault = variable.attribute("_FillValue") === undefined && !signOf(variable);
  const marks = statedMissingValues(variable).concat(hasDefault ? (DEFAULT_FILL[dtype] ?? []) : []);
  return dtype === "float32" ? marks.map((mark) => Math.fround(Number(mark))) : marks;
}
