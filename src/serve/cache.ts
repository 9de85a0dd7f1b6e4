import { untilAborted } from "./abort.js";

export interface Sized<T> {
  value: T;
  /** About how much memory it holds. */
  bytes: number;
}

interface Pending {
  result: Promise<Sized<unknown>>;
  stop: AbortController;
  clients: number;
}

/** What an entry costs before its value. */
const ENTRY_BYTES = 256;

/** Keeps the results last used. A key names its snapshot, so an entry is never out of date. */
export class Cache {
  readonly #maxBytes: number;
  /** From the least recently used. */
  readonly #kept = new Map<string, Sized<unknown>>();
  readonly #pending = new Map<string, Pending>();
  #bytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** Clients that ask at once share one computation, which stops when the last of them leaves. */
  async get<T>(
    key: string,
    signal: AbortSignal,
    compute: (signal: AbortSignal) => Promise<Sized<T>>,
  ): Promise<T> {
    const kept = this.#kept.get(key);
    if (kept) {
      this.#keep(key, kept);
      return kept.value as T;
    }
    const pending = this.#pending.get(key) ?? this.#begin(key, compute);
    pending.clients++;
    try {
      const { value, bytes } = await untilAborted(signal, pending.result);
      this.#keep(key, { value, bytes: bytes + key.length + ENTRY_BYTES });
      return value as T;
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

  #keep(key: string, entry: Sized<unknown>): void {
    if (entry.bytes > this.#maxBytes) return;
    this.#drop(key);
    this.#kept.set(key, entry);
    this.#bytes += entry.bytes;
    for (const oldest of this.#kept.keys()) {
      if (this.#bytes <= this.#maxBytes) break;
      this.#drop(oldest);
    }
  }

  #drop(key: string): void {
    this.#bytes -= this.#kept.get(key)?.bytes ?? 0;
    this.#kept.delete(key);
  }
}
