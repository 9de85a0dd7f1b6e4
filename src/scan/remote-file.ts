/** Scanners are synchronous, so a worker sleeps while the main thread fetches from a server for it. */
import { type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import type { Span } from "../model/fingerprint.js";
import type { FileBytes } from "../sources/file-bytes.js";
import { nameOf } from "../sources/locations.js";
import { blockCached, type OpenFile, ReadFault } from "./block-cache.js";

export interface RangeRequest {
  url: string;
  spans: readonly Span[];
}

export type RangeReply = FileBytes | { fault: string };

/** A worker's line to the main thread. `waiting[0]` is 1 from a request until its reply. */
export interface RangeLine {
  port: MessagePort;
  waiting: Int32Array;
}

export const CHANGED = "it changed while it was read";

const BLOCK_BYTES = 64 * 1024;

/** `size` is as it was listed. All reads see one version of the file. */
export function remoteFile({ port, waiting }: RangeLine, url: string, size: number): OpenFile {
  let first: FileBytes | undefined;
  let whole: Uint8Array | undefined;
  function fetch(spans: readonly Span[]): Uint8Array[] {
    if (whole) return spans.map(({ offset, length }) => whole!.slice(offset, offset + length));
    Atomics.store(waiting, 0, 1);
    port.postMessage({ url, spans } satisfies RangeRequest);
    while (Atomics.load(waiting, 0) === 1) Atomics.wait(waiting, 0, 1);
    const reply: RangeReply = receiveMessageOnPort(port)!.message;
    if ("fault" in reply) throw new ReadFault(reply.fault);
    first ??= reply;
    if (reply.size !== size || reply.version !== first.version) throw new ReadFault(CHANGED);
    whole = reply.whole;
    return reply.bytes;
  }
  return { name: nameOf(url), size, ...blockCached(fetch, size, BLOCK_BYTES) };
}

export function sendReply({ port, waiting }: RangeLine, reply: RangeReply): void {
  port.postMessage(reply);
  Atomics.store(waiting, 0, 0);
  Atomics.notify(waiting, 0);
}
