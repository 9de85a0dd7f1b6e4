/** What S3 and web servers share: time limits, retries, and bodies that may be cut short. */
import type { IncomingMessage } from "node:http";
import { pipeline, type Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import pRetry from "p-retry";
import { SpoolhouseError } from "../errors.js";
import { checkSize } from "./store.js";

export const IDLE_TIMEOUT_MS = 20_000;

/** Pauses double from 0.1 s to 5 s, so these tries span 21 s or more. */
const THROTTLED_TRIES = 10;
const TRIES = 3;
const THROTTLED = [429, 503];
/**
 * A request timeout, a concurrent conditional write, and throttling. The same request may succeed
 * later.
 */
const PASSING = [408, 409, 429];

/** A server that asks for a longer wait counts as down. */
const LONGEST_PAUSE_MS = 300_000;

/** The wait that a server has asked for with `Retry-After`. All requests to it share one. */
export class Pause {
  #until = 0;

  /** False if that is too long to wait. The header holds seconds or a date. */
  begin(header: string): boolean {
    const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
    if (ms > LONGEST_PAUSE_MS) return false;
    if (ms > 0) this.#until = Math.max(this.#until, performance.now() + ms);
    return true;
  }

  async wait(): Promise<void> {
    while (performance.now() < this.#until) await sleep(this.#until - performance.now());
  }
}

/** Whether the same request would get the same answer. */
export const isFinalStatus = (status = 0) =>
  (status >= 400 && status < 500 && !PASSING.includes(status)) || status === 501;

export type Request<T> = (abortSignal: AbortSignal, progressed: () => void) => Promise<T>;

export interface RetryRules {
  /** A try is abandoned when this long passes with no call of `progressed`. */
  timeoutMs: number;
  /** Undefined if the server never answered. */
  statusOf(error: unknown): number | undefined;
  isFinal(error: unknown): boolean;
  retryAfterOf(error: unknown): string | undefined;
  pause: Pause;
  /** In place of the usual numbers of tries. */
  tries?: number | undefined;
}

/** Waits out a server that asks us to slow down. Other faults get a few quick tries. */
export function withRetries<T>(rules: RetryRules, request: Request<T>): Promise<T> {
  let faults = 0;
  const attempt = async () => {
    await rules.pause.wait();
    return withIdleTimeout(rules.timeoutMs, request);
  };
  return pRetry(attempt, {
    retries: (rules.tries ?? THROTTLED_TRIES) - 1,
    minTimeout: 100,
    maxTimeout: 5000,
    randomize: true,
    shouldRetry({ error }) {
      if (error instanceof SpoolhouseError || rules.isFinal(error)) return false;
      const retryAfter = rules.retryAfterOf(error);
      if (retryAfter !== undefined && !rules.pause.begin(retryAfter)) return false;
      return THROTTLED.includes(rules.statusOf(error) ?? 0) || ++faults < (rules.tries ?? TRIES);
    },
  });
}

async function withIdleTimeout<T>(ms: number, request: Request<T>): Promise<T> {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), ms);
  try {
    return await request(controller.signal, () => timer.refresh());
  } catch (error) {
    throw controller.signal.aborted ? controller.signal.reason : error;
  } finally {
    clearTimeout(timer);
  }
}

const DECODERS = new Map([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

const decoderOf = ({ headers }: IncomingMessage) => DECODERS.get(headers["content-encoding"] ?? "");

export const isEncoded = (response: IncomingMessage) => decoderOf(response) !== undefined;

/** Some servers compress a reply although they were asked not to. */
export function decodedBody(response: IncomingMessage): Readable {
  const decoder = decoderOf(response);
  // Whoever reads the result is given any error.
  return decoder ? pipeline(response, decoder(), () => {}) : response;
}

/**
 * The body that `open` leads to, or undefined if it leads to none. A reply that states no length
 * ends when its connection does, so it is believed only when a second one agrees.
 */
export async function readWhole(
  open: () => Promise<IncomingMessage | undefined>,
  { path, maxBytes, progressed }: { path: string; maxBytes?: number; progressed(): void },
): Promise<Buffer | undefined> {
  let earlier: Buffer | undefined;
  for (;;) {
    const response = await open();
    if (!response) return undefined;
    const { "content-length": stated, "transfer-encoding": chunked } = response.headers;
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of decodedBody(response)) {
      size += chunk.length;
      checkSize(path, Math.max(Number(stated ?? 0), size), maxBytes);
      chunks.push(chunk);
      progressed();
    }
    const bytes = Buffer.concat(chunks);
    if (stated !== undefined || chunked || earlier?.equals(bytes)) return bytes;
    if (earlier) throw new Error("the response broke off");
    earlier = bytes;
  }
}

export const rangeHeader = (start: number, end: number) => `bytes=${start}-${end - 1}`;

/** The body of a reply to a request for a range; undefined if it is not a range of that length. */
export async function readRange(
  response: IncomingMessage,
  length: number,
  progressed: () => void,
): Promise<Buffer | undefined> {
  if (response.statusCode !== 206 || isEncoded(response)) return void response.destroy();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > length) return undefined;
    chunks.push(chunk);
    progressed();
  }
  return size === length ? Buffer.concat(chunks) : undefined;
}
