import { SpoolhouseError } from "../errors.js";
import { formatBytes } from "../wording.js";

export interface StoredObject {
  /** Relative to the store's root, with `/` separators. */
  key: string;
  size: number;
  mtimeNs: bigint;
}

/** What DuckDB needs to read the objects that the AWS SDK writes. Never log it. */
export interface S3Access {
  region: string;
  /** Absent for AWS itself. */
  endpoint?: URL;
  credentials?: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
}

/** A folder or an S3 prefix. Objects are written once and never changed. */
export interface Store {
  /** An absolute path or `s3://bucket/prefix`, with no trailing slash. */
  readonly location: string;
  /** Undefined if there is no such object. One over `maxBytes` is reported as damaged, unread. */
  get(key: string, options?: { maxBytes?: number }): Promise<Uint8Array | undefined>;
  /**
   * Writes the whole object unless the key is taken; false if it is, perhaps by an earlier try of
   * our own. If this throws, the object may still land, even later, unless the error is a
   * `WriteRefused`.
   */
  create(key: string, bytes: Uint8Array): Promise<boolean>;
  /** The objects under `prefix` (empty, or ending in `/`) in key order, starting past `after`. */
  list(prefix: string, options?: { after?: string; limit?: number }): AsyncIterable<StoredObject>;
  /** Keys that do not exist are ignored. */
  delete(keys: readonly string[]): Promise<void>;
  /** Only on S3. The credentials are current at each call. */
  s3Access?(): Promise<S3Access>;
  close(): void;
}

/** A write that certainly did not land, and that trying again would not help. */
export class WriteRefused extends SpoolhouseError {}

export function checkSize(path: string, size: number, maxBytes = Number.POSITIVE_INFINITY): void {
  if (size <= maxBytes) return;
  throw new SpoolhouseError(
    "damaged",
    `${path} holds ${formatBytes(size)}, over the limit of ${formatBytes(maxBytes)} for its kind.`,
  );
}

export const isS3Url = (location: string) => location.startsWith("s3://");
