/** Checkpoints and ledgers: derived from the log, so any of them may be missing or damaged. */
import { gunzipSync, gzipSync } from "node:zlib";
import type { Store } from "../store/store.js";
import { damaged, HEADER, isDamage, MAX_DOCUMENT_BYTES, parseDocument } from "./document.js";
import { type DigestFolder, digestKey, digestVersion } from "./layout.js";
import type { Shape } from "./shape.js";

/** If this many in a row are unreadable, the log is replayed from its start. */
const CANDIDATES = 16;

/** Newest first. */
export async function* digestVersions(
  store: Store,
  folder: DigestFolder,
  { atMost, limit }: { atMost?: number; limit?: number } = {},
): AsyncIterable<number> {
  const after = atMost === undefined ? undefined : digestKey(folder, atMost + 1);
  for await (const { key } of store.list(`${folder}/`, { after, limit })) {
    const version = digestVersion(folder, key);
    if (version !== undefined) yield version;
  }
}

/** The newest sound digest that is later than version `after`, and no later than `atMost`. */
export async function newestDigest<T>(
  store: Store,
  folder: DigestFolder,
  { after, atMost }: { after: number; atMost?: number },
  read: (version: number) => Promise<T | undefined>,
): Promise<T | undefined> {
  for await (const version of digestVersions(store, folder, { atMost, limit: CANDIDATES })) {
    if (version <= after) break;
    try {
      const digest = await read(version);
      if (digest) return digest;
    } catch (error) {
      if (!isDamage(error)) throw error;
    }
  }
  return undefined;
}

/** Undefined if it is missing, as when vacuum has deleted it since it was listed. */
export async function readDigest<T>(
  store: Store,
  key: string,
  version: number,
  shape: Shape<T>,
): Promise<T | undefined> {
  const path = `${store.location}/${key}`;
  const packed = await store.get(key, { maxBytes: MAX_DOCUMENT_BYTES });
  if (!packed) return undefined;
  let bytes: Buffer;
  try {
    bytes = gunzipSync(packed, { maxOutputLength: MAX_DOCUMENT_BYTES });
  } catch {
    throw damaged(path, "cannot be decompressed");
  }
  return parseDocument(bytes, path, version, shape);
}

/** Never fails: the commit has landed, and without its digest the index is only slower to open. */
export async function writeDigest(store: Store, key: string, body: object): Promise<void> {
  await store.create(key, gzipSync(JSON.stringify({ ...HEADER, ...body }))).catch(() => {});
}
