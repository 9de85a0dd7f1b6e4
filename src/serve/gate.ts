import { cancellable } from "../engine/duckdb.js";
import { formatDuration, NS_PER_MS } from "../model/time.js";
import { untilAborted } from "./abort.js";
import { Refusal } from "./refusals.js";

export interface GateLimits {
  running: number;
  waiting: number;
  timeoutMs: number;
}

/** Lets a few jobs run at once, each for a limited time, and has the rest wait in order. */
export class Gate {
  readonly #limits: GateLimits;
  readonly #running = new Set<Promise<unknown>>();
  readonly #waiting = new Set<() => void>();

  constructor(limits: GateLimits) {
    this.#limits = limits;
  }

  /** The job's queries are interrupted when the signal aborts or its time is up. */
  async run<T>(signal: AbortSignal, job: (signal: AbortSignal) => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    if (this.#running.size < this.#limits.running) return this.#start(signal, job);
    if (this.#waiting.size >= this.#limits.waiting) {
      throw new Refusal(503, "The server has too many requests waiting. Try again shortly.");
    }
    const { promise, resolve } = deferred<T>();
    const start = (): void => resolve(this.#start(signal, job));
    this.#waiting.add(start);
    signal.addEventListener("abort", () => this.#waiting.delete(start));
    return untilAborted(signal, promise);
  }

  async idle(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running);
  }

  #start<T>(signal: AbortSignal, job: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { timeoutMs } = this.#limits;
    const stop = new AbortController();
    signal.addEventListener("abort", () => stop.abort(signal.reason));
    const timer = setTimeout(() => stop.abort(tookTooLong(timeoutMs)), timeoutMs);
    const result = cancellable(stop.signal, async () => job(stop.signal));
    // The place is free only once the job has really stopped, which may be after its client left.
    const leave = (): void => {
      clearTimeout(timer);
      this.#running.delete(place);
      const [next] = this.#waiting;
      if (next && this.#waiting.delete(next)) next();
    };
    const place = result.then(leave, leave);
    this.#running.add(place);
    return untilAborted(stop.signal, result);
  }
}

function deferred<T>() {
  let resolve!: (value: Promise<T>) => void;
  const promise = new Promise<T>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

function tookTooLong(timeoutMs: number): Refusal {
  const limit = formatDuration(BigInt(timeoutMs) * NS_PER_MS);
  return new Refusal(504, `The request passed this server's limit of ${limit}. Select less.`);
}
