/** Reduces the samples of a plan's members to bins, on every core. */
import pMap from "p-map";
import PQueue from "p-queue";
import { Tinypool } from "tinypool";
import { usableCores, WORKER_LIMITS } from "../host/address-space.js";
import { bytesOfDtype } from "../model/array-address.js";
import type { PatchRecord } from "../model/record.js";
import type { IndexRange } from "../model/samples/samples.js";
import type { Patch } from "../plans/patch.js";
import type { Samples as Times } from "../plans/samples.js";
import { type ReaderOptions, SampleReader } from "../samples/reader.js";
import { addressOf, rangesInArray, type StoredPatch } from "../samples/stored-patch.js";
import { SourceReader } from "../sources/source-reader.js";
import { isRemote } from "../store/store.js";
import { type BinnedBlock, type BlockJob, binBlock, finishBin } from "./bin-block.js";
import {
  type Bins,
  binAt,
  CLIPPED,
  emptyBins,
  type Statistic,
  startOfBin,
  type TimeGrid,
} from "./bins.js";
import { type Moments, merge, scaleMoments } from "./moments.js";

/** Rows of one patch that follow one another. */
export interface Rows extends IndexRange {
  patch: Patch;
  /** Of all the patch's rows. */
  times: Times;
  /** Turns its samples into the units that are wanted. */
  factor: number;
}

export interface Binning {
  grid: TimeGrid;
  statistic: Statistic;
  channels: IndexRange;
  signal?: AbortSignal | undefined;
  /** With this, rows that cannot be read are left out, and are no error. */
  onUnread?: ((rows: Rows, error: unknown) => void) | undefined;
}

export interface FlaggedBins extends Bins {
  /** Laid out as the values are. */
  flags: Uint8Array;
}

/** A block that a worker reads for itself takes no memory, and any other is held whole. */
const BLOCK_BYTES = { flat: 64 * 2 ** 20, decoded: 32 * 2 ** 20 };
/** With so many at hand, a thread has work while the main one plans, saves and commits. */
const BLOCKS_A_THREAD = 24;
/** Less than this takes less time than starting a thread does. */
const LITTLE_BYTES = 16 * 2 ** 20;

export const bytesOfSample = ({ array_address }: PatchRecord): number =>
  array_address ? bytesOfDtype(array_address.dtype) : 4;

/** Stored integers are summed as they are, which is quicker and shows where they are clipped. */
function unscaled({ record, path }: Patch) {
  const address = addressOf(record);
  if (!address?.result || address.missing) return { patch: { record, path }, scale: 1, shift: 0 };
  const { result, scale = 1, shift = 0, ...array_address } = address;
  return { patch: { record: { ...record, array_address }, path }, scale, shift };
}

/** The bins that these rows reach, and where each starts among them. */
function edgesOf(grid: TimeGrid, { times, from, to }: Rows) {
  const before = (bin: number) => times.before(startOfBin(grid, bin));
  function binOf(row: number): number {
    const bin = binAt(grid, times.at(row) as bigint);
    // A sample just before a bin's start may count as lying on it.
    return Math.max(0, Math.min(grid.count - 1, before(bin + 1) <= row ? bin + 1 : bin));
  }
  const [first, last] = [binOf(from), binOf(to - 1)];
  const edges = new Int32Array(last - first + 2).map((_, at) => before(first + at) - from);
  edges[0] = 0;
  edges[edges.length - 1] = to - from;
  return { first, edges };
}

interface SharedBin {
  moments: Moments;
  rows: number;
  flags: Uint8Array;
}

/** Puts blocks in their places, in any order. A bin that several share gets the moments of them all. */
class Assembly {
  readonly #bins: FlaggedBins;
  readonly #statistic: Statistic;
  readonly #ends = new Map<number, SharedBin[]>();

  constructor({ grid, statistic, channels: { from, to } }: Binning) {
    const bins = emptyBins(grid, to - from);
    this.#bins = { ...bins, flags: new Uint8Array(bins.values.length) };
    this.#statistic = statistic;
  }

  add(
    { edges, scale, shift }: Omit<BlockJob, "block">,
    block: BinnedBlock,
    first: number,
    spacing: number,
  ): void {
    const { values, flags, channels } = this.#bins;
    const [stride, last] = [channels + 1, edges.length - 2];
    const rowsIn = (bin: number) => edges[bin + 1]! - edges[bin]!;
    const weight = this.#statistic === "std" ? spacing / 1e9 : 1;
    for (let bin = 0; bin <= last; bin++) {
      const at = bin * stride + channels;
      block.values[at] = values[first * stride + at]! + rowsIn(bin) * weight;
    }
    values.set(block.values, first * stride);
    flags.set(block.flags, first * stride);
    for (const bin of new Set([0, last])) {
      const moments = scaleMoments(block.ends[bin === 0 ? 0 : 1], scale, shift);
      const own = block.flags.slice(bin * stride, (bin + 1) * stride);
      const others = this.#ends.get(first + bin) ?? [];
      this.#ends.set(first + bin, [...others, { moments, rows: rowsIn(bin), flags: own }]);
    }
  }

  finish(): FlaggedBins {
    const bins = this.#bins;
    const scaling = { statistic: this.#statistic, dtype: "float64", scale: 1, shift: 0 } as const;
    for (const [bin, shares] of this.#ends) {
      if (shares.length === 1) continue;
      const to = bin * (bins.channels + 1);
      const { moments } = shares[0]!;
      for (const share of shares.slice(1)) merge(moments, share.moments);
      const rows = shares.reduce((sum, share) => sum + share.rows, 0);
      finishBin(moments, rows, scaling, bins, to);
      for (const { flags } of shares)
        for (let at = 0; at < flags.length; at++) bins.flags[to + at]! |= flags[at]! & CLIPPED;
    }
    return bins;
  }
}

/** The patch's address, if a thread can read by it straight from a disk. */
function flatAddressOf({ record, path }: StoredPatch) {
  const address = addressOf(record);
  return address?.strides && !address.result && !isRemote(path) ? address : undefined;
}

function inBlocks(rows: Rows, channels: number): Rows[] {
  const { patch } = unscaled(rows.patch);
  const blockBytes = BLOCK_BYTES[flatAddressOf(patch) ? "flat" : "decoded"];
  const all = rows.to - rows.from;
  const count = Math.min(
    all,
    Math.ceil((all * channels * bytesOfSample(patch.record)) / blockBytes),
  );
  const edge = (block: number) => rows.from + Math.round((all * block) / count);
  return Array.from({ length: count }, (_, at) => ({ ...rows, from: edge(at), to: edge(at + 1) }));
}

/** Owns the threads and connections with which the overview and pictures read. Its owner closes it. */
export class Binner {
  readonly reader: SampleReader;
  readonly files: SourceReader;
  /** Decoded blocks are held whole, so only a few more are under way than there are threads. */
  readonly #decoding = new PQueue({ concurrency: usableCores() + 2 });
  readonly #blocks = new PQueue({ concurrency: usableCores() * BLOCKS_A_THREAD });
  #pool: Tinypool | undefined;

  constructor(readonly options: ReaderOptions) {
    this.reader = new SampleReader(options);
    this.files = new SourceReader(options);
  }

  /** No two of the rows hold the same time. */
  async bin(all: readonly Rows[], binning: Binning): Promise<FlaggedBins> {
    const { signal, onUnread } = binning;
    const channels = binning.channels.to - binning.channels.from;
    const bytes = all.reduce(
      (sum, { from, to, patch }) => sum + (to - from) * channels * bytesOfSample(patch.record),
      0,
    );
    const run = async (job: BlockJob) =>
      bytes < LITTLE_BYTES ? binBlock(job) : this.#inThread(job);
    const assembly = new Assembly(binning);
    const take = (rows: Rows) =>
      this.#blocks
        .add(() => this.#binBlock(rows, binning, assembly, run))
        .catch((error) => {
          if (!onUnread || signal?.aborted) throw error;
          onUnread(rows, error);
        });
    const blocks = all.flatMap((rows) => inBlocks(rows, channels));
    await pMap(blocks, take, { concurrency: this.#blocks.concurrency });
    return assembly.finish();
  }

  async #binBlock(
    rows: Rows,
    { grid, statistic, channels, signal }: Binning,
    assembly: Assembly,
    run: (job: BlockJob) => Promise<BinnedBlock>,
  ): Promise<void> {
    signal?.throwIfAborted();
    const { patch, scale, shift } = unscaled(rows.patch);
    const { from, to, factor, times } = rows;
    const dims = patch.record.dims!;
    const ranges = Object.fromEntries(
      dims.map((dim) => [dim, dim === "time" ? { from, to } : channels]),
    );
    const { first, edges } = edgesOf(grid, rows);
    const job = { dims, edges, statistic, scale: scale * factor, shift: shift * factor };
    const address = flatAddressOf(patch);
    const block = address
      ? await this.reader.guarded(patch, signal, (path) =>
          run({ ...job, block: { path, address, ranges: rangesInArray(patch, ranges).flat() } }),
        )
      : await this.#decoding.add(async () =>
          run({ ...job, block: await this.reader.read(patch, ranges, signal) }),
        );
    assembly.add(job, block, first, times.spacing);
  }

  #inThread(job: BlockJob): Promise<BinnedBlock> {
    this.#pool ??= new Tinypool({
      filename: new URL("../../dist/overview/bin-worker.js", import.meta.url).href,
      minThreads: 0,
      maxThreads: usableCores(),
      concurrentTasksPerWorker: BLOCKS_A_THREAD,
      idleTimeout: 60_000,
      execArgv: [],
      resourceLimits: WORKER_LIMITS,
    });
    const transferList = "data" in job.block ? [job.block.data.buffer as ArrayBuffer] : [];
    return this.#pool.run(job, { transferList });
  }

  async close(): Promise<void> {
    await this.#blocks.onIdle();
    await Promise.all([this.#pool?.destroy(), this.reader.close(), this.files.close()]);
  }
}
