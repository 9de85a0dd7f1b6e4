import type { Tag } from "../../catalog/commit.js";
import type { Snapshot } from "../../catalog/snapshot.js";
import type { Nanoseconds } from "../../model/record.js";

/** What the log alone says of a snapshot. */
export interface SnapshotInfo {
  version: number;
  /** The id of its commit. An index that is made again reuses version numbers, but never ids. */
  id: string;
  committed: Nanoseconds;
  /**
   * The rows in its parts, including those that have been replaced or removed but not yet compacted
   * away.
   */
  stored_rows: number;
  /** Vacuum had by then removed the versions before this one, except those with a tag. */
  oldest_version: number;
  tags: Tag[];
}

export const snapshotInfo = (snapshot: Snapshot): SnapshotInfo => ({
  version: snapshot.version,
  id: snapshot.id!,
  committed: snapshot.timeNs,
  stored_rows: snapshot.parts.reduce((sum, { rows }) => sum + rows, 0),
  oldest_version: snapshot.oldestVersion,
  tags: [...snapshot.tags].map(([name, version]) => ({ name, version })),
});
