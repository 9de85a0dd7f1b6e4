/** Builds snapshots from a checkpoint and the commits after it. */
import { ListingRefused } from "../../store/store.js";
import { CHECKPOINT_INTERVAL, readCheckpoint } from "../checkpoints/checkpoint.js";
import { newestSummary } from "../checkpoints/log-summary.js";
import { commitKey, commitVersion } from "../layout.js";
import { applyCommit, BEFORE_CREATION, type Snapshot, validateCommit } from "../snapshot.js";
import { damaged } from "./document.js";
import {
  commitPath,
  isReplaced,
  type Log,
  type LogListing,
  listLog,
  readCommits,
  versionRange,
} from "./log.js";
import { MissingSegment } from "./segments.js";

/** The latest snapshot that a reader has seen. */
export interface LogEnd {
  snapshot: Snapshot;
  /** How its commit was listed. While that stays the same, the commit need not be read again. */
  stamp?: string;
  isUnlisted?: boolean | undefined;
}

/** Undefined if there is no index here. `replayed` counts the commits past the checkpoint. */
export const loadLatest = (log: Log) => despiteTrimming(() => loadEnd(log));

type Loaded = Promise<(LogEnd & { replayed: number }) | undefined>;

/**
 * Vacuum writes a later checkpoint before it deletes a pack. So if a second try fails too, the
 * index is really damaged.
 */
async function despiteTrimming<T>(load: () => Promise<T>): Promise<T> {
  for (let lastFailure = ""; ; ) {
    try {
      return await load();
    } catch (error) {
      if (!(error instanceof MissingSegment) || error.message === lastFailure) throw error;
      lastFailure = error.message;
    }
  }
}

async function loadEnd(log: Log): Loaded {
  try {
    return await loadListed(log);
  } catch (error) {
    if (!(error instanceof ListingRefused)) throw error;
  }
  // Without a listing, only the end of the log shows where to look for a checkpoint.
  const listing = (await log.store.has(commitKey(0))) && (await listLog(log, 0));
  if (!listing) return undefined;
  return { snapshot: await loadVersion(log, listing.last), isUnlisted: true, replayed: 0 };
}

async function loadListed(log: Log): Loaded {
  const base = await nearestCheckpoint(log, BEFORE_CREATION);
  if (base === BEFORE_CREATION && !(await hasFirstCommits(log))) return undefined;
  const { last, lastStamp } = await listSince(log, base);
  return {
    snapshot: await replay(log, base, last),
    stamp: lastStamp,
    replayed: last - base.version,
  };
}

/**
 * Undefined if the log no longer holds the known commit, which means that the index has been
 * replaced.
 */
export async function catchUp(log: Log, known: LogEnd): Promise<LogEnd | undefined> {
  const { last, firstStamp, lastStamp, isUnlisted } = await listSince(log, known.snapshot);
  const snapshot = await advanceTo(log, last, known.snapshot);
  // Jumping to a checkpoint skips the next commit, whose parent id would have shown that this is
  // still the same index.
  const isInDoubt = firstStamp !== known.stamp || isFar(known.snapshot, last);
  if (isInDoubt && (await isReplaced(log, known.snapshot))) return undefined;
  return { snapshot, stamp: lastStamp, isUnlisted };
}

const isFar = (known: Snapshot, version: number) => version - known.version > CHECKPOINT_INTERVAL;

export const loadVersion = (log: Log, version: number): Promise<Snapshot> =>
  despiteTrimming(async () =>
    replay(log, await nearestCheckpoint(log, BEFORE_CREATION, version), version),
  );

/** Starts from `known`, unless a checkpoint is much nearer. */
async function advanceTo(log: Log, version: number, known: Snapshot): Promise<Snapshot> {
  const base = isFar(known, version) ? await nearestCheckpoint(log, known, version) : known;
  return replay(log, base, version);
}

async function replay(log: Log, base: Snapshot, version: number): Promise<Snapshot> {
  let snapshot = base;
  for await (const commit of readCommits(log, versionRange(base.version + 1, version))) {
    const fault = validateCommit(commit, snapshot);
    if (fault) throw damaged(commitPath(log, commit.version), fault);
    snapshot = applyCommit(snapshot, commit);
  }
  return snapshot;
}

async function nearestCheckpoint(log: Log, known: Snapshot, atMost?: number): Promise<Snapshot> {
  const read = (version: number) => readCheckpoint(log, version);
  const range = { after: known.version, atMost };
  return (await newestSummary(log.store, "checkpoints", range, read)) ?? known;
}

/** List from `known` itself. If that commit has gone, later ones may have gone too. */
async function listSince(log: Log, known: Snapshot): Promise<LogListing> {
  const first = Math.max(known.version, 0);
  const listing = await listLog(log, first);
  if (!listing) throw damaged(commitPath(log, first), "is missing");
  return listing;
}

/** Looks in the log's first folder only, since an archive may have a large `log/` of its own. */
async function hasFirstCommits(log: Log): Promise<boolean> {
  const folder = commitKey(0).replace(/[^/]*$/, "");
  for await (const { key } of log.store.list(folder)) {
    if (commitVersion(key) !== undefined) return true;
  }
  return false;
}
