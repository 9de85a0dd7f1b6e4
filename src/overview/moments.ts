/** Sums each channel's samples with vector instructions. scripts/build-overview.mjs has the loop. */
import { readFileSync } from "node:fs";
import type { SampleType } from "../model/samples/samples.js";

/** Node has this global, but its types are among those of browsers. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Record<string, Kernel> & { memory: Memory } };
};

interface Memory {
  buffer: ArrayBuffer;
  grow(pages: number): void;
}

type Kernel = (...addressesAndCounts: number[]) => void;

export const SUMMED_TYPES = ["int16", "int32", "float32", "float64"] as const;
export type SummedType = (typeof SUMMED_TYPES)[number];

export const isSummed = (dtype: SampleType): dtype is SummedType =>
  (SUMMED_TYPES as readonly string[]).includes(dtype);

/** Five numbers for each channel, of its finite samples. Only integers have a least and a most. */
export type Moments = Float64Array;
export const [COUNT, MEAN, SQUARED_DEVIATIONS, LEAST, MOST, MOMENTS] = [0, 1, 2, 3, 4, 5];

/** Changes the mean and the deviations to those of the scaled samples. */
export function scaleMoments(moments: Moments, scale: number, shift: number): Moments {
  for (let at = 0; at < moments.length; at += MOMENTS) {
    moments[at + MEAN] = moments[at + MEAN]! * scale + shift;
    moments[at + SQUARED_DEVIATIONS]! *= scale ** 2;
  }
  return moments;
}

/** Changes the count, the mean and the deviations to those of both sets of samples. */
export function merge(moments: Moments, more: Moments): void {
  for (let at = 0; at < moments.length; at += MOMENTS) {
    const [own, other] = [moments[at + COUNT]!, more[at + COUNT]!];
    if (other === 0) continue;
    const shift = more[at + MEAN]! - moments[at + MEAN]!;
    const share = other / (own + other);
    moments[at + COUNT] = own + other;
    moments[at + MEAN]! += shift * share;
    moments[at + SQUARED_DEVIATIONS]! += more[at + SQUARED_DEVIATIONS]! + shift ** 2 * own * share;
  }
}

/** The most that one call may sum. A tile of this size is still in the cache after it has been read. */
export const TILE_BYTES = 512 * 1024;
export const MOST_CHANNELS = 8192;

const STATE_VECTORS = 6;
const PAGE_BYTES = 65_536;
const STATE_BYTES = MOST_CHANNELS * STATE_VECTORS * 8;
/** The lanes past the last channel are loaded too, and may lie three channels further on. */
const MEMORY_BYTES = STATE_BYTES + 4 * TILE_BYTES;

const wasm = readFileSync(new URL("../../dist/overview/moments.wasm", import.meta.url));
const kernels = new WebAssembly.Instance(new WebAssembly.Module(wasm)).exports;
kernels.memory.grow(MEMORY_BYTES / PAGE_BYTES);
const { buffer } = kernels.memory;

/** Where the samples must be put. */
export const TILE = new Uint8Array(buffer, STATE_BYTES, TILE_BYTES);

/** The running sums of some channels. A thread has room for only one at a time. */
export interface Sums {
  /** Adds the rows `from` to `to` of the tile, in which rows and channels are so many bytes apart. */
  add(from: number, to: number, rowBytes: number, channelBytes: number): void;
  /** Moves what has been added into `moments`, and starts afresh. */
  takeInto(moments: Moments): void;
}

/** `isPacked` says that a row's samples lie next to one another. */
export const sumsOf = (type: SummedType, channels: number, isPacked: boolean): Sums =>
  type === "int16" && isPacked ? new WholeSums(channels) : new FloatSums(type, channels, isPacked);

class FloatSums implements Sums {
  readonly #kernel: Kernel;
  readonly #channels: number;
  readonly #lanes: number;
  readonly #state: Float32Array | Float64Array;
  readonly #empty: Float32Array | Float64Array;

  constructor(type: SummedType, channels: number, isPacked: boolean) {
    const lanes = type === "int16" || type === "float32" ? 4 : 2;
    const length = Math.ceil(channels / lanes) * lanes * STATE_VECTORS;
    this.#kernel = kernels[`${type} ${isPacked ? "packed" : "spread"}`]!;
    this.#channels = channels;
    this.#lanes = lanes;
    this.#state = new (lanes === 4 ? Float32Array : Float64Array)(buffer, 0, length);
    this.#state.fill(0);
    for (let at = 0; at < length; at += lanes * STATE_VECTORS) {
      this.#state.fill(Infinity, at + 3 * lanes, at + 4 * lanes);
      this.#state.fill(-Infinity, at + 4 * lanes, at + 5 * lanes);
    }
    this.#empty = this.#state.slice();
  }

  add(from: number, to: number, rowBytes: number, channelBytes: number): void {
    this.#kernel(STATE_BYTES + from * rowBytes, to - from, rowBytes, this.#channels, channelBytes);
  }

  takeInto(moments: Moments): void {
    const [state, lanes, channels] = [this.#state, this.#lanes, this.#channels];
    for (let channel = 0, to = 0; channel < channels; channel++, to += MOMENTS) {
      const lane = channel & (lanes - 1);
      const at = (channel - lane) * STATE_VECTORS + lane;
      const sum = state[at + lanes]!;
      const count = state[at + 5 * lanes]!;
      const offset = count > 0 ? sum / count : 0;
      moments[to + COUNT] = count;
      moments[to + MEAN] = count > 0 ? state[at]! + offset : 0;
      moments[to + SQUARED_DEVIATIONS] = Math.max(0, state[at + 2 * lanes]! - sum * offset);
      moments[to + LEAST] = state[at + 3 * lanes]!;
      moments[to + MOST] = state[at + 4 * lanes]!;
    }
    state.set(this.#empty);
  }
}

const WHOLE_LANES = 8;
const WHOLE_BYTES = 8 * 16;
/** The loop's integers cannot overflow in so many rows. */
const WHOLE_ROWS = 65_535;

/** For each eight channels the loop keeps 8 sums, 8 and 8 parts of squares, and as int16 8 least and 8 most. */
class WholeSums implements Sums {
  readonly #channels: number;
  readonly #words: Int32Array;
  readonly #limits: Int16Array;
  /** Each channel's sum, and its sum of squares. */
  readonly #totals: Float64Array;
  #rows = 0;
  #rowsInLoop = 0;

  constructor(channels: number) {
    const bytes = Math.ceil(channels / WHOLE_LANES) * WHOLE_BYTES;
    this.#channels = channels;
    this.#words = new Int32Array(buffer, 0, bytes / 4).fill(0);
    this.#limits = new Int16Array(buffer, 0, bytes / 2);
    this.#totals = new Float64Array(2 * channels);
    this.takeInto(new Float64Array(channels * MOMENTS));
  }

  add(from: number, to: number, rowBytes: number, channelBytes: number): void {
    while (from < to) {
      const rows = Math.min(to - from, WHOLE_ROWS - this.#rowsInLoop);
      kernels["int16 whole"]!(
        STATE_BYTES + from * rowBytes,
        rows,
        rowBytes,
        this.#channels,
        channelBytes,
      );
      from += rows;
      this.#rows += rows;
      this.#rowsInLoop += rows;
      if (this.#rowsInLoop === WHOLE_ROWS) this.#emptyLoop();
    }
  }

  #emptyLoop(): void {
    const [words, totals] = [this.#words, this.#totals];
    for (let channel = 0; channel < this.#channels; channel++) {
      const at = (channel >> 3) * (WHOLE_BYTES / 4) + (channel & 7);
      const upper = words[at + 16]!;
      totals[2 * channel]! += words[at]!;
      totals[2 * channel + 1]! += upper * 65_536 + ((words[at + 8]! - (upper << 16)) >>> 0);
      words[at] = words[at + 8] = words[at + 16] = 0;
    }
    this.#rowsInLoop = 0;
  }

  takeInto(moments: Moments): void {
    this.#emptyLoop();
    const [limits, totals, rows] = [this.#limits, this.#totals, this.#rows];
    for (let channel = 0, to = 0; channel < this.#channels; channel++, to += MOMENTS) {
      const at = (channel >> 3) * (WHOLE_BYTES / 2) + 48 + (channel & 7);
      const sum = totals[2 * channel]!;
      const mean = sum / rows;
      moments[to + COUNT] = rows;
      moments[to + MEAN] = mean;
      moments[to + SQUARED_DEVIATIONS] = Math.max(0, totals[2 * channel + 1]! - sum * mean);
      moments[to + LEAST] = limits[at]!;
      moments[to + MOST] = limits[at + 8]!;
      limits[at] = 32_767;
      limits[at + 8] = -32_768;
    }
    totals.fill(0);
    this.#rows = 0;
  }
}
