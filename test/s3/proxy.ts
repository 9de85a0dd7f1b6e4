import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { buffer } from "node:stream/consumers";
import { listen, setEnv } from "../support/listen.js";

const MINIO = process.env.AWS_ENDPOINT_URL!;

export interface Reply {
  status: number;
  headers: IncomingMessage["headers"];
  body: Buffer;
}

/** May answer by itself. `ask` gets MinIO's answer, which is sent on if this sends none. */
export type Interference = (
  incoming: IncomingMessage,
  outgoing: ServerResponse,
  ask: () => Promise<Reply>,
) => unknown;

function askMinio(incoming: IncomingMessage): Promise<Reply> {
  const { hostname, port } = new URL(MINIO);
  const { url, method, headers } = incoming;
  const path = url!.replace(/^http:\/\/[^/]+/, "");
  return new Promise((resolve, reject) => {
    // MinIO drops a connection after some refusals, so none is reused.
    const options = { hostname, port, path, method, headers, agent: false };
    const onward = request(options, async (response) => {
      const { "transfer-encoding": _, ...headers } = response.headers;
      resolve({ status: response.statusCode!, headers, body: await buffer(response) });
    });
    incoming.pipe(onward).on("error", reject);
  });
}

/** A server in front of MinIO, which records what passes. */
export function relay(interfere?: Interference, tls?: { key: Buffer; cert: Buffer }) {
  const traffic = { bytes: 0, requests: [] as IncomingMessage[] };
  async function handle(incoming: IncomingMessage, outgoing: ServerResponse) {
    traffic.requests.push(incoming);
    let reply: Promise<Reply> | undefined;
    const ask = () => (reply ??= askMinio(incoming));
    await interfere?.(incoming, outgoing, ask);
    if (outgoing.headersSent || incoming.socket.writableEnded) return;
    const { status, headers, body } = await ask();
    traffic.bytes += body.length;
    outgoing.writeHead(status, headers).end(body);
  }
  return { traffic, server: tls ? createTlsServer(tls, handle) : createServer(handle) };
}

/** Until the test ends, S3's endpoint is a relay. */
export async function s3Proxy(...options: Parameters<typeof relay>) {
  const { traffic, server } = relay(...options);
  const scheme = options[1] ? "https" : "http";
  setEnv({ AWS_ENDPOINT_URL: `${scheme}://127.0.0.1:${await listen(server)}` });
  return traffic;
}

export function refuse(outgoing: ServerResponse, status: number, code: string, headers = {}) {
  outgoing.writeHead(status, headers).end(`<Error><Code>${code}</Code></Error>`);
}

export const isListing = ({ url }: IncomingMessage) => url!.includes("list-type=2");

export const isForPart = ({ url, method }: IncomingMessage) =>
  method === "GET" && url!.includes(".parquet");
