import { bytesAt, viewOf } from "../../model/bytes.js";
import type { Nanoseconds } from "../../model/record.js";
import type { ScannedPatch, ScannedSource, SourceFile } from "../../model/scanner.js";
import { counted } from "../../wording.js";
import { regularNumericAxis, regularTimeAxis, secondsToNs } from "../common/axis.js";
import { ordinalTime } from "../common/ordinal-time.js";

/** What the file's binary header says. */
interface Layout {
  littleEndian: boolean;
  major: number;
  minor: number;
  sampleBytes: number;
  samples: number;
  microseconds: number;
  /** Whether `samples` holds for all traces, whose own counts are often stale after a crop. */
  isFixed: boolean;
  /** Whether `microseconds` is revision 2's float, which overrules the traces' whole numbers. */
  isPrecise: boolean;
  /** Of each trace, extensions included. */
  headerBytes: number;
  start: number;
  end: number;
}

interface Trace {
  samples: number;
  microseconds: number;
  /** A duration, from the shot, if the trace has no date. */
  kind: "time" | "duration";
  first: Nanoseconds;
}

/** Neighbouring traces that cover the same times. */
interface Gather extends Trace {
  firstTrace: number;
  traces: number;
}

const TEXT_BYTES = 3200;
const FILE_HEADER_BYTES = 3600;
const TRACE_HEADER_BYTES = 240;
const MAX_GATHERS = 100_000;
/** By sample format code. */
const SAMPLE_BYTES = [0, 4, 4, 2, 4, 4, 8, 3, 1, 8, 4, 2, 8, 0, 0, 3, 1];

export function scanSegy(file: SourceFile): ScannedSource | undefined {
  if (file.size < FILE_HEADER_BYTES) return undefined;
  const header = bytesAt(file, 0, FILE_HEADER_BYTES);
  const layout = readLayout(header, file.size, false) ?? readLayout(header, file.size, true);
  if (!layout || !isSegy(file, header, layout)) return undefined;
  if (layout.start < FILE_HEADER_BYTES) {
    throw new Error("SEG-Y with a variable number of extended text headers is not supported");
  }
  const patches = readGathers(file, layout).map(gatherPatch);
  if (patches.length === 0) throw new Error("the SEG-Y file is cut short: it has no whole trace");
  return { format: "segy", version: `${layout.major}.${layout.minor}`, patches };
}

function readLayout(header: Buffer, size: number, littleEndian: boolean): Layout | undefined {
  const view = viewOf(header);
  const int16 = (offset: number) => view.getInt16(offset, littleEndian);
  const uint16 = (offset: number) => view.getUint16(offset, littleEndian);
  // Bytes that a revision leaves unassigned may hold anything, the revision's own included.
  const hasRevision = header[3500]! <= 3 && (header[3501]! <= 3 || header[3501] === 100);
  const [major, minor] = hasRevision ? [header[3500]!, header[3501]!] : [0, 0];
  const since2 = (value: number) => (major >= 2 ? value : 0);
  const sampleBytes = SAMPLE_BYTES[uint16(3224)];
  const samples = since2(view.getUint32(3268, littleEndian)) || uint16(3220);
  if (!sampleBytes || samples === 0) return undefined;

  const preciseMicroseconds = since2(view.getFloat64(3272, littleEndian));
  // This count has four bytes in revision 2.0 and two in 2.1, and writers mix them up.
  const extensions = since2(uint16(3506) || (minor === 0 ? uint16(3508) : 0));
  const headerBytes = TRACE_HEADER_BYTES * (1 + extensions);
  const firstTrace = since2(Number(view.getBigUint64(3520, littleEndian)));
  const start = firstTrace || FILE_HEADER_BYTES + TEXT_BYTES * (hasRevision ? int16(3504) : 0);
  const end = size - TEXT_BYTES * since2(Math.max(view.getInt32(3528, littleEndian), 0));
  return {
    littleEndian,
    major,
    minor,
    sampleBytes,
    samples,
    microseconds: preciseMicroseconds || uint16(3216),
    isFixed: uint16(3502) === 1 || (end - start) % (headerBytes + samples * sampleBytes) === 0,
    isPrecise: preciseMicroseconds !== 0,
    headerBytes,
    start,
    end,
  };
}

/** There is no magic number, so the text header or the first trace must bear the layout out. */
function isSegy(file: SourceFile, header: Buffer, layout: Layout): boolean {
  const text = header.subarray(0, TEXT_BYTES);
  // The first two lines start with a C, in ASCII or EBCDIC.
  if ([0x43, 0xc3].some((letter) => text[0] === letter && text[80] === letter)) return true;
  if (text.some((byte) => byte > 0 && byte < 9)) return false;
  if (layout.start < FILE_HEADER_BYTES || layout.start + TRACE_HEADER_BYTES > file.size) {
    return false;
  }
  const trace = viewOf(file.read(layout.start, TRACE_HEADER_BYTES));
  return trace.getUint16(114, layout.littleEndian) === layout.samples % 0x10000;
}

/** Reads only two headers if the first and the last whole trace agree, and else all of them. */
function readGathers(file: SourceFile, layout: Layout): Gather[] {
  const { start, end, headerBytes, sampleBytes } = layout;
  const lengthOf = (trace: Trace) => headerBytes + trace.samples * sampleBytes;
  if (start + headerBytes > end) return [];
  const first = readTrace(file, layout, start);
  const traces = Math.floor((end - start) / lengthOf(first));
  if (traces === 0) return [];
  if (sameTimes(first, readTrace(file, layout, start + (traces - 1) * lengthOf(first)))) {
    return [{ ...first, firstTrace: 0, traces }];
  }

  const gathers: Gather[] = [];
  for (let offset = start, index = 0; offset + headerBytes <= end; index++) {
    const trace = readTrace(file, layout, offset);
    offset += lengthOf(trace);
    if (offset > end) break;
    const gather = gathers.at(-1);
    if (gather && sameTimes(gather, trace)) gather.traces++;
    else if (gathers.push({ ...trace, firstTrace: index, traces: 1 }) > MAX_GATHERS) {
      throw new Error(`the SEG-Y file is over the limit of ${counted(MAX_GATHERS, "gather")}`);
    }
  }
  return gathers;
}

function readTrace(file: SourceFile, layout: Layout, offset: number): Trace {
  const { littleEndian, isFixed, isPrecise, headerBytes } = layout;
  const view = viewOf(file.read(offset, Math.min(headerBytes, 2 * TRACE_HEADER_BYTES)));
  const uint16 = (at: number) => view.getUint16(at, littleEndian);
  const written = uint16(156);
  const year = written > 0 && written < 100 ? written + (written < 70 ? 2000 : 1900) : written;
  const date = ordinalTime(year, uint16(158), uint16(160), uint16(162), uint16(164));
  const hasExtension = headerBytes > TRACE_HEADER_BYTES;
  const nanoseconds = hasExtension ? view.getInt32(TRACE_HEADER_BYTES + 140, littleEndian) : 0;
  const scalar = (layout.major > 0 && view.getInt16(214, littleEndian)) || 1;
  const delayMs = view.getInt16(108, littleEndian) * (scalar < 0 ? -1 / scalar : scalar);
  return {
    samples: (!isFixed && uint16(114)) || layout.samples,
    microseconds: (!isPrecise && uint16(116)) || layout.microseconds,
    kind: date === undefined ? "duration" : "time",
    first: (date ?? 0n) + BigInt(nanoseconds) + secondsToNs(delayMs / 1000),
  };
}

function sameTimes(a: Trace, b: Trace): boolean {
  return a.first === b.first && a.samples === b.samples && a.microseconds === b.microseconds;
}

function gatherPatch(gather: Gather): ScannedPatch {
  const { first, kind, samples, microseconds, firstTrace, traces } = gather;
  if (!(microseconds > 0)) throw new Error("the SEG-Y file gives no sample interval");
  return {
    dims: ["time", "channel"],
    shape: [samples, traces],
    attrs: {},
    coords: {
      time: regularTimeAxis("time", { first, kind, rate: 1e6 / microseconds, count: samples }),
      channel: regularNumericAxis("channel", {
        first: firstTrace,
        step: 1,
        count: traces,
        dtype: "int64",
      }),
    },
  };
}
