/** The samples of one record, in each encoding that libmseed reads. See the SEED manual, appendix B. */
import type { SampleType } from "../../model/samples/samples.js";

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
  if (!ENCODINGS[encoding]) throw new Error(`its encoding, ${encoding}, is not supported`);
  const [, bytes, read] = ENCODINGS[encoding];
  if (!bytes || !read) {
    out.set(steimSamples(payload).subarray(from, to), at);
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

const FRAME_BYTES = 64;
/** A frame has 15 words, each of at most 7 differences. */
const MOST_IN_FRAME = 105;

let scratch = new Int32Array(0);

/** They last until the next call. */
function steimSamples(payload: Payload): Int32Array {
  const { view, start, end, count, littleEndian } = payload;
  if (count > Math.floor((end - start) / FRAME_BYTES) * MOST_IN_FRAME) throw tooFew();
  if (scratch.length < count + MOST_IN_FRAME) scratch = new Int32Array(2 * count + MOST_IN_FRAME);
  const values = scratch;
  const unpack = payload.encoding === STEIM1 ? steim1Frame : steim2Frame;
  for (let frame = start, found = 0; found < count; frame += FRAME_BYTES) {
    if (frame + FRAME_BYTES > end) throw tooFew();
    // The first frame opens with the first sample and the last.
    found = unpack(view, frame, frame === start ? 3 : 1, littleEndian, values, found, count);
  }
  // The first difference is from the record before.
  let value = view.getInt32(start + 4, littleEndian);
  values[0] = value;
  for (let n = 1; n < count; n++) values[n] = value = (value + values[n]!) | 0;
  if (value !== view.getInt32(start + 8, littleEndian)) {
    throw new Error("its samples do not end with the last value that it states");
  }
  return values;
}

/** Adds a frame's differences to `out` from `n` on, and returns how many it then has. */
function steim1Frame(
  view: DataView,
  frame: number,
  firstWord: number,
  little: boolean,
  out: Int32Array,
  n: number,
): number {
  const codes = view.getInt32(frame, little);
  for (let word = firstWord; word < 16; word++) {
    const at = frame + 4 * word;
    const code = (codes >> (30 - 2 * word)) & 3;
    if (code === 1) n = fourBytes(view.getInt32(at), out, n);
    else if (code === 2) {
      out[n++] = view.getInt16(at, little);
      out[n++] = view.getInt16(at + 2, little);
    } else if (code === 3) out[n++] = view.getInt32(at, little);
  }
  return n;
}

/** Differences of one byte are in the same order whatever the record's. */
function fourBytes(bits: number, out: Int32Array, n: number): number {
  out[n] = bits >> 24;
  out[n + 1] = (bits << 8) >> 24;
  out[n + 2] = (bits << 16) >> 24;
  out[n + 3] = (bits << 24) >> 24;
  return n + 4;
}

/** The bits of each difference in a word, by its code and then its own top two bits. 0 is invalid. */
const STEIM2_WIDTHS = Int32Array.of(0, 30, 15, 10, 6, 5, 4, 0);
const STEIM2_COUNTS = Int32Array.of(0, 1, 2, 3, 5, 6, 7, 0);

function steim2Frame(
  view: DataView,
  frame: number,
  firstWord: number,
  little: boolean,
  out: Int32Array,
  n: number,
  wanted: number,
): number {
  const codes = view.getInt32(frame, little);
  for (let word = firstWord; word < 16; word++) {
    const at = frame + 4 * word;
    const code = (codes >> (30 - 2 * word)) & 3;
    if (code === 1) n = fourBytes(view.getInt32(at), out, n);
    else if (code > 1) {
      const bits = view.getInt32(at, little);
      const form = ((code & 1) << 2) | (bits >>> 30);
      const width = STEIM2_WIDTHS[form]!;
      if (width === 0 && n < wanted) throw new Error("one of its Steim 2 words is not valid");
      const unused = 32 - width;
      for (let left = 32 - STEIM2_COUNTS[form]! * width; left < 32; left += width) {
        out[n++] = (bits << left) >> unused;
      }
    }
  }
  return n;
}
