import PQueue from "p-queue";
import { cancellable } from "../api/cancel.js";
import { formatDuration, NS_PER_MS } from "../model/time.js";
import { untilAborted } from "./abort.js";
import { Refusal } from "./refusals.js";

export interface GateLimits {
  running: number;
  waiting: number;
  /** How long a job may wait, and how long it may run. */
  waitMs: number;
  timeoutMs: number;
}

/** Lets a few jobs run at once, each for a limited time, and has the rest wait in order. */
export class Gate {
  readonly #limits: GateLimits;
  readonly #queue: PQueue;

  constructor(limits: GateLimits) {
    this.#limits = limits;
    this.#queue = new PQueue({ concurrency: limits.running });
  }

  /** The job's queries are interrupted when the signal aborts or its time is up. */
  async run<T>(signal: AbortSignal, job: (signal: AbortSignal) => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const { running, waiting, waitMs, timeoutMs } = this.#limits;
    if (this.#queue.pending + this.#queue.size >= running + waiting) {
      throw new Refusal(503, "The server has too many requests waiting. Try again shortly.");
    }
    const stop = new AbortController();
    signal.addEventListener("abort", () => stop.abort(signal.reason));
    // Pass the abort to the queue only while the job is waiting. For a running job, the queue would
    // free its place at once, though DuckDB may not have stopped yet.
    const dequeue = new AbortController();
    const leaveQueue = (): void => dequeue.abort(signal.reason);
    signal.addEventListener("abort", leaveQueue);
    const patience = setTimeout(() => dequeue.abort(waitedTooLong(waitMs)), waitMs);
    dequeue.signal.addEventListener("abort", () => clearTimeout(patience));
    const start = (): Promise<T> => {
      clearTimeout(patience);
      signal.removeEventListener("abort", leaveQueue);
      const timer = setTimeout(() => stop.abort(tookTooLong(timeoutMs)), timeoutMs);
      return cancellable(stop.signal, () => job(stop.signal)).finally(() => clearTimeout(timer));
    };
    return untilAborted(stop.signal, this.#queue.add(start, { signal: dequeue.signal }));
  }

  /** How many jobs wait, and whether a new one would have to. */
  get load(): { waiting: number; isFull: boolean } {
    return { waiting: this.#queue.size, isFull: this.#queue.pending >= this.#limits.running };
  }

  idle(): Promise<void> {
    return this.#queue.onIdle();
  }
}

const spelled = (ms: number): string => formatDuration(BigInt(ms) * NS_PER_MS);

const tookTooLong = (ms: number): Refusal =>
  new Refusal(504, `The request passed this server's limit of ${spelled(ms)}. Select less.`);

const waitedTooLong = (ms: number): Refusal =>
  new Refusal(
    503,
    `The server was busy with other requests for ${spelled(ms)}. Try again shortly.`,
  );
