import type { Nanoseconds } from "../model/record.js";
import { objectsOf } from "./features/geometries.js";
import { type FeatureName, featureChangesSchema } from "./features/index.js";
import { damaged, decodeDocument, encodeDocument, type Header, sha256 } from "./log/document.js";
import {
  fields,
  int64,
  listOf,
  nullable,
  optional,
  text,
  type ValueOf,
  whole,
} from "./log/json-schema.js";
import {
  columnListsSchema,
  type KnownSchemas,
  partPacker,
  partsSchema,
  partUnpacker,
  type WithEntries,
} from "./part-entries.js";
import { setSchema } from "./sets/definition.js";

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

export const tagsSchema = listOf(fields({ name: text, version: whole }));

/** The fields of a commit that `history/` keeps after vacuum has deleted the commit itself. */
const lastingFields = {
  /** Random, so that a writer can tell its own commit from a rival's. */
  id: text,
  timeNs: int64,
  /** The name and release of the program that wrote it. */
  writer: text,
  /** For people. It has no effect on how the commit is read. */
  operation: text,
  counts: fields({ patches: whole, replaced: whole, removed: whole }),
  /** The `--id` of an append. */
  key: nullable(text),
  /** The keys of the other appends that share this commit. */
  moreKeys: optional(listOf(text)),
  archiveRoot: nullable(text),
  createSets: listOf(setSchema),
  /** The set that the user named, then those that derive from it. */
  invalidateSets: listOf(text),
  reason: nullable(text),
  addTags: tagsSchema,
  removeTags: listOf(text),
  /** Earlier snapshots can no longer be read, unless they are tagged. */
  oldestVersion: nullable(whole),
  /** No later commit may add a part that was created at or before this time. */
  cutoffNs: nullable(int64),
  /** By feature. A change switches its feature on. */
  featureChanges: featureChangesSchema,
};

const commitSchema = fields({
  ...lastingFields,
  parentId: nullable(text),
  schemas: columnListsSchema,
  addParts: partsSchema,
  addRetractions: partsSchema,
  /** By `file`. */
  removeParts: listOf(text),
  removeRetractions: listOf(text),
});

export const recordSchema = fields({ ...lastingFields, partsAdded: whole, partsRemoved: whole });

/** A commit without its lists of parts. */
export type CommitRecord = ValueOf<typeof recordSchema> & { version: number };

export const recordOf = (commit: Commit): CommitRecord => ({
  ...commit,
  partsAdded: commit.addParts.length + commit.addRetractions.length,
  partsRemoved: commit.removeParts.length + commit.removeRetractions.length,
});

export type Commit = Header &
  WithEntries<ValueOf<typeof commitSchema>, "addParts" | "addRetractions">;

/** What a writer asks for. The catalog fills in the rest of the commit. */
export interface Change
  extends Partial<Omit<Commit, "version" | "id" | "parentId" | "timeNs" | "writer">> {
  operation: string;
  /** Features to switch on, besides those of `featureChanges`. */
  features?: readonly FeatureName[];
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

/**
 * A commit ends with a checksum of all that precedes it, because a flipped bit in a bound would
 * still be valid JSON.
 */
const seal = (body: Uint8Array | string) => `,"sha256":"${sha256(body)}"}\n`;
const SEAL_BYTES = seal("").length;

export function encodeCommit(commit: Commit): Buffer {
  const { schemas, pack } = partPacker(commit.format);
  const [addParts, addRetractions] = [pack(commit.addParts), pack(commit.addRetractions)];
  const json = encodeDocument(commitSchema, { ...commit, schemas, addParts, addRetractions });
  const body = json.slice(0, -1);
  return Buffer.from(body + seal(body));
}

export function decodeCommit(
  bytes: Buffer,
  path: string,
  version: number,
  known: KnownSchemas,
): Commit {
  const { schemas, ...commit } = decodeDocument(commitSchema, bytes, { path, version });
  if (bytes.subarray(-SEAL_BYTES).toString() !== seal(bytes.subarray(0, -SEAL_BYTES))) {
    throw damaged(path, "does not match its checksum");
  }
  const unpack = partUnpacker(schemas, known, path);
  const [addParts, addRetractions] = [unpack(commit.addParts), unpack(commit.addRetractions)];
  return { ...commit, addParts, addRetractions };
}

export const addedFiles = (
  commit: Pick<Commit, "addParts" | "addRetractions" | "featureChanges">,
) =>
  [
    ...commit.addParts,
    ...commit.addRetractions,
    ...objectsOf(commit.featureChanges?.geometries?.definition),
  ].map(({ file }) => file);

export const keysOf = ({ key, moreKeys = [] }: Pick<Commit, "key" | "moreKeys">) =>
  key === undefined ? [] : [key, ...moreKeys];

export const changesLedger = (commit: Commit | CommitRecord) =>
  commit.key !== undefined || commit.createSets.length + commit.invalidateSets.length > 0;
