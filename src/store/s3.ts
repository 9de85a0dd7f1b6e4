import type { Readable } from "node:stream";
import {
  DeleteObjectCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  NoSuchKey,
  PutObjectCommand,
  type S3Client,
  type S3ServiceException,
} from "@aws-sdk/client-s3";
import pMap from "p-map";
import { SpoolhouseError } from "../errors.js";
import { NS_PER_MS } from "../model/time.js";
import { connectS3, explainS3Error, httpStatus, parseS3Url, withIdleTimeout } from "./s3-client.js";
import { checkSize, type S3Access, type Store, type StoredObject, WriteRefused } from "./store.js";

const PAGE_KEYS = 1000;
const TRIES = 3;
/** An upload shows no progress, so its time limit allows for a link this slow. */
const SLOWEST_BYTES_PER_MS = 50;
/** Request timeout, a concurrent conditional write, and throttling: nothing is wrong with us. */
const PASSING_STATUSES = [408, 409, 429];

export class S3Store implements Store {
  readonly location: string;
  readonly #bucket: string;
  readonly #root: string;
  readonly #client: S3Client;
  readonly #endpoint: URL | undefined;
  readonly #timeoutMs: number;

  static async open(url: string, { timeoutMs = 20_000 } = {}): Promise<S3Store> {
    return new S3Store(parseS3Url(url), await connectS3(), timeoutMs);
  }

  private constructor(
    { bucket, key }: { bucket: string; key: string },
    { client, endpoint }: { client: S3Client; endpoint?: URL },
    timeoutMs: number,
  ) {
    this.location = key ? `s3://${bucket}/${key}` : `s3://${bucket}`;
    this.#bucket = bucket;
    this.#root = key && `${key}/`;
    this.#client = client;
    this.#endpoint = endpoint;
    this.#timeoutMs = timeoutMs;
  }

  get(key: string, options: { maxBytes?: number } = {}): Promise<Uint8Array | undefined> {
    return this.#repeatable("read", key, async (abortSignal, progressed) => {
      try {
        const command = new GetObjectCommand(this.#object(key));
        const response = await this.#client.send(command, { abortSignal });
        const chunks: Buffer[] = [];
        for await (const chunk of response.Body as Readable) {
          checkSize(`${this.location}/${key}`, response.ContentLength ?? 0, options.maxBytes);
          chunks.push(chunk);
          progressed();
        }
        return Buffer.concat(chunks);
      } catch (error) {
        if (error instanceof NoSuchKey) return undefined;
        throw error;
      }
    });
  }

  async create(key: string, bytes: Uint8Array): Promise<boolean> {
    const command = new PutObjectCommand({ ...this.#object(key), Body: bytes, IfNoneMatch: "*" });
    try {
      await withIdleTimeout(this.#timeoutMs + bytes.length / SLOWEST_BYTES_PER_MS, (abortSignal) =>
        this.#client.send(command, { abortSignal }),
      );
      return true;
    } catch (cause) {
      if (httpStatus(cause) === 412) return false;
      const Failure = isRefusal(cause) ? WriteRefused : SpoolhouseError;
      throw new Failure("unavailable", this.#explain("write", key, cause), { cause });
    }
  }

  async *list(
    prefix: string,
    { after, limit = Number.POSITIVE_INFINITY }: { after?: string; limit?: number } = {},
  ): AsyncIterable<StoredObject> {
    let remaining = limit;
    let token: string | undefined;
    do {
      const command = new ListObjectsV2Command({
        Bucket: this.#bucket,
        Prefix: this.#root + prefix,
        StartAfter: after ? this.#root + after : undefined,
        MaxKeys: Math.min(remaining, PAGE_KEYS),
        ContinuationToken: token,
      });
      const page = await this.#repeatable("list", prefix, (abortSignal) =>
        this.#client.send(command, { abortSignal }),
      );
      for (const { Key, Size, LastModified } of page.Contents ?? []) {
        // Consoles make empty objects to stand for folders.
        if (Key!.endsWith("/")) continue;
        const mtimeNs = BigInt(LastModified!.getTime()) * NS_PER_MS;
        yield { key: Key!.slice(this.#root.length), size: Size!, mtimeNs };
        if (--remaining <= 0) return;
      }
      // A page may be short, or even empty, without being the last.
      token = page.NextContinuationToken;
    } while (token);
  }

  /** One request a key: `DeleteObjects` needs a checksum, and stores disagree on which. */
  async delete(keys: readonly string[]): Promise<void> {
    const deleteOne = (key: string) =>
      this.#repeatable("delete", key, (abortSignal) =>
        this.#client.send(new DeleteObjectCommand(this.#object(key)), { abortSignal }),
      );
    await pMap(keys, deleteOne, { concurrency: 32 });
  }

  s3Access(): Promise<S3Access> {
    return this.#repeatable("read", "", async () => {
      const { config } = this.#client;
      const { accessKeyId, secretAccessKey, sessionToken } = await config.credentials();
      return {
        region: await config.region(),
        endpoint: this.#endpoint,
        credentials: { accessKeyId, secretAccessKey, sessionToken },
      };
    });
  }

  close(): void {
    this.#client.destroy();
  }

  #object(key: string) {
    return { Bucket: this.#bucket, Key: this.#root + key };
  }

  /** The SDK repeats requests that fail, but not ones that hang or whose body breaks off. */
  async #repeatable<T>(
    verb: string,
    key: string,
    request: (abortSignal: AbortSignal, progressed: () => void) => Promise<T>,
  ): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await withIdleTimeout(this.#timeoutMs, request);
      } catch (cause) {
        if (cause instanceof SpoolhouseError) throw cause;
        if (attempt < TRIES && !isRefusal(cause) && attemptsOf(cause) === 1) continue;
        throw new SpoolhouseError("unavailable", this.#explain(verb, key, cause), { cause });
      }
    }
  }

  #explain(verb: string, key: string, cause: unknown): string {
    return `Cannot ${verb} ${this.location}/${key}: ${explainS3Error(cause)}`;
  }
}

const attemptsOf = (error: unknown) =>
  (error as Partial<S3ServiceException>).$metadata?.attempts ?? 1;

/** After a retry inside the SDK, even a clear refusal says nothing of the earlier attempt. */
function isRefusal(error: unknown): boolean {
  const status = httpStatus(error) ?? 0;
  const declined =
    (status >= 400 && status < 500 && !PASSING_STATUSES.includes(status)) ||
    status === 501 ||
    (error as Error).name === "CredentialsProviderError";
  return declined && attemptsOf(error) === 1;
}
