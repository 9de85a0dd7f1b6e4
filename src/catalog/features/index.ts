/** The features that this release knows. A new one is a file in this folder and a line here. */

import type { PartEntry, PartSummary } from "../../encode/summary.js";
import { fields, optional, type Schema } from "../log/json-schema.js";
import { keyTables, sharedCommits } from "./append-keys.js";
import { chunkChecksums } from "./chunk-checksums.js";
import { arrayAddresses, fingerprints, keptCorrections, scannerVersions } from "./columns.js";
import { corrections, mendedCoords } from "./corrections.js";
import type { Feature, FeatureWithState } from "./feature.js";
import { geometries } from "./geometries.js";
import { layouts } from "./layouts.js";
import { manifests } from "./manifests.js";
import { pathPatterns } from "./path-patterns.js";
import { products } from "./products.js";
import { rescans } from "./rescans.js";
import { runSummaries } from "./run-summaries.js";
import { matchingSets, repairs, setContents, setRanges } from "./sets.js";
import { timeZones } from "./time-zones.js";
import { trimmedLog } from "./trimmed-log.js";

export const FEATURES = {
  array_addresses: arrayAddresses,
  fingerprints,
  scanner_versions: scannerVersions,
  path_patterns: pathPatterns,
  corrections,
  mended_coords: mendedCoords,
  matching_sets: matchingSets,
  set_contents: setContents,
  set_ranges: setRanges,
  repairs,
  kept_corrections: keptCorrections,
  rescans,
  time_zones: timeZones,
  layouts,
  run_summaries: runSummaries,
  trimmed_log: trimmedLog,
  key_tables: keyTables,
  shared_commits: sharedCommits,
  manifests,
  chunk_checksums: chunkChecksums,
  products,
  geometries,
} satisfies Record<string, Feature>;

export type FeatureName = keyof typeof FEATURES;

type ByFeature<Item extends "change" | "state"> = {
  [Name in FeatureName]?: (typeof FEATURES)[Name] extends Record<Item, Schema<infer T>> ? T : never;
};

export type FeatureChanges = ByFeature<"change">;
export type FeatureState = ByFeature<"state">;

const WITH_STATE = Object.entries<Feature>(FEATURES).filter(
  (entry): entry is [FeatureName, FeatureWithState<unknown, unknown>] => "state" in entry[1],
);

function schemaOf<Item extends "change" | "state">(item: Item) {
  const entries = WITH_STATE.map(([name, feature]) => [name, optional(feature[item])]);
  return optional(fields(Object.fromEntries(entries)) as Schema<ByFeature<Item>>);
}

export const featureChangesSchema = schemaOf("change");
export const featureStateSchema = schemaOf("state");

export const featuresChangedBy = (changes: FeatureChanges = {}): FeatureName[] =>
  WITH_STATE.map(([name]) => name).filter((name) => changes[name] !== undefined);

/** The features that add fields to the entries of parts, and that these entries use. */
export const featuresOfEntries = (entries: readonly PartEntry[]): FeatureName[] => [
  ...(entries.some(({ runSummary }) => runSummary) ? (["run_summaries"] as const) : []),
  ...(entries.some(({ setRanges }) => setRanges) ? (["set_ranges"] as const) : []),
  ...(entries.some(({ tail }) => tail) ? (["chunk_checksums"] as const) : []),
];

export function applyFeatureChanges(
  state: FeatureState | undefined,
  commit: { version: number; timeNs: bigint; featureChanges?: FeatureChanges },
): FeatureState | undefined {
  let next: Record<string, unknown> | undefined = state;
  for (const [name, feature] of WITH_STATE) {
    const change = commit.featureChanges?.[name];
    if (change !== undefined)
      next = { ...next, [name]: feature.apply(state?.[name], change, commit) };
  }
  return next;
}

/** The features that these parts' columns need. */
export const featuresOfColumns = (parts: readonly Pick<PartSummary, "columns">[]): FeatureName[] =>
  (Object.entries(FEATURES) as [FeatureName, Feature][])
    .filter(([, { columns: added }]) =>
      parts.some(({ columns }) => added && columns.some(({ name }) => added.includes(name))),
    )
    .map(([name]) => name);

export const knownFeatures = (neededTo: Feature["neededTo"]): string[] =>
  Object.entries<Feature>(FEATURES).flatMap(([name, feature]) =>
    feature.neededTo === neededTo ? [name] : [],
  );
