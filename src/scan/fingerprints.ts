/** Takes the fingerprints of files that a scan has open. */
import {
  coverageOf,
  coverageOfReads,
  coveredFiles,
  fingerprintOf,
  folderCoverage,
  isFingerprint,
  type Span,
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
  return takeFingerprint(coverageOf(fingerprint), [file]) === fingerprint;
}

/**
 * A file that still fits its `known` fingerprint keeps it, even if a newer scanner reads other
 * bytes, so that nothing which was made from it looks outdated.
 */
export function fingerprintOfFile(
  file: OpenFile,
  { reads, patches, known }: { reads: Span[]; patches: number; known: string | undefined },
): string {
  const coverage = coverageOfReads(reads, file.size, patches);
  if (known !== undefined && coverageOf(known) !== coverage && fits(file, known)) return known;
  return takeFingerprint(coverage, [file]);
}

/** For a patch of a folder source. The marker is covered too, as it describes all the patches. */
export const fingerprintInFolder = (file: OpenFile, marker: OpenFile): string =>
  takeFingerprint(folderCoverage(file.size, marker), [file, marker]);
