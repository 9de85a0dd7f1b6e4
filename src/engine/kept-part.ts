/** A part's live rows in memory, and the same tests on them that `predicateSql` gives DuckDB. */
import { bounds } from "../encode/bounds.js";
import { type KeptRows, keepRows, keptValue, takeKept } from "../encode/kept-rows.js";
import { presence, type RowBatch } from "../encode/records/rows.js";
import type { PartEntry } from "../encode/summary.js";
import { TIME_MAX_KEY, TIME_MIN_KEY } from "../model/keys.js";
import { compareValues } from "../model/text-order.js";
import type { Value } from "../model/types.js";
import type { Store } from "../store/store.js";
import type { Predicate } from "./predicate.js";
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

/** Only DuckDB can say what SQL means. */
export function needsDuckdb(predicate: Predicate): boolean {
  if (typeof predicate === "boolean") return false;
  if ("terms" in predicate) return predicate.terms.some(needsDuckdb);
  return predicate.op === "not" ? needsDuckdb(predicate.term) : predicate.op === "sql";
}

/** A boolean if it is the same for all the rows of a block. */
type RowTest = boolean | ((row: number) => boolean);

type Leaf = Extract<Predicate, { op: "present" | "range" | "in" }>;

function valueTest(leaf: Leaf): (value: Value | null) => boolean {
  if (leaf.op === "present") return (value) => value !== null;
  if (leaf.op === "in") {
    const wanted = new Set<Value | null>(leaf.values);
    return (value) => wanted.has(value);
  }
  const { min, max } = leaf;
  return (value) =>
    value !== null &&
    !Number.isNaN(value) &&
    (min === undefined || compareValues(value, min) >= 0) &&
    (max === undefined || compareValues(value, max) <= 0);
}

function leafTest(leaf: Leaf, { columns, timeBounds }: Block): RowTest {
  const column = columns.get(leaf.key);
  if (!column) return false;
  const [low, high] = timeBounds.get(leaf.key) ?? [];
  if (leaf.op === "range" && (high! < leaf.min! || low! > leaf.max!)) return false;
  const holds = valueTest(leaf);
  return "sole" in column ? holds(column.sole) : (row) => holds(keptValue(column, row));
}

function rowTest(predicate: Predicate, block: Block): RowTest {
  if (typeof predicate === "boolean") return predicate;
  if (predicate.op === "not") {
    const test = rowTest(predicate.term, block);
    return typeof test === "boolean" ? !test : (row) => !test(row);
  }
  if (!("terms" in predicate)) return leafTest(predicate as Leaf, block);
  const decisive = predicate.op === "or";
  const tests: ((row: number) => boolean)[] = [];
  for (const term of predicate.terms) {
    const test = rowTest(term, block);
    if (test === decisive) return decisive;
    if (typeof test !== "boolean") tests.push(test);
  }
  if (tests.length === 0) return !decisive;
  return tests.reduce((a, b) => (decisive ? (row) => a(row) || b(row) : (row) => a(row) && b(row)));
}

/** The first rows that match, in order. The predicate must not need DuckDB. */
export function matchingRows({ blocks }: KeptPart, where: Predicate, limit: number): RowBatch[] {
  const batches: RowBatch[] = [];
  let wanted = limit;
  for (const block of blocks) {
    const test = wanted > 0 && rowTest(where, block);
    if (test === false) continue;
    const rows: number[] = [];
    for (let row = 0; row < block.rows && rows.length < wanted; row++) {
      if (test === true || test(row)) rows.push(row);
    }
    if (rows.length > 0) batches.push(takeKept(block, Int32Array.from(rows)));
    wanted -= rows.length;
  }
  return batches;
}
