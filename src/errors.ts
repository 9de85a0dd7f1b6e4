/** There is a code only where a caller would react differently. */
export type ErrorCode =
  /** Bad usage or input. Nothing was changed. */
  | "invalid-input"
  /** The location holds no index. */
  | "not-an-index"
  /** The index needs a newer release, or the store lacks something that we rely on. */
  | "unsupported"
  /** An object of the index is missing or is not what the log says. */
  | "damaged"
  /** Other writers prevented the change. Nothing was changed; it is safe to try again. */
  | "conflict"
  /** The commit may or may not have landed. */
  | "unknown-outcome"
  /** A data file has changed or gone since it was indexed, or the index cannot tell. */
  | "source-changed"
  /** A data file cannot give the samples that the index describes. */
  | "unreadable"
  /** A file system, server or DuckDB failed. */
  | "unavailable";

/** Every expected failure. The message says what happened, to what, and what to do next. */
export class SpoolhouseError extends Error {
  override readonly name = "SpoolhouseError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function invalidInput(message: string): SpoolhouseError {
  return new SpoolhouseError("invalid-input", message);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
