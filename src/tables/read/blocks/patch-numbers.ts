import { hashTexts } from "../../../encode/text-hash.js";

/** A slot is three words of hash and a count, which is 0 while the slot is free. */
const WORDS = 4;
const COUNT = 3;
/** A table smaller than this grows in larger steps, since each step moves every slot. */
const SMALL_WORDS = 1 << 23;

type TextAt = (row: number) => string;

/**
 * Numbers the patches of each source from 0, wherever in a table they lie. It keeps a hash of each
 * source rather than its path, so that millions fit in memory.
 */
export class PatchNumbers {
  #slots = new Int32Array(512 * WORDS);
  #sources = 0;

  next(baseUri: string, path: string): number {
    this.#makeRoom(1);
    // A path that is missing, or not text, is refused later.
    return this.#count(hashTexts(String(baseUri), String(path)), 0);
  }

  /** `next` for many rows. With the hashes made first, the waits for memory overlap. */
  nextOfEach(rows: Int32Array, baseUriAt: TextAt, pathAt: TextAt): Int32Array {
    const hashes = new Int32Array(rows.length * COUNT);
    for (let i = 0; i < rows.length; i++) {
      const hash = hashTexts(baseUriAt(rows[i]!), pathAt(rows[i]!));
      for (let word = 0; word < COUNT; word++) hashes[i * COUNT + word] = hash[word]!;
    }
    this.#makeRoom(rows.length);
    return this.#countEach(hashes);
  }

  #countEach(hashes: Int32Array): Int32Array {
    const numbers = new Int32Array(hashes.length / COUNT);
    for (let i = 0; i < numbers.length; i++) numbers[i] = this.#count(hashes, i * COUNT);
    return numbers;
  }

  #count(words: Int32Array, from: number): number {
    const at = this.#claim(words, from) + COUNT;
    if (this.#slots[at] === 0) this.#sources++;
    return this.#slots[at]!++;
  }

  /** Where the slot starts for the hash at `from` in `words`. */
  #claim(words: Int32Array, from: number): number {
    const slots = this.#slots;
    const mask = slots.length - 1;
    const a = words[from]!;
    const b = words[from + 1]!;
    const c = words[from + 2]!;
    let at = Math.imul(a, WORDS) & mask;
    for (; slots[at + COUNT] !== 0; at = (at + WORDS) & mask) {
      if (slots[at] === a && slots[at + 1] === b && slots[at + 2] === c) return at;
    }
    slots[at] = a;
    slots[at + 1] = b;
    slots[at + 2] = c;
    return at;
  }

  #makeRoom(sources: number): void {
    const old = this.#slots;
    let words = old.length;
    while ((this.#sources + sources) * WORDS > words * 0.8) words *= words < SMALL_WORDS ? 8 : 2;
    if (words === old.length) return;
    this.#slots = new Int32Array(words);
    for (let at = 0; at < old.length; at += WORDS) {
      if (old[at + COUNT] !== 0) this.#slots[this.#claim(old, at) + COUNT] = old[at + COUNT]!;
    }
  }
}
