import type { IncomingMessage } from "node:http";
import pMap from "p-map";
import type { Span } from "../model/fingerprint.js";
import { NS_PER_MS } from "../model/time.js";
import { decodedBody, isEncoded } from "../store/requests.js";
import { HttpStatusError, WebClient } from "../store/web-client.js";
import { formatBytes } from "../wording.js";
import {
  FIRST_BYTE,
  type FileBytes,
  FileRefused,
  joinReplies,
  parseContentRange,
  rangeBody,
} from "./file-bytes.js";

const MAX_WHOLE_BYTES = 2 ** 31;

function stampOf({ headers }: IncomingMessage): Pick<FileBytes, "mtimeNs" | "version"> {
  const ms = Date.parse(headers["last-modified"] ?? "");
  // The ETag is left out, since the machines behind one name often disagree about it.
  const mtimeNs = Number.isNaN(ms) ? undefined : BigInt(ms) * NS_PER_MS;
  return { mtimeNs, version: headers["last-modified"] };
}

/** Reads ranges of files on web servers. */
export class WebFiles {
  readonly #client = WebClient.open();

  async read(url: string, spans: readonly Span[], atOnce: number): Promise<FileBytes | undefined> {
    const client = await this.#client;
    // A server that ignores ranges starts to send the whole file for each. Only one is taken.
    let sent: Promise<FileBytes> | undefined;
    const readSpan = (span: Span) =>
      client.send(url, async (signal, progressed): Promise<FileBytes | undefined> => {
        if (sent) return sent;
        const range = `bytes=${span.offset}-${span.offset + span.length - 1}`;
        let response = await client.get(new URL(url), signal, { range });
        if (response.statusCode === 206 && isEncoded(response)) {
          response.destroy();
          response = await client.get(new URL(url), signal, {});
        }
        const { statusCode: status, headers } = response;
        try {
          if (status === 206) {
            const body = await rangeBody(response, headers["content-range"], span, progressed);
            return { ...stampOf(response), ...body };
          }
          const length = status === 200 && !isEncoded(response) && headers["content-length"];
          if (length && spans.length === 0)
            return { ...stampOf(response), size: Number(length), bytes: [] };
          if (status === 200 && !sent) {
            sent = wholeFile(url, response, progressed);
            sent.catch(() => (sent = undefined));
            return await sent;
          }
        } finally {
          if (!response.complete) response.destroy();
          else response.resume();
        }
        if (status === 200) return sent;
        if (status === 404 || status === 410) return undefined;
        if (status === 416) return pastTheEnd(response, span);
        if (status !== 401 && status !== 403) throw new HttpStatusError(response);
        throw new FileRefused("unavailable", `Cannot read ${url}: the server answered ${status}.`);
      });
    if (spans.length === 0) {
      const found = await readSpan(FIRST_BYTE);
      return found && { ...found, bytes: [] };
    }
    const replies = await pMap(spans, readSpan, { concurrency: atOnce });
    const all = replies.find((reply) => reply?.whole);
    if (!all) return joinReplies(url, replies);
    return { ...all, bytes: spans.map((at) => all.whole!.slice(at.offset, at.offset + at.length)) };
  }

  async close(): Promise<void> {
    (await this.#client.catch(() => undefined))?.close();
  }
}

/** Not every server says how long the file is, but it ends at or before the span's start. */
function pastTheEnd(response: IncomingMessage, span: Span): FileBytes {
  const stated = response.headers["content-range"];
  const size = stated ? parseContentRange(stated).size : span.offset;
  return { ...stampOf(response), size, bytes: [new Uint8Array()] };
}

async function wholeFile(url: string, response: IncomingMessage, progressed: () => void) {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of decodedBody(response)) {
    size += chunk.length;
    if (Math.max(size, Number(response.headers["content-length"] ?? 0)) > MAX_WHOLE_BYTES) {
      const reason = `its server sends no ranges, and it is over ${formatBytes(MAX_WHOLE_BYTES)}`;
      throw new FileRefused("unavailable", `Cannot read ${url}: ${reason}. Download it first.`);
    }
    chunks.push(chunk);
    progressed();
  }
  // Not a Buffer, whose `slice` would share its bytes.
  const { buffer, byteOffset } = Buffer.concat(chunks);
  return { ...stampOf(response), size, bytes: [], whole: new Uint8Array(buffer, byteOffset, size) };
}
