import { createHash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import {
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  type ListObjectsV2Output,
  NoSuchKey,
  PutObjectCommand,
} from "@aws-sdk/client-s3";
import pMap from "p-map";
import { SpoolhouseError } from "../errors.js";
import { NS_PER_MS } from "../model/time.js";
import { IDLE_TIMEOUT_MS, type Request, rangeHeader, readRange, readWhole } from "./requests.js";
import { httpStatus, isFinal, parseS3Url, S3Bucket } from "./s3-client.js";
import {
  type AccessOptions,
  type Fenced,
  fenceGone,
  ListingRefused,
  type Store,
  type StoredObject,
  WriteRefused,
} from "./store.js";

const PAGE_KEYS = 1000;
/** An upload shows no progress, so its time limit allows for a link this slow. */
const SLOWEST_BYTES_PER_MS = 50;

/** The policy forbids it. Credentials that are wrong or have expired get other names. */
const isDenied = (error: unknown) => (error as Error | undefined)?.name === "AccessDenied";

export class S3Store implements Store {
  readonly location: string;
  readonly isPublic: boolean;
  readonly isRequesterPays: boolean;
  hidesMissing = false;
  readonly #bucket: S3Bucket;
  readonly #root: string;
  readonly #timeoutMs: number;

  static async open(
    url: string,
    access: AccessOptions = {},
    timeoutMs = IDLE_TIMEOUT_MS,
  ): Promise<S3Store> {
    const { bucket, key } = parseS3Url(url);
    return new S3Store(await S3Bucket.open(bucket, access), key, timeoutMs);
  }

  private constructor(bucket: S3Bucket, key: string, timeoutMs: number) {
    this.location = `s3://${bucket.input.Bucket}${key && `/${key}`}`;
    this.isPublic = bucket.isAnonymous;
    this.isRequesterPays = bucket.input.RequestPayer !== undefined;
    this.#bucket = bucket;
    this.#root = key && `${key}/`;
    this.#timeoutMs = timeoutMs;
  }

  get(key: string, { maxBytes }: { maxBytes?: number } = {}): Promise<Uint8Array | undefined> {
    const path = `${this.location}/${key}`;
    return this.#unlessMissing(key, (signal, progressed) =>
      readWhole(() => this.#open(key, signal), { path, maxBytes, progressed }),
    );
  }

  getRange(key: string, start: number, end: number): Promise<Uint8Array | undefined> {
    return this.#unlessMissing(key, async (signal, progressed) => {
      try {
        const response = await this.#open(key, signal, rangeHeader(start, end));
        return await readRange(response, end - start, progressed);
      } catch (error) {
        // The object ends before the range begins.
        if (httpStatus(error) === 416) return undefined;
        throw error;
      }
    });
  }

  /** Asks for one byte, because the answer to a HEAD has no room to say what is wrong. */
  async has(key: string): Promise<boolean> {
    const found = await this.#unlessMissing(key, async (signal) => {
      try {
        (await this.#open(key, signal, "bytes=0-0")).resume();
      } catch (error) {
        // An empty object has no first byte.
        if (httpStatus(error) !== 416) throw error;
      }
      return true;
    });
    return found ?? false;
  }

  async create(key: string, bytes: Uint8Array, { fence }: Fenced = {}): Promise<boolean> {
    await this.#checkFence(fence);
    try {
      await this.#put(key, bytes, "*");
      return true;
    } catch (error) {
      if (httpStatus((error as Error).cause) === 412) return false;
      throw error;
    }
  }

  replace(key: string, bytes: Uint8Array): Promise<void> {
    return this.#put(key, bytes);
  }

  async *list(
    prefix: string,
    { after, limit = Number.POSITIVE_INFINITY }: { after?: string; limit?: number } = {},
  ): AsyncIterable<StoredObject> {
    let remaining = limit;
    let token: string | undefined;
    do {
      const input = {
        ...this.#bucket.input,
        Prefix: this.#root + prefix,
        StartAfter: after ? this.#root + after : undefined,
        MaxKeys: Math.min(remaining, PAGE_KEYS),
        ContinuationToken: token,
      };
      const page = await this.#send("list", prefix, async (abortSignal) =>
        checkedPage(
          await this.#bucket.client.send(new ListObjectsV2Command(input), { abortSignal }),
          token,
        ),
      );
      this.hidesMissing = false;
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
  async delete(keys: readonly string[], { fence }: Fenced = {}): Promise<void> {
    const options = { concurrency: 32 };
    if (fence === undefined) return void (await pMap(keys, (key) => this.#deleteOne(key), options));
    // The fence is still there afterwards, so these tags are of this index's objects.
    const tags = await pMap(keys, (key) => this.#tagOf(key), options);
    await this.#checkFence(fence);
    await pMap(keys, (key, at) => (tags[at] ? this.#deleteOne(key, tags[at]) : undefined), options);
  }

  close(): void {
    this.#bucket.close();
  }

  async #checkFence(fence: string | undefined): Promise<void> {
    if (fence !== undefined && !(await this.has(fence))) throw fenceGone(this.location);
  }

  #tagOf(key: string): Promise<string | undefined> {
    return this.#send("read", key, async (abortSignal) => {
      try {
        return (
          await this.#bucket.client.send(new HeadObjectCommand(this.#object(key)), { abortSignal })
        ).ETag;
      } catch (error) {
        if (httpStatus(error) === 404) return undefined;
        throw error;
      }
    });
  }

  /** With a tag, it leaves another object that has taken the key. */
  async #deleteOne(key: string, tag?: string): Promise<void> {
    try {
      const command = new DeleteObjectCommand({ ...this.#object(key), IfMatch: tag });
      await this.#send("delete", key, (abortSignal) =>
        this.#bucket.client.send(command, { abortSignal }),
      );
    } catch (error) {
      const status = tag && httpStatus((error as Error).cause ?? error);
      // Some stores have no conditional deletes, and say so.
      if (status === 501) return this.#deleteOne(key);
      if (status !== 404 && status !== 412) throw error;
    }
  }

  #object(key: string) {
    return { ...this.#bucket.input, Key: this.#root + key };
  }

  async #open(key: string, abortSignal: AbortSignal, range?: string): Promise<IncomingMessage> {
    const command = new GetObjectCommand({ ...this.#object(key), Range: range });
    return (await this.#bucket.client.send(command, { abortSignal })).Body as IncomingMessage;
  }

  async #put(key: string, bytes: Uint8Array, ifNoneMatch?: string): Promise<void> {
    const input = {
      ...this.#object(key),
      Body: bytes,
      IfNoneMatch: ifNoneMatch,
      // Object Lock demands a checksum, and this is the one that every store knows.
      ContentMD5: createHash("md5").update(bytes).digest("base64"),
    };
    let mayHaveLanded = false;
    const put: Request<unknown> = (abortSignal) =>
      this.#bucket.client.send(new PutObjectCommand(input), { abortSignal }).catch((error) => {
        // If an earlier try had an unknown outcome, a clear refusal now does not prove that it
        // failed.
        mayHaveLanded ||= !isFinal(error);
        throw error;
      });
    try {
      await this.#bucket.send(put, this.#timeoutMs + bytes.length / SLOWEST_BYTES_PER_MS);
    } catch (cause) {
      const Failure = mayHaveLanded ? SpoolhouseError : WriteRefused;
      throw new Failure("unavailable", this.#explain("write", key, cause), { cause });
    }
  }

  /** Ceph answers 403 for a missing key. So does AWS, to a reader who may not list the bucket. */
  async #unlessMissing<T>(key: string, read: Request<T>): Promise<T | undefined> {
    try {
      return await this.#send("read", key, read);
    } catch (error) {
      const { cause } = error as Error;
      if (cause instanceof NoSuchKey) return undefined;
      if (!isDenied(cause)) throw error;
      if (this.hidesMissing || !(await this.#isListed(key))) return undefined;
      // It may have been written between the two requests.
      return this.#send("read", key, read);
    }
  }

  async #isListed(key: string): Promise<boolean> {
    try {
      for await (const object of this.list(key, { limit: 1 })) return object.key === key;
    } catch (error) {
      if (!(error instanceof ListingRefused)) throw error;
      this.hidesMissing = true;
    }
    return false;
  }

  async #send<T>(verb: string, key: string, request: Request<T>): Promise<T> {
    try {
      return await this.#bucket.send(request, this.#timeoutMs);
    } catch (cause) {
      if (cause instanceof SpoolhouseError) throw cause;
      const Failure = verb === "list" && isDenied(cause) ? ListingRefused : SpoolhouseError;
      throw new Failure("unavailable", this.#explain(verb, key, cause), { cause });
    }
  }

  #explain(verb: string, key: string, cause: unknown): string {
    return `Cannot ${verb} ${this.location}/${key}: ${this.#bucket.explain(cause)}`;
  }
}

/** Only the server's word ends a listing. Otherwise files that exist would be treated as gone. */
function checkedPage(page: ListObjectsV2Output, token: string | undefined): ListObjectsV2Output {
  const { IsTruncated, NextContinuationToken: next, KeyCount = 0, Contents = [] } = page;
  const leadsOn = next ? next !== token : IsTruncated === false;
  if (leadsOn && Contents.length >= KeyCount) return page;
  throw new Error("the server sent an incomplete listing");
}
