import { type Commit, tagsShape } from "./commit.js";
import { partPacker, partsShape, partUnpacker, schemasShape } from "./document.js";
import { digestKey } from "./layout.js";
import type { Log } from "./log.js";
import { readDigest, writeDigest } from "./log-summary.js";
import { digits, fields, listOf, nullable, text, whole } from "./shape.js";
import type { Snapshot } from "./snapshot.js";

export const CHECKPOINT_INTERVAL = 10;

/** A commit that names this many sets or sources is slower to read than a checkpoint. */
const BULKY_NAMES = 1000;

export function deservesCheckpoint(commit: Commit): boolean {
  const names = commit.createSets.reduce((sum, set) => sum + 1 + set.sources.length, 0);
  return (
    (commit.version > 0 && commit.version % CHECKPOINT_INTERVAL === 0) ||
    commit.removeParts.length + commit.removeRetractions.length > 0 ||
    commit.oldestVersion !== undefined ||
    names >= BULKY_NAMES
  );
}

const checkpointShape = fields({
  id: text,
  time_ns: digits,
  writer: text,
  archive_root: nullable(text),
  schemas: schemasShape,
  parts: partsShape,
  retractions: partsShape,
  invalid_sets: listOf(text),
  tags: tagsShape,
  oldest_version: whole,
  cutoff_ns: digits,
  ledger_versions: listOf(whole),
});

export function writeCheckpoint(log: Log, snapshot: Snapshot): Promise<void> {
  const { schemas, pack } = partPacker();
  return writeDigest(log.store, digestKey("checkpoints", snapshot.version), {
    version: snapshot.version,
    id: snapshot.id,
    time_ns: String(snapshot.timeNs),
    writer: snapshot.writer,
    archive_root: snapshot.archiveRoot ?? null,
    schemas,
    parts: pack(snapshot.parts),
    retractions: pack(snapshot.retractions),
    invalid_sets: [...snapshot.invalidSets],
    tags: [...snapshot.tags].map(([name, version]) => ({ name, version })),
    oldest_version: snapshot.oldestVersion,
    cutoff_ns: String(snapshot.cutoffNs),
    ledger_versions: snapshot.ledgerVersions,
  });
}

/** Undefined if there is none at that version. Throws if it is damaged. */
export async function readCheckpoint(log: Log, version: number): Promise<Snapshot | undefined> {
  const key = digestKey("checkpoints", version);
  const json = await readDigest(log.store, key, version, checkpointShape);
  if (!json) return undefined;
  const unpack = partUnpacker(json.schemas, log.schemas, `${log.store.location}/${key}`);
  return {
    version,
    id: json.id,
    timeNs: BigInt(json.time_ns),
    writer: json.writer,
    parts: unpack(json.parts),
    retractions: unpack(json.retractions),
    archiveRoot: json.archive_root ?? undefined,
    invalidSets: new Set(json.invalid_sets),
    tags: new Map(json.tags.map((tag) => [tag.name, tag.version])),
    oldestVersion: json.oldest_version,
    cutoffNs: BigInt(json.cutoff_ns),
    ledgerVersions: json.ledger_versions,
  };
}
