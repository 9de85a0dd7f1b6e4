import type { SourceFile } from "../model/scanner.js";

/** Exactly these bytes, which lie in the file. */
export type FetchBytes = (offset: number, length: number) => Uint8Array;

/** The disk or the server failed to give the bytes, so the file itself may be sound. */
export class ReadFault extends Error {}

const CACHED_BLOCKS = 256;

/** Turns a scanner's many small reads into a few fetches of whole blocks. */
export function blockCached(
  fetch: FetchBytes,
  size: number,
  blockBytes: number,
): SourceFile["read"] {
  const blocks = new Map<number, Uint8Array>();

  function block(index: number): Uint8Array {
    let bytes = blocks.get(index);
    if (!bytes) {
      const start = index * blockBytes;
      bytes = fetch(start, Math.min(blockBytes, size - start));
      if (blocks.size === CACHED_BLOCKS) blocks.delete(blocks.keys().next().value!);
      blocks.set(index, bytes);
    }
    return bytes;
  }

  return (offset, length) => {
    const whole = Number.isSafeInteger(offset) && Number.isSafeInteger(length);
    if (!whole || offset < 0 || length < 0 || offset + length > size) {
      throw new Error(
        `truncated or corrupt: it needs ${length} bytes at offset ${offset}, but has ${size} in all`,
      );
    }
    // Whoever asks for a whole block keeps it, so a second copy would only cost time.
    const isNewBlock =
      length === blockBytes && offset % length === 0 && !blocks.has(offset / length);
    if (isNewBlock || length > 2 * blockBytes) return fetch(offset, length);
    // Always a copy, so that a scanner may swap bytes in place.
    const bytes = new Uint8Array(length);
    for (let done = 0; done < length; ) {
      const start = (offset + done) % blockBytes;
      const piece = block(Math.floor((offset + done) / blockBytes));
      bytes.set(piece.subarray(start, start + length - done), done);
      done += piece.length - start;
    }
    return bytes;
  };
}
