/** Reads for Python what it cannot read itself. python/src/spoolhouse/_samples/from_node.py is the other side. */
import { pMapIterable } from "p-map";
import {
  type ReaderOptions,
  SampleReader,
  type SampleRequest,
  type StoredPatch,
} from "../api/samples.js";
import type { PatchRecord } from "../model/record.js";
import { bytesOf, lengthsIn, sizeOf } from "../model/samples/samples.js";
import { Bytes } from "./wire.js";

/** A batch is one reply. Several are read at once, so that decoding and sending overlap. */
const BATCH_SAMPLES = 2 ** 20;
const BATCH_REQUESTS = 256;
const BATCHES_AT_ONCE = 4;
const ALIGNMENT = 8;

const readers = new Map<string, SampleReader>();

/** Users change their credentials and proxies long after Node has started. */
export function readerFor(access: ReaderOptions): SampleReader {
  const settings = Object.entries(process.env).filter(([name]) =>
    /^AWS_|^SSL_|_proxy$/i.test(name),
  );
  const key = JSON.stringify([access, settings]);
  if (!readers.has(key)) readers.set(key, new SampleReader(access));
  return readers.get(key)!;
}

/** There may be thousands, so they come as plain JSON, in which nanoseconds are text. */
type Row = [
  path: string,
  record: Omit<PatchRecord, "mtime_ns" | "coords">,
  mtimeNs: string | null,
  /** For a record with no size or mtime. */
  start: string | number | null,
  ends: [from: number, to: number][],
];

function requestOf([path, fields, mtimeNs, start, ends]: Row): SampleRequest {
  const min = typeof start === "string" ? BigInt(start) : start;
  const record = Object.assign(fields, {
    coords: min === null ? {} : { time: { min } },
  }) as PatchRecord;
  if (mtimeNs !== null) record.mtime_ns = BigInt(mtimeNs);
  const ranges = Object.fromEntries(ends.map(([from, to], at) => [record.dims![at], { from, to }]));
  return { patch: { path, record }, ranges };
}

function* batchesOf(requests: SampleRequest[]): Generator<SampleRequest[]> {
  let [batch, samples] = [[] as SampleRequest[], 0];
  for (const request of requests) {
    batch.push(request);
    samples += sizeOf(lengthsIn(Object.values(request.ranges!).flat()));
    if (samples < BATCH_SAMPLES && batch.length < BATCH_REQUESTS) continue;
    yield batch;
    [batch, samples] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** Each reply lists its arrays, and has their bytes. */
export async function* samples(access: ReaderOptions, rows: string, signal: AbortSignal) {
  const requests = (JSON.parse(rows) as Row[]).map(requestOf);
  const reader = readerFor(access);
  const read = (batch: SampleRequest[]) => reader.readAll(batch, signal);
  const limits = { concurrency: BATCHES_AT_ONCE, backpressure: BATCHES_AT_ONCE };
  for await (const batch of pMapIterable(batchesOf(requests), read, limits)) {
    const chunks: Uint8Array[] = [];
    let length = 0;
    const arrays = batch.map(({ dtype, shape, data }) => {
      const [offset, padding] = [length, -data.byteLength & (ALIGNMENT - 1)];
      chunks.push(bytesOf(data));
      if (padding > 0) chunks.push(new Uint8Array(padding));
      length += data.byteLength + padding;
      return { dtype, shape, offset };
    });
    yield new Bytes(arrays, chunks);
  }
}

export async function coord(
  access: ReaderOptions,
  patch: StoredPatch,
  name: string,
  signal: AbortSignal,
) {
  const values = await readerFor(access).readCoord(patch, name, signal);
  return Array.isArray(values) ? values : new Bytes(null, [bytesOf(values)]);
}

export const privateAttrs = (access: ReaderOptions, patch: StoredPatch, signal: AbortSignal) =>
  readerFor(access).readPrivateAttrs(patch, signal);

/** The whole check of a file, which may take a scan. */
export const check = (access: ReaderOptions, patch: StoredPatch, signal: AbortSignal) =>
  readerFor(access).guarded(patch, signal, async () => true);
