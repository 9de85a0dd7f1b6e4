/** Lets a reader check some columns of a part without the rest. See "Chunk checksums" in spec/parts.md. */
import { createHash } from "node:crypto";
import type { PartTail } from "../summary.js";
import { type ChunkPlace, chunkPlaces, footerStart } from "./parquet-chunks.js";

const CHECKSUM_BYTES = 8;

const sha256 = (bytes: Uint8Array): Buffer => createHash("sha256").update(bytes).digest();

const checksumOf = (chunk: Uint8Array): Buffer => sha256(chunk).subarray(0, CHECKSUM_BYTES);

/** Puts the checksums before the footer, where no Parquet reader looks. */
export function withChunkChecksums(file: Uint8Array): { bytes: Uint8Array; tail: PartTail } {
  const checksums = chunkPlaces(file)
    .flat()
    .map(({ start, end }) => checksumOf(file.subarray(start, end)));
  const at = footerStart(file);
  const tail = Buffer.concat([...checksums, file.subarray(at)]);
  return {
    bytes: Buffer.concat([file.subarray(0, at), tail]),
    tail: { bytes: tail.length, sha256: sha256(tail).toString("hex") },
  };
}

export interface CheckedChunk extends ChunkPlace {
  matches(bytes: Uint8Array): boolean;
}

/** The chunks of each row group. Undefined unless `bytes` are the tail that the log describes. */
export function chunksInTail(bytes: Uint8Array, tail: PartTail): CheckedChunk[][] | undefined {
  if (sha256(bytes).toString("hex") !== tail.sha256) return undefined;
  let groups: ChunkPlace[][];
  try {
    groups = chunkPlaces(bytes);
  } catch {
    // Someone else's index may list any bytes as a tail.
    return undefined;
  }
  let count = 0;
  return groups.map((chunks) =>
    chunks.map((chunk) => {
      const expected = bytes.subarray(count * CHECKSUM_BYTES, ++count * CHECKSUM_BYTES);
      return { ...chunk, matches: (found) => checksumOf(found).equals(expected) };
    }),
  );
}

/** Whether a whole part's tail, and every checksum in it, are right. */
export function hasSoundTail(file: Uint8Array, tail: PartTail): boolean {
  const chunks = chunksInTail(file.subarray(-tail.bytes), tail)?.flat();
  return chunks?.every(({ start, end, matches }) => matches(file.subarray(start, end))) ?? false;
}
