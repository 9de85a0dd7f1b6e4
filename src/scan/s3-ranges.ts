import { GetObjectCommand } from "@aws-sdk/client-s3";
import { SpoolhouseError } from "../errors.js";
import { httpStatus, parseS3Url, S3Bucket } from "../store/s3-client.js";
import type { AccessOptions } from "../store/store.js";
import type { RangeReply, RangeRequest } from "./remote-file.js";

/** This many failures in a row, none of them about its object, mean that the server is down. */
const OUTAGE_FAILURES = 16;
const CHANGED = "it changed while it was read";

/** Fetches the ranges that workers ask for. */
export class S3Ranges {
  readonly #access: AccessOptions;
  readonly #buckets = new Map<string, Promise<S3Bucket>>();
  #failures = 0;

  constructor(access: AccessOptions) {
    this.#access = access;
  }

  /** Throws only in an outage, when there is no point in trying the next file. */
  async fetch(request: RangeRequest): Promise<RangeReply> {
    const { bucket: name } = parseS3Url(request.url);
    if (!this.#buckets.has(name)) this.#buckets.set(name, S3Bucket.open(name, this.#access));
    const bucket = await this.#buckets.get(name)!;
    try {
      const reply = await bucket.send((...args) => getRange(bucket, request, ...args));
      this.#failures = 0;
      return reply;
    } catch (cause) {
      const status = httpStatus(cause) ?? 0;
      if (status === 412 || status === 416) return { fault: CHANGED };
      const fault = bucket.explain(cause);
      if (status === 403 || status === 404 || ++this.#failures < OUTAGE_FAILURES) return { fault };
      throw new SpoolhouseError("unavailable", `Cannot read ${request.url}: ${fault}`, { cause });
    }
  }

  async close(): Promise<void> {
    for (const bucket of this.#buckets.values()) (await bucket.catch(() => undefined))?.close();
  }
}

async function getRange(
  bucket: S3Bucket,
  { url, size, offset, length, etag }: RangeRequest,
  abortSignal: AbortSignal,
  progressed: () => void,
): Promise<RangeReply> {
  const range = `${offset}-${offset + length - 1}`;
  const command = new GetObjectCommand({
    ...bucket.input,
    // As listed: `parseS3Url` would tidy away a doubled slash.
    Key: url.slice(`s3://${bucket.input.Bucket}/`.length),
    Range: `bytes=${range}`,
    IfMatch: etag,
  });
  const response = await bucket.client.send(command, { abortSignal });
  const bytes = new Uint8Array(length);
  let received = 0;
  for await (const chunk of response.Body as AsyncIterable<Uint8Array>) {
    if (response.ContentRange !== `bytes ${range}/${size}`) return { fault: CHANGED };
    bytes.set(chunk, received);
    received += chunk.length;
    progressed();
  }
  if (received < length) throw new Error("the response broke off");
  return { bytes, etag: response.ETag };
}
