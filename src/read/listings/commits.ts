import type { AsOf } from "../../catalog/as-of.js";
import type { Catalog } from "../../catalog/catalog.js";
import { keysOf } from "../../catalog/commit.js";
import { history } from "../../catalog/history.js";
import type { Nanoseconds } from "../../model/record.js";

export interface CommitInfo {
  version: number;
  time: Nanoseconds;
  operation: string;
  /** Patches written, cancelled by writing their source again, and cancelled otherwise. */
  patches: number;
  replaced: number;
  removed: number;
  parts_added: number;
  parts_removed: number;
  /** The `--id` of an append. */
  id: string | null;
  writer: string;
}

/** Newest first. */
export async function* listCommits(
  catalog: Catalog,
  options: { asOf?: AsOf; limit?: number } = {},
): AsyncIterable<CommitInfo> {
  for await (const commit of history(catalog, options)) {
    yield {
      version: commit.version,
      time: commit.timeNs,
      operation: commit.operation,
      ...commit.counts,
      parts_added: commit.partsAdded,
      parts_removed: commit.partsRemoved,
      id: keysOf(commit).join(", ") || null,
      writer: commit.writer,
    };
  }
}
