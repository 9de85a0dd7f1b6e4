/** A tag names a snapshot, and keeps it from vacuum. */

import { type AsOf, checkRetained, parseAsOf, resolveAsOf } from "../catalog/as-of.js";
import type { Catalog } from "../catalog/catalog.js";
import type { Tag } from "../catalog/commit.js";
import { readRecords } from "../catalog/log/log.js";
import { checkName } from "../catalog/names.js";
import { invalidInput } from "../errors.js";
import type { Nanoseconds } from "../model/record.js";
import { quoted } from "../wording.js";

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
    if (pinned === undefined) return { operation: "create-tag", addTags: [tag] };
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
