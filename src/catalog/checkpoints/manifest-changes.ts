/** Turns a change of parts into a change of the log's entries, some of which are manifests. */

import pMap from "p-map";
import { compatibleGroups, mergedSummary } from "../../encode/merged-summary.js";
import { boundsOf, schemaOf } from "../../encode/schema.js";
import type { PartEntry } from "../../encode/summary.js";
import { groupBy } from "../../model/group-by.js";
import { TIME_MIN_KEY } from "../../model/keys.js";
import { PART_ROWS } from "../../model/limits.js";
import { compareValues } from "../../model/text-order.js";
import { TIME_MAX } from "../../model/time.js";
import type { Change } from "../commit.js";
import { featuresOfEntries } from "../features/index.js";
import { holdsProduct } from "../features/products.js";
import { isManifest, partKey } from "../layout.js";
import { sha256 } from "../log/document.js";
import type { Log } from "../log/log.js";
import { upload } from "../log/upload.js";
import { latestOf, type Runtime, randomId } from "../runtime.js";
import { isCutOff, type Snapshot } from "../snapshot.js";
import { encodeManifest, partsIn, withPartsOf } from "./manifests.js";

const MANIFEST_PARTS = 64;
const WRITES_AT_ONCE = 8;

function startOf(part: PartEntry): bigint {
  const column = schemaOf(part).get(TIME_MIN_KEY);
  return ((column && boundsOf(part, column))?.[0] ?? TIME_MAX) as bigint;
}

/**
 * No manifest is made until there are parts enough for two, so that an index of modest size has
 * none.
 */
function newManifests(log: Log, entries: readonly PartEntry[]): PartEntry[][] {
  const size = log.intervals?.manifest ?? MANIFEST_PARTS;
  if (entries.length < size) return [];
  const loose = entries.filter((one) => !isManifest(one) && !holdsProduct(one));
  const least = entries.some(isManifest) ? size : 2 * size;
  // Small parts are kept apart, so that compacting them rewrites no manifest of large ones.
  return groupBy(loose, ({ full, rows }) => String(full || rows * 2 >= PART_ROWS))
    .filter((alike) => alike.length >= least)
    .flatMap((alike) => inGroupsOf(size, alike));
}

/** In order of time. The parts that do not fill a group are left out. */
function inGroupsOf(size: number, parts: readonly PartEntry[]): PartEntry[][] {
  const inOrder = parts
    .map((part) => ({ part, start: startOf(part) }))
    .sort((a, b) => compareValues(a.start, b.start))
    .map(({ part }) => part);
  return compatibleGroups(inOrder).flatMap((group) =>
    Array.from({ length: Math.floor(group.length / size) }, (_, i) =>
      group.slice(i * size, (i + 1) * size),
    ),
  );
}

async function storeManifest(log: Log, runtime: Runtime, snapshot: Snapshot, parts: PartEntry[]) {
  const bytes = encodeManifest(parts, snapshot.format);
  const createdNs = latestOf(runtime.now(), snapshot.timeNs + 1n);
  const file = partKey("manifests", createdNs, randomId(runtime));
  await upload(log.store, runtime, file, bytes);
  return {
    file,
    bytes: bytes.length,
    sha256: sha256(bytes),
    ...mergedSummary(parts),
  };
}

/** `snapshot` is an outline. A manifest that loses a part is replaced by one of the rest. */
export async function withManifests(
  log: Log,
  runtime: Runtime,
  snapshot: Snapshot,
  change: Change,
): Promise<Change> {
  const { addParts = [], removeParts = [] } = change;
  // The commit must refuse a part that vacuum may have deleted, and cannot see one inside a
  // manifest.
  const isRefused = addParts.some(({ file }) => isCutOff(file, snapshot));
  if (addParts.length + removeParts.length === 0 || isRefused) return change;

  const removed = new Set(removeParts);
  const isLeft = ({ file }: PartEntry) => !removed.has(file);
  const remainders: PartEntry[][] = [];
  if (snapshot.parts.filter(isLeft).length + removed.size > snapshot.parts.length) {
    await withPartsOf(log, snapshot.parts);
    for (const manifest of snapshot.parts.filter(isManifest)) {
      const parts = await partsIn(log, manifest);
      const left = parts.filter(({ file }) => !removed.delete(file));
      if (left.length < parts.length) removed.add(manifest.file);
      if (left.length < parts.length && left.length > 0) remainders.push(left);
    }
  }
  const groups = newManifests(log, [...snapshot.parts.filter(isLeft), ...addParts]);
  const moved = new Set(groups.flat());
  for (const part of snapshot.parts) if (moved.has(part)) removed.add(part.file);
  const store = (parts: PartEntry[]) => storeManifest(log, runtime, snapshot, parts);
  const manifests = await pMap([...remainders, ...groups], store, { concurrency: WRITES_AT_ONCE });
  const features = new Set(change.features);
  if (manifests.length > 0) features.add("manifests");
  for (const name of featuresOfEntries([...moved])) features.add(name);
  return {
    ...change,
    features: [...features],
    addParts: [...manifests, ...addParts.filter((part) => !moved.has(part))],
    removeParts: [...removed],
  };
}
