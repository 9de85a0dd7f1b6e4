/** A short text by which a file is known, whatever its name and mtime. See spec/fingerprints.md. */
import { createHash, type Hash } from "node:crypto";
import type { Coord } from "./record.js";
import { expected, readText } from "./values.js";

export interface Span {
  offset: number;
  length: number;
}

/** The bytes of one file that go into a digest. */
export interface Covered {
  /** Absent for the patch's own file. Otherwise another file of its folder source. */
  name?: string;
  size: number;
  spans: Span[];
}

const DIGEST_LENGTH = 10;
const TIMES_LENGTH = 8;
const PAGE_BYTES = 4096;
const END_BYTES = 4 * PAGE_BYTES;
const PROBE_BYTES = 1024;
const SMALL_FILE_BYTES = 64 * 1024;

/** Up to these limits, everything that the scanner read is covered. */
const MAX_SPANS = 32;
const MAX_SPAN_BYTES = 256 * 1024;
/** Past them, this many spans are kept at each end of the file. */
const OUTER_SPANS = 4;

const OF_FILE = /^[0-9a-v]{10}([+-]\d{1,12}\.\d{1,2}){0,32}(~[0-9a-v]{8})?$/;
const OF_FOLDER = /^[0-9a-v]{10}@(\d{1,15})\/(\w[\w.-]{0,254})@(\d{1,15})$/;

export const isFingerprint = (text: string): boolean => OF_FILE.test(text) || OF_FOLDER.test(text);

export function readFingerprint(value: unknown): string {
  if (isFingerprint(readText(value))) return value as string;
  throw expected("a fingerprint as `spoolhouse scan` gives it", value);
}

/** What follows the digest. It says which bytes are covered. */
export const coverageOf = (fingerprint: string): string =>
  fingerprint.slice(DIGEST_LENGTH).split("~")[0]!;

/** Only a fingerprint that leaves out some of what the scanner read has a digest of the times. */
export const timesIn = (fingerprint: string | undefined): string | undefined =>
  fingerprint?.split("~")[1];

export const withoutTimes = (fingerprint: string): string => fingerprint.split("~")[0]!;

/** They count from the first patch's start, so that an instrument's regular files share the text. */
export function digestOfTimes(
  patches: readonly { source_patch_id?: string | undefined; coords?: Record<string, Coord> }[],
): string {
  const hash = createHash("sha256");
  const start = patches[0]?.coords?.time?.min;
  const origin = typeof start === "bigint" ? start : 0n;
  for (const [at, { source_patch_id, coords }] of patches.entries()) {
    const ends = [coords?.time?.min, coords?.time?.max].map((end) =>
      typeof end === "bigint" ? end - origin : (end ?? ""),
    );
    hash.update(`${source_patch_id ?? at} ${ends.join(" ")}\n`);
  }
  return firstLetters(hash, TIMES_LENGTH);
}

function firstLetters(hash: Hash, length: number): string {
  const bits = hash.digest().readBigUInt64BE() >> BigInt(64 - 5 * length);
  return bits.toString(32).padStart(length, "0");
}

/** Sorted and inside the file, with those joined that are at most `gap` bytes apart. */
function joinedSpans(spans: readonly Span[], size: number, gap = 0): Span[] {
  const joined: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.offset - b.offset)) {
    const [offset, end] = [Math.max(span.offset, 0), Math.min(span.offset + span.length, size)];
    if (end <= offset) continue;
    const last = joined.at(-1);
    if (!last || offset > last.offset + last.length + gap)
      joined.push({ offset, length: end - offset });
    else last.length = Math.max(last.length, end - last.offset);
  }
  return joined;
}

function covered(size: number, listed: Span[] = []): Covered {
  if (size <= SMALL_FILE_BYTES)
    return { size, spans: joinedSpans([{ offset: 0, length: size }], size) };
  const ends = [0, size - END_BYTES].map((offset) => ({ offset, length: END_BYTES }));
  const probes = [1, 2, 3].map((n) => ({ offset: n * Math.floor(size / 4), length: PROBE_BYTES }));
  return { size, spans: joinedSpans([...ends, ...probes, ...listed], size) };
}

/** The files that a coverage names, the patch's own first. `sourceSize` is its `size_bytes`. */
export function coveredFiles(coverage: string, sourceSize: number): Covered[] {
  if (coverage.startsWith("@")) {
    const [, size, name, otherSize] = coverage.split(/[@/]/);
    return [covered(Number(size)), { name, ...covered(Number(otherSize)) }];
  }
  const listed = Array.from(coverage.matchAll(/([+-])(\d+)\.(\d+)/g), ([, sign, skip, pages]) => {
    const [skipped, length] = [Number(skip) * PAGE_BYTES, Number(pages) * PAGE_BYTES];
    return { offset: sign === "+" ? skipped : sourceSize - skipped - length, length };
  });
  return [covered(sourceSize, listed)];
}

/** `files` has the bytes of the spans that `coveredFiles` gives, in order. */
export function fingerprintOf(
  coverage: string,
  files: readonly { size: number; bytes: readonly Uint8Array[] }[],
): string {
  const hash = createHash("sha256");
  for (const { size, bytes } of files) {
    hash.update(`${size}\n`);
    for (const read of bytes) hash.update(read);
  }
  return firstLetters(hash, DIGEST_LENGTH) + coverage;
}

export const folderCoverage = (size: number, marker: { name: string; size: number }): string =>
  `@${size}/${marker.name}@${marker.size}`;

/**
 * Lists what a scanner read between the file's ends. A patch's times can only have come from those
 * bytes, so an edit of them changes the digest wherever the format keeps them.
 */
export function coverageOfReads(reads: readonly Span[], size: number, patches: number) {
  if (size <= SMALL_FILE_BYTES) return { coverage: "", isWhole: true };
  const between = (spans: Span[]) =>
    spans.filter(({ offset, length }) => offset + length > END_BYTES && offset < size - END_BYTES);
  let spans = between(joinedSpans(reads, size, PAGE_BYTES));
  const bytes = spans.reduce((sum, { length }) => sum + length, 0);
  const isWhole = spans.length <= MAX_SPANS && bytes <= MAX_SPAN_BYTES;
  if (!isWhole) spans = fewOf(between(spans.flatMap(endsOf)), patches);
  return { coverage: spans.map((span) => spanText(span, size)).join(""), isWhole };
}

function endsOf({ offset, length }: Span): Span[] {
  if (length <= 2 * END_BYTES) return [{ offset, length }];
  return [offset, offset + length - END_BYTES].map((at) => ({ offset: at, length: END_BYTES }));
}

/** One patch has its first and last times in the outer spans. Several may have them anywhere. */
function fewOf(spans: Span[], patches: number): Span[] {
  if (spans.length <= (patches > 1 ? MAX_SPANS : 2 * OUTER_SPANS)) return spans;
  const inner = spans.slice(OUTER_SPANS, -OUTER_SPANS);
  const count = patches > 1 ? MAX_SPANS - 2 * OUTER_SPANS : 0;
  const spread = Array.from(
    { length: count },
    (_, n) => inner[Math.floor((n * inner.length) / count)]!,
  );
  return [...spans.slice(0, OUTER_SPANS), ...spread, ...spans.slice(-OUTER_SPANS)];
}

/** Counted from the nearer end, so that files which differ only in size share the text. */
function spanText({ offset, length }: Span, size: number): string {
  const after = size - offset - length;
  const [sign, skipped] = offset <= after ? ["+", offset] : ["-", after];
  const skip = Math.floor(skipped / PAGE_BYTES);
  return `${sign}${skip}.${Math.ceil((skipped + length) / PAGE_BYTES) - skip}`;
}
