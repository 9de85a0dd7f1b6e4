/** JSON, with tags for the values that it lacks. python/src/spoolhouse/_wire.py is the other side. */
import type * as Arrow from "apache-arrow";
import { bytesOf } from "../model/samples/samples.js";
import { TAG, taggedJson } from "../model/tagged-json.js";

/** What the tags of one request stand for, beyond plain values. */
export interface CallTags {
  signal(): AbortSignal;
  callback(event: string): (...values: unknown[]) => void;
  /** The result of another chain of steps. */
  steps(steps: never): Promise<unknown>;
}

const VALUE_TAGS = {
  bigint: BigInt,
  number: Number,
  regex: ([source, flags]: [string, string]) => new RegExp(source, flags),
};

export async function untagged(value: unknown, tags: CallTags): Promise<unknown> {
  if (typeof value !== "object" || value === null) return value;
  const holder = value as Record<string, unknown>;
  if (TAG in holder) {
    const [tag, content] = holder[TAG] as [keyof CallTags, never];
    return { ...VALUE_TAGS, ...tags }[tag](content);
  }
  for (const [key, item] of Object.entries(holder)) {
    if (typeof item === "object") holder[key] = await untagged(item, tags);
  }
  return value;
}

/** The bytes of one reply. */
export function frame(message: object, arrow: readonly Uint8Array[] = []): Uint8Array[] {
  const text = Buffer.from(taggedJson(message));
  const lengths = Buffer.alloc(8);
  lengths.writeUInt32LE(text.length, 0);
  lengths.writeUInt32LE(
    arrow.reduce((sum, { length }) => sum + length, 0),
    4,
  );
  return [Buffer.concat([lengths, text]), ...arrow];
}

const isArrowBatch = (item: unknown): item is Arrow.RecordBatch =>
  typeof (item as Arrow.RecordBatch | undefined)?.getChildAt === "function";

const isGrid = (item: unknown): item is { values: Float32Array } =>
  (item as { values?: unknown } | undefined)?.values instanceof Float32Array;

/** An answer that has bytes with it, which Python takes as a pair. */
export class Bytes {
  constructor(
    readonly about: unknown,
    readonly chunks: Uint8Array[],
  ) {}
}

export async function itemFrame(id: number, item: unknown): Promise<Uint8Array[]> {
  if (item instanceof Bytes) return frame({ id, about: item.about }, item.chunks);
  if (isGrid(item)) return frame({ id, about: { ...item, values: null } }, [bytesOf(item.values)]);
  if (!isArrowBatch(item)) return frame({ id, item: item ?? null });
  const { ipcChunks } = await import("../api/arrow-ipc.js");
  return frame({ id }, await ipcChunks(item));
}
