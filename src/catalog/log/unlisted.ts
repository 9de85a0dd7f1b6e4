/** Finds commits by asking for them by name. See "Reading without listings" in spec/log.md. */
import { SpoolhouseError } from "../../errors.js";
import { isHttpUrl, type Store, WriteRefused } from "../../store/store.js";
import { commitKey } from "../layout.js";
import type { Log } from "./log-store.js";
import { isTrimmed, segmentStart } from "./segments.js";

/**
 * How many commits are asked for at once. A hole this long would be mistaken for the end of the
 * log.
 */
export const SEARCH_WIDTH = 8;
/** The longest stride that versions of 12 digits can need. */
const LONGEST_STRIDE = SEARCH_WIDTH ** 13;

/** The newest commit after `known`, which may be -1, or else `known`. */
export async function searchLastVersion(log: Log, known: number): Promise<number> {
  const { store } = log;
  let last = known;
  let stride = 1;
  let isRising = true;
  while (stride <= LONGEST_STRIDE) {
    const versions = Array.from({ length: SEARCH_WIDTH }, (_, i) => last + (i + 1) * stride);
    const highest = (await areCommitted(log, versions)).lastIndexOf(true);
    if (highest < 0 && stride === 1) return last;
    last = versions[highest] ?? last;
    isRising = highest === SEARCH_WIDTH - 1 && (isRising || stride === 1);
    stride = isRising ? stride * SEARCH_WIDTH : Math.max(1, stride / SEARCH_WIDTH);
  }
  throw new SpoolhouseError(
    "unavailable",
    `The server of ${store.location} claims to have every file that is asked for, so the end of ` +
      "the log cannot be found. It must answer 404 for a file that does not exist.",
  );
}

/** Looks for the commits before their histories, since vacuum writes a history before it deletes the commits. */
async function areCommitted(log: Log, versions: number[]): Promise<boolean[]> {
  const inSlots = await Promise.all(versions.map((version) => log.store.has(commitKey(version))));
  const starts = versions.map((version) => segmentStart(log, version));
  const inDoubt = [...new Set(starts.slice(inSlots.lastIndexOf(true) + 1))];
  const trimmed = await Promise.all(inDoubt.map((first) => isTrimmed(log, first)));
  return starts.map((first, i) => inSlots[i] || trimmed[inDoubt.indexOf(first)] === true);
}

/** A writer must see past any hole in the log, or it might fill one and fork the history. */
export const cannotWriteUnlisted = ({ location }: Store) =>
  new WriteRefused(
    "unsupported",
    isHttpUrl(location)
      ? `${location} is on a web server, and can only be read. Change the index where it is kept.`
      : `${location} can only be read, because access to list it was denied. A writer needs s3:ListBucket.`,
  );
