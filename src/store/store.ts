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
  /** Undefined if there is no such object. */
  get(key: string): Promise<Uint8Array | undefined>;
  /**
   * Writes the whole object unless the key is taken; false if it is, perhaps by an earlier try of
   * our own. If this throws, the object may still land, even later.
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
