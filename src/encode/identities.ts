import { type RowBatch, textsOf } from "./records/rows.js";
import { hashTexts } from "./text-hash.js";

const BUCKETS = 256;
/** An entry is two words of hash and the record's position. */
const WORDS = 3;

/**
 * Finds a patch that a batch holds twice, in 12 bytes a record. It compares 72-bit hashes: the
 * odds of refusing a sound batch of 13 million are 1 in 50 million, and no repeat is ever missed.
 */
export class IdentityCheck {
  #buckets = Array.from({ length: BUCKETS }, () => new Int32Array(0));
  #lengths = new Int32Array(BUCKETS);
  #position = 0;

  addRows({ rows, columns }: RowBatch): void {
    const baseAt = textsOf(columns.get("base_uri"), "");
    const pathAt = textsOf(columns.get("source_path"), "");
    const idAt = textsOf(columns.get("source_patch_id"), "");
    for (let row = 0; row < rows; row++) this.add(baseAt(row), pathAt(row), idAt(row));
  }

  /** Passes over records that are known to repeat no other. */
  skip(records: number): void {
    this.#position += records;
  }

  add(baseUri: string, path: string, patchId: string): void {
    const hash = hashTexts(baseUri, path, patchId);
    const index = hash[2]! >>> 24;
    const at = this.#lengths[index]!;
    let bucket = this.#buckets[index]!;
    if (at === bucket.length) {
      const larger = new Int32Array(Math.ceil((at / WORDS) * 1.25 + 4) * WORDS);
      larger.set(bucket);
      bucket = this.#buckets[index] = larger;
    }
    bucket[at] = hash[0]!;
    bucket[at + 1] = hash[1]!;
    bucket[at + 2] = this.#position++;
    this.#lengths[index] = at + WORDS;
  }

  /** The positions of the earliest repeat and of what it repeats. */
  firstRepeat(): [original: number, repeat: number] | undefined {
    let first: [number, number] | undefined;
    this.#buckets.forEach((bucket, index) => {
      const length = this.#lengths[index]!;
      if (length <= WORDS) return;
      const table = new Int32Array(2 ** Math.ceil(Math.log2(length))).fill(-1);
      const mask = table.length - 1;
      for (let at = 0; at < length; at += WORDS) {
        let slot = bucket[at]! & mask;
        for (; table[slot] !== -1; slot = (slot + 1) & mask) {
          const other = table[slot]!;
          if (bucket[other] !== bucket[at] || bucket[other + 1] !== bucket[at + 1]) continue;
          if (!first || bucket[at + 2]! < first[1]) first = [bucket[other + 2]!, bucket[at + 2]!];
          return;
        }
        table[slot] = at;
      }
    });
    return first;
  }
}
