/** Reading the files that users bring. A path of `-` is standard input. */
import type * as Arrow from "apache-arrow";
import type { TimeEvent, TimeWindow } from "../model/time-window.js";
import type { AccessOptions } from "../store/store.js";
import type { WindowFileOptions } from "../tables/read/windows.js";
import type { AppendOptions } from "../write/append.js";
import type { BatchResult } from "../write/batch.js";
import { openingWith } from "./open-catalog.js";

/** As `Index.appendFile`. A location with no index gets one, unless the file starts badly. */
export async function appendToIndex(
  location: string,
  path: string,
  options: AppendOptions & AccessOptions = {},
): Promise<BatchResult> {
  const { appendFileAt } = await import("../write/append.js");
  return appendFileAt(location, path, options, openingWith(options));
}

/** Reads a catalogue of events from CSV, xlsx, FDSN's text, Parquet or Arrow: a file, or an Arrow table. */
export async function readWindows(
  source: string | Arrow.Table,
  options?: WindowFileOptions,
): Promise<(TimeWindow | TimeEvent)[]> {
  return (await import("../tables/read/windows.js")).readWindows(source, options);
}
