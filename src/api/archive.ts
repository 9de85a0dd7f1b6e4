/** Indexing an archive. The scanners load only when one of these is called. */

import type { ReconcileOptions, UpdateOptions } from "../archive/job.js";
import type { UpdateResult } from "../archive/update.js";
import type { WatchOptions, WatchResult } from "../archive/watch.js";
import type { LayoutDocument } from "../formats/layouts/schema.js";
import type { PatchRecord } from "../model/record.js";
import type { ScanOptions } from "../scan/scan-files.js";
import { openingForUpdate, openingWith } from "./open-catalog.js";

/** Indexes the archive's new and changed files. It never removes. */
export async function updateArchive(
  archive: string,
  options?: UpdateOptions,
): Promise<UpdateResult> {
  const openCatalog = openingForUpdate(options);
  return (await import("../archive/update.js")).updateArchive(archive, { ...options, openCatalog });
}

/** Updates, drops the files that have gone, and follows renames. */
export async function reconcileArchive(
  archive: string,
  options?: ReconcileOptions,
): Promise<UpdateResult> {
  return (await import("../archive/update.js")).reconcileArchive(archive, {
    ...options,
    openCatalog: openingWith(options),
  });
}

/** Scans every file afresh, and swaps the result in at once. */
export async function rebuildArchive(
  archive: string,
  options?: ReconcileOptions,
): Promise<UpdateResult> {
  return (await import("../archive/update.js")).rebuildArchive(archive, {
    ...options,
    openCatalog: openingWith(options),
  });
}

/** Updates again and again, until the signal aborts. */
export async function watchArchive(archive: string, options: WatchOptions): Promise<WatchResult> {
  const openCatalog = openingForUpdate(options);
  return (await import("../archive/watch.js")).watchArchive(archive, { ...options, openCatalog });
}

/** Streams the records of files and folders, and writes nothing. */
export async function* scanFiles(
  paths: string | readonly string[],
  options?: ScanOptions,
): AsyncIterable<PatchRecord> {
  yield* (await import("../scan/scan-files.js")).scanFiles(paths, options);
}

export interface ShippedLayout {
  /** What to give as `--layout`. */
  name: string;
  description: string;
  /** The layout itself, to copy and change. */
  layout: LayoutDocument;
}

/** The layouts that come with Spoolhouse. */
export async function layouts(): Promise<ShippedLayout[]> {
  const { SHIPPED_LAYOUTS } = await import("../formats/layouts/shipped.js");
  return SHIPPED_LAYOUTS.map((layout) => ({
    name: layout.name,
    description: layout.description!,
    layout,
  }));
}
