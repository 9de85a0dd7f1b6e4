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
  const missing = missingValues(variable, withSign);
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
function signOf(variable: Dataset): Reinterpret | undefined {
  const unsigned = variable.text("_Unsigned")?.toLowerCase();
  const [, sign, bits] = /^(u?)int(\d+)$/.exec(variable.dtype ?? "") ?? [];
  if (!bits || unsigned !== (sign ? "false" : "true")) return undefined;
  const reinterpret = sign ? BigInt.asIntN : BigInt.asUintN;
  return (value) => {
    const isWhole = typeof value === "bigint" || Number.isInteger(value);
    return isWhole ? reinterpret(Number(bits), BigInt(value)) : value;
  };
}

function missingValues(variable: Dataset, withSign: Reinterpret | undefined): (number | bigint)[] {
  const { dtype = "" } = variable;
  const fill = variable.attribute("_FillValue") ?? (withSign ? [] : DEFAULT_FILL[dtype]);
  return [fill, variable.attribute("missing_value")]
    .flat()
    .filter((mark) => typeof mark === "number" || typeof mark === "bigint")
    .map(withSign ?? ((mark) => (dtype === "float32" ? Math.fround(Number(mark)) : mark)));
}
