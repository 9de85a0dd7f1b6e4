/** Which files the snapshots that may still be read need. */
import { messageOf, SpoolhouseError } from "../errors.js";
import { openManifests, withPartsOf } from "./checkpoints/manifests.js";
import { addedFiles } from "./commit.js";
import { GEOMETRY_KEY, PART_KEY } from "./layout.js";
import { type Log, readCommits, versionRange } from "./log/log.js";
import { loadLatest, loadVersion } from "./log/replay.js";
import { filesOf, isCutOff, type Snapshot } from "./snapshot.js";

/**
 * Makes a function that takes out of `garbage` every file of the snapshots from `oldest` to the one
 * given, and of the tagged ones. Called again after a lost race, it reads only what is new.
 */
export function markReachable(
  log: Log,
  garbage: Set<string> | Map<string, unknown>,
  oldestWanted: number,
) {
  const sparedSnapshots = new Set<number>();
  let sparedThrough = oldestWanted;
  return async (latest: Snapshot): Promise<void> => {
    // Another vacuum may have kept less history, and already trimmed the older commits.
    const oldest = Math.max(oldestWanted, latest.oldestVersion);
    const spare = (files: string[]) => {
      for (const file of files) garbage.delete(file);
    };
    spare(filesOf(await openManifests(log, latest)));
    for (const version of [oldest, ...latest.tags.values()]) {
      if (garbage.size === 0 || version > oldest || sparedSnapshots.has(version)) continue;
      spare(filesOf(await openManifests(log, await loadVersion(log, version))));
      sparedSnapshots.add(version);
    }
    if (garbage.size === 0) return;
    const unread = versionRange(Math.max(sparedThrough, oldest) + 1, latest.version);
    for await (const commit of readCommits(log, unread)) {
      spare(addedFiles(commit));
      spare((await withPartsOf(log, commit.addParts)).map(({ file }) => file));
    }
    sparedThrough = latest.version;
  };
}

/** A read failed because its snapshot was too old to keep, and vacuum deleted one of its parts. */
export class OvertakenByVacuum extends SpoolhouseError {}

const NAMES_PART = new RegExp(
  [PART_KEY, GEOMETRY_KEY].map(({ source }) => source.slice(1, -1)).join("|"),
);

/** Undefined unless the error names a part that vacuum was free to delete. */
export async function blameVacuum(log: Log, cause: unknown): Promise<Error | undefined> {
  const message = messageOf(cause).replaceAll("\\", "/");
  const file = NAMES_PART.exec(message)?.[0];
  if (file === undefined) return undefined;
  const latest = (await loadLatest(log))?.snapshot;
  if (!latest || !isCutOff(file, latest)) return undefined;
  const garbage = new Set([file]);
  await markReachable(log, garbage, latest.oldestVersion)(latest);
  if (garbage.size === 0) return undefined;
  return new OvertakenByVacuum(
    "conflict",
    `A vacuum of ${log.store.location} removed the snapshot that was being read. Nothing is ` +
      "damaged; try again, and give vacuum a --keep that is longer than the slowest query.",
    { cause },
  );
}
