/** The samples of one record, in each encoding that libmseed reads. */
import type { SampleType } from "../../model/samples/samples.js";
import { steimSamples } from "./steim.js";

/** Where a record's samples are, among some bytes. */
export interface Payload {
  view: DataView;
  start: number;
  end: number;
  count: number;
  encoding: number;
  littleEndian: boolean;
}

export type SeedSamples = Uint8Array | Int32Array | Float32Array | Float64Array;

export const STEIM1 = 10;
export const STEIM2 = 11;

type ReadOne = (view: DataView, at: number, littleEndian: boolean) => number;

const int16: ReadOne = (view, at, little) => view.getInt16(at, little);
const int24: ReadOne = (view, at, little) =>
  (view.getInt8(at + (little ? 2 : 0)) << 16) | view.getUint16(at + (little ? 0 : 1), little);

/** A mantissa with an offset, divided by a power of two. */
const geoscope =
  (gainMask: number): ReadOne =>
  (view, at, little) => {
    const word = view.getUint16(at, little);
    return ((word & 0xfff) - 2048) / 2 ** ((word >> 12) & gainMask);
  };

const CDSN_SHIFTS = [0, 2, 4, 7];

function cdsn(view: DataView, at: number, little: boolean): number {
  const word = view.getUint16(at, little);
  return ((word & 0x3fff) - 8191) << CDSN_SHIFTS[word >> 14]!;
}

function sro(view: DataView, at: number, little: boolean): number {
  const word = view.getUint16(at, little);
  const exponent = 10 - (word >> 12);
  if (exponent < 0) throw new Error("a sample's gain is out of range");
  return ((word << 20) >> 20) << exponent;
}

/** By code. Those of a fixed width have that, and a reader of one sample. */
const ENCODINGS: Record<number, [dtype: SampleType, bytes?: number, read?: ReadOne]> = {
  0: ["uint8", 1, (view, at) => view.getUint8(at)],
  1: ["int32", 2, int16],
  2: ["int32", 3, int24],
  3: ["int32", 4, (view, at, little) => view.getInt32(at, little)],
  4: ["float32", 4, (view, at, little) => view.getFloat32(at, little)],
  5: ["float64", 8, (view, at, little) => view.getFloat64(at, little)],
  [STEIM1]: ["int32"],
  [STEIM2]: ["int32"],
  12: ["float32", 3, int24],
  13: ["float32", 2, geoscope(7)],
  14: ["float32", 2, geoscope(15)],
  16: ["int32", 2, cdsn],
  30: ["int32", 2, sro],
  32: ["int32", 2, int16],
};

/** Undefined for an encoding that is not read. A record that states none is taken for Steim 1. */
export const sampleTypeOfEncoding = (encoding = STEIM1): SampleType | undefined =>
  ENCODINGS[encoding]?.[0];

const tooFew = () => new Error("it holds fewer samples than its header says");

/** Puts the record's samples `from` up to `to` in `out`, starting at `at`. */
export function decodePayload(
  payload: Payload,
  from: number,
  to: number,
  out: SeedSamples,
  at: number,
): void {
  const { view, start, end, count, encoding, littleEndian } = payload;
  if (start >= end) throw tooFew();
  if (!ENCODINGS[encoding]) throw new Error(`its encoding, ${encoding}, is not supported`);
  const [, bytes, read] = ENCODINGS[encoding];
  if (!bytes || !read) {
    const frames = new Uint8Array(view.buffer, view.byteOffset + start, end - start);
    const samples = steimSamples(frames, count, encoding === STEIM1 ? 1 : 2, littleEndian);
    if (!samples) throw tooFew();
    out.set(samples.subarray(from, to), at);
    return;
  }
  if (start + count * bytes > end) throw tooFew();
  if (encoding >= 3 && encoding <= 5 && bytes === out.BYTES_PER_ELEMENT) {
    const target = Buffer.from(out.buffer, out.byteOffset + at * bytes, (to - from) * bytes);
    target.set(new Uint8Array(view.buffer, view.byteOffset + start + from * bytes, target.length));
    if (!littleEndian) target[bytes === 4 ? "swap32" : "swap64"]();
    return;
  }
  for (let n = from; n < to; n++) out[at + n - from] = read(view, start + n * bytes, littleEndian);
}
