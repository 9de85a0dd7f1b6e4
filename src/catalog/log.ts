/** Reads and writes the numbered commits. None is ever changed or deleted. */
import { pMapIterable } from "p-map";
import { invalidInput, messageOf, SpoolhouseError } from "../errors.js";
import { type Store, WriteRefused } from "../store/store.js";
import { formatBytes } from "../wording.js";
import { type Commit, decodeCommit, encodeCommit } from "./commit.js";
import { damaged, type KnownSchemas, MAX_DOCUMENT_BYTES } from "./document.js";
import { commitKey, commitVersion } from "./layout.js";
import type { Runtime } from "./runtime.js";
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

/**
 * The highest version listed, from `first` on. Listing, unlike asking for one commit after another,
 * sees past a hole, so a lost commit cannot pass for the end of the log.
 */
export async function lastVersion(log: Log, first: number): Promise<number | undefined> {
  let last: number | undefined;
  const after = commitKey(first).slice(0, -1);
  for await (const { key } of log.store.list("log/", { after })) last = commitVersion(key) ?? last;
  return last;
}

/** The commit as readers will see it if it took its slot; undefined if a rival's did. */
export async function publish(
  log: Log,
  runtime: Runtime,
  commit: Commit,
): Promise<Commit | undefined> {
  const { version, id } = commit;
  const bytes = encodeCommit(commit);
  if (bytes.length > MAX_DOCUMENT_BYTES) {
    throw invalidInput(
      `A commit holds at most ${formatBytes(MAX_DOCUMENT_BYTES)}. Split the work.`,
    );
  }
  // Reading it back first keeps a malformed commit, which would be there for good, out of the log.
  const written = decodeCommit(bytes, commitPath(log, version), version, log.schemas);
  try {
    // Until the slot is known to hold a rival's commit, only these bytes go to only this slot.
    return await retryWrite(runtime, async () => {
      if (await log.store.create(commitKey(version), bytes)) return written;
      return (await readCommit(log, version)).id === id ? written : undefined;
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
}
