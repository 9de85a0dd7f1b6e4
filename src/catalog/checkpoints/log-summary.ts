/** Checkpoints and ledgers: derived from the log, so any of them may be missing or damaged. */
import { gunzipSync, gzipSync } from "node:zlib";
import { ListingRefused, type Store } from "../../store/store.js";
import { formatBytes } from "../../wording.js";
import { type SummaryFolder, summaryKey, summaryVersion } from "../layout.js";
import {
  damaged,
  decodeDocument,
  type Header,
  isDamage,
  MAX_DOCUMENT_BYTES,
  sha256,
} from "../log/document.js";
import type { Schema } from "../log/json-schema.js";

/** If this many in a row are unreadable, the log is replayed from its start. */
export const SUMMARY_CANDIDATES = 16;
const SUMMARIES_AT_ONCE = 10;

/**
 * A gzip header whose file name is the checksum of the compressed bytes after it. SQL cannot catch
 * a failure to decompress, so the DuckDB script has to know beforehand.
 */
export const SEAL_START = Buffer.from("\x1f\x8b\x08\x08\0\0\0\0\0\xffsha256-", "latin1");
const seal = (rest: Uint8Array) => Buffer.concat([SEAL_START, Buffer.from(`${sha256(rest)}\0`)]);
export const SEAL_BYTES = SEAL_START.length + 65;
const PLAIN_HEADER_BYTES = 10;

function compressSummary(json: string): Buffer {
  const rest = gzipSync(json).subarray(PLAIN_HEADER_BYTES);
  return Buffer.concat([seal(rest), rest]);
}

function decompressSummary(packed: Uint8Array, path: string): Buffer {
  let bytes: Buffer;
  try {
    bytes = gunzipSync(packed, { maxOutputLength: MAX_DOCUMENT_BYTES });
  } catch {
    throw damaged(path, "cannot be decompressed");
  }
  const isSealed = packed[3] === SEAL_START[3];
  if (isSealed && !seal(packed.subarray(SEAL_BYTES)).equals(packed.subarray(0, SEAL_BYTES))) {
    throw damaged(path, "does not match its checksum");
  }
  return bytes;
}

interface SummaryRange {
  after?: number;
  atMost?: number | undefined;
  /**
   * The versions to try if the store cannot be listed, newest first. By default every version is
   * tried.
   */
  candidates?: Iterable<number>;
}

/** Newest first. A store that cannot be listed needs `atMost`, and else throws `ListingRefused`. */
export async function* summaryVersions(
  store: Store,
  folder: SummaryFolder,
  { after = -1, atMost, candidates, limit }: SummaryRange & { limit?: number } = {},
): AsyncIterable<number> {
  const start = atMost === undefined ? undefined : summaryKey(folder, atMost + 1);
  try {
    for await (const { key } of store.list(`${folder}/`, { after: start, limit })) {
      const version = summaryVersion(folder, key);
      if (version !== undefined) yield version;
    }
  } catch (error) {
    if (!(error instanceof ListingRefused) || atMost === undefined) throw error;
    yield* existingSummaries(store, folder, candidates ?? countDown(atMost, after + 1));
  }
}

/** Those of `candidates` that have a summary, in the same order. */
async function* existingSummaries(
  store: Store,
  folder: SummaryFolder,
  candidates: Iterable<number>,
): AsyncIterable<number> {
  async function existing(versions: number[]): Promise<number[]> {
    const found = await Promise.all(versions.map((each) => store.has(summaryKey(folder, each))));
    return versions.filter((_, at) => found[at]);
  }
  const group: number[] = [];
  for (const version of candidates) {
    if (group.push(version) === SUMMARIES_AT_ONCE) yield* await existing(group.splice(0));
  }
  yield* await existing(group);
}

export function* countDown(from: number, to: number): Iterable<number> {
  for (let version = from; version >= to; version--) yield version;
}

/** The newest sound summary that is later than version `after`, and no later than `atMost`. */
export async function newestSummary<T>(
  store: Store,
  folder: SummaryFolder,
  range: SummaryRange & { after: number },
  read: (version: number) => Promise<T | undefined>,
): Promise<T | undefined> {
  const versions = summaryVersions(store, folder, { ...range, limit: SUMMARY_CANDIDATES });
  for await (const version of versions) {
    if (version <= range.after) break;
    try {
      const summary = await read(version);
      if (summary) return summary;
    } catch (error) {
      if (!isDamage(error)) throw error;
    }
  }
  return undefined;
}

/** Undefined if it is missing, as when vacuum has deleted it since it was listed. */
export async function readSummary<T>(
  store: Store,
  key: string,
  version: number,
  schema: Schema<T>,
): Promise<(Header & T) | undefined> {
  const path = `${store.location}/${key}`;
  const packed = await store.get(key, { maxBytes: MAX_DOCUMENT_BYTES });
  return packed && decodeDocument(schema, decompressSummary(packed, path), { path, version });
}

export async function writeSummary(store: Store, key: string, json: string): Promise<void> {
  if (Buffer.byteLength(json) > MAX_DOCUMENT_BYTES) {
    throw new Error(`It would be over the limit of ${formatBytes(MAX_DOCUMENT_BYTES)}.`);
  }
  await store.create(key, compressSummary(json));
}
