import { SpoolhouseError } from "../errors.js";
import { formatBytes } from "../wording.js";

export interface StoredObject {
  /** Relative to the store's root, with `/` separators. */
  key: string;
  size: number;
  mtimeNs: bigint;
}

/** How requests to S3 are made. Other stores ignore these. */
export interface AccessOptions {
  /** Send no credentials, as a public bucket allows. */
  anonymous?: boolean | undefined;
  /** Accept the charges of a requester-pays bucket. `AWS_REQUEST_PAYER=requester` does the same. */
  requesterPays?: boolean | undefined;
}

/** A folder, an S3 prefix or a URL. Objects are written once and, but for `replace`, never changed. */
export interface Store {
  /** An absolute path, `s3://bucket/prefix` or an HTTP URL, with no trailing slash. */
  readonly location: string;
  /** It is read with no credentials: from a web server, or from S3 anonymously. */
  readonly isPublic?: boolean;
  /** Its requests accept the charges of a requester-pays bucket. */
  readonly isRequesterPays?: boolean;
  /** Set once a 403 has been taken to mean "no such object", for want of a way to tell. */
  readonly hidesMissing?: boolean;
  /** Undefined if there is no such object. One over `maxBytes` is reported as damaged, unread. */
  get(key: string, options?: { maxBytes?: number }): Promise<Uint8Array | undefined>;
  /**
   * Only on a remote store: the bytes from `start` up to `end`. Undefined if it will not give just
   * those, for whatever reason. The caller checks them.
   */
  getRange?(key: string, start: number, end: number): Promise<Uint8Array | undefined>;
  /** Whether the object is there now, whatever a cache remembers. Throws if it cannot be read. */
  has(key: string): Promise<boolean>;
  /**
   * Writes the whole object unless the key is taken; false if it is, perhaps by an earlier try of
   * our own. If this throws, the object may still land, even later, unless the error is a
   * `WriteRefused`.
   */
  create(key: string, bytes: Uint8Array, options?: Fenced): Promise<boolean>;
  /** Writes the whole object over any other, in one step. Nothing that the log names is replaced. */
  replace(key: string, bytes: Uint8Array): Promise<void>;
  /**
   * The objects under `prefix` (empty, or ending in `/`) in key order, starting past `after`.
   * Throws `ListingRefused` where objects can only be asked for by name.
   */
  list(prefix: string, options?: { after?: string; limit?: number }): AsyncIterable<StoredObject>;
  /** Keys that do not exist are ignored. */
  delete(keys: readonly string[], options?: Fenced): Promise<void>;
  close(): void;
}

/** Keeps a change out of another index that has taken this one's place. See "Fences" in spec/log.md. */
export interface Fenced {
  /** The key of an object, alone in its folder. The change is made only while that is there. */
  fence?: string | undefined;
}

/** A write that certainly did not land, and that trying again would not help. */
export class WriteRefused extends SpoolhouseError {}

export const fenceGone = (location: string) =>
  new WriteRefused(
    "conflict",
    `The index at ${location} was deleted or replaced while this ran. Try again.`,
  );

/** The disk, or the quota, has no room. */
export class StoreFull extends WriteRefused {}

/** The store is a web server, or a bucket that does not allow `ListBucket`. */
export class ListingRefused extends SpoolhouseError {}

export function checkSize(path: string, size: number, maxBytes = Number.POSITIVE_INFINITY): void {
  if (size <= maxBytes) return;
  throw new SpoolhouseError(
    "damaged",
    `${path} holds ${formatBytes(size)}, over the limit of ${formatBytes(maxBytes)} for its kind.`,
  );
}

export const isS3Url = (location: string) => location.startsWith("s3://");

export const isHttpUrl = (location: string) => /^https?:\/\//i.test(location);

export const isRemote = (location: string) => isS3Url(location) || isHttpUrl(location);
