import { readFileSync, statSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { listen } from "./listen.js";

export interface Manners {
  ignoresRanges?: boolean;
  /** Answers for a file that does not exist. */
  onMissing?: (outgoing: ServerResponse) => unknown;
  /** May answer any request itself. */
  before?: (incoming: IncomingMessage, outgoing: ServerResponse) => unknown;
  tls?: { key: Buffer; cert: Buffer };
}

/** Serves a folder's files until the test ends. It lists nothing. */
export async function webServer(folder: string, manners: Manners = {}) {
  const { ignoresRanges, onMissing = (outgoing) => outgoing.writeHead(404).end(), tls } = manners;
  const requests: string[] = [];
  async function handle(incoming: IncomingMessage, outgoing: ServerResponse) {
    requests.push(`${incoming.method} ${incoming.url}`);
    await manners.before?.(incoming, outgoing);
    if (outgoing.headersSent) return;
    const path = decodeURIComponent(new URL(incoming.url!, "http://127.0.0.1").pathname);
    const file = join(folder, path);
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return onMissing(outgoing);
    // Queries that wait for this answer may hold every thread of Node's pool.
    const bytes = readFileSync(file);
    const [, from, to] = /^bytes=(\d+)-(\d*)$/.exec(incoming.headers.range ?? "") ?? [];
    if (ignoresRanges || from === undefined) {
      return outgoing.writeHead(200, { "content-length": bytes.length }).end(bytes);
    }
    const part = bytes.subarray(Number(from), to ? Number(to) + 1 : undefined);
    const range = `bytes ${from}-${Number(from) + part.length - 1}/${bytes.length}`;
    return outgoing
      .writeHead(206, { "content-length": part.length, "content-range": range })
      .end(part);
  }
  const port = await listen(tls ? createTlsServer(tls, handle) : createServer(handle));
  return { url: `${tls ? "https" : "http"}://127.0.0.1:${port}`, requests };
}
