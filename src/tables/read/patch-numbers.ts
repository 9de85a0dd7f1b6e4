import { createHash } from "node:crypto";

/**
 * Numbers the patches of each source from 0, wherever in a table they lie. It keeps a 64-bit hash
 * of each source rather than its path, so that millions fit in memory.
 */
export class PatchNumbers {
  #hashes = new BigUint64Array(1024);
  #counts = new Uint32Array(1024);
  #sources = 0;

  next(baseUri: string, path: string): number {
    if (this.#sources > this.#counts.length * 0.8) this.#grow();
    const hash = createHash("sha256").update(`${baseUri}\0${path}`).digest().readBigUInt64LE();
    const slot = this.#slotOf(hash);
    if (this.#counts[slot] === 0) this.#sources++;
    return this.#counts[slot]!++;
  }

  #slotOf(hash: bigint): number {
    const { length } = this.#counts;
    let slot = Number(hash % BigInt(length));
    while (this.#counts[slot] !== 0 && this.#hashes[slot] !== hash) slot = (slot + 1) % length;
    this.#hashes[slot] = hash;
    return slot;
  }

  #grow(): void {
    const [hashes, counts] = [this.#hashes, this.#counts];
    this.#hashes = new BigUint64Array(counts.length * 2);
    this.#counts = new Uint32Array(counts.length * 2);
    counts.forEach((count, slot) => {
      if (count > 0) this.#counts[this.#slotOf(hashes[slot]!)] = count;
    });
  }
}
