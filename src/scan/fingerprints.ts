/** Takes the fingerprints of files that a scan has open. */
import {
  coverageOf,
  coverageOfReads,
  coveredFiles,
  fingerprintOf,
  folderCoverage,
  isFingerprint,
  type Span,
  timesIn,
  withoutTimes,
} from "../model/fingerprint.js";
import type { OpenFile } from "./block-cache.js";

/** `files` are those that the coverage names, in order. */
function takeFingerprint(coverage: string, files: readonly OpenFile[]): string {
  const read = coveredFiles(coverage, files[0]!.size).map(({ size, spans }, at) => ({
    size,
    bytes: files[at]!.readSpans(spans),
  }));
  return fingerprintOf(coverage, read);
}

export function fits(file: OpenFile, fingerprint: string | undefined): boolean {
  if (fingerprint === undefined || !isFingerprint(fingerprint) || fingerprint.includes("@"))
    return false;
  return takeFingerprint(coverageOf(fingerprint), [file]) === withoutTimes(fingerprint);
}

interface Scan {
  reads: Span[];
  patches: number;
  /** Gives the digest of its times. Absent if a reader could not, or need not, take that again. */
  times: (() => string) | undefined;
  known: string | undefined;
}

/**
 * A file that still fits its `known` fingerprint keeps it, even if a newer scanner reads other
 * bytes, so that nothing which was made from it looks outdated.
 */
export function fingerprintOfFile(file: OpenFile, { reads, patches, times, known }: Scan): string {
  const { coverage, isWhole } = coverageOfReads(reads, file.size, patches);
  const knownTimes = timesIn(known);
  const hasSameTimes = knownTimes === undefined || knownTimes === times?.();
  if (known && coverageOf(known) !== coverage && hasSameTimes && fits(file, known)) return known;
  return takeFingerprint(coverage, [file]) + (isWhole || !times ? "" : `~${times()}`);
}

/** For a patch of a folder source. The marker is covered too, as it describes all the patches. */
export const fingerprintInFolder = (file: OpenFile, marker: OpenFile): string =>
  takeFingerprint(folderCoverage(file.size, marker), [file, marker]);
