/** Replays the whole log, going on past damage, and checks each summary. */
import pMap, { pMapIterable } from "p-map";
import { encodeCheckpoint, readCheckpoint } from "../../catalog/checkpoints/checkpoint.js";
import { readKeyTable } from "../../catalog/checkpoints/key-table.js";
import { readLedger } from "../../catalog/checkpoints/ledger.js";
import { summaryVersions } from "../../catalog/checkpoints/log-summary.js";
import type { Commit } from "../../catalog/commit.js";
import { commitKey, type SummaryFolder, segmentKey, summaryKey } from "../../catalog/layout.js";
import { isDamage } from "../../catalog/log/document.js";
import { decodeSlot, type Log, listLog, readSlot, versionRange } from "../../catalog/log/log.js";
import { loadLatest } from "../../catalog/log/replay.js";
import {
  isSegmentNeeded,
  isTrimmed,
  MissingSegment,
  readHistory,
  readPack,
  segmentLength,
  trimmedBefore,
} from "../../catalog/log/segments.js";
import {
  applyCommit,
  BEFORE_CREATION,
  type Snapshot,
  validateCommit,
} from "../../catalog/snapshot.js";
import type { PartEntry } from "../../encode/summary.js";
import { messageOf } from "../../errors.js";
import { ListingRefused } from "../../store/store.js";
import { auditManifests } from "./manifests.js";

export interface Damage {
  /** The object's key in the index. */
  file: string;
  /** What is wrong with it, as in "is missing". */
  fault: string;
}

export interface LogAudit {
  latest: Snapshot;
  /** The parts and files of retractions, in every snapshot that may still be read. */
  needed: PartEntry[];
  /** The files of the manifests in those snapshots. */
  manifests: string[];
  damage: Damage[];
}

/** The first and last version that list a part. */
interface Life {
  part: PartEntry;
  first: number;
  last: number;
}

const READS_AT_ONCE = 16;

export async function auditLog(log: Log): Promise<LogAudit> {
  const damage: Damage[] = [];
  const noting = notingIn(log, damage);

  // Summaries are listed first, so that the commit of each must be in the log.
  const checkpoints = await versionsIn(log, "checkpoints");
  const ledgers = await versionsIn(log, "ledgers");
  const [newestCheckpoint = 0] = checkpoints;
  const listing = await listLog(log, 0);
  const last = Math.max(listing?.last ?? 0, newestCheckpoint);
  for (const version of ledgers) {
    await noting(summaryKey("ledgers", version), readLedger(log, version));
  }
  // Only writers need these, so they are not searched for where nothing can be listed.
  for (const version of listing?.isUnlisted ? [] : await versionsIn(log, "keys")) {
    await noting(summaryKey("keys", version), readKeyTable(log, version));
  }

  const known = await latestIfReadable(log);
  const lives = new Map<string, Life>();
  const unpacked = new Set<number>();
  let latest = BEFORE_CREATION;
  // After a damaged commit, or one that vacuum has removed, the replayed snapshot may be wrong
  // until the next checkpoint.
  let isExact = true;
  const readEach = (version: number) =>
    noting(summaryKey("checkpoints", version), readCheckpoint(log, version));
  const inOrder = pMapIterable([...checkpoints].reverse(), readEach, {
    concurrency: READS_AT_ONCE,
  })[Symbol.asyncIterator]();
  for (let first = 0; first <= last; first += segmentLength(log)) {
    const versions = versionRange(first, Math.min(last, first + segmentLength(log) - 1));
    const commits = await auditSegment(log, versions, first < trimmedBefore(known), damage);
    if (!commits) unpacked.add(first);
    for (const version of versions) {
      const commit = commits?.[version - first];
      const checkpoint = checkpoints.has(version) ? (await inOrder.next()).value : undefined;
      const fault: string | undefined =
        commit && isExact ? validateCommit(commit, latest) : undefined;
      if (fault) damage.push({ file: commitKey(version), fault: fault });
      isExact &&= commit !== undefined && !fault;
      latest = commit ? applyCommit(latest, commit) : { ...latest, version };
      if (checkpoint && !isExact) [latest, isExact] = [checkpoint, true];
      else if (checkpoint && contentOf(checkpoint) !== contentOf(latest)) {
        damage.push({ file: summaryKey("checkpoints", version), fault: "disagrees with the log" });
      }
      if (isExact) recordLives(lives, latest);
      // A file that a repair dropped is known to be lost, so it is not reported again for earlier
      // snapshots.
      if (commit?.operation === "repair") {
        for (const file of [...commit.removeParts, ...commit.removeRetractions]) lives.delete(file);
      }
    }
  }
  // A vacuum that ran meanwhile was right to delete what only older snapshots needed.
  const now = unpacked.size > 0 ? await latestIfReadable(log, latest) : latest;
  for (const first of unpacked) {
    const next = first + segmentLength(log);
    const file = isSegmentNeeded(log, first, now)
      ? segmentKey("packs", first)
      : isSegmentNeeded(log, next, now) && summaryKey("checkpoints", next);
    if (file && !(await log.store.has(file))) damage.push({ file, fault: "is missing" });
  }
  recordLives(lives, latest);
  const needed = [...lives.values()].filter((life) => isNeeded(life, latest));
  const entries = needed.map(({ part }) => part);
  const lists = await auditManifests(log, entries, noting);
  const opened = (some: readonly PartEntry[]) => some.flatMap((one) => lists.get(one.file) ?? one);
  const byFile = (some: readonly PartEntry[]) => new Map(some.map((part) => [part.file, part]));
  const parts = opened(latest.parts);
  const once = byFile(parts);
  for (const part of parts) {
    if (once.get(part.file) !== part) damage.push({ file: part.file, fault: "is listed twice" });
  }
  return {
    latest: { ...latest, parts, outline: latest },
    needed: [...byFile(opened(entries)).values()],
    manifests: [...lists.keys()],
    damage,
  };
}

const notingIn = (log: Log, damage: Damage[]) =>
  async function noting<T>(file: string, reading: Promise<T>): Promise<T | undefined> {
    try {
      return await reading;
    } catch (error) {
      if (!isDamage(error)) throw error;
      damage.push({ file, fault: faultIn(messageOf(error), `${log.store.location}/${file} `) });
      return undefined;
    }
  };

const latestIfReadable = async (log: Log, otherwise = BEFORE_CREATION) =>
  (await notingIn(log, [])("", loadLatest(log)))?.snapshot ?? otherwise;

/** Its commits, with a gap for each that is damaged. Undefined if it is trimmed, and has no pack. */
async function auditSegment(
  log: Log,
  versions: number[],
  isKnownTrimmed: boolean,
  damage: Damage[],
): Promise<(Commit | undefined)[] | undefined> {
  const first = versions[0]!;
  if (!isKnownTrimmed) {
    const found: Damage[] = [];
    const read = (version: number) => {
      const reading = readSlot(log, version).then((bytes) => decodeSlot(log, version, bytes));
      return notingIn(log, found)(commitKey(version), reading);
    };
    const commits = await pMap(versions, read, { concurrency: READS_AT_ONCE });
    if (!(await isTrimmed(log, first))) {
      damage.push(...found);
      return commits;
    }
  }
  const noting = notingIn(log, damage);
  const recordAt = await noting(segmentKey("history", first), readHistory(log, first));
  const unpacking = readPack(log, first).then(
    (commitAt) => versions.map(commitAt),
    (error) => (error instanceof MissingSegment ? undefined : Promise.reject(error)),
  );
  const commits = await noting(segmentKey("packs", first), unpacking);
  if (recordAt && commits?.some(({ version, id }) => recordAt(version).id !== id)) {
    damage.push({ file: segmentKey("history", first), fault: "disagrees with its pack" });
  }
  return commits;
}

/** `full` is only a hint to compactors, and the first release left it out of checkpoints. */
function contentOf(snapshot: Snapshot): string {
  const withoutHints = (parts: readonly PartEntry[]) => parts.map(({ full: _, ...part }) => part);
  const [parts, retractions] = [withoutHints(snapshot.parts), withoutHints(snapshot.retractions)];
  return encodeCheckpoint({ ...snapshot, parts, retractions });
}

/** An error's message, without the path before the fault and the advice after it. */
const faultIn = (message: string, path: string) => message.replace(path, "").split(/\.( |$)/)[0]!;

/** Newest first. */
async function versionsIn(log: Log, folder: SummaryFolder, atMost?: number): Promise<Set<number>> {
  const versions = new Set<number>();
  try {
    for await (const each of summaryVersions(log.store, folder, { atMost })) versions.add(each);
    return versions;
  } catch (error) {
    if (!(error instanceof ListingRefused)) throw error;
    return versionsIn(log, folder, (await listLog(log, 0))?.last ?? 0);
  }
}

function recordLives(lives: Map<string, Life>, { version, parts, retractions }: Snapshot): void {
  for (const part of [...parts, ...retractions]) {
    const life = lives.get(part.file);
    if (life) life.last = version;
    else lives.set(part.file, { part, first: version, last: version });
  }
}

const isNeeded = ({ first, last }: Life, { oldestVersion, tags }: Snapshot) =>
  last >= oldestVersion || [...tags.values()].some((tag) => first <= tag && tag <= last);
