/** Vacuum's work on the log itself. See "Trimming" in spec/log.md. */
import type { Catalog } from "../../catalog/catalog.js";
import { readCheckpoint, writeCheckpoint } from "../../catalog/checkpoints/checkpoint.js";
import { isFormat1 } from "../../catalog/format.js";
import { commitKey, commitVersion, segmentVersion, summaryKey } from "../../catalog/layout.js";
import { damaged, isDamage, MAX_DOCUMENT_BYTES } from "../../catalog/log/document.js";
import {
  commitPath,
  decodeSlot,
  type Log,
  readSlots,
  versionRange,
} from "../../catalog/log/log.js";
import { loadVersion } from "../../catalog/log/replay.js";
import {
  isSegmentNeeded,
  isTrimmed,
  readHistory,
  readPack,
  segmentLength,
  segmentStart,
  trimmedBefore,
  writeHistory,
  writePack,
} from "../../catalog/log/segments.js";
import { type Snapshot, vacuumedSince } from "../../catalog/snapshot.js";
import type { StoredObject } from "../../store/store.js";

/** As JSON text inside a pack, a commit may be twice as long. */
const MAX_PACKED_BYTES = MAX_DOCUMENT_BYTES / 2 - 2 ** 20;

/**
 * The newest commits, a segment's worth, are never trimmed. So a reader of the latest snapshot
 * never needs a pack.
 */
export function trimTarget(log: Log, snapshot: Snapshot): number {
  if (isFormat1(snapshot.format)) return 0;
  const lastOld = Math.max(0, snapshot.version - segmentLength(log));
  return Math.max(trimmedBefore(snapshot), segmentStart(log, lastOld));
}

/**
 * Writes the histories and packs that replace old commits, and records that it has. It deletes
 * nothing. Returns a snapshot whose retained versions can all be read without those commits, so the
 * caller may delete them.
 */
export async function trimLog(catalog: Catalog, log: Log, start: Snapshot) {
  let snapshot = start;
  for (;;) {
    try {
      const boundary = await replaceSegments(log, snapshot);
      if (boundary === trimmedBefore(snapshot)) return { snapshot, boundary, latest: snapshot };
      const change = { operation: "trim", featureChanges: { trimmed_log: boundary } };
      const propose = (latest: Snapshot) => (trimmedBefore(latest) < boundary ? change : undefined);
      return { snapshot, boundary, latest: await catalog.commit(propose, start) };
    } catch (error) {
      if (!isDamage(error)) throw error;
      const latest = await catalog.commit(() => undefined, start);
      if (!vacuumedSince(snapshot, latest)) throw error;
      snapshot = latest;
    }
  }
}

/** Returns the version that it got to. */
async function replaceSegments(log: Log, snapshot: Snapshot): Promise<number> {
  const target = trimTarget(log, snapshot);
  if (target === 0) return 0;
  const pinned = [snapshot.oldestVersion, ...snapshot.tags.values()];
  for (const first of new Set(pinned.map((version) => segmentStart(log, version)))) {
    if (first > 0) await ensureCheckpoint(log, first);
  }
  let first = trimmedBefore(snapshot);
  while (first < target && (await replaceSegment(log, snapshot, first))) {
    first += segmentLength(log);
  }
  return first;
}

/**
 * Once earlier packs are deleted, this checkpoint is the only way to reach the snapshots of its
 * segment.
 */
async function ensureCheckpoint(log: Log, version: number): Promise<void> {
  const found = await readCheckpoint(log, version).catch((error) => {
    if (!isDamage(error)) throw error;
    return "damaged" as const;
  });
  if (found && found !== "damaged") return;
  const snapshot = await loadVersion(log, version);
  if (found) await log.store.delete([summaryKey("checkpoints", version)]);
  await writeCheckpoint(log, snapshot);
}

/**
 * False if the segment is too large for a pack. It is then left until no retained snapshot needs
 * it.
 */
async function replaceSegment(log: Log, snapshot: Snapshot, first: number): Promise<boolean> {
  const needsPack = isSegmentNeeded(log, first, snapshot);
  const versions = versionRange(first, first + segmentLength(log) - 1);
  const slots = (await isTrimmed(log, first)) ? undefined : await readSlots(log, versions);
  if (slots) {
    const commits = versions.map((version, i) => decodeSlot(log, version, slots[i]));
    const stray = commits.find(({ parentId }, i) => i > 0 && parentId !== commits[i - 1]!.id);
    if (stray) {
      throw damaged(commitPath(log, stray.version), `does not follow version ${stray.version - 1}`);
    }
    const bytes = slots.reduce((sum, slot) => sum + slot!.length, 0);
    if (needsPack && bytes > MAX_PACKED_BYTES) return false;
    // Write the pack first, because a reader that sees the history looks for the pack.
    if (needsPack) await writePack(log, snapshot, first, slots as Buffer[]);
    await writeHistory(log, snapshot, commits);
  }
  // Read both back, since they are about to be the only copies, and an earlier vacuum may have
  // written them.
  await readHistory(log, first, snapshot.format);
  if (needsPack) await readPack(log, first);
  return true;
}

/** The slots before `boundary`, whatever they hold, and the packs that no snapshot needs. */
export async function surplusLog(log: Log, snapshot: Snapshot, boundary: number) {
  const found: StoredObject[] = [];
  if (boundary === 0) return found;
  // Commit 0 stays, since it marks this location as an index and holds the index's id.
  for await (const object of log.store.list("log/", { after: commitKey(0) })) {
    const version = commitVersion(object.key);
    if (version === undefined) continue;
    if (version >= boundary) break;
    found.push(object);
  }
  for await (const object of log.store.list("packs/")) {
    const first = segmentVersion("packs", object.key);
    if (first !== undefined && !isSegmentNeeded(log, first, snapshot)) found.push(object);
  }
  return found;
}
