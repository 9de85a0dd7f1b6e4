import type { PartEntry } from "../encode/summary.js";
import type { Nanoseconds } from "../model/record.js";
import {
  damaged,
  HEADER,
  type KnownSchemas,
  parseDocument,
  partPacker,
  partsShape,
  partUnpacker,
  schemasShape,
  sha256,
} from "./document.js";
import { type SetDefinition, setFromJson, setShape, setToJson } from "./set-definition.js";
import { digits, fields, listOf, nullable, text, whole } from "./shape.js";

/** Patches written; patches cancelled by writing their source again; patches cancelled otherwise. */
export interface Counts {
  patches: number;
  replaced: number;
  removed: number;
}

export interface Tag {
  name: string;
  version: number;
}

export interface Commit {
  version: number;
  /** Random, so that a writer can tell its own commit from a rival's. */
  id: string;
  parentId?: string;
  timeNs: Nanoseconds;
  /** The name and release of the program that wrote it. */
  writer: string;
  /** For people. It has no effect on how the commit is read. */
  operation: string;
  counts: Counts;
  /** The `--id` of an append. */
  key?: string;
  archiveRoot?: string;
  addParts: readonly PartEntry[];
  addRetractions: readonly PartEntry[];
  /** By `file`. */
  removeParts: readonly string[];
  removeRetractions: readonly string[];
  createSets: readonly SetDefinition[];
  /** The set that the user named, then those that derive from it. */
  invalidateSets: readonly string[];
  reason?: string;
  addTags: readonly Tag[];
  removeTags: readonly string[];
  /** Earlier snapshots can no longer be read, unless they are tagged. */
  oldestVersion?: number;
  /** No later commit may add a part that was created at or before this time. */
  cutoffNs?: Nanoseconds;
}

/** What a writer asks for. The catalog fills in the rest of the commit. */
export interface Change
  extends Partial<Omit<Commit, "version" | "id" | "parentId" | "timeNs" | "writer">> {
  operation: string;
  /** The commit's time will be no earlier, whatever the writer's clock says. */
  notBeforeNs?: Nanoseconds;
}

export const NO_CHANGE = {
  counts: { patches: 0, replaced: 0, removed: 0 },
  addParts: [],
  addRetractions: [],
  removeParts: [],
  removeRetractions: [],
  createSets: [],
  invalidateSets: [],
  addTags: [],
  removeTags: [],
} satisfies Partial<Commit>;

export const tagsShape = listOf(fields({ name: text, version: whole }));

const commitShape = fields({
  id: text,
  parent_id: nullable(text),
  time_ns: digits,
  writer: text,
  operation: text,
  counts: fields({ patches: whole, replaced: whole, removed: whole }),
  key: nullable(text),
  archive_root: nullable(text),
  schemas: schemasShape,
  add_parts: partsShape,
  add_retractions: partsShape,
  remove_parts: listOf(text),
  remove_retractions: listOf(text),
  create_sets: listOf(setShape),
  invalidate_sets: listOf(text),
  reason: nullable(text),
  add_tags: tagsShape,
  remove_tags: listOf(text),
  oldest_version: nullable(whole),
  cutoff_ns: nullable(digits),
});

/** A commit ends with the checksum of all that precedes it: a flipped bit in a bound is valid JSON. */
const seal = (body: Uint8Array | string) => `,"sha256":"${sha256(body)}"}\n`;
const SEAL_BYTES = seal("").length;

export function encodeCommit(commit: Commit): Buffer {
  const { schemas, pack } = partPacker();
  const body = JSON.stringify({
    ...HEADER,
    version: commit.version,
    id: commit.id,
    parent_id: commit.parentId ?? null,
    time_ns: String(commit.timeNs),
    writer: commit.writer,
    operation: commit.operation,
    counts: commit.counts,
    key: commit.key ?? null,
    archive_root: commit.archiveRoot ?? null,
    schemas,
    add_parts: pack(commit.addParts),
    add_retractions: pack(commit.addRetractions),
    remove_parts: commit.removeParts,
    remove_retractions: commit.removeRetractions,
    create_sets: commit.createSets.map(setToJson),
    invalidate_sets: commit.invalidateSets,
    reason: commit.reason ?? null,
    add_tags: commit.addTags,
    remove_tags: commit.removeTags,
    oldest_version: commit.oldestVersion ?? null,
    cutoff_ns: commit.cutoffNs?.toString() ?? null,
  }).slice(0, -1);
  return Buffer.from(body + seal(body));
}

export function decodeCommit(
  bytes: Buffer,
  path: string,
  version: number,
  known: KnownSchemas,
): Commit {
  const json = parseDocument(bytes, path, version, commitShape);
  if (bytes.subarray(-SEAL_BYTES).toString() !== seal(bytes.subarray(0, -SEAL_BYTES))) {
    throw damaged(path, "does not match its checksum");
  }
  const unpack = partUnpacker(json.schemas, known, path);
  return {
    version,
    id: json.id,
    parentId: json.parent_id ?? undefined,
    timeNs: BigInt(json.time_ns),
    writer: json.writer,
    operation: json.operation,
    counts: json.counts,
    key: json.key ?? undefined,
    archiveRoot: json.archive_root ?? undefined,
    addParts: unpack(json.add_parts),
    addRetractions: unpack(json.add_retractions),
    removeParts: json.remove_parts,
    removeRetractions: json.remove_retractions,
    createSets: json.create_sets.map(setFromJson),
    invalidateSets: json.invalidate_sets,
    reason: json.reason ?? undefined,
    addTags: json.add_tags,
    removeTags: json.remove_tags,
    oldestVersion: json.oldest_version ?? undefined,
    cutoffNs: json.cutoff_ns === null ? undefined : BigInt(json.cutoff_ns),
  };
}

export const addedFiles = (commit: Pick<Commit, "addParts" | "addRetractions">) =>
  [...commit.addParts, ...commit.addRetractions].map((part) => part.file);

export const changesLedger = (commit: Commit) =>
  commit.key !== undefined || commit.createSets.length + commit.invalidateSets.length > 0;
