import type { PartEntry } from "../encode/summary.js";
import type { Checkpoint } from "./checkpoints/checkpoint.js";
import { addedFiles, type Commit, changesLedger } from "./commit.js";
import { geometriesInForce, objectsOf } from "./features/geometries.js";
import { applyFeatureChanges } from "./features/index.js";
import { FORMAT_1, faultInFormat } from "./format.js";
import { isManifest, partCreatedNs } from "./layout.js";

/** The index as of one commit, which is all that a checkpoint holds. */
export type Snapshot = Checkpoint & {
  /** If `parts` has manifests replaced by their parts: the snapshot as the log has it. */
  outline?: Snapshot;
};

export const LEDGER_VERSIONS_KEPT = 32;

export const BEFORE_CREATION: Snapshot = {
  version: -1,
  format: FORMAT_1,
  id: "",
  timeNs: 0n,
  writer: "",
  parts: [],
  retractions: [],
  invalidSets: new Set(),
  tags: new Map(),
  oldestVersion: 0,
  cutoffNs: 0n,
  ledgerVersions: [],
};

export function applyCommit(snapshot: Snapshot, commit: Commit): Snapshot {
  const tags = new Map(snapshot.tags);
  for (const name of commit.removeTags) tags.delete(name);
  for (const { name, version } of commit.addTags) tags.set(name, version);
  return {
    version: commit.version,
    format: commit.format,
    id: commit.id,
    timeNs: commit.timeNs,
    writer: commit.writer,
    parts: without(snapshot.parts, commit.removeParts).concat(commit.addParts),
    retractions: without(snapshot.retractions, commit.removeRetractions).concat(
      commit.addRetractions,
    ),
    archiveRoot: commit.archiveRoot ?? snapshot.archiveRoot,
    invalidSets:
      commit.invalidateSets.length > 0
        ? new Set([...snapshot.invalidSets, ...commit.invalidateSets])
        : snapshot.invalidSets,
    tags,
    oldestVersion: commit.oldestVersion ?? snapshot.oldestVersion,
    cutoffNs: commit.cutoffNs ?? snapshot.cutoffNs,
    ledgerVersions: changesLedger(commit)
      ? [...snapshot.ledgerVersions, commit.version].slice(-LEDGER_VERSIONS_KEPT)
      : snapshot.ledgerVersions,
    featureState: applyFeatureChanges(snapshot.featureState, commit),
  };
}

/**
 * Says why the commit may not follow the snapshot, or returns undefined. Writers and readers both
 * check this.
 */
export function validateCommit(commit: Commit, snapshot: Snapshot): string | undefined {
  if ((commit.parentId ?? "") !== snapshot.id) return `does not follow version ${snapshot.version}`;
  if (commit.timeNs <= snapshot.timeNs) return "is no later than the commit before it";
  const gone =
    firstAbsent(commit.removeParts, snapshot.parts) ??
    firstAbsent(commit.removeRetractions, snapshot.retractions);
  if (gone) return `removes ${gone}, which another commit has removed`;
  const late = addedFiles(commit).find((file) => isCutOff(file, snapshot));
  if (late) return `adds ${late}, which is older than the last vacuum allows`;
  return faultInFormat(snapshot.format, commit.format);
}

export const isCutOff = (file: string, snapshot: Snapshot) =>
  partCreatedNs(file)! <= snapshot.cutoffNs;

export const isRetained = (version: number, latest: Snapshot) =>
  version >= latest.oldestVersion || [...latest.tags.values()].includes(version);

/**
 * Whether vacuum may have deleted something that `earlier` needed. Once a tag is deleted, vacuum
 * can do that with no commit.
 */
export const vacuumedSince = (earlier: Snapshot, latest: Snapshot) =>
  latest.oldestVersion > earlier.oldestVersion ||
  latest.cutoffNs > earlier.cutoffNs ||
  [...earlier.tags.values()].some((version) => !isRetained(version, latest));

export const outlineOf = (snapshot: Snapshot): Snapshot => snapshot.outline ?? snapshot;

export const filesOf = ({ parts, retractions, outline, featureState }: Snapshot) =>
  [
    ...(outline?.parts.filter(isManifest) ?? []),
    ...parts,
    ...retractions,
    ...geometriesInForce({ featureState }).flatMap(({ definition }) => objectsOf(definition)),
  ].map(({ file }) => file);

function without(parts: readonly PartEntry[], files: readonly string[]): readonly PartEntry[] {
  const removed = new Set(files);
  return removed.size > 0 ? parts.filter((part) => !removed.has(part.file)) : parts;
}

function firstAbsent(files: readonly string[], parts: readonly PartEntry[]): string | undefined {
  if (files.length === 0) return undefined;
  const live = new Set(parts.map((part) => part.file));
  return files.find((file) => !live.has(file));
}
