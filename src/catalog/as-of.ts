import { invalidInput } from "../errors.js";
import type { Nanoseconds } from "../model/record.js";
import { formatTime, parseTime } from "../model/time.js";
import { quoted } from "../wording.js";
import { type Log, readRecord, recordReader } from "./log/log.js";
import { isRetained, type Snapshot } from "./snapshot.js";

/** A version, a time, or text that is a version, a time or a tag. */
export type AsOf = number | Nanoseconds | string;

/** A version or a time; undefined if the text is neither, so that it can only be a tag. */
export const parseAsOf = (text: string) => (/^\d+$/.test(text) ? Number(text) : parseTime(text));

/** The version meant, retained or not. It is -1 for a time before the index was created. */
export async function resolveAsOf(log: Log, latest: Snapshot, asOf: AsOf): Promise<number> {
  const point = typeof asOf === "string" ? (parseAsOf(asOf) ?? latest.tags.get(asOf)) : asOf;
  if (point === undefined) {
    const tags = [...latest.tags.keys()].slice(-10).map(quoted).join(", ");
    throw invalidInput(
      `${quoted(String(asOf))} is not a version, a time such as 2024-01-31T12:00, or a tag. ` +
        (tags ? `The latest tags are ${tags}.` : "The index has no tags."),
    );
  }
  if (typeof point === "bigint") return versionAt(log, latest, point);
  if (!Number.isInteger(point) || point < 0 || point > latest.version) {
    throw invalidInput(`There is no version ${point}. The latest is ${latest.version}.`);
  }
  return point;
}

/** The last commit at or before `timeNs`, by the times inside the commits, which always increase. */
export async function versionAt(log: Log, latest: Snapshot, timeNs: Nanoseconds): Promise<number> {
  if (latest.timeNs <= timeNs) return latest.version;
  const read = recordReader(log);
  let before = -1;
  let after = latest.version;
  while (after - before > 1) {
    const middle = Math.floor((before + after) / 2);
    if ((await read(middle)).timeNs <= timeNs) before = middle;
    else after = middle;
  }
  return before;
}

export async function checkRetained(log: Log, latest: Snapshot, version: number): Promise<void> {
  if (isRetained(version, latest)) return;
  const oldest = await readRecord(log, latest.oldestVersion);
  throw invalidInput(
    (version < 0 ? "The index did not exist then. " : `Vacuum has removed version ${version}. `) +
      `The oldest version available is ${oldest.version}, from ${formatTime(oldest.timeNs)}.`,
  );
}
