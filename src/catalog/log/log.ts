/** Reads and writes the numbered commits. */
import { randomUUID } from "node:crypto";
import pMap from "p-map";
import { invalidInput, messageOf, SpoolhouseError } from "../../errors.js";
import { ListingRefused, type Store, type StoredObject, WriteRefused } from "../../store/store.js";
import { formatBytes } from "../../wording.js";
import { type Commit, type CommitRecord, decodeCommit, encodeCommit, recordOf } from "../commit.js";
import { commitKey, commitVersion } from "../layout.js";
import type { Runtime } from "../runtime.js";
import { damaged, isDamage, MAX_DOCUMENT_BYTES } from "./document.js";
import type { Intervals, Log } from "./log-store.js";
import { isTrimmed, readHistory, readPack, segmentStart } from "./segments.js";
import { searchLastVersion } from "./unlisted.js";
import { retryWrite } from "./upload.js";

export type { Intervals, Log };

export const commitPath = (log: Log, version: number) =>
  `${log.store.location}/${commitKey(version)}`;

/** Both ends are included. */
export const versionRange = (first: number, last: number) =>
  Array.from({ length: Math.max(0, last - first + 1) }, (_, offset) => first + offset);

const READS_AT_ONCE = 16;
const SLOTS_PER_CHECK = 64;

/**
 * The bytes may be a stalled writer's commit that never counted. Trust them only after `isTrimmed`
 * returns false.
 */
export async function readSlot(log: Log, version: number): Promise<Buffer | undefined> {
  const bytes = await log.store.get(commitKey(version), { maxBytes: MAX_DOCUMENT_BYTES });
  return bytes && Buffer.from(bytes);
}

/** Some slots of one segment; undefined if it is trimmed. */
export async function readSlots(log: Log, versions: readonly number[]) {
  const read = (version: number) => readSlot(log, version);
  const slots = await pMap(versions, read, { concurrency: READS_AT_ONCE });
  return (await isTrimmed(log, versions[0]!)) ? undefined : slots;
}

export function decodeSlot(log: Log, version: number, bytes: Buffer | undefined): Commit {
  if (!bytes) throw damaged(commitPath(log, version), "is missing");
  return decodeCommit(bytes, commitPath(log, version), version, log.schemas);
}

/** In the order given. Only those that a retained snapshot needs are sure to be there. */
export const readCommits = (log: Log, versions: Iterable<number>) =>
  readEach(log, versions, (commit) => commit, readPack);

/** In the order given, however old. */
export const readRecords = (log: Log, versions: Iterable<number>) =>
  readEach(log, versions, recordOf, readHistory);

/** Makes a function that reads one record at a time, and each history only once. */
export function recordReader(log: Log): (version: number) => Promise<CommitRecord> {
  let history: { first: number; at: (version: number) => CommitRecord } | undefined;
  return async (version) => {
    const first = segmentStart(log, version);
    if (history?.first !== first) {
      const slots = await readSlots(log, [version]);
      if (slots) return recordOf(decodeSlot(log, version, slots[0]));
      history = { first, at: await readHistory(log, first) };
    }
    return history.at(version);
  };
}

export const readRecord = (log: Log, version: number) => recordReader(log)(version);

async function* readEach<T>(
  log: Log,
  versions: Iterable<number>,
  fromCommit: (commit: Commit) => T,
  readSegment: (log: Log, first: number) => Promise<(version: number) => T>,
): AsyncIterable<T> {
  let segment: { first: number; at: (version: number) => T } | undefined;
  for (const group of groupsOf(log, versions)) {
    const first = segmentStart(log, group[0]!);
    if (segment?.first !== first) {
      // Next to a trimmed segment the slots have probably been deleted too, so do not try them
      // first.
      const slots =
        segment && (await isTrimmed(log, first)) ? undefined : await readSlots(log, group);
      if (slots) {
        segment = undefined;
        for (const [i, version] of group.entries())
          yield fromCommit(decodeSlot(log, version, slots[i]));
        continue;
      }
      segment = { first, at: await readSegment(log, first) };
    }
    for (const version of group) yield segment.at(version);
  }
}

/** Groups consecutive versions that are in the same segment. */
function* groupsOf(log: Log, versions: Iterable<number>): Iterable<number[]> {
  const group: number[] = [];
  for (const version of versions) {
    const isApart = segmentStart(log, group[0] ?? version) !== segmentStart(log, version);
    if (isApart || group.length === SLOTS_PER_CHECK) yield group.splice(0);
    group.push(version);
  }
  if (group.length > 0) yield group;
}

/** The first and last commit of a listing. A stamp changes when its object is made anew. */
export interface LogListing {
  last: number;
  firstStamp: string;
  lastStamp: string;
  /** The store refused a listing, so the commits were asked for by name. */
  isUnlisted?: boolean;
}

const stampOf = ({ key, size, mtimeNs }: StoredObject) => `${key} ${size} ${mtimeNs}`;

/**
 * Lists the commits from `first` on. Listing, unlike asking for one commit after another, sees past
 * a hole, so a lost commit cannot pass for the end of the log.
 */
export async function listLog(log: Log, first: number): Promise<LogListing | undefined> {
  try {
    return await listCommits(log, first);
  } catch (error) {
    if (!(error instanceof ListingRefused)) throw error;
  }
  const last = await searchLastVersion(log, first);
  if (last === first && !(await log.store.has(commitKey(first)))) return undefined;
  // Random stamps equal no earlier stamp, which forces the commit to be read again.
  const stamps = { firstStamp: randomUUID(), lastStamp: randomUUID() };
  return { last, ...stamps, isUnlisted: true };
}

async function listCommits(log: Log, first: number): Promise<LogListing | undefined> {
  let listing: LogListing | undefined;
  for await (const object of log.store.list("log/", { after: commitKey(first).slice(0, -1) })) {
    const last = commitVersion(object.key);
    if (last === undefined) continue;
    const lastStamp = stampOf(object);
    listing = { last, firstStamp: listing?.firstStamp ?? lastStamp, lastStamp };
  }
  return listing;
}

/**
 * Whether a commit that we once read has gone, or another is in its slot. That means that the index
 * was deleted, or restored from a backup. A commit that is only damaged does not count as replaced.
 */
export async function isReplaced(log: Log, { version, id }: { version: number; id: string }) {
  const text = await readSlot(log, version);
  // Searching for the id is far quicker than decoding, and no earlier commit can hold it.
  if (text?.includes(`"${id}"`)) return false;
  if (await isTrimmed(log, version)) return (await readRecord(log, version)).id !== id;
  if (!text) return true;
  try {
    decodeSlot(log, version, text);
    return true;
  } catch (error) {
    return !isDamage(error);
  }
}

export const indexReplaced = ({ location }: Store) =>
  new SpoolhouseError(
    "conflict",
    `The index at ${location} was deleted or replaced while this ran. Nothing was changed; try again.`,
  );

/**
 * Writes the commit to its slot. Returns it as readers will see it, or undefined if another writer
 * got there first.
 */
export async function publish(
  log: Log,
  runtime: Runtime,
  commit: Commit,
): Promise<Commit | undefined> {
  const { version, id, parentId } = commit;
  const bytes = encodeCommit(commit);
  if (bytes.length > MAX_DOCUMENT_BYTES) {
    throw invalidInput(
      `A commit holds at most ${formatBytes(MAX_DOCUMENT_BYTES)}. Split the work.`,
    );
  }
  // Decode the bytes before writing them, because a malformed commit would stay in the log for
  // good.
  const written = decodeCommit(bytes, commitPath(log, version), version, log.schemas);
  let outcome: "landed" | "lost" | "orphaned";
  try {
    // A write with an unknown outcome may have landed. So send the same bytes to the same slot
    // until we know whose commit it holds.
    outcome = await retryWrite(runtime, async () => {
      const isCreated = await log.store.create(commitKey(version), bytes);
      if (!isCreated && !(await holds(log, commit))) return "lost";
      const [mayBeRefilled, isOrphan] = await Promise.all([
        isTrimmed(log, version),
        parentId !== undefined && isReplaced(log, { version: version - 1, id: parentId }),
      ]);
      // The slot may have been free only because vacuum emptied it. The segment's history says
      // which commit really had it.
      if (mayBeRefilled && !(await holds(log, commit))) return "lost";
      return isOrphan ? "orphaned" : "landed";
    });
  } catch (cause) {
    if (cause instanceof WriteRefused) throw cause;
    throw new SpoolhouseError(
      "unknown-outcome",
      `It is unknown whether commit ${id} landed as version ${version}: ${messageOf(cause)} ` +
        "Look for it with `spoolhouse log`. An append with --id is safe to repeat.",
      { cause },
    );
  }
  if (outcome !== "orphaned") return outcome === "landed" ? written : undefined;
  // No writer can build on a commit without its parent, and it would block the index that is there now.
  if ((await readSlot(log, version))?.equals(bytes)) await log.store.delete([commitKey(version)]);
  throw indexReplaced(log.store);
}

/** Whether the commit that has this version is our own, written by an earlier try. */
async function holds(log: Log, { version, id }: Commit): Promise<boolean> {
  try {
    return (await readRecord(log, version)).id === id;
  } catch (error) {
    // If this release cannot read the commit, then another writer wrote it.
    if (error instanceof SpoolhouseError && error.code === "unsupported") return false;
    throw error;
  }
}
