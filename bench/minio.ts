/** For runs under `test/s3/run.sh --exec`, which starts MinIO on loopback. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout } from "node:timers/promises";
import { openStore } from "../dist/store/open.js";

const bucket = process.env.SPOOLHOUSE_TEST_S3;

export const hasMinio = Boolean(bucket);

export const newPrefix = (): string => `s3://${bucket}/${randomUUID()}`;

export async function copyToMinio(folder: string): Promise<string> {
  const [from, to] = [await openStore(folder), await openStore(newPrefix())];
  for await (const { key } of from.list("")) await to.create(key, (await from.get(key))!);
  to.close();
  return to.location;
}

/** Runs `work` with an endpoint that counts, and delays, every request on its way to MinIO. */
export async function metered(
  delayMs: number,
  work: (env: object) => Promise<unknown>,
  counts = (_url: string) => true,
) {
  const traffic = { requests: 0, bytes: 0 };
  const proxy = createServer(async (incoming, outgoing) => {
    const isCounted = counts(incoming.url!);
    if (isCounted) traffic.requests++;
    await setTimeout(delayMs);
    const { method, headers, url } = incoming;
    const forwarded = request(
      `${process.env.AWS_ENDPOINT_URL}${url}`,
      { method, headers },
      (reply) => {
        outgoing.writeHead(reply.statusCode!, reply.headers);
        reply.on("data", (chunk: Buffer) => {
          if (isCounted) traffic.bytes += chunk.length;
        });
        reply.pipe(outgoing);
      },
    );
    incoming.pipe(forwarded);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  try {
    await work({ AWS_ENDPOINT_URL: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}` });
    return traffic;
  } finally {
    proxy.close();
  }
}
