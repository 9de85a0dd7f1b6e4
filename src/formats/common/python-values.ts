import type { Attr, Nanoseconds } from "../../model/record.js";
import { INT64_MAX, INT64_MIN, parseDuration, TIME_MAX, TIME_MIN } from "../../model/time.js";
import { unitFromExponents } from "../../units/spelling.js";
import { Call, type Pickled } from "./pickle.js";

export type PythonValue = Attr | number | bigint | undefined;

/** The scalar, NumPy time or pint quantity that a pickle describes. Undefined for all else. */
export function pythonValue(pickled: Pickled | undefined): PythonValue {
  if (!(pickled instanceof Call)) return typeof pickled === "object" ? undefined : pickled;
  const { callee, args } = pickled;
  if (callee.name === "_unpickle_unit") {
    const value = unitsOf(args[1]);
    return value ? { kind: "unit", value } : undefined;
  }
  if (callee.name !== "_unpickle_quantity") return numpyValue(pickled);
  const magnitude = args[1] instanceof Call ? numpyValue(args[1]) : args[1];
  const units = unitsOf(args[2]);
  if (typeof magnitude !== "number" && typeof magnitude !== "bigint") return undefined;
  if (units === undefined) return undefined;
  return units ? { kind: "quantity", value: Number(magnitude), units } : magnitude;
}

/** pint's container holds a dictionary from long names to exponents. */
function unitsOf(container: Pickled | undefined): string | undefined {
  const inner = item(stateOf(container), 0);
  const exponents = inner instanceof Call ? inner.args[2] : inner;
  if (!(exponents instanceof Map)) return undefined;
  const factors: [string, number][] = [];
  for (const [name, power] of exponents) {
    if (typeof name !== "string" || typeof power === "object") return undefined;
    factors.push([name, Number(power)]);
  }
  return unitFromExponents(factors);
}

/** A NumPy scalar, or an array of no dimensions. */
function numpyValue({ callee, args, state }: Call): PythonValue {
  if (!callee.module.startsWith("numpy")) return undefined;
  if (callee.name === "scalar") return element(args[0], args[1]);
  const shape = item(state, 1);
  const isScalar = callee.name === "_reconstruct" && Array.isArray(shape) && shape.length === 0;
  return isScalar ? element(item(state, 2), item(state, 4)) : undefined;
}

function element(dtype: Pickled | undefined, data: Pickled | undefined): PythonValue {
  const bytes = Buffer.from(bytesOf(data) ?? "", "latin1");
  const code = dtype instanceof Call ? dtype.args[0] : undefined;
  if (typeof code !== "string" || code.slice(1) !== String(bytes.length)) return undefined;
  if (item(stateOf(dtype), 1) === ">") bytes.reverse();
  switch (code) {
    case "f8":
      return bytes.readDoubleLE();
    case "f4":
      return bytes.readFloatLE();
    case "i8":
      return bytes.readBigInt64LE();
    case "i4":
      return BigInt(bytes.readInt32LE());
    case "M8":
    case "m8":
      return temporal(code === "M8", bytes.readBigInt64LE(), item(item(stateOf(dtype), -1), 1));
    default:
      return undefined;
  }
}

/** `unit` starts with its name and a multiplier. "Not a time" is left out, as is what overflows. */
function temporal(absolute: boolean, count: bigint, unit: Pickled | undefined): Attr | undefined {
  const [name, multiplier] = [bytesOf(item(unit, 0)), item(unit, 1)];
  if (count === INT64_MIN || name === undefined || typeof multiplier !== "bigint") return undefined;
  const value = nanoseconds(count * multiplier, name, absolute);
  const [least, greatest] = absolute ? [TIME_MIN, TIME_MAX] : [INT64_MIN, INT64_MAX];
  if (value === undefined || value < least || value > greatest) return undefined;
  return { kind: absolute ? "time" : "duration", value };
}

function nanoseconds(count: bigint, unit: string, absolute: boolean): Nanoseconds | undefined {
  if (unit === "Y" || unit === "M") {
    const milliseconds = Date.UTC(1970, Number(count) * (unit === "Y" ? 12 : 1));
    return absolute && !Number.isNaN(milliseconds) ? BigInt(milliseconds) * 1_000_000n : undefined;
  }
  return /^([WDhms]|[mun]s)$/.test(unit) ? parseDuration(count + unit.toLowerCase()) : undefined;
}

/** Protocol 0 writes bytes as text to be encoded, one character a byte. */
function bytesOf(pickled: Pickled | undefined): string | undefined {
  const text = pickled instanceof Call && pickled.callee.name === "encode" && pickled.args[0];
  return typeof text === "string" ? text : undefined;
}

function stateOf(pickled: Pickled | undefined): Pickled | undefined {
  return pickled instanceof Call ? pickled.state : undefined;
}

function item(pickled: Pickled | undefined, index: number): Pickled | undefined {
  return Array.isArray(pickled) ? pickled.at(index) : undefined;
}
