import { invalidInput } from "../errors.js";

export interface ServeLimits {
  /** Rows in one page of JSON. */
  maxPageRows: number;
  /** Rows in a download, and in any result other than patches. */
  maxRows: number;
  /** Characters in a URL. */
  maxUrlLength: number;
  /** From when a query starts to run. Time in the queue does not count. */
  queryTimeoutMs: number;
  downloadTimeoutMs: number;
  /** How long a client may take nothing of an answer that is ready. */
  stallTimeoutMs: number;
  /** How long a request may wait for its turn. */
  queueTimeoutMs: number;
  /** How many run at once. */
  maxQueries: number;
  maxDownloads: number;
  maxPictures: number;
  /** What one picture or trace may read, of samples and of their overview. */
  maxSampleBytes: number;
  /** How many of each may wait for their turn. */
  maxQueue: number;
  /** Memory for aggregates that may be asked for again. */
  cacheBytes: number;
  /** Memory for the patches of the parts in which windows are asked for most. */
  patchCacheBytes: number;
}

export const DEFAULT_LIMITS: ServeLimits = {
  maxPageRows: 10_000,
  maxRows: 1_000_000,
  maxUrlLength: 16_384,
  queryTimeoutMs: 60_000,
  downloadTimeoutMs: 600_000,
  stallTimeoutMs: 20_000,
  // Long enough to outlast stalled clients.
  queueTimeoutMs: 30_000,
  // A running query holds one of Node's four I/O threads, and reading the log needs one too.
  maxQueries: 3,
  maxDownloads: 4,
  maxPictures: 2,
  maxSampleBytes: 256 * 2 ** 20,
  maxQueue: 256,
  cacheBytes: 128 * 2 ** 20,
  patchCacheBytes: 128 * 2 ** 20,
};

/** Node fires a timer at once if its delay is longer than this. */
const LARGEST = 2 ** 31 - 1;

export function limitsFrom(given: Partial<ServeLimits>): ServeLimits {
  const limits = { ...DEFAULT_LIMITS };
  for (const name of Object.keys(limits) as (keyof ServeLimits)[]) {
    const value = given[name] ?? limits[name];
    const isMemory = name.endsWith("Bytes");
    const least = name === "maxQueue" || isMemory ? 0 : 1;
    const most = isMemory ? Number.MAX_SAFE_INTEGER : LARGEST;
    if (!Number.isInteger(value) || value < least || value > most) {
      throw invalidInput(`The limit ${name} must be a whole number from ${least} to ${most}.`);
    }
    limits[name] = value;
  }
  return limits;
}
