import { availableParallelism } from "node:os";
import { pathToFileURL } from "node:url";
import { MessageChannel } from "node:worker_threads";
import pMap, { pMapIterable } from "p-map";
import { Tinypool } from "tinypool";
import { invalidInput, messageOf, SpoolhouseError } from "../errors.js";
import { threadsThatFit, WORKER_LIMITS } from "../host/address-space.js";
import { nameOf } from "../sources/locations.js";
import { type AccessOptions, isHttpUrl, isS3Url } from "../store/store.js";
import { RemoteRanges, WEB_REQUESTS_AT_ONCE } from "./remote/remote-ranges.js";
import { type RangeLine, type RangeRequest, sendReply } from "./remote-file.js";
import { failure, type Outcome, type ScanTask, type Target } from "./target.js";

export interface PoolOptions extends AccessOptions {
  /** Threads that scan. By default one a core, and at least 8 for S3, where they mostly wait. 4 for a web server. */
  workers?: number;
  /** Milliseconds after which a file counts as failed, not counting waits for S3. One minute by default. */
  timeout?: number;
  /** Modules whose default export is a `FileScanner`. They are tried before the built-in ones. */
  scanners?: readonly (string | URL)[];
  signal?: AbortSignal;
}

/** The worker died, or was stopped, while on the target at this position. */
interface WorkerFailure {
  at: number;
  reason: string;
  hung: boolean;
}

const S3_WORKERS = 8;
const MAX_WORKERS = 1024;
const CHUNK_SOURCES = 64;
const WORKER_HEAP_MB = 1024;
const TICKS_PER_TIMEOUT = 20;

function usualWorkers(locations: readonly string[]): number {
  if (locations.some(isHttpUrl)) return WEB_REQUESTS_AT_ONCE;
  return Math.max(availableParallelism(), locations.some(isS3Url) ? S3_WORKERS : 1);
}

const sharedInt = (value: number) => new Int32Array(new SharedArrayBuffer(4)).fill(value);

const moduleUrl = (module: string | URL) =>
  String(module instanceof URL || module.startsWith("file:") ? module : pathToFileURL(module));

/** Scans sources on worker threads, which start only when there is work. */
export class ScanPool {
  /** The file names of the user's own scanners. */
  readonly scannerNames: readonly string[];
  readonly #workers: number;
  readonly #timeout: number;
  readonly #scannerUrls: string[];
  readonly #signal: AbortSignal | undefined;
  readonly #threads: Tinypool;
  readonly #ranges: RemoteRanges;
  #closed = false;

  constructor(options: PoolOptions, locations: readonly string[]) {
    const { workers = usualWorkers(locations) } = options;
    const { timeout = 60_000, scanners = [] } = options;
    if (!(Number.isInteger(workers) && workers >= 1 && workers <= MAX_WORKERS)) {
      throw invalidInput(`The number of workers must be a whole number from 1 to ${MAX_WORKERS}.`);
    }
    if (!(timeout > 0 && timeout < 2 ** 31)) {
      throw invalidInput("The timeout must be above zero, and at most 24 days.");
    }
    this.#workers = threadsThatFit(workers);
    this.#timeout = timeout;
    this.#scannerUrls = scanners.map(moduleUrl);
    this.scannerNames = this.#scannerUrls.map(nameOf);
    this.#signal = options.signal;
    this.#ranges = new RemoteRanges(options);
    this.#threads = new Tinypool({
      filename: new URL("../../dist/scan/scan-worker.js", import.meta.url).href,
      minThreads: 0,
      maxThreads: this.#workers,
      idleTimeout: 60_000,
      execArgv: [],
      resourceLimits: { ...WORKER_LIMITS, maxOldGenerationSizeMb: WORKER_HEAP_MB },
    });
    // An idle worker's death fails no file. The pool starts another when it needs one.
    this.#threads.on("error", () => {});
  }

  /** The outcome for each source, in order. */
  scan<Source>(
    pages: Iterable<Source[]> | AsyncIterable<Source[]>,
    locate: (source: Source) => Target | Promise<Target>,
  ): AsyncIterable<[Source, Outcome][]> {
    const scanChunk = async (chunk: Source[]) => {
      const outcomes = await this.#outcomes(await pMap(chunk, locate, { concurrency: 1 }));
      return chunk.map((source, at): [Source, Outcome] => [source, outcomes[at]!]);
    };
    // No task waits in the pool's queue, where it would be stranded if every worker crashed.
    const limits = { concurrency: this.#workers, backpressure: this.#workers * 16 };
    return pMapIterable(this.#chunks(pages), scanChunk, limits);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#threads.destroy();
    await this.#ranges.close();
  }

  /** Large chunks save messages, but a few sources must still spread over every worker. */
  async *#chunks<Source>(pages: Iterable<Source[]> | AsyncIterable<Source[]>) {
    for await (const page of pages) {
      const size = Math.min(CHUNK_SOURCES, Math.ceil(page.length / (this.#workers * 4)));
      for (let at = 0; at < page.length; at += size) yield page.slice(at, at + size);
    }
  }

  async #outcomes(targets: Target[]): Promise<Outcome[]> {
    if (targets.length === 0) return [];
    const result = await this.#run(targets);
    if (Array.isArray(result)) return result;
    const { at, reason, hung } = result;
    // An earlier file may have caused the crash, so a file fails only if it crashes on its own.
    const isAtFault = hung || targets.length === 1;
    return [
      ...(await this.#outcomes(targets.slice(0, at))),
      ...(isAtFault ? [failure(reason)] : await this.#outcomes([targets[at]!])),
      ...(await this.#outcomes(targets.slice(at + 1))),
    ];
  }

  async #run(targets: Target[]): Promise<Outcome[] | WorkerFailure> {
    this.#signal?.throwIfAborted();
    if (this.#closed) throw new SpoolhouseError("unavailable", "The scan was stopped.");
    const { port1, port2 } = new MessageChannel();
    const waiting = sharedInt(0);
    const position = sharedInt(-1);
    const stopper = new AbortController();
    const stop = () => stopper.abort(this.#signal?.reason);
    this.#signal?.addEventListener("abort", stop);
    port1.on("message", (request: RangeRequest) =>
      this.#serve(request, { port: port1, waiting }).catch((error) => stopper.abort(error)),
    );
    let hung = false;
    const watchdog = this.#watch(position, waiting, () => {
      hung = true;
      stopper.abort();
    });
    const line = { port: port2, waiting };
    const task: ScanTask = { targets, scannerUrls: this.#scannerUrls, position, line };
    try {
      return await this.#threads.run(task, { signal: stopper.signal, transferList: [port2] });
    } catch (error) {
      const at = Atomics.load(position, 0);
      if (hung) return { at, hung, reason: `its scan took over ${this.#timeout / 1000} s` };
      stopper.signal.throwIfAborted();
      if (at < 0) throw invalidInput(`Cannot load the scanners: ${messageOf(error)}`);
      return { at, hung, reason: `it crashed its scanner (${messageOf(error)})` };
    } finally {
      clearInterval(watchdog);
      this.#signal?.removeEventListener("abort", stop);
      port1.close();
    }
  }

  /** Counts ticks rather than time, so that suspending the machine does not time a file out. */
  #watch(position: Int32Array, waiting: Int32Array, onHang: () => void): NodeJS.Timeout {
    let seen = -1;
    let ticks = 0;
    return setInterval(() => {
      const at = Atomics.load(position, 0);
      if (at !== seen) [seen, ticks] = [at, 0];
      else if (at >= 0 && !Atomics.load(waiting, 0) && ++ticks === TICKS_PER_TIMEOUT) onHang();
    }, this.#timeout / TICKS_PER_TIMEOUT);
  }

  async #serve(request: RangeRequest, line: RangeLine): Promise<void> {
    sendReply(line, await this.#ranges.fetch(request));
  }
}
