/** A tag names a snapshot, and keeps it from vacuum. */

import { type AsOf, checkRetained, parseAsOf, resolveAsOf } from "../catalog/as-of.js";
import type { Catalog } from "../catalog/catalog.js";
import type { Tag } from "../catalog/commit.js";
import { damaged } from "../catalog/log/document.js";
import { readRecords } from "../catalog/log/log.js";
import { loadVersion } from "../catalog/log/replay.js";
import { checkName } from "../catalog/names.js";
import { filesOf } from "../catalog/snapshot.js";
import { invalidInput } from "../errors.js";
import type { Nanoseconds } from "../model/record.js";
import { quoted } from "../wording.js";

/** On a full disk, vacuum deletes some files before the log says that their snapshots are gone. */
async function checkFilesRemain(catalog: Catalog, version: number): Promise<void> {
  const { store, log } = catalog;
  const live = new Set(filesOf(await catalog.withParts(catalog.lastSeen)));
  for (const file of filesOf(await catalog.withParts(await loadVersion(log, version)))) {
    if (live.has(file) || (await store.has(file))) continue;
    throw damaged(
      `${store.location}/${file}`,
      `is missing, so version ${version} cannot be tagged`,
    );
  }
}

/** Tags the latest snapshot, or the one that `asOf` names. A tag never moves. */
export async function createTag(catalog: Catalog, name: string, asOf?: AsOf): Promise<Tag> {
  checkName("a tag", name);
  if (parseAsOf(name) !== undefined) {
    throw invalidInput(`${quoted(name)} cannot be a tag, since it reads as a version or a time.`);
  }
  const start = await catalog.snapshot();
  const tag = { name, version: await resolveAsOf(catalog.log, start, asOf ?? start.version) };
  await catalog.commit(async (snapshot) => {
    await checkRetained(catalog.log, snapshot, tag.version);
    const pinned = snapshot.tags.get(name);
    if (pinned === undefined) {
      if (tag.version < snapshot.version) await checkFilesRemain(catalog, tag.version);
      return { operation: "create-tag", addTags: [tag] };
    }
    if (pinned === tag.version) return undefined;
    throw invalidInput(
      `The tag ${quoted(name)} already names version ${pinned}. Delete it, or choose another name.`,
    );
  }, start);
  return tag;
}

export async function deleteTag(catalog: Catalog, name: string): Promise<void> {
  await catalog.commit((snapshot) => {
    if (!snapshot.tags.has(name)) throw invalidInput(`There is no tag ${quoted(name)}.`);
    return { operation: "delete-tag", removeTags: [name] };
  });
}

/** In order of creation, each with the time of the snapshot that it names. */
export async function listTags(catalog: Catalog): Promise<(Tag & { timeNs: Nanoseconds })[]> {
  const { tags } = await catalog.snapshot();
  const times = new Map<number, Nanoseconds>();
  for await (const { version, timeNs } of readRecords(catalog.log, new Set(tags.values()))) {
    times.set(version, timeNs);
  }
  return [...tags].map(([name, version]) => ({ name, version, timeNs: times.get(version)! }));
}
