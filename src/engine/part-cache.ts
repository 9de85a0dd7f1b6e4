/**
 * Keeps the rows of the parts that are asked for most. DuckDB plans each query and decodes a whole
 * row group for it, which takes many times as long as finding a short window in memory.
 */
import { LRUCache } from "lru-cache";
import {
  concatBatches,
  type RowBatch,
  rowRange,
  takeBatch,
  valueAt,
} from "../encode/records/rows.js";
import { schemaOf } from "../encode/schema.js";
import type { PartEntry } from "../encode/summary.js";
import { SORT_KEYS, TIME_MAX_KEY, TIME_MIN_KEY } from "../model/keys.js";
import { PART_ROWS } from "../model/limits.js";
import { compareValues } from "../model/text-order.js";
import { firstKeptRows, type KeptPart, keepPart } from "./kept-part.js";
import { prune, testsIn } from "./predicate.js";
import type { FilteredParts } from "./sorted.js";
import { mayCancel } from "./summaries.js";

/** Above these limits DuckDB is quicker, and does not hold up other requests. */
const MAX_PARTS = 64;
const MAX_ROWS_TESTED = 3 * PART_ROWS;
const MAX_ROWS_MERGED = 4096;

/** Reading this many rows of a part into memory costs as much as one query. */
const ROWS_A_QUERY = 8192;
const USUAL_ROW_BYTES = 80;
/** Counts of uses are halved this often, so that they follow what is asked for now. */
const HALVING_USES = 4096;

/** Overflow makes rows too wide to keep, and a column with `sql` is not the file's own. */
const canKeep = (part: PartEntry): boolean =>
  !schemaOf(part).has("overflow") && part.columns.every(({ sql }) => sql === undefined);

function inRowOrder(batch: RowBatch): Int32Array {
  const vectors = SORT_KEYS.map((key) => batch.columns.get(key));
  return rowRange(0, batch.rows).sort((a, b) => {
    for (const [i, vector] of vectors.entries()) {
      const [first, second] = [valueAt(vector, a), valueAt(vector, b)];
      if (first === second) continue;
      if (first !== null && second !== null) return compareValues(first, second);
      return (first === null) === (SORT_KEYS[i] === TIME_MIN_KEY) ? 1 : -1;
    }
    return 0;
  });
}

export class PartCache {
  readonly #kept: LRUCache<string, KeptPart>;
  readonly #loading = new Set<string>();
  readonly #uses = new Map<string, number>();
  #usesSinceHalving = 0;

  constructor(maxBytes: number) {
    const sizeCalculation = ({ bytes }: KeptPart): number => bytes;
    this.#kept = new LRUCache({ maxSize: Math.max(1, maxBytes), sizeCalculation });
  }

  /** The first matching rows of a time window, in order. Undefined if DuckDB must find them. */
  async firstRows(filtered: FilteredParts, limit: number): Promise<RowBatch[] | undefined> {
    const { where } = filtered;
    const tests = testsIn(where);
    const isWindow = tests.some(({ key }) => key === TIME_MIN_KEY || key === TIME_MAX_KEY);
    if (!isWindow || tests.some(({ op }) => op === "sql")) return undefined;
    const parts = prune(filtered.parts, where);
    const rows = parts.reduce((sum, part) => sum + part.rows, 0);
    if (parts.length > MAX_PARTS || rows > MAX_ROWS_TESTED || !parts.every(canKeep))
      return undefined;

    const kept: (KeptPart | undefined)[] = [];
    for (const part of parts) kept.push(await this.#use(part, filtered));
    if (kept.includes(undefined)) return undefined;
    const batches = (
      await Promise.all(kept.map((part) => firstKeptRows(part!, where, limit)))
    ).flat();
    if (parts.length <= 1 || batches.length <= 1) return batches;
    if (batches.reduce((sum, batch) => sum + batch.rows, 0) > MAX_ROWS_MERGED) return undefined;
    const all = concatBatches(batches);
    return [takeBatch(all, inRowOrder(all).subarray(0, limit))];
  }

  async #use(part: PartEntry, { store, retractions }: FilteredParts) {
    const against = retractions.filter((retraction) => mayCancel(retraction, part));
    // Objects never change, so an entry is never out of date.
    const key = String([part, ...against].map(({ file }) => file));
    const uses = this.#count(key);
    const known = this.#kept.get(key);
    if (known || this.#loading.has(key) || !this.#deservesRoom(part, uses)) return known;
    this.#loading.add(key);
    const loaded = await keepPart(store, part, against).finally(() => this.#loading.delete(key));
    // If the part proves too large to keep, reset its count, so that it is not read again at once.
    if (!this.#kept.set(key, loaded).has(key)) this.#uses.set(key, -HALVING_USES);
    return loaded;
  }

  #count(key: string): number {
    if (++this.#usesSinceHalving > HALVING_USES) {
      this.#usesSinceHalving = 0;
      for (const [each, uses] of this.#uses) {
        if (Math.abs(uses) < 2) this.#uses.delete(each);
        else this.#uses.set(each, Math.trunc(uses / 2));
      }
    }
    const uses = (this.#uses.get(key) ?? 0) + 1;
    this.#uses.set(key, uses);
    return uses;
  }

  /**
   * A part is loaded once its queries have cost as much as loading it would. It evicts only parts
   * that are used far less. Otherwise requests that are spread over a large index would keep
   * replacing one part with another.
   */
  #deservesRoom({ rows }: PartEntry, uses: number): boolean {
    const cost = rows / ROWS_A_QUERY;
    let lacking = this.#kept.calculatedSize + rows * USUAL_ROW_BYTES - this.#kept.maxSize;
    let displacedUses = 0;
    for (const [key, { bytes }] of this.#kept.rentries() as Iterable<[string, KeptPart]>) {
      if (lacking <= 0) break;
      lacking -= bytes;
      displacedUses += this.#uses.get(key) ?? 0;
    }
    return lacking <= 0 && uses > cost + 2 * displacedUses;
  }
}
