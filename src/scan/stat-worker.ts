import { statSync } from "node:fs";
import { messageOf } from "../errors.js";
import { TIME_MAX, TIME_MIN } from "../model/time.js";
import type { Unreadable } from "./archive.js";

export interface StatTask {
  root: string;
  /** Joined by NUL: one text crosses to a thread far more quickly than many. */
  paths: string;
}

/** `sizes` and `mtimes` run parallel to the paths. A size of -1 means that there is no such file. */
export interface FileStats {
  sizes: Float64Array;
  mtimes: BigInt64Array;
  unreadable: Unreadable[];
}

/** A synchronous `stat` costs a fraction of an asynchronous one, so threads make them in bulk. */
export default function statFiles(task: StatTask): FileStats {
  const paths = task.paths.split("\0").filter(Boolean);
  const sizes = new Float64Array(paths.length).fill(-1);
  const mtimes = new BigInt64Array(paths.length);
  const unreadable: Unreadable[] = [];
  paths.forEach((path, position) => {
    try {
      const stats = statSync(`${task.root}/${path}`, { bigint: true, throwIfNoEntry: false });
      if (!stats) return;
      sizes[position] = Number(stats.size);
      mtimes[position] = storable(stats.mtimeNs);
    } catch (error) {
      unreadable.push({ path, reason: messageOf(error) });
    }
  });
  return { sizes, mtimes, unreadable };
}

/** A file system may hold dates that 64-bit nanoseconds cannot. */
function storable(mtimeNs: bigint): bigint {
  if (mtimeNs > TIME_MAX) return TIME_MAX;
  if (mtimeNs < TIME_MIN) return TIME_MIN;
  return mtimeNs;
}
