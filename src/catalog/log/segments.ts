/** The history and the pack that replace a thousand old commits. See "Trimming" in spec/log.md. */
import { SpoolhouseError } from "../../errors.js";
import { readSummary, writeSummary } from "../checkpoints/log-summary.js";
import { type Commit, type CommitRecord, decodeCommit, recordOf, recordSchema } from "../commit.js";
import type { Format } from "../format.js";
import { type SegmentFolder, segmentKey } from "../layout.js";
import type { Snapshot } from "../snapshot.js";
import { damaged, encodeDocument } from "./document.js";
import { fields, listOf, type Schema, text } from "./json-schema.js";
import type { Log } from "./log-store.js";

export const SEGMENT_LENGTH = 1000;

export const segmentLength = (log: Log) => log.intervals?.segment ?? SEGMENT_LENGTH;

/** The first version of the segment that holds `version`. */
export const segmentStart = (log: Log, version: number) => version - (version % segmentLength(log));

export const trimmedBefore = (snapshot: Snapshot) => snapshot.featureState?.trimmed_log ?? 0;

/**
 * Whether the segment has a history. It is written before any slot is emptied, and from then on a
 * slot may hold the commit of a stalled writer. So ask this after reading or filling a slot.
 */
export const isTrimmed = (log: Log, version: number) =>
  log.store.has(segmentKey("history", segmentStart(log, version)));

/** Whether a snapshot that may still be read is in the segment that starts at `first`. */
export const isSegmentNeeded = (log: Log, first: number, { oldestVersion, tags }: Snapshot) =>
  first >= segmentStart(log, oldestVersion) ||
  [...tags.values()].some((version) => segmentStart(log, version) === first);

/** This is damage, unless vacuum has removed the segment since the reader chose where to start. */
export class MissingSegment extends SpoolhouseError {}

const historySchema = fields({ commits: listOf(recordSchema) });
const packSchema = fields({ commits: listOf(text) });

async function readSegment<T>(
  log: Log,
  folder: SegmentFolder,
  first: number,
  schema: Schema<{ commits: readonly T[] }>,
  format?: Format,
): Promise<readonly T[]> {
  const key = segmentKey(folder, first);
  const path = `${log.store.location}/${key}`;
  const document = await readSummary(log.store, key, first, schema);
  if (!document) throw new MissingSegment("damaged", damaged(path, "is missing").message);
  if (document.commits.length !== segmentLength(log)) throw damaged(path, "is not a whole segment");
  if (format && document.format.indexId !== format.indexId)
    throw damaged(path, "belongs to another index");
  return document.commits;
}

/** Gives the record of any version in the segment. With `format`, it must be of that index. */
export async function readHistory(log: Log, first: number, format?: Format) {
  const records = await readSegment(log, "history", first, historySchema, format);
  return (version: number): CommitRecord => ({ ...records[version - first]!, version });
}

/** Gives the commit of any version in the segment. */
export async function readPack(log: Log, first: number) {
  const texts = await readSegment(log, "packs", first, packSchema);
  const path = `${log.store.location}/${segmentKey("packs", first)}`;
  return (version: number): Commit =>
    decodeCommit(Buffer.from(texts[version - first]!), path, version, log.schemas);
}

export function writeHistory(log: Log, { format }: Snapshot, commits: readonly Commit[]) {
  const { version } = commits[0]!;
  const json = encodeDocument(historySchema, { version, format, commits: commits.map(recordOf) });
  return writeSummary(log.store, segmentKey("history", version), json);
}

export function writePack(log: Log, { format }: Snapshot, first: number, slots: readonly Buffer[]) {
  const json = encodeDocument(packSchema, { version: first, format, commits: slots.map(String) });
  return writeSummary(log.store, segmentKey("packs", first), json);
}
