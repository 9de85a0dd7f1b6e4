/** Scanners are synchronous, so a worker sleeps while the main thread fetches from S3 for it. */
import { posix } from "node:path";
import { type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import type { SourceFile } from "../model/scanner.js";
import { blockCached, ReadFault } from "./block-cache.js";

export interface RangeRequest {
  url: string;
  /** Of the whole object, as listed. */
  size: number;
  offset: number;
  length: number;
  /** From the first reply, so that all reads see one version of the object. */
  etag?: string;
}

export type RangeReply = { bytes: Uint8Array; etag?: string } | { fault: string };

/** A worker's line to the main thread. `waiting[0]` is 1 from a request until its reply. */
export interface RangeLine {
  port: MessagePort;
  waiting: Int32Array;
}

const BLOCK_BYTES = 64 * 1024;

export function remoteFile({ port, waiting }: RangeLine, url: string, size: number): SourceFile {
  let etag: string | undefined;
  function fetch(offset: number, length: number): Uint8Array {
    Atomics.store(waiting, 0, 1);
    port.postMessage({ url, size, offset, length, etag } satisfies RangeRequest);
    while (Atomics.load(waiting, 0) === 1) Atomics.wait(waiting, 0, 1);
    const reply: RangeReply = receiveMessageOnPort(port)!.message;
    if ("fault" in reply) throw new ReadFault(reply.fault);
    etag = reply.etag;
    return reply.bytes;
  }
  return { name: posix.basename(url), size, read: blockCached(fetch, size, BLOCK_BYTES) };
}

export function sendReply({ port, waiting }: RangeLine, reply: RangeReply): void {
  port.postMessage(reply);
  Atomics.store(waiting, 0, 0);
  Atomics.notify(waiting, 0);
}
