const hash = new Int32Array(3);

function mix(word: number): number {
  const half = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const whole = Math.imul(half ^ (half >>> 13), 0xc2b2ae35);
  return whole ^ (whole >>> 16);
}

/** Three words of hash, which the next call overwrites. It is quick, but not cryptographic. */
export function hashTexts(...texts: string[]): Int32Array {
  let a = 0x243f6a88;
  let b = 0x13198a2e;
  let c = 0x03707344;
  for (const text of texts) {
    for (let i = 0; i <= text.length; i++) {
      const code = i < text.length ? text.charCodeAt(i) : 0x10000;
      a = Math.imul(a ^ code, 0x9e3779b1);
      a ^= a >>> 15;
      b = Math.imul(b + code, 0x85ebca77);
      b ^= b >>> 13;
      c = (Math.imul(c ^ code, 0x27d4eb2f) + a) | 0;
    }
  }
  hash[0] = mix(a);
  hash[1] = b;
  hash[2] = mix(c);
  return hash;
}
