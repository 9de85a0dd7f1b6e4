/** A small line whose every sample is known. */
import { join } from "node:path";
import { openIndex, updateArchive, type Waterfall } from "../../src/index.js";
import { type ProdmlOptions, writeProdml } from "../fixtures/hdf5/prodml.js";
import { afterEachFile } from "../support/after-each-file.js";
import { SECOND, START } from "../support/records.js";
import { scratchFolder } from "../support/scratch.js";

export const [RATE, CHANNELS] = [4, 6];

/** A whole number of at most this size. */
export const noise = (row: number, channel: number, size: number): number =>
  (((Math.imul(row + 1, 2_654_435_761) ^ Math.imul(channel + 7, 40_503)) >>> 9) % (2 * size + 1)) -
  size;

/** It is louder in each channel than in the one before, and in each ten minutes. */
export const usual = (row: number, channel: number): number =>
  500 + noise(row, channel, 100 * (1 + channel) + Math.floor(row / RATE / 600));

export const mean = (values: number[]) => values.reduce((a, b) => a + b, 0) / values.length;

export function deviation(values: number[]): number {
  const middle = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - middle) ** 2)));
}

export interface FileOptions extends ProdmlOptions {
  station?: string;
  sample?: typeof usual;
  Typed?: Int16ArrayConstructor | Float32ArrayConstructor;
}

/** The file of these seconds. */
export function writeSeconds(archive: string, from: number, to: number, options: FileOptions = {}) {
  const {
    station = "A",
    sample = usual,
    rate = RATE,
    channels = CHANNELS,
    Typed = Int16Array,
  } = options;
  const [startIndex, samples] = [Math.round(from * rate), Math.round((to - from) * rate)];
  const values = new Typed(samples * channels).map((_, at) =>
    sample(startIndex + Math.floor(at / channels), at % channels),
  );
  const path = join(archive, `station=${station}`, `${from}.h5`);
  writeProdml(path, { ...options, rate, channels, startIndex, samples, values });
  return path;
}

export async function archiveWith(write: (archive: string) => unknown) {
  const archive = scratchFolder();
  write(archive);
  const update = () => updateArchive(archive, { workers: 1 });
  await update();
  const index = await openIndex(archive);
  afterEachFile(() => index.close());
  return { archive, index, update };
}

export const at = (seconds: number): bigint => START + BigInt(Math.round(seconds * 1e9));
export const secondsOf = (time: bigint): number => Number(time - START) / Number(SECOND);

/** What a picture with a row for each channel must hold, if these spans of whole seconds were recorded. */
export function dueDeviations(picture: Waterfall, spans: number[][], sample = usual): number[] {
  const [start, step] = [secondsOf(picture.start), Number(picture.step / SECOND)];
  return Array.from({ length: picture.columns * picture.rows }, (_, cell) => {
    const [first, channel] = [start + Math.floor(cell / picture.rows) * step, cell % picture.rows];
    const variances: number[] = [];
    for (let second = first; second < first + step; second++) {
      if (!spans.some(([from, to]) => from <= second && second < to)) continue;
      variances.push(
        deviation(Array.from({ length: RATE }, (_, row) => sample(second * RATE + row, channel))) **
          2,
      );
    }
    return Math.sqrt(mean(variances));
  });
}

/** The positions at which they differ by more than rounding. */
export const differences = (found: ArrayLike<number>, due: ArrayLike<number>): number[] =>
  Array.from({ length: Math.max(found.length, due.length) }, (_, at) => at).filter(
    (at) =>
      !(Object.is(found[at], due[at]) || Math.abs(found[at] - due[at]) <= 1e-5 * Math.abs(due[at])),
  );
