/** Reading the files that users bring. A path of `-` is standard input. */
import type { TimeWindow } from "../model/time-window.js";
import type { AppendOptions } from "../write/append.js";
import type { BatchResult } from "../write/batch.js";

/** As `Index.appendFile`. A location with no index gets one, unless the file starts badly. */
export async function appendToIndex(
  location: string,
  path: string,
  options?: AppendOptions,
): Promise<BatchResult> {
  return (await import("../write/append.js")).appendFile(location, path, options);
}

/** Reads a CSV of `start`, `end` and `id`. */
export async function readWindows(path: string): Promise<TimeWindow[]> {
  return (await import("../tables/read/windows.js")).readWindows(path);
}
