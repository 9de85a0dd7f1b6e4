/** Nanoseconds, or text such as `5s`. */
export type Duration = bigint | string;

/** What makes a stream, and what breaks a session. */
export interface SessionRules {
  /** The attrs on which a stream's patches agree, in place of the usual ones. */
  by?: readonly string[] | undefined;
  /** How many steps after the latest sample a patch may start. By default 1.5. */
  tolerance?: number | undefined;
  /** Gaps up to this long do not end a session either. */
  maxGap?: Duration | undefined;
}
