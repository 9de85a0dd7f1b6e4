/** Builds snapshots from a checkpoint and the commits after it. */
import { CHECKPOINT_INTERVAL, readCheckpoint } from "./checkpoint.js";
import { damaged } from "./document.js";
import { commitKey, commitVersion } from "./layout.js";
import { commitPath, type Log, lastVersion, readCommits, versionRange } from "./log.js";
import { newestDigest } from "./log-summary.js";
import { applyCommit, BEFORE_CREATION, type Snapshot, validateCommit } from "./snapshot.js";

/** Undefined if there is no index here. `replayed` counts the commits past the checkpoint. */
export async function loadLatest(
  log: Log,
): Promise<{ snapshot: Snapshot; replayed: number } | undefined> {
  const base = await nearestCheckpoint(log, BEFORE_CREATION);
  if (base === BEFORE_CREATION && !(await hasFirstCommits(log))) return undefined;
  const snapshot = await replay(log, base, await lastVersionSince(log, base));
  return { snapshot, replayed: snapshot.version - base.version };
}

export async function catchUp(log: Log, known: Snapshot): Promise<Snapshot> {
  return loadVersion(log, await lastVersionSince(log, known), known);
}

/** `known` is an earlier snapshot to start from, unless a checkpoint is much nearer. */
export async function loadVersion(
  log: Log,
  version: number,
  known = BEFORE_CREATION,
): Promise<Snapshot> {
  const isFar = version - known.version > CHECKPOINT_INTERVAL;
  return replay(log, isFar ? await nearestCheckpoint(log, known, version) : known, version);
}

async function replay(log: Log, base: Snapshot, version: number): Promise<Snapshot> {
  let snapshot = base;
  for await (const commit of readCommits(log, versionRange(base.version + 1, version))) {
    const objection = validateCommit(commit, snapshot);
    if (objection) throw damaged(commitPath(log, commit.version), objection);
    snapshot = applyCommit(snapshot, commit);
  }
  return snapshot;
}

async function nearestCheckpoint(log: Log, known: Snapshot, atMost?: number): Promise<Snapshot> {
  const read = (version: number) => readCheckpoint(log, version);
  const range = { after: known.version, atMost };
  return (await newestDigest(log.store, "checkpoints", range, read)) ?? known;
}

/** The listing includes `known` itself: if that is gone, then so may later commits be. */
async function lastVersionSince(log: Log, known: Snapshot): Promise<number> {
  const first = Math.max(known.version, 0);
  const last = await lastVersion(log, first);
  if (last === undefined) throw damaged(commitPath(log, first), "is missing");
  return last;
}

/** Looks in the log's first folder only, since an archive may have a large `log/` of its own. */
async function hasFirstCommits(log: Log): Promise<boolean> {
  const folder = commitKey(0).replace(/[^/]*$/, "");
  for await (const { key } of log.store.list(folder)) {
    if (commitVersion(key) !== undefined) return true;
  }
  return false;
}
