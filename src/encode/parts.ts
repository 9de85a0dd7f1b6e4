/** Divides a stream of records or rows into parts, in bounded memory. */
import type { Tinypool } from "tinypool";
import { invalidInput } from "../errors.js";
import { WORKER_LIMITS } from "../host/address-space.js";
import { PART_ROWS } from "../model/limits.js";
import type { RecordInput, StoredRecord } from "../model/record.js";
import { checkEncodings, type Encodings } from "../model/types.js";
import { ValueError } from "../model/values.js";
import { type Draft, DraftBuilder } from "./draft.js";
import { IdentityCheck } from "./identities.js";
import { checkedRows, RecordBlock } from "./records/record-block.js";
import { type BatchStamp, RecordWriter } from "./records/record-writer.js";
import type { RowBatch } from "./records/rows.js";
import type { EncodedPart } from "./summary.js";

type Stream<T> = Iterable<T> | AsyncIterable<T>;

/** A stream may yield arrays of records, which is quicker than awaiting each. */
export type Records<R = RecordInput | StoredRecord> = Stream<R | readonly R[]>;

export type BatchRecords = Records | Stream<RecordBlock | readonly RecordInput[]>;

export interface EncodeOptions extends BatchStamp {
  encodings?: Encodings | undefined;
  /** Names the record at this position, from 0, in an error. */
  locate?: ((position: number) => string) | undefined;
}

/** Below this, starting a thread takes longer than encoding. */
const WORKER_ROWS = 20_000;

async function startWorker(): Promise<Tinypool> {
  const { Tinypool } = await import("tinypool");
  const filename = new URL("../../dist/encode/part-worker.js", import.meta.url).href;
  return new Tinypool({
    filename,
    minThreads: 1,
    maxThreads: 1,
    execArgv: [],
    resourceLimits: WORKER_LIMITS,
  });
}

let shared: { worker?: Promise<Tinypool>; users: number } = { users: 0 };

/** Encodings that overlap in time share one thread, which ends with the last of them. */
function leaseWorker() {
  const lease = shared;
  lease.users++;
  return {
    get: () => (lease.worker ??= startWorker()),
    async release(): Promise<void> {
      if (--lease.users > 0) return;
      shared = { users: 0 };
      await (await lease.worker)?.destroy();
    },
  };
}

/**
 * Keeps the encoding thread alive between encodings, since starting it takes as long as encoding a
 * part.
 */
export async function keepingWorker<T>(work: () => Promise<T>): Promise<T> {
  const { release } = leaseWorker();
  return work().finally(release);
}

const buffersOf = ({ columns }: Draft): ArrayBuffer[] =>
  [...columns.values()].map(
    ({ vector }) => (vector.layout === "text" ? vector.codes : vector.values).buffer as ArrayBuffer,
  );

/** A large draft is encoded on another thread while the next is gathered, which takes as long. */
async function* encodeDrafts(
  drafts: AsyncIterable<Draft>,
  encodings: Encodings | undefined,
): AsyncIterable<EncodedPart> {
  checkEncodings(encodings);
  const lease = leaseWorker();
  let worker: Tinypool | undefined;
  let pending: Promise<EncodedPart> | undefined;
  try {
    for await (const draft of drafts) {
      if (!worker && (!draft.full || draft.rows < WORKER_ROWS)) {
        const { encodePart } = await import("./part.js");
        yield encodePart(draft, encodings);
        continue;
      }
      worker ??= await lease.get();
      const done = await pending;
      pending = worker.run({ draft, encodings }, { transferList: buffersOf(draft) });
      // It is awaited in its turn, and must not count as unhandled before then.
      pending.catch(() => {});
      if (done) yield done;
    }
    if (pending) yield await pending;
  } finally {
    await lease.release();
  }
}

function addRecord(writer: RecordWriter, record: unknown, place: () => string): void {
  try {
    writer.add(record);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    throw invalidInput(`${place()}: ${error.field ? `${error.field}: ` : ""}${error.message}.`);
  }
}

function* fill(draft: DraftBuilder, batch: RowBatch): Iterable<Draft> {
  for (let row = 0; row < batch.rows; ) {
    row = draft.addRows(batch, row);
    if (draft.isFull) yield draft.take();
  }
}

async function* recordDrafts(records: BatchRecords, options: EncodeOptions): AsyncIterable<Draft> {
  const { locate = (at: number): string => `record ${at + 1}` } = options;
  const draft = new DraftBuilder(PART_ROWS);
  const writer = new RecordWriter(draft, options);
  const identities = new IdentityCheck();
  let position = 0;
  const place = (): string => locate(position);
  function* add(items: Iterable<unknown>): Iterable<Draft> {
    for (const item of items) {
      const isBlock = item instanceof RecordBlock;
      const batch = isBlock && item.columns && checkedRows(item.columns, options);
      if (batch) {
        if (item.columns.areDistinct) identities.skip(batch.rows);
        else identities.addRows(batch);
        position += batch.rows;
        yield* fill(draft, batch);
        continue;
      }
      const group = isBlock ? item.records() : Array.isArray(item) ? item : [item];
      for (const record of group as Iterable<RecordInput>) {
        addRecord(writer, record, place);
        identities.add(record.base_uri ?? "", record.source_path, record.source_patch_id ?? "0");
        position++;
        if (draft.isFull) yield draft.take();
      }
    }
  }
  if (Symbol.iterator in records) yield* add(records);
  else for await (const item of records) for (const full of add([item])) yield full;

  const repeat = identities.firstRepeat();
  if (repeat) {
    throw invalidInput(
      `${locate(repeat[1])}: source_patch_id: the same source and patch as ${locate(repeat[0])}. ` +
        "Give each patch of a source its own id.",
    );
  }
  if (draft.rows > 0) yield draft.take();
}

/** Throws for a bad record, perhaps after some parts, which the caller must then not publish. */
export function encodeRecords(
  records: BatchRecords,
  options: EncodeOptions,
): AsyncIterable<EncodedPart> {
  return encodeDrafts(recordDrafts(records, options), options.encodings);
}

async function* rowDrafts(batches: Stream<RowBatch>, partRows: number): AsyncIterable<Draft> {
  const draft = new DraftBuilder(partRows);
  for await (const batch of batches) yield* fill(draft, batch);
  if (draft.rows > 0) yield draft.take();
}

export function encodeRows(
  batches: Stream<RowBatch>,
  options: { encodings?: Encodings | undefined; partRows?: number | undefined } = {},
): AsyncIterable<EncodedPart> {
  return encodeDrafts(rowDrafts(batches, options.partRows ?? PART_ROWS), options.encodings);
}

let checker: { draft: DraftBuilder; writer: RecordWriter } | undefined;

/** Throws what `encodeRecords` would for this record alone. */
export function checkRecord(record: StoredRecord): void {
  // A writer is slow to set up, so one serves many checks, until it fails or grows.
  const used = checker && checker.draft.rows < 1000 && checker.draft.columns.size < 1000 && checker;
  const draft = used ? used.draft : new DraftBuilder(PART_ROWS);
  const stamp = { batch: 0n, indexedNs: 0n, stored: true };
  const writer = used ? used.writer : new RecordWriter(draft, stamp);
  checker = undefined;
  addRecord(writer, record, () => `patch ${record.source_patch_id ?? "0"}`);
  checker = { draft, writer };
}
