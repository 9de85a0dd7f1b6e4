import { GetObjectCommand } from "@aws-sdk/client-s3";
import pMap from "p-map";
import { SpoolhouseError } from "../errors.js";
import type { Span } from "../model/fingerprint.js";
import { NS_PER_MS } from "../model/time.js";
import { httpStatus, parseS3Url, S3Bucket } from "../store/s3-client.js";
import type { AccessOptions } from "../store/store.js";
import { FIRST_BYTE, type FileBytes, FileRefused, joinReplies, rangeBody } from "./file-bytes.js";

/** Reads ranges of objects in any bucket. */
export class S3Files {
  readonly #access: AccessOptions;
  readonly #buckets = new Map<string, Promise<S3Bucket>>();

  constructor(access: AccessOptions) {
    this.#access = access;
  }

  async read(url: string, spans: readonly Span[], atOnce: number): Promise<FileBytes | undefined> {
    const { bucket: name } = parseS3Url(url);
    if (!this.#buckets.has(name)) this.#buckets.set(name, S3Bucket.open(name, this.#access));
    const bucket = await this.#buckets.get(name)!;
    if (spans.length === 0) {
      const found = await readSpan(bucket, url, FIRST_BYTE);
      return found && { ...found, bytes: [] };
    }
    const replies = await pMap(spans, (span) => readSpan(bucket, url, span), {
      concurrency: atOnce,
    });
    return joinReplies(url, replies);
  }

  async close(): Promise<void> {
    for (const bucket of this.#buckets.values()) (await bucket.catch(() => undefined))?.close();
  }
}

async function readSpan(bucket: S3Bucket, url: string, span: Span): Promise<FileBytes | undefined> {
  const input = {
    ...bucket.input,
    // As listed: `parseS3Url` would tidy away a doubled slash.
    Key: url.slice(`s3://${bucket.input.Bucket}/`.length),
    Range: `bytes=${span.offset}-${span.offset + span.length - 1}`,
  };
  try {
    return await bucket.send(async (abortSignal, progressed) => {
      const reply = await bucket.client.send(new GetObjectCommand(input), { abortSignal });
      const body = reply.Body as AsyncIterable<Uint8Array>;
      return {
        mtimeNs: reply.LastModified && BigInt(reply.LastModified.getTime()) * NS_PER_MS,
        version: reply.ETag,
        ...(await rangeBody(body, reply.ContentRange, span, progressed)),
      };
    });
  } catch (cause) {
    const status = httpStatus(cause);
    if (status === 404 && (cause as Error).name !== "NoSuchBucket") return undefined;
    // The object ends at or before the span's start.
    if (status === 416) {
      return {
        size: span.offset,
        mtimeNs: undefined,
        version: undefined,
        bytes: [new Uint8Array()],
      };
    }
    const Failure = status === 403 ? FileRefused : SpoolhouseError;
    throw new Failure("unavailable", `Cannot read ${url}: ${bucket.explain(cause)}`, { cause });
  }
}
