/** The pattern by which each archive's paths give attrs, so that later scans give the same attrs. */
import { converted, fields, listOf, text } from "../log/json-schema.js";
import type { FeatureWithState } from "./feature.js";

/** By `archiveKey`. An empty pattern means none. */
export type PathPatterns = ReadonlyMap<string, string>;

const patterns = converted(
  listOf(fields({ archive: text, pattern: text })),
  (list): PathPatterns => new Map(list.map(({ archive, pattern }) => [archive, pattern])),
  (map) => [...map].map(([archive, pattern]) => ({ archive, pattern })),
);

export const pathPatterns: FeatureWithState<PathPatterns, PathPatterns> = {
  neededTo: "write",
  change: patterns,
  state: patterns,
  apply: (state = new Map(), change) => new Map([...state, ...change]),
};
