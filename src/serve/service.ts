import type { Index } from "../api/index.js";
import type { Painter } from "../api/pictures.js";
import { PatchCache, type PinnedSnapshot, pinSnapshot } from "../api/serving.js";
import type { Sized } from "../model/answers/sized.js";
import { Cache } from "./cache.js";
import { Gate } from "./gate.js";
import type { ServeLimits } from "./limits.js";
import { sharedReading } from "./shared-reading.js";

/** What every route works with. */
export interface Service {
  index: Index;
  limits: ServeLimits;
  queries: Gate;
  /** Downloads have their own queue, so that slow clients cannot hold up queries. */
  downloads: Gate;
  /** So have pictures, which read samples. */
  pictures: Gate;
  /** Undefined unless the server may read samples. */
  painter: Painter | undefined;
  cache: Cache;
  patchCache: PatchCache;
  /** The latest snapshot. Requests that arrive together share one look at the log. */
  latest(): Promise<PinnedSnapshot>;
  /** Runs a query in its turn, unless its result is cached. The key must name the snapshot. */
  remember<T>(
    key: string,
    signal: AbortSignal,
    work: (signal: AbortSignal) => Promise<Sized<T>>,
  ): Promise<T>;
  /** Tells the operator of a failure that the client is not told about. */
  report(error: unknown): void;
}

export function createService(
  index: Index,
  limits: ServeLimits,
  report: Service["report"],
  painter?: Painter,
): Service {
  const gate = (running: number, timeoutMs: number): Gate =>
    new Gate({ running, timeoutMs, waiting: limits.maxQueue, waitMs: limits.queueTimeoutMs });
  const queries = gate(limits.maxQueries, limits.queryTimeoutMs);
  const cache = new Cache(limits.cacheBytes);
  return {
    index,
    limits,
    queries,
    cache,
    patchCache: new PatchCache(limits.patchCacheBytes),
    latest: sharedReading(() => pinSnapshot(index)),
    downloads: gate(limits.maxDownloads, limits.downloadTimeoutMs),
    pictures: gate(limits.maxPictures, limits.queryTimeoutMs),
    painter,
    remember: (key, signal, work) => cache.get(key, signal, (shared) => queries.run(shared, work)),
    report,
  };
}
