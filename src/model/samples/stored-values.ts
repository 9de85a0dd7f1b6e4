/** Turns the values that an address leads to into samples. See spec/addresses.md. */
import { type ArrayAddress, bytesOfDtype } from "../array-address.js";
import { newSamples, type Samples, type SampleType, samplesIn } from "./samples.js";

const FAMILIES: Record<string, string> = { i: "int", u: "uint", f: "float", c: "complex" };

/** NumPy's name for a code such as `<i2`. */
export const typeOfCode = (code: string): SampleType =>
  (code[1] === "b" ? "bool" : `${FAMILIES[code[1]!]}${8 * bytesOfDtype(code)}`) as SampleType;

export const sampleTypeOf = ({ dtype, result }: ArrayAddress): SampleType =>
  result ?? typeOfCode(dtype);

/** Values of the type `code`, one after another. Their bytes are reused, and so may be swapped. */
export function storedSamples(bytes: Uint8Array, code: string, shape: number[]): Samples {
  const width = bytesOfDtype(code) / (code[1] === "c" ? 2 : 1);
  if (code[0] === ">") {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    buffer[width === 2 ? "swap16" : width === 4 ? "swap32" : "swap64"]();
  }
  const dtype = typeOfCode(code);
  if (dtype !== "float16") return samplesIn(bytes, dtype, shape);
  const halves = samplesIn(bytes, "uint16", shape).data as Uint16Array;
  return { dtype, shape, data: Float32Array.from(halves, halfFloat) };
}

function halfFloat(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (exponent === 31) return fraction ? Number.NaN : sign * Infinity;
  return sign * (exponent ? 1 + fraction : 2 * fraction) * 2 ** (exponent - 15);
}

/** Applies the address's `result`, `missing`, `scale` and `shift`, in place where it can. */
export function converted(stored: Samples, address: ArrayAddress): Samples {
  const { result, missing, scale, shift } = address;
  if (!result) return stored;
  const values = stored.data;
  const samples = stored.dtype === result ? stored : newSamples(result, stored.shape);
  const data = samples.data as Float32Array | Float64Array;
  const round = result === "float32" ? Math.fround : Number;
  if (missing || values instanceof BigInt64Array || values instanceof BigUint64Array) {
    const marks = (missing ?? []).map(stored.dtype === "float32" ? Math.fround : Number);
    for (let at = 0; at < data.length; at++) {
      const value = Number(values[at]);
      data[at] = marks.includes(value) ? Number.NaN : value;
    }
  } else if (data !== values) data.set(values);
  if (scale !== undefined) {
    const factor = round(scale);
    for (let at = 0; at < data.length; at++) data[at]! *= factor;
  }
  if (shift !== undefined) {
    const amount = round(shift);
    for (let at = 0; at < data.length; at++) data[at]! += amount;
  }
  return samples;
}
