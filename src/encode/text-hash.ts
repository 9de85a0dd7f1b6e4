const hash = new Int32Array(3);

function mix(word: number): number {
  const half = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const whole = Math.imul(half ^ (half >>> 13), 0xc2b2ae35);
  return whole ^ (whole >>> 16);
}

function absorb(text: string): void {
  let a = hash[0]!;
  let b = hash[1]!;
  let c = hash[2]!;
  const { length } = text;
  // The length comes first, so that no two lists of texts give the same words. Then two characters a word.
  for (let at = -2; at < length; at += 2) {
    let word = length;
    if (at >= 0) word = text.charCodeAt(at) | (at + 1 < length ? text.charCodeAt(at + 1) << 16 : 0);
    a = Math.imul(a ^ word, 0x9e3779b1);
    a ^= a >>> 15;
    b = Math.imul((b + word) | 0, 0x85ebca77);
    b ^= b >>> 13;
    c = (Math.imul(c ^ word, 0x27d4eb2f) + a) | 0;
    c ^= c >>> 17;
  }
  hash[0] = a;
  hash[1] = b;
  hash[2] = c;
}

/** Three words of hash, which the next call overwrites. It is quick, but not cryptographic. */
export function hashTexts(first: string, second: string, third = ""): Int32Array {
  hash[0] = 0x243f6a88;
  hash[1] = 0x13198a2e;
  hash[2] = 0x03707344;
  absorb(first);
  absorb(second);
  absorb(third);
  hash[0] = mix(hash[0]);
  hash[2] = mix(hash[2]);
  return hash;
}
