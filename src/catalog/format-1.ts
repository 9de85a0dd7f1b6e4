/** What format 1 kept outside the log, and the commit that upgrades it. See "Upgrading" in spec/log.md. */
import type { Store } from "../store/store.js";
import type { Change } from "./commit.js";
import { newestFormat } from "./format.js";
import { damaged } from "./log/document.js";
import { type Log, readRecord } from "./log/log.js";

const MAX_PATTERN_BYTES = 64 * 1024;
const FIRST_PATTERN_KEY = /^patterns\/(own|[\da-f]{64})\/0\.txt$/;

/** Each change of an archive's path pattern took the next number, so the last file is in force. */
export async function patternInFiles(store: Store, archive: string): Promise<string> {
  let pattern = "";
  for (let number = 0; ; number++) {
    const key = `patterns/${archive}/${number}.txt`;
    const bytes = await store.get(key, { maxBytes: MAX_PATTERN_BYTES });
    if (!bytes) return pattern;
    const text = Buffer.from(bytes).toString();
    if (!text.endsWith("\n")) throw damaged(`${store.location}/${key}`, "is cut short");
    pattern = text.slice(0, -1);
  }
}

export async function upgradeChange(log: Log): Promise<Change> {
  const patterns = new Map<string, string>();
  for await (const { key } of log.store.list("patterns/")) {
    const archive = FIRST_PATTERN_KEY.exec(key)?.[1];
    if (archive) patterns.set(archive, await patternInFiles(log.store, archive));
  }
  return {
    operation: "upgrade",
    format: newestFormat((await readRecord(log, 0)).id),
    featureChanges: patterns.size > 0 ? { path_patterns: patterns } : undefined,
  };
}

export const upgradeNotice = ({ location }: Store, version: number) =>
  `Upgraded ${location} from index format 1 to format 2, as version ${version}. ` +
  "Releases that know only format 1 can no longer open it.";
