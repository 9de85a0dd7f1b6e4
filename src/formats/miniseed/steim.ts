/**
 * Steim 1 and 2 store differences, packed into 32-bit words. A frame is 16 words, of which the first
 * has a code of two bits for each. See the SEED manual, appendix B.
 */

const FRAME_WORDS = 16;
/** A frame's 15 words hold up to 7 differences each, and the last may write 2 spare values. */
const MOST_IN_FRAME = 107;
const CODE = { bytes: 1, halves: 2 };

/** By a word's code and then its own top two bits: how many differences it has, and their bits. */
const FORMS = {
  1: {
    counts: Int32Array.of(0, 0, 0, 0, 4, 4, 4, 4, 2, 2, 2, 2, 1, 1, 1, 1),
    widths: Int32Array.of(0, 0, 0, 0, 8, 8, 8, 8, 16, 16, 16, 16, 32, 32, 32, 32),
  },
  2: {
    counts: Int32Array.of(0, 0, 0, 0, 4, 4, 4, 4, 0, 1, 2, 3, 5, 6, 7, 0),
    widths: Int32Array.of(0, 0, 0, 0, 8, 8, 8, 8, 0, 30, 15, 10, 6, 5, 4, 0),
  },
};

let wordBytes = Buffer.alloc(0);
let values = new Int32Array(0);

/** Undefined if the frames hold fewer than `count` samples. The result lasts until the next call. */
export function steimSamples(
  frames: Uint8Array,
  count: number,
  version: 1 | 2,
  littleEndian: boolean,
): Int32Array | undefined {
  const length = FRAME_WORDS * Math.floor(frames.length / (4 * FRAME_WORDS));
  if (count > (length / FRAME_WORDS) * MOST_IN_FRAME) return undefined;
  if (wordBytes.length < frames.length) wordBytes = Buffer.allocUnsafeSlow(frames.length);
  if (values.length < count + MOST_IN_FRAME) values = new Int32Array(2 * count + MOST_IN_FRAME);
  wordBytes.set(frames);
  const words = new Int32Array(wordBytes.buffer, 0, length);
  if (littleEndian) reorder(words, version);
  else wordBytes.subarray(0, 4 * length).swap32();

  // The first frame opens with the first sample and the last, whatever their codes say.
  words[0]! &= 0x03ffffff;
  const [first, last] = [words[1]!, words[2]!];
  const { counts, widths } = FORMS[version];
  // The first difference is from the record before, so it must lead to the first sample.
  addUp(words, counts, widths, 0, values, 1);
  if (addUp(words, counts, widths, (first - values[0]!) | 0, values, count) < count)
    return undefined;
  if (values[count - 1] === last) return values;
  throw new Error("its samples do not end with the last value that it states");
}

/** Puts each word's first difference in its highest bits, as a big-endian record has it. */
function reorder(words: Int32Array, version: 1 | 2): void {
  const view = new DataView(words.buffer);
  for (let at = 3; at < words.length; at++) {
    const place = at % FRAME_WORDS;
    const code = place && (words[at - place]! >> (30 - 2 * place)) & 3;
    if (code === CODE.bytes) words[at] = view.getInt32(4 * at);
    if (code === CODE.halves && version === 1) words[at] = (words[at]! << 16) | (words[at]! >>> 16);
  }
}

/** Writes the running sums, frame by frame until there are `wanted`. Returns how many there are. */
function addUp(
  words: Int32Array,
  counts: Int32Array,
  widths: Int32Array,
  sum: number,
  out: Int32Array,
  wanted: number,
): number {
  let n = 0;
  for (let frame = 0; frame < words.length && n < wanted; frame += FRAME_WORDS) {
    let codes = words[frame]!;
    for (let at = frame + 1; at < frame + FRAME_WORDS; at++) {
      codes <<= 2;
      const form = ((codes >>> 30) << 2) | (words[at]! >>> 30);
      const count = counts[form]!;
      if (count === 0) continue;
      const width = widths[form]!;
      const unused = 32 - width;
      let bits = words[at]! << (32 - count * width);
      // The count is too erratic to branch on, so three are always written, and later ones overwrite.
      out[n] = sum = (sum + (bits >> unused)) | 0;
      bits <<= width;
      out[n + 1] = sum = (sum + (bits >> unused)) | 0;
      bits <<= width;
      out[n + 2] = sum = (sum + (bits >> unused)) | 0;
      for (let more = 3; more < count; more++) {
        bits <<= width;
        out[n + more] = sum = (sum + (bits >> unused)) | 0;
      }
      n += count;
      sum = out[n - 1]!;
    }
  }
  return n;
}
