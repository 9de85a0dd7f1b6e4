import { pMapIterable } from "p-map";
import { Tinypool } from "tinypool";
import { usableCores, WORKER_LIMITS } from "../host/address-space.js";
import {
  type Archive,
  childPath,
  folderPage,
  type ListedSource,
  type Page,
  type Scope,
  type Unreadable,
} from "./archive.js";
import { MARKERS } from "./format-lists.js";
import { isInShard } from "./shard.js";
import statFiles, { type FileStats } from "./stat-worker.js";
import { walk } from "./walk.js";

/** Files to stat together. With `folder`, they are that folder's files, and it is included too. */
interface StatBatch {
  paths: string[];
  folder?: string;
  unreadable: Unreadable[];
}

const PAGE_FILES = 2048;
/** Up to this many files are handled on the main thread, which is quicker than starting a worker. */
const FEW_FILES = 4096;
const THREADS = Math.min(usableCores(), 8);

export class LocalArchive implements Archive {
  readonly root: string;
  readonly #pool = new Tinypool({
    filename: new URL("../../dist/scan/stat-worker.js", import.meta.url).href,
    minThreads: 0,
    maxThreads: THREADS,
    // Queued tasks keep a worker going while the main thread is busy.
    concurrentTasksPerWorker: 8,
    idleTimeout: 60_000,
    execArgv: [],
    resourceLimits: WORKER_LIMITS,
  });

  #filesSeen = 0;

  constructor(root: string) {
    this.root = root;
  }

  list(scope: Scope): AsyncIterable<Page> {
    const concurrency = THREADS * 8;
    return pMapIterable(this.#batches(scope), (batch) => this.#stat(batch), { concurrency });
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  *#batches(scope: Scope): Iterable<StatBatch> {
    let batch: StatBatch = { paths: [], unreadable: [] };
    for (const { path, names, unreadable } of walk(this.root, scope)) {
      if (MARKERS.some((marker) => names.includes(marker))) {
        yield { paths: names.map((name) => childPath(path, name)), folder: path, unreadable };
        continue;
      }
      for (const each of unreadable) batch.unreadable.push(each);
      for (const name of names) {
        const file = childPath(path, name);
        if (isInShard(file, scope.shard) && batch.paths.push(file) === PAGE_FILES) {
          yield batch;
          batch = { paths: [], unreadable: [] };
        }
      }
    }
    yield batch;
  }

  async #stat({ paths, folder, unreadable }: StatBatch): Promise<Page> {
    const task = { root: this.root, paths: (folder ? [...paths, folder] : paths).join("\0") };
    this.#filesSeen += paths.length;
    const stats: FileStats =
      this.#filesSeen <= FEW_FILES ? statFiles(task) : await this.#pool.run(task);
    const files = paths
      .map(
        (path, at): ListedSource => ({ path, size: stats.sizes[at]!, mtimeNs: stats.mtimes[at]! }),
      )
      .filter((file) => file.size >= 0);
    const page = folder ? folderPage(folder, files, stats.mtimes.at(-1)) : { files };
    return { ...page, unreadable: unreadable.concat(stats.unreadable) };
  }
}
