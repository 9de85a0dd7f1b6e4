/**
 * A manifest lists many parts, and stands for them in the log under a summary of them all. So a
 * checkpoint stays small, and a query opens only the manifests that may match. See spec/manifests.md.
 */
import pMap from "p-map";
import type { PartEntry } from "../../encode/summary.js";
import type { Format } from "../format.js";
import { isManifest } from "../layout.js";
import { damaged, MAX_DOCUMENT_BYTES, sha256 } from "../log/document.js";
import { fields, fromJson } from "../log/json-schema.js";
import type { Log } from "../log/log.js";
import { columnListsSchema, partPacker, partsSchema, partUnpacker } from "../part-entries.js";
import { outlineOf, type Snapshot } from "../snapshot.js";

const READS_AT_ONCE = 16;

const manifestSchema = fields({ schemas: columnListsSchema, parts: partsSchema });

export function encodeManifest(parts: readonly PartEntry[], format: Format): Buffer {
  const { schemas, pack } = partPacker(format);
  return Buffer.from(JSON.stringify(manifestSchema.toJson({ parts: pack(parts), schemas })));
}

function jsonOf(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(Buffer.from(bytes).toString());
  } catch {
    return undefined;
  }
}

export async function readManifest(log: Log, entry: PartEntry): Promise<PartEntry[]> {
  const path = `${log.store.location}/${entry.file}`;
  const bytes = await log.store.get(entry.file, { maxBytes: MAX_DOCUMENT_BYTES });
  if (!bytes) throw damaged(path, "is missing");
  if (sha256(bytes) !== entry.sha256) throw damaged(path, "does not match its checksum");
  const document = fromJson(manifestSchema, jsonOf(bytes));
  if (!("value" in document) || document.value.parts.some(isManifest)) {
    throw damaged(path, "is not a list of parts");
  }
  const { schemas, parts } = document.value;
  return partUnpacker(schemas, log.schemas, path)(parts);
}

/** A manifest never changes, so its parts are kept for as long as some snapshot has its entry. */
const opened = new WeakMap<PartEntry, Promise<PartEntry[]>>();

export function partsIn(log: Log, manifest: PartEntry): Promise<PartEntry[]> {
  if (!opened.has(manifest)) {
    const reading = readManifest(log, manifest);
    opened.set(manifest, reading);
    reading.catch(() => opened.delete(manifest));
  }
  return opened.get(manifest)!;
}

/** The entries, with each of these manifests among them replaced by its parts. */
export async function withPartsOf(
  log: Log,
  entries: readonly PartEntry[],
  manifests = entries.filter(isManifest),
): Promise<readonly PartEntry[]> {
  if (manifests.length === 0) return entries;
  const lists = await pMap(manifests, async (one) => [one, await partsIn(log, one)] as const, {
    concurrency: READS_AT_ONCE,
  });
  const byManifest = new Map(lists);
  return entries.flatMap((entry) => byManifest.get(entry) ?? entry);
}

/** Readers cache their work by snapshot object, so one outline must always give the same object. */
const wholeSnapshots = new WeakMap<Snapshot, Snapshot>();

/** The snapshot with these manifests, by default all, replaced by their parts. */
export async function openManifests(
  log: Log,
  snapshot: Snapshot,
  manifests?: PartEntry[],
): Promise<Snapshot> {
  const known = manifests ? undefined : wholeSnapshots.get(snapshot);
  if (known) return known;
  const parts = await withPartsOf(log, snapshot.parts, manifests);
  if (parts === snapshot.parts) return snapshot;
  const open = { ...snapshot, parts, outline: outlineOf(snapshot) };
  if (!manifests) wholeSnapshots.set(snapshot, open);
  return open;
}

/** The snapshot without its unread manifests, for work that is known not to concern their parts. */
export function withoutManifests(snapshot: Snapshot): Snapshot {
  if (!snapshot.parts.some(isManifest)) return snapshot;
  const parts = snapshot.parts.filter((part) => !isManifest(part));
  return { ...snapshot, parts, outline: outlineOf(snapshot) };
}
