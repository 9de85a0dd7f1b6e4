import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { basename } from "node:path";
import { messageOf } from "../errors.js";
import type { SourceFile } from "../model/scanner.js";
import { blockCached, ReadFault } from "./block-cache.js";

const BLOCK_BYTES = 16 * 1024;

/** Calls `work`, which must be synchronous, with the file open. */
export function withLocalFile<T>(path: string, work: (file: SourceFile) => T): T {
  // Without O_NONBLOCK, a FIFO that has taken the file's place would never open.
  const descriptor = asReadFault(() => openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
  try {
    const { size } = asReadFault(() => fstatSync(descriptor));
    const fetch = (offset: number, length: number) => readExactly(descriptor, offset, length);
    const read = blockCached(fetch, size, BLOCK_BYTES);
    return work({ name: basename(path), size, read, localPath: path });
  } finally {
    closeSync(descriptor);
  }
}

function readExactly(descriptor: number, offset: number, length: number): Uint8Array {
  const bytes = new Uint8Array(length);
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
