/**
 * Reads the samples and coords of indexed patches, from a folder, S3 or a web server.
 *
 *     const reader = new SampleReader();
 *     const { dtype, shape, data } = await reader.read({ record, path }, { time: { from: 0, to: 500 } });
 *     await reader.close();
 */
import { fileURLToPath } from "node:url";
import { LRUCache } from "lru-cache";
import pMap from "p-map";
import { invalidInput, messageOf, SpoolhouseError } from "../errors.js";
import { FILE_NAME } from "../model/array-address.js";
import { groupBy } from "../model/group-by.js";
import type { Attr } from "../model/record.js";
import { arrayOf } from "../model/runs.js";
import { evenValues } from "../model/samples/even-values.js";
import {
  type IndexRange,
  lengthsIn,
  newSamples,
  paste,
  type Samples,
} from "../model/samples/samples.js";
import { sampleTypeOf } from "../model/samples/stored-values.js";
import { FOLDER_FORMATS } from "../scan/format-lists.js";
import { checkSource } from "../sources/check-source.js";
import { locationIn } from "../sources/locations.js";
import { SourceReader } from "../sources/source-reader.js";
import { type AccessOptions, isRemote } from "../store/store.js";
import { quoted } from "../wording.js";
import { CheckedFiles } from "./checked-files.js";
import { coordAsArray } from "./coord-address.js";
import { asIndexed } from "./corrected-coord.js";
import { readFlatAddress } from "./flat.js";
import type { Answer, CoordArray, Job } from "./jobs.js";
import { isAllowed } from "./links.js";
import {
  addressOf,
  cannotRead,
  isStamped,
  type Ranges,
  rangesInArray,
  type StoredPatch,
  shapeOf,
} from "./stored-patch.js";
import type { ReadThreads } from "./threads.js";

export interface ReaderOptions extends AccessOptions {
  /** If given, only files under these folders or URLs are read, virtual datasets' sources too. */
  roots?: readonly string[] | undefined;
}

export interface SampleRequest {
  patch: StoredPatch;
  /** By default, all of it. */
  ranges?: Ranges;
}

const SOURCES_AT_ONCE = { local: 64, remote: 8 };

const checked = new CheckedFiles();

/** Every answer is checked against the file's fingerprint. Its owner closes it. */
export class SampleReader {
  readonly #options: ReaderOptions;
  readonly #files: SourceReader;
  #threads: Promise<ReadThreads> | undefined;
  /** Counts the reads that failed, after each of which the threads forget their scans. */
  #failures = 0;
  readonly #timesByState = new LRUCache<string, string>({ max: 10_000 });

  constructor(options: ReaderOptions = {}) {
    this.#options = options;
    this.#files = new SourceReader(options);
  }

  /** The samples have the record's dims, in its order. */
  async read(patch: StoredPatch, ranges?: Ranges, signal?: AbortSignal): Promise<Samples> {
    return (await this.readAll([{ patch, ranges }], signal))[0]!;
  }

  /** As `read`, but each source is opened and checked only once, and several are read at a time. */
  async readAll(requests: readonly SampleRequest[], signal?: AbortSignal): Promise<Samples[]> {
    const results: Samples[] = [];
    const planned = requests.map(({ patch, ranges = {} }, at) => ({
      at,
      patch,
      ...blocksOf(patch, rangesInArray(patch, ranges)),
    }));
    const readSource = async (group: typeof planned) => {
      const jobs = group.flatMap(({ patch: { record }, blocks }) =>
        blocks.map(({ ranges }): Job => ({ wants: "samples", record, ranges })),
      );
      const answers = ((await this.#answer(group[0]!.patch, jobs, signal)) as Samples[]).reverse();
      for (const { at, patch, shape, blocks } of group) {
        const own = blocks.map(() => answers.pop()!);
        if (own.length === 1 && !shape.includes(0)) results[at] = own[0]!;
        else {
          const address = addressOf(patch.record);
          const dtype = own[0]?.dtype ?? (address ? sampleTypeOf(address) : "float64");
          results[at] = newSamples(dtype, shape);
          if (shape.includes(0)) continue;
          for (const [n, block] of own.entries()) paste(block, results[at], blocks[n]!.start);
        }
      }
    };
    const sources = groupBy(planned, ({ patch }) => versionOf(patch));
    const place = requests.some(({ patch }) => isRemote(patch.path)) ? "remote" : "local";
    await pMap(sources, readSource, { concurrency: SOURCES_AT_ONCE[place] });
    return results;
  }

  /** All of a coord's values, flattened, and corrected as the index is. An even one opens no file. */
  async readCoord(patch: StoredPatch, name: string, signal?: AbortSignal): Promise<CoordArray> {
    const { record, path } = patch;
    const coord = Object.hasOwn(record.coords, name) ? record.coords[name] : undefined;
    if (!coord) throw invalidInput(`The patch in ${path} has no coord ${quoted(name)}.`);
    const count =
      coord.count ?? shapeOf(record)[record.dims?.indexOf(coord.dims?.[0] ?? name) ?? -1];
    const even = evenValues(coord, count);
    if (even) return even;
    const array = coordAsArray(record, name);
    const job: Job = { wants: "coord", record, name };
    const found = array
      ? await this.read({ record: array.record, path }, {}, signal)
      : (await this.#answer(patch, [job], signal))[0];
    try {
      return asIndexed(array?.valuesOf(found as Samples) ?? (found as CoordArray), record, name);
    } catch (error) {
      throw cannotRead(path, messageOf(error));
    }
  }

  /** The attrs that DASCore needs to undo a transform, which the index leaves out. */
  async readPrivateAttrs(patch: StoredPatch, signal?: AbortSignal): Promise<Record<string, Attr>> {
    const job: Job = { wants: "private attrs", record: patch.record };
    return (await this.#answer(patch, [job], signal))[0] as Record<string, Attr>;
  }

  async close(): Promise<void> {
    await (await this.#threads)?.close();
    await this.#files.close();
  }

  /** The jobs are all on one version of one file. */
  async #answer(patch: StoredPatch, jobs: Job[], signal?: AbortSignal): Promise<Answer[]> {
    if (jobs.length === 0) return [];
    const own = { record: patch.record, path: pathOf(patch) };
    return this.guarded(patch, signal, (location) => this.#run(own, location, jobs, signal));
  }

  /** Lets `read` at the patch's file if that is under the roots, and then checks that it is still the one indexed. */
  async guarded<T>(
    patch: StoredPatch,
    signal: AbortSignal | undefined,
    read: (location: string) => Promise<T>,
  ): Promise<T> {
    const { record } = patch;
    const path = pathOf(patch);
    const file = fileOf(patch);
    const location = file === undefined ? path : locationIn(path, file);
    if (!(await isAllowed(location, this.#options.roots))) {
      throw cannotRead(path, "it is outside the folders whose samples may be read");
    }
    // The check comes last, since a file may be rewritten while it is read.
    const check = async () => {
      try {
        if (!isStamped(record)) return;
        const scanTimes = (mtimeNs?: bigint) => this.#scanTimes({ record, path }, mtimeNs, signal);
        const full = () => checkSource(this.#files, path, record, file, scanTimes);
        // The fingerprint of a folder's file covers a second file too.
        await (file === undefined ? checked.check(path, versionOf(patch), full) : full());
      } catch (error) {
        this.#failures++;
        throw error;
      }
    };
    let answers: T;
    try {
      answers = await read(location);
    } catch (error) {
      signal?.throwIfAborted();
      await check();
      const failure =
        error instanceof SpoolhouseError ? error : cannotRead(path, messageOf(error), error);
      if (isStamped(record) || failure.code !== "unreadable") throw failure;
      // The scan stands in for the check, so its failure may well mean another file.
      throw new SpoolhouseError("source-changed", failure.message, { cause: error });
    }
    await check();
    return answers;
  }

  async #run(patch: StoredPatch, location: string, jobs: Job[], signal?: AbortSignal) {
    const flat = jobs.flatMap((job) => {
      const address = job.wants === "samples" ? addressOf(job.record) : undefined;
      return job.wants === "samples" && address?.strides
        ? { address, dims: job.record.dims!, ranges: job.ranges }
        : [];
    });
    if (flat.length === jobs.length) {
      return pMap(flat, (one) => readFlatAddress(this.#files, location, one, signal), {
        concurrency: 2,
      });
    }
    return this.#inThread(patch, jobs, versionOf(patch), signal);
  }

  /** A file is scanned once for each mtime that it is found with. */
  async #scanTimes(patch: StoredPatch, mtimeNs: bigint | undefined, signal?: AbortSignal) {
    const state = `${mtimeNs} ${versionOf(patch)}`;
    const job: Job = { wants: "digest of times", record: patch.record };
    const times =
      this.#timesByState.get(state) ??
      ((await this.#inThread(patch, [job], state, signal))[0] as string);
    this.#timesByState.set(state, times);
    return times;
  }

  /** A thread may reuse a scan that it made of the same `version`. */
  async #inThread(patch: StoredPatch, jobs: Job[], version: string, signal?: AbortSignal) {
    const { roots } = this.#options;
    this.#threads ??= import("./threads.js").then(
      ({ ReadThreads }) => new ReadThreads(this.#files, roots),
    );
    const scanKey = `${this.#failures} ${version}`;
    return (await this.#threads).run({ path: patch.path, jobs, scanKey }, signal);
  }
}

const pathOf = ({ path }: StoredPatch): string =>
  path.startsWith("file://") ? fileURLToPath(path) : path;

/** The patch's own file, if its source is a folder. */
function fileOf({ record }: StoredPatch): string | undefined {
  const isFolder = FOLDER_FORMATS.includes(record.source_format ?? "");
  const name =
    record.array_address?.file ?? (isFolder ? arrayOf(record.source_patch_id).arrayId : undefined);
  if (name === undefined || FILE_NAME.test(name)) return name;
  throw invalidInput(`${quoted(name)} is not the name of a file in its folder.`);
}

function versionOf(patch: StoredPatch): string {
  const { fingerprint, size_bytes, mtime_ns } = patch.record;
  return [fingerprint, size_bytes, mtime_ns, fileOf(patch), patch.path].join("\0");
}

/** Each way to take one range along every dim, and where that block starts in the result. */
function blocksOf({ record }: StoredPatch, wanted: IndexRange[][]) {
  const shape = wanted.map((ranges) => lengthsIn(ranges).reduce((sum, length) => sum + length, 0));
  // With nothing to read and no address, one sample is read, to learn the dtype.
  const needsType = shape.includes(0) && !addressOf(record) && !shapeOf(record).includes(0);
  const first = arrayOf(record.source_patch_id).rows?.from ?? 0;
  const one = (dim: string) =>
    dim === "time" ? { from: first, to: first + 1 } : { from: 0, to: 1 };
  let blocks = [{ ranges: [] as IndexRange[], start: [] as number[] }];
  for (const along of needsType ? record.dims!.map((dim) => [one(dim)]) : wanted) {
    blocks = blocks.flatMap(({ ranges, start }) => {
      let next = 0;
      return along.map((range) => {
        const block = { ranges: [...ranges, range], start: [...start, next] };
        next += range.to - range.from;
        return block;
      });
    });
  }
  return { shape, blocks };
}
