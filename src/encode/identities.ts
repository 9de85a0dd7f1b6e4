const BUCKETS = 256;
/** An entry is two words of hash and the record's position. */
const WORDS = 3;

function mix(word: number): number {
  const half = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const whole = Math.imul(half ^ (half >>> 13), 0xc2b2ae35);
  return whole ^ (whole >>> 16);
}

/**
 * Finds a patch that a batch holds twice, in 12 bytes a record. It compares 72-bit hashes: the
 * odds of refusing a sound batch of 13 million are 1 in 50 million, and no repeat is ever missed.
 */
export class IdentityCheck {
  #buckets = Array.from({ length: BUCKETS }, () => new Int32Array(0));
  #lengths = new Int32Array(BUCKETS);
  #position = 0;

  add(...identity: string[]): void {
    let a = 0x243f6a88;
    let b = 0x13198a2e;
    let c = 0x03707344;
    for (const text of identity) {
      for (let i = 0; i <= text.length; i++) {
        const code = i < text.length ? text.charCodeAt(i) : 0x10000;
        a = Math.imul(a ^ code, 0x9e3779b1);
        a ^= a >>> 15;
        b = Math.imul(b + code, 0x85ebca77);
        b ^= b >>> 13;
        c = Math.imul(c ^ code, 0x27d4eb2f) + a;
      }
    }
    const index = mix(c) >>> 24;
    const at = this.#lengths[index]!;
    let bucket = this.#buckets[index]!;
    if (at === bucket.length) {
      const larger = new Int32Array(Math.ceil((at / WORDS) * 1.25 + 4) * WORDS);
      larger.set(bucket);
      bucket = this.#buckets[index] = larger;
    }
    bucket[at] = mix(a);
    bucket[at + 1] = b;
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
