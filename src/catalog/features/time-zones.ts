/** The zone of each folder's files that keep local time, so that later scans give the same times. */
import { converted, fields, listOf, text } from "../log/json-schema.js";
import type { FeatureWithState } from "./feature.js";

export interface FolderZone {
  /** As `archiveKey` gives it. */
  archive: string;
  /** A folder or file of the archive. Empty for all of it. */
  under: string;
  /** Empty, in a change, to forget the zone. */
  zone: string;
}

const zones = converted(
  listOf(fields({ archive: text, under: text, zone: text })),
  (list): readonly FolderZone[] => list,
  (list) => [...list],
);

export const timeZones: FeatureWithState<readonly FolderZone[], readonly FolderZone[]> = {
  neededTo: "write",
  change: zones,
  state: zones,
  apply(state = [], change) {
    const byFolder = [...state, ...change].map(
      (entry) => [`${entry.archive}/${entry.under}`, entry] as const,
    );
    return [...new Map(byFolder).values()].filter(({ zone }) => zone !== "");
  },
};
