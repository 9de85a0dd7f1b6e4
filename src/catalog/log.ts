/** Reads and writes the numbered commits. None of an index's own is ever changed or deleted. */
import { randomUUID } from "node:crypto";
import { pMapIterable } from "p-map";
import { invalidInput, messageOf, SpoolhouseError } from "../errors.js";
import { ListingRefused, type Store, type StoredObject, WriteRefused } from "../store/store.js";
import { formatBytes } from "../wording.js";
import { type Commit, decodeCommit, encodeCommit } from "./commit.js";
import { damaged, isDamage, MAX_DOCUMENT_BYTES } from "./document.js";
import { commitKey, commitVersion } from "./layout.js";
import type { KnownSchemas } from "./part-entries.js";
import type { Runtime } from "./runtime.js";
import { searchLastVersion } from "./unlisted.js";
import { retryWrite } from "./upload.js";

export interface Log {
  store: Store;
  schemas: KnownSchemas;
}

export const commitPath = (log: Log, version: number) =>
  `${log.store.location}/${commitKey(version)}`;

/** Both ends are included. */
export const versionRange = (first: number, last: number) =>
  Array.from({ length: Math.max(0, last - first + 1) }, (_, offset) => first + offset);

export async function readCommit(log: Log, version: number): Promise<Commit> {
  const path = commitPath(log, version);
  const bytes = await log.store.get(commitKey(version), { maxBytes: MAX_DOCUMENT_BYTES });
  if (!bytes) throw damaged(path, "is missing");
  return decodeCommit(Buffer.from(bytes), path, version, log.schemas);
}

/** Fetches in parallel, and yields in the order given. */
export function readCommits(log: Log, versions: Iterable<number>): AsyncIterable<Commit> {
  return pMapIterable(versions, (version) => readCommit(log, version), { concurrency: 16 });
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
  const last = await searchLastVersion(log.store, first);
  if (last === first && !(await log.store.has(commitKey(first)))) return undefined;
  // Stamps that match no other have the commit read again.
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
 * Whether a commit that we once saw is gone, or another has its place: the index was then deleted,
 * or restored from a backup. One that is merely damaged still holds its place.
 */
export async function isReplaced(log: Log, { version, id }: { version: number; id: string }) {
  const bytes = await log.store.get(commitKey(version), { maxBytes: MAX_DOCUMENT_BYTES });
  if (!bytes) return true;
  const text = Buffer.from(bytes);
  // Searching for the id is far quicker than decoding, and no earlier commit can hold it.
  if (text.includes(`"${id}"`)) return false;
  try {
    decodeCommit(text, commitPath(log, version), version, log.schemas);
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

/** The commit as readers will see it if it took its slot; undefined if a rival's did. */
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
  // Reading it back first keeps a malformed commit, which would be there for good, out of the log.
  const written = decodeCommit(bytes, commitPath(log, version), version, log.schemas);
  let outcome: "landed" | "lost" | "orphaned";
  try {
    // Until the slot is known to hold a rival's commit, only these bytes go to only this slot.
    outcome = await retryWrite(runtime, async () => {
      const isOurs =
        (await log.store.create(commitKey(version), bytes)) || (await holds(log, commit));
      if (!isOurs) return "lost";
      const parent = parentId !== undefined && { version: version - 1, id: parentId };
      return parent && (await isReplaced(log, parent)) ? "orphaned" : "landed";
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
  const found = await log.store.get(commitKey(version), { maxBytes: MAX_DOCUMENT_BYTES });
  if (found && bytes.equals(found)) await log.store.delete([commitKey(version)]);
  throw indexReplaced(log.store);
}

/** Whether a slot that is taken holds this commit, from an earlier try. */
async function holds(log: Log, { version, id }: Commit): Promise<boolean> {
  try {
    return (await readCommit(log, version)).id === id;
  } catch (error) {
    // Only a rival can have written what this release does not read.
    if (error instanceof SpoolhouseError && error.code === "unsupported") return false;
    throw error;
  }
}
