/** A part's live rows in memory, in blocks that a window of time can skip. */
import { bounds } from "../encode/bounds.js";
import { type KeptRows, keepRows, keptColumns, takeKept } from "../encode/kept-rows.js";
import { presence, type RowBatch } from "../encode/records/rows.js";
import type { PartEntry } from "../encode/summary.js";
import { TIME_MAX_KEY, TIME_MIN_KEY } from "../model/keys.js";
import type { Value } from "../model/types.js";
import type { Store } from "../store/store.js";
import { matchingRows } from "./matching-rows.js";
import { keysRead, type Predicate, replaceTests, type Test } from "./predicate.js";
import { sortedBatches } from "./sorted.js";

interface Block extends KeptRows {
  /** By key, for the times of patches, unless some row has none. */
  timeBounds: Map<string, [Value, Value]>;
}

export interface KeptPart {
  /** In the part's order. */
  blocks: Block[];
  bytes: number;
}

export async function keepPart(
  store: Store,
  part: PartEntry,
  retractions: readonly PartEntry[],
): Promise<KeptPart> {
  const blocks: Block[] = [];
  for await (const batch of sortedBatches(store, { parts: [part], retractions })) {
    const timeBounds: Block["timeBounds"] = new Map();
    for (const key of [TIME_MIN_KEY, TIME_MAX_KEY]) {
      const vector = batch.columns.get(key);
      if (vector && !presence(vector)) timeBounds.set(key, bounds(vector)!);
    }
    blocks.push({ ...keepRows(batch), timeBounds });
  }
  return { blocks, bytes: blocks.reduce((sum, block) => sum + block.bytes, 1) };
}

/** True or false if the block's times decide the test for all its rows. */
function decided(test: Test, { timeBounds }: Block): Predicate {
  const bounds = test.op === "range" && timeBounds.get(test.key);
  if (!bounds) return test;
  const [low, high] = bounds;
  const { min = low, max = high } = test;
  if (high < min || low > max) return false;
  return (min <= low && high <= max) || test;
}

/** The first rows that match, in order. */
export async function firstKeptRows(
  { blocks }: KeptPart,
  where: Predicate,
  limit: number,
): Promise<RowBatch[]> {
  const batches: RowBatch[] = [];
  let wanted = limit;
  for (const block of blocks) {
    const left = wanted > 0 && replaceTests(where, (test) => decided(test, block));
    if (left === false) continue;
    const mask = await matchingRows(left, keptColumns(block, keysRead(left)));
    const rows: number[] = [];
    for (let row = 0; row < block.rows && rows.length < wanted; row++)
      if (mask[row]) rows.push(row);
    if (rows.length > 0) batches.push(takeKept(block, Int32Array.from(rows)));
    wanted -= rows.length;
  }
  return batches;
}
