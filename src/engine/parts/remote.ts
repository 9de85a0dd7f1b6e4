/** Fetches what a query needs of a part on S3 or a web server, and checks every byte of it. */
import { LRUCache } from "lru-cache";
import pMap from "p-map";
import { type CheckedChunk, chunksInTail } from "../../encode/chunks/checksums.js";
import { footerWithOnly, MAGIC } from "../../encode/chunks/parquet-chunks.js";
import type { PartEntry } from "../../encode/summary.js";
import type { Store } from "../../store/store.js";
import { checkWhole, damagedPart } from "./damage.js";

/** What a query needs of one part. */
export interface Need {
  hasColumn(name: string): boolean;
  hasRowGroup(chunks: readonly CheckedChunk[]): boolean;
}

/** The bytes of a Parquet file at their offsets. The rest of the file is never read. */
export type SparseFile = { offset: number; bytes: Uint8Array }[];

const MAX_PART_BYTES = 2 ** 30;
/** Chunks this close share a request, since the bytes between them cost less than another would. */
const BRIDGED_BYTES = 16 * 1024;
const REQUESTS_PER_PART = 8;

/** One answer often takes several queries of the same parts. Only checked bytes are kept. */
const kept = new LRUCache<string, Uint8Array>({
  maxSize: 32 * 2 ** 20,
  sizeCalculation: (bytes, key) => bytes.length + key.length + 200,
});

const storeNumbers = new WeakMap<Store, number>();
let storeCount = 0;

/** Another handle on the same index may have other credentials, so it shares nothing. */
function keyOf(store: Store, part: PartEntry, piece: number | "tail" | "whole"): string {
  if (!storeNumbers.has(store)) storeNumbers.set(store, storeCount++);
  return `${storeNumbers.get(store)} ${part.sha256} ${piece}`;
}

export async function fetchWhole(store: Store, part: PartEntry): Promise<Uint8Array> {
  const key = keyOf(store, part, "whole");
  const known = kept.get(key);
  if (known) return known;
  const url = `${store.location}/${part.file}`;
  const bytes = await store.get(part.file, { maxBytes: Math.min(part.bytes, MAX_PART_BYTES) });
  if (!bytes) {
    throw damagedPart(url, "is missing. If the index is being copied, try again when that is done");
  }
  checkWhole(url, bytes, part);
  kept.set(key, bytes);
  return bytes;
}

/** Undefined if the part has no chunk checksums, or they cannot be had by themselves. */
export async function fetchTail(store: Store, part: PartEntry) {
  const { tail, file, bytes: size } = part;
  if (!tail || tail.bytes < 1 || tail.bytes > size || size > MAX_PART_BYTES) return undefined;
  const key = keyOf(store, part, "tail");
  const offset = size - tail.bytes;
  const bytes = kept.get(key) ?? (await store.getRange?.(file, offset, size));
  const groups = bytes && chunksInTail(bytes, tail);
  const isInside = ({ start, end }: CheckedChunk) => 0 <= start && start < end && end <= offset;
  if (!bytes || !groups?.flat().every(isInside)) return undefined;
  kept.set(key, bytes);
  return { offset, bytes, groups };
}

function inRequests(chunks: readonly CheckedChunk[]): CheckedChunk[][] {
  const requests: CheckedChunk[][] = [];
  for (const chunk of chunks.toSorted((a, b) => a.start - b.start)) {
    const last = requests.at(-1);
    if (last && chunk.start - last.at(-1)!.end <= BRIDGED_BYTES) last.push(chunk);
    else requests.push([chunk]);
  }
  return requests;
}

/** Undefined if any of them did not come as its checksum says. */
async function fetchChunks(store: Store, part: PartEntry, chunks: readonly CheckedChunk[]) {
  const found: SparseFile = [];
  const lacking = chunks.filter(({ start }) => {
    const bytes = kept.get(keyOf(store, part, start));
    if (bytes) found.push({ offset: start, bytes });
    return !bytes;
  });
  async function request(neighbours: CheckedChunk[]): Promise<void> {
    const first = neighbours[0]!.start;
    const range = await store.getRange!(part.file, first, neighbours.at(-1)!.end);
    for (const { start, end, matches } of neighbours) {
      // A copy, so that the cache does not hold on to the whole reply.
      const bytes = range && new Uint8Array(range.subarray(start - first, end - first));
      if (!bytes || !matches(bytes)) return;
      kept.set(keyOf(store, part, start), bytes);
      found.push({ offset: start, bytes });
    }
  }
  await pMap(inRequests(lacking), request, { concurrency: REQUESTS_PER_PART });
  return found.length === chunks.length ? found : undefined;
}

async function fetchInPieces(store: Store, part: PartEntry, need: Need) {
  const tail = await fetchTail(store, part);
  if (!tail) return undefined;
  const positions = [...tail.groups.keys()].filter((at) => need.hasRowGroup(tail.groups[at]!));
  const chunks = positions
    .flatMap((at) => tail.groups[at]!)
    .filter(({ column }) => need.hasColumn(column));
  const found = await fetchChunks(store, part, chunks);
  const footer = { offset: tail.offset, bytes: footerWithOnly(tail.bytes, positions) };
  return found && [{ offset: 0, bytes: MAGIC }, ...found, footer];
}

/** When anything is amiss with the pieces, the whole part's checksum decides whether that is damage. */
export async function fetchPart(store: Store, part: PartEntry, need: Need): Promise<SparseFile> {
  const pieces = kept.has(keyOf(store, part, "whole"))
    ? undefined
    : await fetchInPieces(store, part, need);
  return pieces ?? [{ offset: 0, bytes: await fetchWhole(store, part) }];
}
