import { hashTexts } from "../../encode/text-hash.js";

/** A slot is three words of hash and a count, which is 0 while the slot is free. */
const WORDS = 4;
const COUNT = 3;

/**
 * Numbers the patches of each source from 0, wherever in a table they lie. It keeps a hash of each
 * source rather than its path, so that millions fit in memory.
 */
export class PatchNumbers {
  #slots = new Int32Array(1024 * WORDS);
  #sources = 0;

  next(baseUri: string, path: string): number {
    if (this.#sources * WORDS > this.#slots.length * 0.8) this.#grow();
    // A path that is missing, or not text, is refused later.
    const at = this.#claim(hashTexts(String(baseUri), String(path)), 0) + COUNT;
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

  #grow(): void {
    const old = this.#slots;
    this.#slots = new Int32Array(old.length * 2);
    for (let at = 0; at < old.length; at += WORDS) {
      if (old[at + COUNT] !== 0) this.#slots[this.#claim(old, at) + COUNT] = old[at + COUNT]!;
    }
  }
}
