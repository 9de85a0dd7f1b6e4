import { LRUCache } from "lru-cache";
import type { Sized } from "../model/answers/sized.js";
import { untilAborted } from "./abort.js";

interface Pending {
  result: Promise<Sized<unknown>>;
  stop: AbortController;
  clients: number;
}

/** The memory that an entry takes besides its key and value. */
const ENTRY_BYTES = 256;

/** Keeps the results last used. A key names its snapshot, so an entry is never out of date. */
export class Cache {
  readonly #kept: LRUCache<string, Sized<unknown>>;
  readonly #pending = new Map<string, Pending>();

  constructor(maxBytes: number) {
    this.#kept = new LRUCache({
      // lru-cache refuses a size of 0, and a size of 1 keeps nothing either.
      maxSize: Math.max(1, maxBytes),
      sizeCalculation: ({ bytes }, key) => bytes + key.length + ENTRY_BYTES,
    });
  }

  /** Clients that ask at once share one computation, which stops when the last of them leaves. */
  async get<T>(
    key: string,
    signal: AbortSignal,
    compute: (signal: AbortSignal) => Promise<Sized<T>>,
  ): Promise<T> {
    const kept = this.#kept.get(key);
    if (kept) return kept.value as T;
    const pending = this.#pending.get(key) ?? this.#begin(key, compute);
    pending.clients++;
    try {
      const result = await untilAborted(signal, pending.result);
      this.#kept.set(key, result);
      return result.value as T;
    } finally {
      if (--pending.clients === 0) {
        this.#pending.delete(key);
        pending.stop.abort(signal.reason);
      }
    }
  }

  #begin(key: string, compute: (signal: AbortSignal) => Promise<Sized<unknown>>): Pending {
    const stop = new AbortController();
    const pending = { result: compute(stop.signal), stop, clients: 0 };
    this.#pending.set(key, pending);
    return pending;
  }
}
