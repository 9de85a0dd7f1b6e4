/** Finds commits and summaries by asking for them by name. See "Reading without listings" in spec/log.md. */
import { SpoolhouseError } from "../errors.js";
import { isHttpUrl, type Store, WriteRefused } from "../store/store.js";
import { commitKey, type SummaryFolder, summaryKey } from "./layout.js";

/** So many commits are asked for at once. A hole this long would pass for the end of the log. */
export const SEARCH_WIDTH = 8;
/** The longest stride that versions of 12 digits can need. */
const LONGEST_STRIDE = SEARCH_WIDTH ** 13;
const SUMMARIES_AT_ONCE = 10;

/** The newest commit after `known`, which may be -1, or else `known`. */
export async function searchLastVersion(store: Store, known: number): Promise<number> {
  let last = known;
  let stride = 1;
  let isRising = true;
  while (stride <= LONGEST_STRIDE) {
    const versions = Array.from({ length: SEARCH_WIDTH }, (_, i) => last + (i + 1) * stride);
    const found = await Promise.all(versions.map((version) => store.has(commitKey(version))));
    const highest = found.lastIndexOf(true);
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

/** Those of `candidates` that have a summary, in the same order. */
export async function* existingSummaries(
  store: Store,
  folder: SummaryFolder,
  candidates: Iterable<number>,
): AsyncIterable<number> {
  async function existing(versions: number[]): Promise<number[]> {
    const found = await Promise.all(versions.map((each) => store.has(summaryKey(folder, each))));
    return versions.filter((_, at) => found[at]);
  }
  const group: number[] = [];
  for (const version of candidates) {
    if (group.push(version) === SUMMARIES_AT_ONCE) yield* await existing(group.splice(0));
  }
  yield* await existing(group);
}

/** A writer must see past any hole in the log, or it might fill one and fork the history. */
export const cannotWriteUnlisted = ({ location }: Store) =>
  new WriteRefused(
    "unsupported",
    isHttpUrl(location)
      ? `${location} is on a web server, and can only be read. Change the index where it is kept.`
      : `${location} can only be read, because access to list it was denied. A writer needs s3:ListBucket.`,
  );
