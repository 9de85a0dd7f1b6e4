/** What the binary header and the trace headers state. Either may be stale or junk. */
import { dtypeCode } from "../../model/array-address.js";
import { viewOf } from "../../model/bytes.js";
import type { Nanoseconds } from "../../model/record.js";
import type { SourceFile } from "../../model/scanner.js";
import { secondsToNs } from "../common/axis.js";
import { ordinalTime } from "../common/ordinal-time.js";
import { fromEbcdic, TEXT_BYTES } from "./text-headers.js";

/** Counts, offsets and intervals are 0 where the file does not state them. */
export interface BinaryHeader {
  littleEndian: boolean;
  major: number;
  minor: number;
  /** The code of the samples' format. */
  format: number;
  sampleBytes: number;
  isSwappedInPairs: boolean;
  /** For traces that state none. */
  timeBasis: number;
  /** Undefined unless the samples are plain numbers, which IBM's floats are not. */
  dtype: string | undefined;
  samples: number;
  microseconds: number;
  /** Whether `microseconds` is revision 2's float, and not a 16-bit whole number. */
  isPrecise: boolean;
  /** Whether the file promises that all traces have its count and interval. */
  isFixed: boolean;
  textHeaders: number;
  /** The most extensions that a trace header has. */
  extensions: number;
  firstTraceOffset: number;
  traces: number;
  trailerBytes: number;
}

export interface TraceHeader {
  /** Where it starts in the file. */
  offset: number;
  /** Extensions included. */
  bytes: number;
  samples: number;
  microseconds: number;
  /** Whether `microseconds` is the float in extension 1. */
  isPrecise: boolean;
  /** A duration, from the shot, if the trace has no date. */
  kind: "time" | "duration";
  first: Nanoseconds;
  isLocal: boolean;
  /** Whether `first` is by a GPS clock, which is ahead of UTC. */
  isGps: boolean;
}

const TRACE_HEADER_BYTES = 240;
/** By sample format code. */
const SAMPLE_BYTES = [0, 4, 4, 2, 4, 4, 8, 3, 1, 8, 4, 2, 8, 0, 0, 3, 1];
/** NumPy's letter, by the same code. */
export const PLAIN_KINDS: Record<number, string> = {
  2: "i",
  3: "i",
  5: "f",
  6: "f",
  8: "i",
  9: "i",
  10: "u",
  11: "u",
  12: "u",
  16: "u",
};
/** Revision 2's byte order mark, in a file whose bytes are swapped in pairs. */
const SWAPPED_IN_PAIRS = 0x02010403;
const TIME_BASIS = { local: 1, gps: 5 };

/** Undefined unless, in this byte order, it names a sample format. */
export function readBinaryHeader(header: Buffer, littleEndian: boolean): BinaryHeader | undefined {
  const view = viewOf(header);
  const uint16 = (offset: number) => view.getUint16(offset, littleEndian);
  const uint64 = (offset: number) => Number(view.getBigUint64(offset, littleEndian));
  const sampleBytes = SAMPLE_BYTES[uint16(3224)];
  if (!sampleBytes) return undefined;
  // Bytes that a revision leaves unassigned may hold anything, the revision's own included.
  const hasRevision = header[3500]! <= 3 && (header[3501]! <= 3 || header[3501] === 100);
  const [major, minor] = hasRevision ? [header[3500]!, header[3501]!] : [0, 0];
  const since2 = (value: number) => (major >= 2 ? value : 0);
  const preciseMicroseconds = since2(view.getFloat64(3272, littleEndian));
  const isSwappedInPairs = view.getUint32(3296) === SWAPPED_IN_PAIRS;
  const kind = isSwappedInPairs ? undefined : PLAIN_KINDS[uint16(3224)];
  return {
    littleEndian,
    major,
    minor,
    format: uint16(3224),
    sampleBytes,
    isSwappedInPairs,
    timeBasis: since2(uint16(3510)),
    dtype: kind && dtypeCode(kind, sampleBytes, !littleEndian),
    samples: since2(view.getUint32(3268, littleEndian)) || uint16(3220),
    microseconds: preciseMicroseconds > 0 ? preciseMicroseconds : uint16(3216),
    isPrecise: preciseMicroseconds > 0,
    isFixed: uint16(3502) === 1,
    textHeaders: hasRevision ? view.getInt16(3504, littleEndian) : 0,
    // This count has four bytes in revision 2.0 and two in 2.1, and writers mix them up.
    extensions: since2(uint16(3506) || (minor === 0 ? uint16(3508) : 0)),
    firstTraceOffset: since2(uint64(3520)),
    traces: since2(uint64(3512)),
    trailerBytes: TEXT_BYTES * since2(Math.max(view.getInt32(3528, littleEndian), 0)),
  };
}

/** Undefined if the file ends before the header does. */
export function readTraceHeader(
  file: SourceFile,
  binary: BinaryHeader,
  offset: number,
): TraceHeader | undefined {
  const { littleEndian, extensions } = binary;
  const length = TRACE_HEADER_BYTES * (extensions > 0 ? 2 : 1);
  if (offset + length > file.size) return undefined;
  const bytes = file.read(offset, length);
  const view = viewOf(bytes);
  const uint16 = (at: number) => view.getUint16(at, littleEndian);
  const written = uint16(156);
  const year = written > 0 && written < 100 ? written + (written < 70 ? 2000 : 1900) : written;
  const date = ordinalTime(year, uint16(158), uint16(160), uint16(162), uint16(164));
  const scalar = (binary.major > 0 && view.getInt16(214, littleEndian)) || 1;
  const delayMs = view.getInt16(108, littleEndian) * (scalar < 0 ? -1 / scalar : scalar);
  const extension = readExtension1(bytes.subarray(TRACE_HEADER_BYTES), littleEndian);
  const timeBasis = date === undefined ? 0 : uint16(166) || binary.timeBasis;
  const ownExtensions = binary.isFixed ? 0 : Math.min(extension.extensions, extensions);
  return {
    offset,
    bytes: TRACE_HEADER_BYTES * (1 + (ownExtensions || extensions)),
    samples: extension.samples || uint16(114),
    microseconds: extension.microseconds > 0 ? extension.microseconds : uint16(116),
    isPrecise: extension.microseconds > 0,
    kind: date === undefined ? "duration" : "time",
    first: (date ?? 0n) + BigInt(extension.nanoseconds) + secondsToNs(delayMs / 1000),
    isLocal: timeBasis === TIME_BASIS.local,
    isGps: timeBasis === TIME_BASIS.gps,
  };
}

function readExtension1(bytes: Uint8Array, littleEndian: boolean) {
  const name = Buffer.from(bytes.subarray(232));
  // The name is optional. Any other name is that of a maker's own extension.
  const isExtension1 = [name.toString("latin1"), fromEbcdic(name)].includes("SEG00001");
  const isUnnamed = name.every((byte) => byte === 0 || byte === 0x20 || byte === 0x40);
  if (bytes.length === 0 || !(isExtension1 || isUnnamed)) {
    return { samples: 0, nanoseconds: 0, microseconds: 0, extensions: 0 };
  }
  const view = viewOf(bytes);
  return {
    samples: view.getUint32(136, littleEndian),
    nanoseconds: view.getInt32(140, littleEndian),
    microseconds: view.getFloat64(144, littleEndian),
    extensions: view.getUint16(156, littleEndian),
  };
}
