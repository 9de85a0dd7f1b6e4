import { once } from "node:events";
import type { OutgoingHttpHeaders } from "node:http";
import type { FastifyReply } from "fastify";
import { hangUpSignal } from "./abort.js";
import { refusalFor } from "./refusals.js";
import type { Service } from "./service.js";

/** Streams at the client's pace. Headers wait for the first byte, so an early error keeps its status. */
export async function sendDownload(
  { downloads, report }: Service,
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
  try {
    await downloads.run(hangUpSignal(reply), async (signal) => {
      for await (const chunk of bytes) {
        signal.throwIfAborted();
        begin();
        if (!raw.write(chunk)) await once(raw, "drain", { signal });
      }
      signal.throwIfAborted();
      begin();
      raw.end();
    });
  } catch (error) {
    if (!raw.headersSent) throw error;
    refusalFor(error, report);
    // Over HTTP/1.0, which some proxies speak, a plain close would pass for the end of the file.
    raw.socket?.resetAndDestroy();
  }
}
