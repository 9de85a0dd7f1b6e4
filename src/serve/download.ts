import { once } from "node:events";
import type { OutgoingHttpHeaders, ServerResponse } from "node:http";
import type { FastifyReply } from "fastify";
import { hangUpSignal } from "./abort.js";
import { refusalFor } from "./refusals.js";
import type { Service } from "./service.js";

/** Write this much at a time, so that a slow client is seen to make progress through a large chunk. */
const WRITE_BYTES = 65_536;

/** Over HTTP/1.0, which some proxies speak, a plain close would pass for the end of the file. */
const reset = ({ socket }: ServerResponse): void => void socket?.resetAndDestroy();

/** Drops a client that takes nothing of an answer that is ready, since it holds the answer's memory. */
export function dropIfStalled(raw: ServerResponse, stallTimeoutMs: number): void {
  raw.setTimeout(stallTimeoutMs, () => reset(raw));
}

/** Streams at the client's pace. Headers wait for the first byte, so an early error keeps its status. */
export async function sendDownload(
  { downloads, report, limits }: Service,
  reply: FastifyReply,
  headers: OutgoingHttpHeaders,
  bytes: AsyncIterable<string | Uint8Array> | Iterable<string>,
): Promise<void> {
  const { raw } = reply;
  const begin = (): void => {
    if (raw.headersSent) return;
    reply.hijack();
    raw.writeHead(200, { ...(reply.getHeaders() as OutgoingHttpHeaders), ...headers });
  };
  const drained = (signal: AbortSignal): Promise<unknown> => {
    const stalled = setTimeout(() => reset(raw), limits.stallTimeoutMs);
    return once(raw, "drain", { signal }).finally(() => clearTimeout(stalled));
  };
  try {
    await downloads.run(hangUpSignal(reply), async (signal) => {
      for await (const chunk of bytes) {
        signal.throwIfAborted();
        begin();
        const whole = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
        for (let at = 0; at < whole.length; at += WRITE_BYTES) {
          if (!raw.write(whole.subarray(at, at + WRITE_BYTES))) await drained(signal);
        }
      }
      signal.throwIfAborted();
      begin();
      dropIfStalled(raw, limits.stallTimeoutMs);
      raw.end();
    });
  } catch (error) {
    if (!raw.headersSent) throw error;
    refusalFor(error, report);
    reset(raw);
  }
}
