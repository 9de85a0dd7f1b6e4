/** The layouts that describe an archive's files, so that later scans read them in the same way. */
import { converted, fields, listOf, text } from "../log/json-schema.js";
import type { FeatureWithState } from "./feature.js";

export interface FolderLayouts {
  /** As `archiveKey` gives it. */
  archive: string;
  /** A folder or file of the archive. Empty for all of it. */
  under: string;
  /** Each as JSON, oldest first. A change with none forgets the folder's. */
  layouts: readonly string[];
}

const folders = converted(
  listOf(fields({ archive: text, under: text, layouts: listOf(text) })),
  (list): readonly FolderLayouts[] => list,
  (list) => [...list],
);

export const layouts: FeatureWithState<readonly FolderLayouts[], readonly FolderLayouts[]> = {
  neededTo: "write",
  change: folders,
  state: folders,
  apply(state = [], change) {
    const byFolder = [...state, ...change].map(
      (entry) => [`${entry.archive}/${entry.under}`, entry] as const,
    );
    return [...new Map(byFolder).values()].filter((entry) => entry.layouts.length > 0);
  },
};
