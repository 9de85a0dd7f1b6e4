/** Settles what the traces hold where the binary header, their own headers and the size disagree. */
import type { SourceFile } from "../../model/scanner.js";
import { counted } from "../../wording.js";
import { type BinaryHeader, readTraceHeader, type TraceHeader } from "./headers.js";

/** Where a file's traces lie. */
export interface TraceArea {
  file: SourceFile;
  binary: BinaryHeader;
  start: number;
  end: number;
}

/** Neighbouring traces that cover the same times. */
export interface Gather extends TraceHeader {
  firstTrace: number;
  traces: number;
  /** Where each trace's samples start. Absent if all its traces, headers included, have one length. */
  starts?: number[];
  /** The header fields that were overruled. */
  conflicts: Set<string>;
}

const MAX_GATHERS = 100_000;
const INT16_MAX = 0x7fff;

const headerAt = ({ file, binary }: TraceArea, offset: number) =>
  readTraceHeader(file, binary, offset);

/** A 16-bit field holds only the low bits of a larger count. */
const statesCount = (stated: number, samples: number) =>
  stated === samples || stated === samples % 0x10000;

/** Reads only two headers if the first and the last whole trace agree, and else all of them. */
export function readGathers(area: TraceArea): Gather[] {
  const first = headerAt(area, area.start);
  if (!first) return [];
  const fixedSamples = samplesOfEveryTrace(area, first);
  const gatherOf = (header: TraceHeader) => settle(area.binary, header, fixedSamples);
  const gather = gatherOf(first);
  const length = first.bytes + gather.samples * area.binary.sampleBytes;
  const traces = Math.floor((area.end - area.start) / length);
  if (traces === 0) return [];
  const last = headerAt(area, area.start + (traces - 1) * length)!;
  const isUniform =
    last.samples === first.samples && last.bytes === first.bytes && sameTimes(first, last);
  return isUniform ? [{ ...gather, traces }] : walkTraces(area, fixedSamples, gatherOf);
}

/** Undefined if each trace's own header must be believed. */
function samplesOfEveryTrace(area: TraceArea, first: TraceHeader): number | undefined {
  const { binary, start, end } = area;
  const lengthWith = (samples: number) => first.bytes + samples * binary.sampleBytes;
  const fitsSize = (samples: number) => samples > 0 && (end - start) % lengthWith(samples) === 0;
  if (binary.samples > 0 && (first.samples === 0 || statesCount(first.samples, binary.samples))) {
    return binary.isFixed || fitsSize(binary.samples) ? binary.samples : undefined;
  }

  // The right count fills the file, and leads from the first trace header to one like it.
  const leadsToHeader = (samples: number) => {
    const next = samples > 0 ? headerAt(area, start + lengthWith(samples)) : undefined;
    const isAlike = next?.samples === first.samples || next?.samples === samples;
    return isAlike && next.microseconds > 0;
  };
  const support = (samples: number) => Number(fitsSize(samples)) + Number(leadsToHeader(samples));
  const [forBinary, forTrace] = [support(binary.samples), support(first.samples)];
  if (forTrace > forBinary) return fitsSize(first.samples) ? first.samples : undefined;
  if (forBinary > forTrace) return binary.samples;
  if (binary.samples === 0 || fillsWithOwnCounts(area)) return undefined;
  throw new Error(
    `the SEG-Y binary header gives ${counted(binary.samples, "sample")} a trace and the first ` +
      `trace header ${first.samples}, and the file's size does not show which is right`,
  );
}

/** Whether traces of the lengths in their own headers end exactly where they should. */
function fillsWithOwnCounts(area: TraceArea): boolean {
  let offset = area.start;
  while (offset < area.end) {
    const header = headerAt(area, offset);
    if (!header?.samples) return false;
    offset += header.bytes + header.samples * area.binary.sampleBytes;
  }
  return offset === area.end;
}

function settle(binary: BinaryHeader, header: TraceHeader, fixedSamples?: number): Gather {
  const samples = fixedSamples ?? (header.samples || binary.samples);
  if (samples === 0) throw new Error("the SEG-Y file gives no number of samples");
  const conflicts = new Set<string>();
  if (header.samples > 0 && !statesCount(header.samples, samples)) conflicts.add("trace_samples");
  // Where lengths vary, the binary header gives only the usual one.
  if (fixedSamples && binary.samples > 0 && !statesCount(binary.samples, samples)) {
    conflicts.add("binary_samples");
  }
  const microseconds = settleInterval(binary, header, conflicts);
  return { ...header, samples, microseconds, firstTrace: 0, traces: 1, conflicts };
}

/** If the two headers disagree, adds the field that is overruled to `conflicts`. */
function settleInterval(binary: BinaryHeader, trace: TraceHeader, conflicts: Set<string>): number {
  const [usual, own] = [binary.microseconds, trace.microseconds];
  // A 16-bit interval may be a precise one that was rounded or truncated to fit.
  const agree = Math.abs(usual - own) < 1 || Math.abs((usual % 0x10000) - (own % 0x10000)) < 1;
  if (agree || !usual || !own) {
    return trace.isPrecise || !usual ? own : usual;
  }
  // Before revision 2 these fields are signed. Writers that exceed the signed limit do so in both
  // headers alike.
  const isNegative = (interval: number) => binary.major < 2 && interval > INT16_MAX;
  if (isNegative(usual) && isNegative(own)) {
    throw new Error("the SEG-Y binary and trace headers give different, negative sample intervals");
  }
  const isBinaryBetter =
    conflicts.has("trace_samples") ||
    (!trace.isPrecise &&
      (binary.isPrecise || (binary.isFixed && !conflicts.has("binary_samples"))));
  const binaryWins = isNegative(own) || (!isNegative(usual) && isBinaryBetter);
  conflicts.add(binaryWins ? "trace_interval" : "binary_interval");
  return binaryWins ? usual : own;
}

/**
 * Among traces of a fixed length, a header that states another length is junk, or was never
 * written. Such a trace takes the times of its neighbours.
 */
function walkTraces(
  area: TraceArea,
  fixedSamples: number | undefined,
  gatherOf: (header: TraceHeader) => Gather,
): Gather[] {
  const headers = () => traceHeaders(area, fixedSamples);
  const hasRightCount = (header: TraceHeader) =>
    !fixedSamples || statesCount(header.samples, fixedSamples);
  // If no header has the right count, those like the first are merely stale, and their times hold.
  let previous: TraceHeader | undefined;
  for (const header of headers()) {
    if (!previous || hasRightCount(header)) previous = header;
    if (hasRightCount(header)) break;
  }
  const usualCount = previous?.samples;

  const gathers: Gather[] = [];
  let index = 0;
  for (const header of headers()) {
    const isBelieved = hasRightCount(header) || header.samples === usualCount;
    if (isBelieved) previous = header;
    const trace = gatherOf(previous!);
    let gather = gathers.at(-1);
    if (gather && gather.samples === trace.samples && sameTimes(gather, trace)) gather.traces++;
    else {
      gather = { ...trace, offset: header.offset, bytes: header.bytes, firstTrace: index };
      if (gathers.push(gather) > MAX_GATHERS) {
        throw new Error(`the SEG-Y file is over the limit of ${counted(MAX_GATHERS, "gather")}`);
      }
    }
    if (header.bytes !== gather.bytes) gather.starts ??= evenStarts(gather, area.binary);
    gather.starts?.push(header.offset + header.bytes);
    for (const field of isBelieved ? trace.conflicts : ["trace_header"])
      gather.conflicts.add(field);
    index++;
  }
  return gathers;
}

/** Of all the gather's traces but its latest. */
function evenStarts({ offset, bytes, samples, traces }: Gather, { sampleBytes }: BinaryHeader) {
  const length = bytes + samples * sampleBytes;
  return Array.from({ length: traces - 1 }, (_, trace) => offset + bytes + trace * length);
}

/** The header of each whole trace. */
function* traceHeaders(area: TraceArea, fixedSamples?: number): Generator<TraceHeader> {
  for (let offset = area.start; ; ) {
    const header = headerAt(area, offset);
    if (!header) return;
    const samples = fixedSamples ?? (header.samples || area.binary.samples);
    offset += header.bytes + samples * area.binary.sampleBytes;
    if (offset > area.end) return;
    yield header;
  }
}

function sameTimes(a: TraceHeader, b: TraceHeader): boolean {
  return (
    a.first === b.first &&
    a.kind === b.kind &&
    a.isGps === b.isGps &&
    a.microseconds === b.microseconds
  );
}
