import type { TimeReader } from "./time-gaps.js";

const PAGE_ROWS = 4096;
/** 64 MiB of times. */
const MAX_KEPT_ROWS = 2 ** 23;

/**
 * Keeps the pages that a search has read. The ends of thousands of runs are then not read again
 * one by one, each of which could unpack a whole chunk.
 */
export function withPageCache<Times extends TimeReader>(times: Times): Times {
  const pageRows = Math.max(PAGE_ROWS, times.chunkRows ?? 0);
  const pages = new Map<number, BigInt64Array>();

  function pageFrom(start: number): BigInt64Array {
    if (!pages.has(start)) {
      if (pages.size * pageRows >= MAX_KEPT_ROWS) pages.clear();
      pages.set(start, times.read(start, Math.min(start + pageRows, times.count)));
    }
    return pages.get(start)!;
  }

  function read(from: number, to: number): BigInt64Array {
    const first = from - (from % pageRows);
    const isCheapProbe = to - from === 1 && !times.chunkRows && !pages.has(first);
    if (isCheapProbe || to - from > 2 * pageRows) return times.read(from, to);
    const rows = new BigInt64Array(to - from);
    for (let start = first; start < to; start += pageRows) {
      const skipped = Math.max(0, from - start);
      rows.set(pageFrom(start).subarray(skipped, to - start), start + skipped - from);
    }
    return rows;
  }
  return { ...times, read };
}
