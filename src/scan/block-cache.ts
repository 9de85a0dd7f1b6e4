import type { Span } from "../model/fingerprint.js";
import type { SourceFile } from "../model/scanner.js";

/** Exactly these bytes, which lie in the file. On a server they take one round trip. */
export type FetchSpans = (spans: readonly Span[]) => Uint8Array[];

/** A source file as the scan itself sees it. */
export interface OpenFile extends SourceFile {
  /** The bytes may be the cache's own, so they must not be changed. */
  readSpans: FetchSpans;
  /** Whether it has been written to since it was opened. */
  hasChanged?(): boolean;
}

/** The disk or the server failed to give the bytes, so the file itself may be sound. */
export class ReadFault extends Error {}

const CACHED_BLOCKS = 256;

/** Turns a scanner's many small reads into a few fetches of whole blocks. */
export function blockCached(
  fetch: FetchSpans,
  size: number,
  blockBytes: number,
): Pick<OpenFile, "read" | "readSpans"> {
  const blocks = new Map<number, Uint8Array>();

  function block(index: number): Uint8Array {
    let bytes = blocks.get(index);
    if (!bytes) {
      const offset = index * blockBytes;
      bytes = fetch([{ offset, length: Math.min(blockBytes, size - offset) }])[0]!;
      if (blocks.size === CACHED_BLOCKS) blocks.delete(blocks.keys().next().value!);
      blocks.set(index, bytes);
    }
    return bytes;
  }

  function read(offset: number, length: number): Uint8Array {
    const whole = Number.isSafeInteger(offset) && Number.isSafeInteger(length);
    if (!whole || offset < 0 || length < 0 || offset + length > size) {
      throw new Error(
        `truncated or corrupt: it needs ${length} bytes at offset ${offset}, but has ${size} in all`,
      );
    }
    // A caller that asks for a whole block keeps it, so caching a second copy would only cost time.
    const isNewBlock =
      length === blockBytes && offset % length === 0 && !blocks.has(offset / length);
    if (isNewBlock || length > 2 * blockBytes) return fetch([{ offset, length }])[0]!;
    // Always a copy, so that a scanner may swap bytes in place.
    const bytes = new Uint8Array(length);
    for (let done = 0; done < length; ) {
      const start = (offset + done) % blockBytes;
      const cached = block(Math.floor((offset + done) / blockBytes));
      bytes.set(cached.subarray(start, start + length - done), done);
      done += cached.length - start;
    }
    return bytes;
  }

  function readSpans(spans: readonly Span[]): Uint8Array[] {
    const cached = spans.map(({ offset, length }) => {
      const start = offset % blockBytes;
      const held = blocks.get((offset - start) / blockBytes)?.subarray(start, start + length);
      return held?.length === length ? held : undefined;
    });
    const missing = spans.filter((_, at) => !cached[at]);
    const fetched = missing.length > 0 ? fetch(missing) : [];
    return cached.map((held) => held ?? fetched.shift()!);
  }

  return { read, readSpans };
}
