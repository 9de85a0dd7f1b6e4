/** What passes between the scan pool and its workers. */

import { posix } from "node:path";
import type { Layout } from "../formats/layouts/schema.js";
import type { SourceStatus, StoredRecord } from "../model/record.js";
import { type Archive, filesOfFolder, type ListedSource, locationOf } from "./archive.js";
import type { RangeLine } from "./remote-file.js";

export interface Target {
  /** An absolute path or a URL. */
  location: string;
  size: number;
  /** That which the index has for this path. */
  fingerprint?: string | undefined;
  /** It needs no scan if it fits that fingerprint. */
  mayBeCopy?: boolean;
  /** The layout that covers it, which may take values from its path. */
  described?: { layout: Layout; path: string } | undefined;
  /** For a folder source: the files directly in it. */
  folderFiles?: { name: string; size: number }[];
}

export type ScannedRecord = Omit<StoredRecord, "source_path">;

/**
 * What a source holds. `scanner` names the user's own, if one took it.
 * `appearance` is what a file of no known format seems to be.
 * "unreadable" is the fault of a disk or a server, and not of the source.
 */
export type Outcome =
  | { status: "unchanged" }
  | { status: "scanned" | "empty"; records: ScannedRecord[]; scanner?: string | undefined }
  | { status: Exclude<SourceStatus, "empty"> | "unreadable"; reason: string; appearance?: string };

export interface ScanTask {
  targets: Target[];
  scannerUrls: string[];
  /** The worker keeps in `position[0]` the target that it is on, so that a crash can be traced. */
  position: Int32Array;
  line: RangeLine;
}

const MAX_REASON_LENGTH = 1000;

/** The reason may quote a corrupt file, so it is shortened and made valid Unicode. */
export const failure = (reason: string): Outcome => ({
  status: "failed",
  reason: reason.slice(0, MAX_REASON_LENGTH).toWellFormed(),
});

export async function targetOf(
  archive: Archive,
  source: ListedSource & Pick<Target, "fingerprint">,
  layout?: Layout,
): Promise<Target> {
  const { path, size, fingerprint } = source;
  const target = {
    location: locationOf(archive, path),
    size,
    fingerprint,
    described: layout && { layout, path },
  };
  if (!source.isFolder) return target;
  const files = await filesOfFolder(archive, source.path);
  return {
    ...target,
    folderFiles: files.map(({ path, size }) => ({ name: posix.basename(path), size })),
  };
}

/** A file or folder that gave no records. Only "failed" ones are recorded in the index. */
export interface Problem {
  path: string;
  kind: "failed" | "unreadable" | "unknown";
  reason: string;
}
