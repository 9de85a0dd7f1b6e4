/** Whether a data file is still the one that was indexed. See spec/fingerprints.md. */
import { invalidInput, SpoolhouseError } from "../errors.js";
import {
  coverageOf,
  coveredFiles,
  fingerprintOf,
  readFingerprint,
  timesIn,
  withoutTimes,
} from "../model/fingerprint.js";
import type { PatchRecord } from "../model/record.js";
import { NS_PER_SECOND } from "../model/time.js";
import { isRemote } from "../store/store.js";
import { quoted } from "../wording.js";
import { locationIn } from "./locations.js";
import type { SourceReader } from "./source-reader.js";

export type Stamp = Pick<PatchRecord, "fingerprint" | "size_bytes" | "mtime_ns">;

const UPDATE = "Update the index, with `spoolhouse reconcile`, and select again.";
const REBUILD =
  "Its size and mtime are as they were, so run `spoolhouse rebuild`, with --under for this file alone.";

const changed = (location: string, how = "changed", advice = UPDATE) =>
  new SpoolhouseError("source-changed", `${location} has ${how} since it was indexed. ${advice}`);

/**
 * Throws with the code `source-changed` unless the file is the one that the record describes. It
 * takes one round trip. Call it after reading samples, since a file may be rewritten meanwhile.
 * `location` is the source's. For a folder source, `file` names the patch's file in it.
 */
export async function checkSource(
  reader: SourceReader,
  location: string,
  { fingerprint, size_bytes, mtime_ns }: Stamp,
  file?: string,
  /** Gives the digest of the times that a scan finds now. It is called only if that is needed. */
  scanTimes?: (mtimeNs: bigint | undefined) => Promise<string>,
): Promise<void> {
  if (file !== undefined && /[/\\]|^\.{0,2}$/.test(file)) {
    throw invalidInput(`Cannot read ${location}: ${quoted(file)} is not the name of a file in it.`);
  }
  const own = file === undefined ? location : locationIn(location, file);
  if (size_bytes === undefined || (fingerprint ?? mtime_ns) === undefined) {
    throw new SpoolhouseError(
      "source-changed",
      `The index has no size and mtime of ${location}, so it cannot tell whether the file has ` +
        "changed. Scan it, with `spoolhouse update`, and select again.",
    );
  }
  // Servers give times in whole seconds.
  const unit = isRemote(location) ? NS_PER_SECOND : 1n;
  const ageOf = (mtimeNs: bigint | undefined) =>
    mtimeNs === undefined || mtime_ns === undefined ? 0n : mtimeNs / unit - mtime_ns / unit;

  if (fingerprint === undefined) {
    const found = await reader.read(own, []);
    if (!found) throw changed(own, "gone");
    const age = ageOf(found.mtimeNs);
    // A folder's size and mtime in the index cover all its files.
    if (file === undefined ? found.size !== size_bytes || age !== 0n : age > 0n) throw changed(own);
    return;
  }

  const coverage = coverageOf(readFingerprint(fingerprint));
  const files = await Promise.all(
    coveredFiles(coverage, size_bytes).map(async ({ name, size, spans }) => {
      const place = name === undefined ? own : locationIn(location, name);
      const found = await reader.read(place, spans).catch((error) => {
        throw error.code === "source-changed" ? changed(place) : error;
      });
      if (!found) throw changed(place, "gone");
      if (found.size !== size) throw changed(place);
      return found;
    }),
  );
  const { mtimeNs } = files[0]!;
  const looksUnchanged = file === undefined && ageOf(mtimeNs) === 0n;
  if (fingerprintOf(coverage, files) !== withoutTimes(fingerprint)) {
    throw changed(own, "changed", looksUnchanged ? REBUILD : UPDATE);
  }
  // With another mtime, it is either a copy or was edited where the digest does not look.
  const times = timesIn(fingerprint);
  if (!times || !scanTimes || (looksUnchanged && mtime_ns !== undefined)) return;
  if ((await scanTimes(mtimeNs)) !== times) throw changed(own);
}
