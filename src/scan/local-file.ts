import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { basename } from "node:path";
import { messageOf } from "../errors.js";
import type { Span } from "../model/fingerprint.js";
import { blockCached, type OpenFile, ReadFault } from "./block-cache.js";

const BLOCK_BYTES = 16 * 1024;

/** Its owner closes it. */
export function openLocalFile(path: string): OpenFile & { close(): void } {
  // Without O_NONBLOCK, a FIFO that has taken the file's place would never open.
  const descriptor = asReadFault(() => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
  const close = () => closeSync(descriptor);
  try {
    const stat = () => asReadFault(() => fstatSync(descriptor));
    const { size, mtimeMs } = stat();
    const fetch = (spans: readonly Span[]) => readSpansOf(descriptor, spans);
    const { read, readSpans } = blockCached(fetch, size, BLOCK_BYTES);
    const hasChanged = () => stat().mtimeMs !== mtimeMs;
    return { name: basename(path), size, read, readSpans, hasChanged, localPath: path, close };
  } catch (error) {
    close();
    throw error;
  }
}

/** Calls `work`, which must be synchronous, with the file open. */
export function withLocalFile<T>(path: string, work: (file: OpenFile) => T): T {
  const file = openLocalFile(path);
  try {
    return work(file);
  } finally {
    file.close();
  }
}

/** They share one buffer, since making it takes longer than filling it. */
function readSpansOf(descriptor: number, spans: readonly Span[]): Uint8Array[] {
  const { buffer } = Buffer.allocUnsafeSlow(spans.reduce((sum, { length }) => sum + length, 0));
  let used = 0;
  return spans.map(({ offset, length }) => {
    used += length;
    return readExactly(descriptor, offset, new Uint8Array(buffer, used - length, length));
  });
}

function readExactly(descriptor: number, offset: number, bytes: Uint8Array): Uint8Array {
  const { length } = bytes;
  for (let done = 0; done < length; ) {
    const count = asReadFault(() =>
      readSync(descriptor, bytes, done, length - done, offset + done),
    );
    if (count === 0) throw new ReadFault("it shrank while it was read");
    done += count;
  }
  return bytes;
}

function asReadFault<T>(systemCall: () => T): T {
  try {
    return systemCall();
  } catch (cause) {
    throw new ReadFault(messageOf(cause), { cause });
  }
}
