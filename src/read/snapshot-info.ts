import type { Tag } from "../catalog/commit.js";
import type { Snapshot } from "../catalog/snapshot.js";
import type { Nanoseconds } from "../model/record.js";

/** What the log alone says of a snapshot. */
export interface SnapshotInfo {
  version: number;
  /** Of its commit. An index that is made anew uses the same versions again, but never the same ids. */
  id: string;
  committed: Nanoseconds;
  /** In its parts, counting those that have been replaced or removed but not yet compacted away. */
  stored_rows: number;
  tags: Tag[];
}

export const snapshotInfo = ({ version, id, timeNs, parts, tags }: Snapshot): SnapshotInfo => ({
  version,
  id: id!,
  committed: timeNs,
  stored_rows: parts.reduce((sum, { rows }) => sum + rows, 0),
  tags: [...tags].map(([name, version]) => ({ name, version })),
});
