import { invalidInput } from "../errors.js";

/** One of `count` jobs that share an archive. `index` counts from 0. */
export interface Shard {
  index: number;
  count: number;
}

const VIRTUAL_SHARDS = 256;

/** The 32-bit FNV-1a hash of the text's UTF-8 bytes. */
export function fnv1a(text: string): number {
  let hash = 0x811c9dc5;
  for (const byte of Buffer.from(text)) hash = Math.imul(hash ^ byte, 0x01000193);
  return hash >>> 0;
}

export const isInShard = (path: string, shard: Shard | undefined) =>
  !shard || (fnv1a(path) % VIRTUAL_SHARDS) % shard.count === shard.index;

export function checkShard(shard: Shard): Shard {
  const { index, count } = shard;
  const whole = Number.isInteger(index) && Number.isInteger(count);
  if (whole && index >= 0 && index < count && count <= VIRTUAL_SHARDS) return shard;
  throw invalidInput(
    `A shard is I/N, such as 0/4: N is from 1 to ${VIRTUAL_SHARDS}, and I is from 0 to N - 1.`,
  );
}
